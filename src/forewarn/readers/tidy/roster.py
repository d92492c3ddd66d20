"""The class list and the placement tests, as a registrar or a teacher sends them."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, IntArray
from forewarn.readers.cells.marks import Marks, Status, read_marks
from forewarn.readers.findings import FileFindings, FileRole, Log
from forewarn.readers.students.identity import NOBODY, Register, Source
from forewarn.readers.students.people import find_people, is_summary, rows_of_students, unusual_ids
from forewarn.readers.tables.column import Column
from forewarn.readers.tables.headings import fold, spellings, squash
from forewarn.readers.tables.table import Table
from forewarn.readers.tidy.responses import read_weeks
from forewarn.term import ROSTER_SCHEMA

_JOINED = spellings("joined week, week joined, start week, first week")
_LEFT = spellings("left week, week left, withdrawal week, drop week")
_DETAILS = ("name", "first_name", "last_name", "email", "section")


@dataclass(frozen=True, eq=False)
class StudentTable:
    """A table with a row for each student, and the values read from those rows."""

    table: Table
    source: Source
    values: pl.DataFrame

    def by_id(self, ids: list[str]) -> pl.DataFrame:
        """The values with each student's id."""
        rows = self.by_student(ids)
        return rows.with_columns(student=pl.Series(ids, dtype=pl.String).gather(rows[NUMBER])).drop(NUMBER)

    def by_student(self, ids: list[str]) -> pl.DataFrame:
        """The values with each student's `number` in the register. Rows for one student must agree."""
        rows = pl.DataFrame([*self.values, pl.Series(NUMBER, self.source.student)])
        if not rows[NUMBER].is_duplicated().any():
            return rows.filter(pl.col(NUMBER) != NOBODY)
        rows = rows.with_row_index(_ROW).filter(pl.col(NUMBER) != NOBODY)
        free = _DETAILS if self.source.role == "roster" else ()
        for name in self.values.columns:
            cell = pl.nth(rows.columns.index(name))
            clash = rows.filter(cell != cell.drop_nulls().first().over(NUMBER))
            if clash.height and (name not in free or name == "name"):
                raise self.table.error(
                    f'student {ids[clash[NUMBER][0]]} is listed twice, with conflicting values for "{name}".',
                    "Keep the row that is right, or correct the id.",
                    clash[_ROW][0],
                )
        again = rows.filter(~pl.col(NUMBER).is_first_distinct())[_ROW]
        self.source.findings.skip_rows(self.table.rows[again.to_numpy()], "listed_again")
        return rows.drop(_ROW).group_by(NUMBER, maintain_order=True).agg(pl.all().drop_nulls().first())


# Names that no heading can have, since cells are read without padding.
NUMBER, _ROW = " number", " row"


def listed_students(table: Table, kind: str, log: Log) -> tuple[Table, Source]:
    """The rows of a table that are about students, and who those are."""
    findings = log.add(FileFindings.of(table, kind))
    own = table.headings.index("student") if "student" in table.headings else None
    people = find_people(table, log, first=own if table.find("studentid", "id") is None else None)
    if not people.identified.any():
        table.need("student", (), 'Head the column of ids "student".')
    # A roster that says who is `listed` comes from write_term, and every row of it is a student.
    rows = (
        np.flatnonzero(people.identified)
        if table.has("listed")
        else rows_of_students(table, people, findings, log.students)
    )
    nameless = [
        int(table.rows[at]) for at in np.flatnonzero(~people.identified) if not is_summary(people.name[at])
    ]
    if kind == "class list" and nameless:
        log.note("rows_without_id", rows=nameless, file=table.name)
    role: FileRole = "roster" if kind == "class list" else "results"
    if table.has("listed"):
        log.students.update(*map(unusual_ids, people.ids.values()))
        people = replace(people, left=np.zeros_like(people.left))
    return table.take(rows), Source(people.take(rows), findings, role, each_once=True)


def read_class_list(table: Table, log: Log) -> StudentTable:
    table, source = listed_students(table, "class list", log)
    if table.parts and not source.people.section.filled.any():
        source.people = replace(source.people, section=_sections(table.parts))
    people = source.people
    joined, left, listed = table.find(*_JOINED), table.find(*_LEFT), table.find("listed")
    values = {name: text_series(getattr(people, name)) for name in _DETAILS}
    if listed is None:
        values["section"] = text_series(one_spelling(people.section))
    for name, place in (("joined_week", joined), ("left_week", left)):
        weeks = read_weeks(table, place, least=0)
        values[name] = pl.Series(weeks, dtype=pl.Int32).replace(-1, None)
    values["listed"] = pl.Series(table[listed].where(lambda cell: fold(cell) not in ("false", "no", "0")))
    # Further ids join files together, and are kept only where write_term wrote them as audit columns.
    used = _standard(table) if listed is not None else {*people.places, joined, left}
    for place, heading in enumerate(table.headings):
        if place not in used and heading and heading not in values and heading != "student":
            values[heading] = text_series(table[place])
    return StudentTable(table, source, pl.DataFrame(values))


