"""The frame of a hand-made sheet: its headings, its row of maxima, and who its rows are about."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from forewarn.arrays import BoolArray
from forewarn.readers.cells.marks import NAN, Marks, number
from forewarn.readers.cells.times import holds_times
from forewarn.readers.cells.titles import is_personal, read_title
from forewarn.readers.findings import Log
from forewarn.readers.notices import Notice
from forewarn.readers.plan.downloads import AHEAD
from forewarn.readers.platforms.export import Export
from forewarn.readers.students.people import People, counts_rows, find_people, stated_roles
from forewarn.readers.tables.column import Column
from forewarn.readers.tables.headings import fold
from forewarn.readers.tables.table import Table

_MAXIMA = re.compile(
    r"(max(imum|imale)?\.?|out of|possible|total possible|full|bareme|erreichbare|満点|配点)( \w+)?:?"
    r"|(points|marks)( possible| available)?:?|total (marks|points):?"
)
_CODE = re.compile(r"\S*[\d@]\S*").fullmatch
_WEEKS = re.compile(r"(week|wk|woche|semaine|semana|週):?")


def numbered(title: str) -> bool:
    return bool(read_title(title).numbers)


def names_a_quiz(title: str) -> bool:
    """Whether a name counts weeks or work. The 101 of "Module 101" is a course's number."""
    named = read_title(title)
    return named.names_work and (named.numbers[0] <= (99 if named.word else 52) or named.word == "quiz")


def with_one_heading_row(table: Table, log: Log) -> Table:
    """Headings in two rows as one, with a merged "Quiz 1" put before the "Q1" and "Q2" below it."""
    below = [column[0] for column in table.columns]
    if any(cell and not heading for heading, cell in zip(table.headings, below, strict=True)):
        people = find_people(table, log)
        if len(table) > 1 and people.identified[1] and not people.identified[0]:
            table = replace(table.take(slice(1, None)), headings=below, above=[*table.above, table.headings])
    if not table.above or any(_MAXIMA.fullmatch(fold(cell)) for cell in table.above[-1]):
        return table
    headings, over = [], ""
    several = sum(map(bool, table.above[-1])) > 1
    for above, heading in zip(table.above[-1], table.headings, strict=True):
        over = above or over
        question = f"Q{heading}" if heading.isdigit() and names_a_quiz(over) else heading
        if several and not heading:
            headings.append(above)
        elif heading and (
            table.headings.count(heading) > 1 or (several and _is_bare_question(question, over))
        ):
            headings.append(f"{over} {question}".strip())
        else:
            headings.append(heading)
    return replace(table, headings=headings)


def _is_bare_question(heading: str, over: str) -> bool:
    """Whether a heading such as "Q6" says nothing without the cell over it, which is no mere group."""
    named = numbered(over) or read_title(over).role in ("exam", "midterm")
    return named and read_title(heading).part and not over.isdigit()


def labelled_rows(table: Table, people: People) -> tuple[list[float], list[float], BoolArray]:
    """The numbers in the rows labelled like "Out of" and "Week", and which of the table's rows those are.

    They stand over or just under the headings, or at the end. A "Total" at the top gives maxima too.
    """
    labels, top = [*people.ids.values(), people.name], range(min(3, len(table) - 1))
    rows = [(row, {fold(cell)}) for row in table.above for cell in row]
    used = np.zeros(len(table), dtype=np.bool_)
    for row in sorted({*top, *range(max(len(table) - 6, 0), len(table))}, reverse=True):
        said = {fold(label[row]) for label in labels} - {""}
        said = {"out of"} if said == {"total"} and row in top else said
        # Among names, "Max" is a student unless the row comes first or last.
        used[row] = bool(said - {"max"}) and all(_MAXIMA.fullmatch(w) or _WEEKS.fullmatch(w) for w in said)
        rows.insert(0, ([column[row] for column in table.columns], said))

    def numbers(words: re.Pattern[str]) -> list[float]:
        cells = next((row for row, said in rows if said and all(map(words.fullmatch, said))), None)
        return [number(cell.lstrip("/")) for cell in cells] if cells else [NAN] * len(table.headings)

    return numbers(_MAXIMA), numbers(_WEEKS), used


def sheet_people(export: Export) -> tuple[People, int | None]:
    """Who the rows are about, and the position of the id column if it is only proposed."""
    table, people = export.table, export.find_people()
    if people.ids:
        return people, None
    titles, said = [read_title(heading) for heading in table.headings], stated_roles(table, export.log)
    work = [place for place, title in enumerate(titles) if title.numbers or title.day or title.role == "exam"]
    lead = [place for place in range(min([*work, 3, len(titles) - 1])) if place not in said]
    named = people.name.filled.any()
    lead = [place for place in lead if not named or place not in people.places]
    own = [place for place in lead if _tells_apart(table, place, beside_quizzes=bool(work))]
    if named:
        # Names can be shared, so a column of codes beside them is proposed as the id.
        coded = (p for p in own if table[p].where(_CODE).sum() > len(table) / 2)
        first = next((place for place in coded if not counts_rows(table[place])), None)
        return (people, None) if first is None else (export.find_people(first=first), first)
    if own:
        first = next((place for place in own if not counts_rows(table[place])), own[0])
        return export.find_people(first=first), first if table.headings[first] else None
    if len(work) > 1 and any(titles[p].role == "exam" and table[p].filled.any() for p in work):
        # A finished term can teach without saying who was who.
        export.findings.remark("numbered_rows")
        rows = Column.of(f"{table.part or 'row'} {row}" for row in table.rows.tolist())
        return replace(people, ids={"the row": rows}), None
    return people, None


