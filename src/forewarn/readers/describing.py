"""A reading in words, as `forewarn check` prints it."""

import textwrap
from collections import defaultdict

from forewarn.matrix import Matrix, Presence
from forewarn.readers.findings import FileFindings, Reading
from forewarn.term import OUTCOME_NAMES, Term
from forewarn.words import count, listing

_COUNTED = {
    "took it": Presence.TAKEN,
    "absent": Presence.ABSENT,
    "excused": Presence.EXCUSED,
    "unmarked": Presence.UNMARKED,
    "not asked": Presence.NOT_ASKED,
}


def describe(reading: Reading, width: int = 108) -> str:
    """Each file, then the term as a whole, then the questions that do not block it."""
    paragraphs = ["\n".join(_file(findings, width)) for findings in reading.files]
    if reading.term is not None:
        paragraphs += _term(reading.term)
    if reading.outcomes is not None:
        paragraphs.append(f"Outcomes of {OUTCOME_NAMES[reading.outcomes.outcome]}: {reading.outcomes}.")
    elif any(question.blocks_outcomes for question in reading.questions):
        paragraphs.append("The exam's results count once the first question below is answered.")
    elif reading.term is not None:
        paragraphs.append("No outcomes: the term can be forecast, but not yet learnt from.")
    if optional := [question for question in reading.questions if not question.blocks]:
        lines = [f"Open questions, each with a line to adapt for the top of {optional[0].settings_file}:"]
        for question in optional:
            lines += [*_wrapped(question.text, width), f"      {question.line}"]
        paragraphs.append("\n".join(lines))
    return "\n\n".join(paragraphs)


def _file(findings: FileFindings, width: int) -> list[str]:
    facts = [findings.kind, *filter(None, [findings.encoding])]
    if weeks := findings.weeks:
        facts.append(f"week {weeks[0]}" if len(weeks) == 1 else f"weeks {weeks[0]} to {weeks[-1]}")
    if findings.id_column is not None and findings.replaced_by is None:
        known_by = "name" if findings.id_column == "the name" else f'"{findings.id_column}"'
        facts.append(f"{count(findings.students, 'student')} by {known_by}")
    lines = [f"{findings.name}: {', '.join(facts)}"]
    if findings.unmatched:
        problem = "no answers" if findings.kind == "roster" else "no match"
        lines += _wrapped(
            f"{findings.matched:,} ids match; {problem} for {len(findings.unmatched):,}: "
            f"{listing(findings.unmatched, 20)}",
            width,
        )
    elif findings.matched:
        lines.append(f"  All {findings.matched:,} ids match")
    columns = defaultdict(list)
    for each in findings.left_out:
        if each.what == "column":
            columns[each.reason].append(f'"{_short(each.name)}"')
        else:
            lines += _wrapped(f"Left out {each}", width)
    for reason, names in columns.items():
        distinct = list(dict.fromkeys(names))
        lines += _wrapped(
            f"Left out {'columns' if names[1:] else 'column'} {listing(distinct, 200)}: {reason}", width
        )
    return lines + [line for remark in findings.remarks for line in _wrapped(remark, width)]


def _term(term: Term) -> list[str]:
    summary = f"{term.name}: {count(term.roster.height, 'student')}, {count(len(term.held), 'quiz')}"
    if not term.held:
        return [f"{summary}."]
    matrix = Matrix.of(term)
    absences = int((matrix.presence == Presence.ABSENT).sum())
    rows = [["week", "quiz", "items", *_COUNTED, ""]]
    for quiz in term.quizzes:
        remarks = [quiz.kind] * (quiz.kind != "check") + ["open"] * quiz.open
        figures = [""] * (1 + len(_COUNTED))
        if quiz in matrix.quizzes:
            place = matrix.quizzes.index(quiz)
            columns, presence = matrix.columns(place), matrix.presence[:, place]
            figures = [
                f"{columns.stop - columns.start}",
                *(f"{(presence == p).sum():,}" for p in _COUNTED.values()),
            ]
        elif quiz.kind != "practice":
            remarks.append("not held")
        rows.append([str(quiz.week), _short(quiz.name), *figures, ", ".join(remarks)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligned = [
        "  ".join(
            cell.ljust(width) if place in (1, len(row) - 1) else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
    ending = f"{count(absences, 'absence')}. The default week is {term.resolve_week()}."
    return [f"{summary}, {ending}", "\n".join(aligned)]


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 50 else f"{text[:47]}..."


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)