def _sections(sheets: Column) -> Column:
    """Each sheet is a section, except one for the whole class or with the name that it was made with."""
    whole = r"(sheet|tabelle|feuil|hoja)\d*|all|allstudents|everyone|master|roster|classlist"
    names = sheets.edit(lambda name: re.sub(r"(?i).*/|\.(csv|tsv|txt|xlsx?|ods)$", "", name))
    return names.edit(lambda name: "" if re.fullmatch(whole, squash(name)) else name)


def read_placement(table: Table, log: Log) -> StudentTable:
    table, source = listed_students(table, "placement tests", log)
    values: dict[str, pl.Series] = {}
    for place, heading in enumerate(table.headings):
        if place in source.people.places:
            continue
        marks = Marks.of(table[place])
        if not heading or heading in values or (marks.state >= Status.WORDS).sum() > marks.answered.sum():
            source.findings.skip_column(heading, "no_marks")
        else:
            values[heading] = pl.Series(read_marks(table, place).score, nan_to_null=True)
    return StudentTable(table, source, pl.DataFrame(values))


def class_list(
    register: Register, listing: StudentTable | None, enrolled: BoolArray, in_gradebook: BoolArray
) -> pl.DataFrame:
    """The term's roster: the class list, filled in with the names, emails and sections of the exports."""
    roster = pl.DataFrame({NUMBER: np.arange(len(register.ids), dtype=np.int32), "student": register.ids})
    given = [pl.DataFrame(schema={NUMBER: pl.Int32, **ROSTER_SCHEMA}).drop("student")]
    given += [listing.by_student(register.ids)] if listing else []
    rows = pl.concat(given, how="diagonal")
    roster = roster.cast({"student": pl.String}).join(rows, on=NUMBER, how="left", maintain_order="left")
    for name in _DETAILS:
        found = detail(register, name, skip="roster")
        if name == "section" and found.n_unique() > 1:
            found = text_series(one_spelling(Column.of(found.fill_null(""))))
        roster = roster.with_columns(pl.col(name).fill_null(found))
    keep = pl.col("listed").is_not_null() | pl.Series(enrolled)
    listed = pl.col("listed").fill_null(False) | pl.Series(in_gradebook)
    return roster.with_columns(listed.alias("listed"), keep.alias(_ROW)).filter(_ROW).drop(NUMBER, _ROW)


def with_leavers(roster: pl.DataFrame, register: Register, log: Log, week: int = 1) -> pl.DataFrame:
    """The roster in which those whom a file calls suspended or withdrawn, with no week, left in that one."""
    gone = register.among(s.student[s.people.left] for s in register.sources if s.role != "results")
    students = [register.ids[student] for student in np.flatnonzero(gone)]
    if students and week == 1:
        log.note("withdrawn", number=len(students))
    left = pl.col("student").is_in(pl.Series(students, dtype=pl.String).implode())
    return roster.with_columns(pl.col("left_week").fill_null(pl.when(left).then(pl.lit(week, pl.Int32))))


def detail(register: Register, name: str, skip: str = "") -> pl.Series:
    """Each student's name, email or section, from the first file that gives it."""
    found = np.full(len(register.ids), None, dtype=object)
    missing = np.ones(len(register.ids), dtype=np.bool_)
    for source in register.sources:
        column: Column = getattr(source.people, name)
        if source.role != skip and any(column.values):
            rows: IntArray = np.flatnonzero(
                (source.student != NOBODY) & column.filled & missing[source.student]
            )
            found[source.student[rows]] = column.take(rows).to_list()
            missing[source.student[rows]] = False
    return pl.Series(found.tolist(), dtype=pl.String)


def one_spelling(labels: Column) -> Column:
    """Labels that differ only in case, spacing or a final full stop, all spelt the commonest way."""
    times = np.bincount(labels.codes, minlength=len(labels.values))
    usual = {
        fold(labels.values[code]).rstrip("."): labels.values[code]
        for code in np.argsort(times, kind="stable")
    }
    return labels.edit(lambda label: usual[fold(label).rstrip(".")])


def text_series(column: Column) -> pl.Series:
    return pl.Series([value or None for value in column.values], dtype=pl.String).gather(column.codes)


def _standard(table: Table) -> set[int | None]:
    return {place for place, heading in enumerate(table.headings) if heading in ROSTER_SCHEMA}