def _tells_apart(table: Table, place: int, *, beside_quizzes: bool) -> bool:
    column, heading = table[place], table.folded[place]
    if len(column.distinct()) < max(column.filled.sum(), 2 if beside_quizzes else 3) or holds_times(column):
        return False
    marks = Marks.of(column)
    if 2 * marks.answered.sum() < column.filled.sum():
        return not re.search("question|item|topic", heading)
    scores = marks.score[marks.answered]
    serial = counts_rows(column.take(marks.answered)) and bool((np.diff(scores) > 0).all())
    return beside_quizzes and (serial or (scores.min() > 999 and not is_personal(heading)))


def unknown_summaries(table: Table, people: People) -> BoolArray:
    """Captions and first or last rows, with words in place of the number that every other id has."""
    if not people.ids:
        return np.zeros(len(people), dtype=np.bool_)
    words = ~np.any([column.where(_CODE) for column in people.ids.values()], axis=0)
    students = np.flatnonzero(~words)
    if not words.any():
        return np.asarray(words)
    # Among plain numbers, even a few students show what an id looks like.
    enough = 4 if next(iter(people.ids.values())).take(students).where(str.isdigit).all() else 10
    if len(students) < max(enough, 4 * words.sum() / 3):
        return np.zeros(len(people), dtype=np.bool_)
    alone = np.sum([column.filled for column in table.columns], axis=0) == 1
    label = next(iter(people.ids.values()))
    caption = alone & label.where(lambda cell: " " in cell)
    in_a_block = students[-1] - students[0] < len(students) + caption.sum()
    # A name typed in place of an id is still a student's.
    named = (
        people.name.filled | people.section.filled | label.where(lambda cell: " " in cell and cell.istitle())
    )
    return np.asarray(words & (caption | (in_a_block & ~named)))


def tell_sections_apart(exports: list[Export], log: Log) -> None:
    """Sheets with the same quizzes and other students are sections, even if each numbers its rows from 1."""
    alike: dict[object, list[Export]] = defaultdict(list)
    for export in exports:
        if export.assessments and export.assessments[0].hand_made:
            alike[export.assessments[0].title].append(export)
    for sheets in (sheets for sheets in alike.values() if len(sheets) > 1):
        if _count_own_rows(sheets, log):
            for sheet in sheets:
                ids = {h: _prefixed(column, _label(sheet)) for h, column in sheet.people.ids.items()}
                sheet.people = replace(sheet.people, ids=ids)
        who = [set(_who(sheet.people).distinct()) for sheet in sheets]
        one_file = len({sheet.table.file for sheet in sheets}) == 1
        if one_file and len(set().union(*who)) >= 0.9 * sum(map(len, who)):
            _confirm_one_term(sheets, log)
            for sheet in (sheet for sheet in sheets if not sheet.people.section.filled.any()):
                sheet.people = replace(sheet.people, section=Column.of([_label(sheet)] * len(sheet.people)))


def _confirm_one_term(sheets: list[Export], log: Log) -> None:
    """Sheets that are named for different years, or have marks for far more quizzes, may be two terms."""
    file, names = sheets[0].table.file, [_label(sheet) for sheet in sheets]
    held = [sum(work.held for work in sheet.assessments) for sheet in sheets]
    years = {tuple(re.findall(r"(?<!\d)20\d\d(?!\d)", name)) for name in names} - {()}
    if (len(years) > 1 or max(held) - min(held) > AHEAD) and not log.config.file_rule(file).beside:
        parts = {
            name: {"file": {file: {"sheet": s.table.part}}} for name, s in zip(names, sheets, strict=True)
        }
        every = {"all, as sections": {"file": {file: {"beside": names}}}}
        log.ask(file, Notice("which_sheets", {"names": names}), parts | every, None)


def _prefixed(rows: Column, label: str) -> Column:
    return rows.edit(lambda row: f"{label} {row}")


def _who(people: People) -> Column:
    return people.name if people.name.filled.all() else next(iter(people.ids.values()), people.name)


def _label(sheet: Export) -> str:
    return sheet.table.part if sheet.table.part and not sheet.table.member else sheet.title


def _count_own_rows(sheets: list[Export], log: Log) -> bool:
    """Whether rows 1, 2, 3 of each sheet are other people. With the same marks, they are the same."""
    if not all(not s.people.name.filled.any() and counts_rows(_who(s.people)) for s in sheets):
        return False
    height = min(len(sheet.people) for sheet in sheets)
    one, other = (np.nan_to_num(sheet.assessments[0].total[:height]) for sheet in sheets[:2])
    if log.config.row_numbers is not None or np.mean(one == other) >= 0.6:
        return bool(log.config.row_numbers)
    if len({sheet.table.file for sheet in sheets}) > 1 or len({len(sheet.people) for sheet in sheets}) == 1:
        options = {"yes": {"row_numbers": True}, "no": {"row_numbers": False}}
        log.ask(
            sheets[0].table.name, Notice("row_numbers", {"names": [*map(_label, sheets)]}), options, "yes"
        )
    return True
