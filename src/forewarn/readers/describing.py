"""A reading in words, as `forewarn check` prints it."""

import textwrap
from collections import defaultdict
from itertools import groupby

from forewarn.matrix import Matrix, Presence
from forewarn.readers.findings import ColumnPlan, FileFindings, Reading
from forewarn.readers.notices import short
from forewarn.term import OUTCOME_NAMES, Term
from forewarn.words import count, listing

_ROLES = {
    "id": "Student id",
    "name": "Name",
    "email": "Email",
    "section": "Section",
    "quiz": "Quizzes",
    "midterm": "Midterm",
    "practice": "Practice, not analysed",
    "exam": "Final exam",
    "total": "Totals, left out",
}
_COUNTED = {
    "took it": Presence.TAKEN,
    "absent": Presence.ABSENT,
    "excused": Presence.EXCUSED,
    "unmarked": Presence.UNMARKED,
    "not asked": Presence.NOT_ASKED,
}


def describe(reading: Reading, width: int = 108) -> str:
    """Each file with its columns' roles, then the whole term."""
    paragraphs = ["\n".join(_file(findings, width)) for findings in reading.files] + _term(reading.proposed)
    if reading.outcomes is not None:
        proposed = " as proposed" * any(question.blocks_outcomes for question in reading.questions)
        paragraphs.append(
            f"Outcomes of {OUTCOME_NAMES[reading.outcomes.outcome]}{proposed}: {reading.outcomes}."
        )
    elif not any(question.blocks_outcomes for question in reading.questions):
        paragraphs.append("No outcomes: the term can be forecast, but not yet learnt from.")
    return "\n\n".join(paragraphs)


def _file(findings: FileFindings, width: int) -> list[str]:
    facts = [findings.kind, *[findings.encoding or ""] * (findings.encoding not in (None, "ascii"))]
    if weeks := findings.weeks:
        facts.append(f"week {weeks[0]}" if len(weeks) == 1 else f"weeks {weeks[0]} to {weeks[-1]}")
    if findings.id_column is not None and findings.replaced_by is None:
        facts.append(count(findings.students, "student"))
    lines, columns = [], defaultdict(list)
    reasons = {each.name: str(each.reason) for each in findings.left_out if each.what == "column"}
    for column in findings.columns if findings.replaced_by is None else ():
        if role := _role(column, reasons.get(column.heading)):
            columns[role].append(f'"{short(column.heading)}"')
    lines += [f"{role}: {listing(list(dict.fromkeys(names)), 40)}" for role, names in columns.items()]
    if findings.unmatched:
        problem = "no answers" if findings.role == "roster" else "no match"
        unmatched = f"{problem} for {len(findings.unmatched):,}: {listing(findings.unmatched, 20)}"
        lines.append(f"{findings.matched:,} ids match; {unmatched}")
    elif findings.matched:
        lines.append(f"All {findings.matched:,} ids match")
    shown = {column.heading for column in findings.columns}
    lines += [
        f"Left out {each}" for each in findings.left_out if each.what != "column" or each.name not in shown
    ]
    wrapper = textwrap.TextWrapper(
        width, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False
    )
    for _, group in groupby(findings.remarks, key=lambda remark: remark.code):
        first, *more = group
        lines.append(f"{first} Likewise {len(more):,} more." if more else str(first))
    return [f"{findings.name}: {', '.join(facts)}", *map(wrapper.fill, lines)]


def _role(column: ColumnPlan, reason: str | None) -> str | None:
    role = _ROLES.get(column.role) or (reason and f"Left out ({reason})")
    if column.role == "question" and column.quiz:
        role = f'Questions of "{short(column.quiz)}"'
    elif column.role in ("quiz", "midterm", "practice") and reason:
        role = f"Left out ({reason})"
    return role and role + " (proposed)" * (not column.sure and not reason)


def _term(term: Term) -> list[str]:
    enrolled = int(term.roster["left_week"].ne_missing(1).sum())
    summary = f"{term.name}: {count(enrolled, 'student')}, {count(len(term.held), 'quiz')}"
    if not term.held:
        return [f"{summary}."]
    matrix = Matrix.of(term)
    absences = int((matrix.presence == Presence.ABSENT).sum())
    rows = [["week", "quiz", "items", *_COUNTED, ""]]
    places = {quiz: place for place, quiz in enumerate(matrix.quizzes)}
    for quiz in term.quizzes:
        remarks = [quiz.kind] * (quiz.kind != "check") + ["open"] * quiz.open
        figures = [""] * (1 + len(_COUNTED))
        if (place := places.get(quiz)) is not None:
            columns, presence = matrix.columns(place), matrix.presence[:, place]
            figures = [
                f"{columns.stop - columns.start}",
                *(f"{(presence == p).sum():,}" for p in _COUNTED.values()),
            ]
        elif quiz.kind != "practice":
            remarks.append("not held")
        rows.append([str(quiz.week), short(quiz.name), *figures, ", ".join(remarks)])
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
