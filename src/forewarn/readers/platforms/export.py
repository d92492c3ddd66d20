"""What every platform's reader builds on."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.errors import InputError
from forewarn.readers.cells.marks import NAN, Marks, Status, read_marks, read_numbers
from forewarn.readers.cells.times import holds_times, read_times, stamp_in
from forewarn.readers.cells.titles import file_title, read_title
from forewarn.readers.findings import FileFindings, Log, NothingToScoreError
from forewarn.readers.platforms.assessment import Assessment, Attempts, Origin, positions
from forewarn.readers.students.people import People, find_people, rows_of_students
from forewarn.readers.tables import limits
from forewarn.readers.tables.column import Column, groups
from forewarn.readers.tables.headings import fold, squash
from forewarn.readers.tables.table import Table
from forewarn.term import Attempt

WHOLE = "whole quiz"
REARRANGED = "its columns have been moved, so the points cannot be paired with their questions."
_ASKS_FOR_ID = re.compile(
    r"(student|matric\w*|registration|candidate|roll|university|school)\W*(id|n[or]\b|num)|\bid\b.{0,8}$"
    r"|matrikel|matricul|numero d.etudiant|学籍番号|学生番号|学号|학번"
)
_ASKS = (_ASKS_FOR_ID, re.compile(r"\b(your|full|student'?s?) name\b|^name\W*\d?$"))


class Export:
    """One table being read. A platform's reader says who is in it, then adds each piece of work.

    Until the students are known across files, a work's `student` holds positions in `people`. `downloaded`
    is when the platform says that the file was made, in days since 1970.
    """

    people: People

    def __init__(self, table: Table, log: Log, kind: str, download: str) -> None:
        self.table, self.log, self.download = table, log, download
        self.findings = FileFindings.of(table, kind)
        self.title = title_of(table.file, table.part)
        self.assessments: list[Assessment] = []
        self.lists_class = False
        self.downloaded = stamp_in(table.member or table.file)
        self._used: set[int | None] = set()
        self._marked: list[int] = []

    def refusal(
        self, problem: str = "it has no marks to score, so it is a survey or another report."
    ) -> InputError:
        return NothingToScoreError(
            self.table.name, problem, f"Remove it. The right download is {self.download}."
        )

    def identify(self, people: People) -> None:
        """Say who the rows are about. Rows that are no student's leave the table."""
        if not people.identified.any():
            remedy = f'Add a column of ids, headed "Student ID". The right download is {self.download}.'
            raise NothingToScoreError(self.table.name, "no column says who the students are.", remedy)
        people = people.undecorated().named_where_no_id()
        rows = rows_of_students(self.table, people, self.findings)
        if not len(rows):
            raise self.refusal("it has no students.")
        self.table, self.people = self.table.take(rows), people.take(rows)
        self._used |= people.places

    def find_people(
        self, among: Iterable[int] | None = None, first: int | None = None, local: int | None = None
    ) -> People:
        return find_people(self.table, self.log, among=among, first=first, local=local)

    def form_people(self, among: list[int]) -> People:
        """Who filled in a form: by the id or the name that it asked them for, and any email it collected."""
        table = self.table
        among = [place for place in among if table[place].distinct()]
        typed, name = (next((p for p in among if asks.search(table.folded[p][:120])), None) for asks in _ASKS)
        columns, headings = list(table.columns), list(table.headings)
        if typed is not None:
            columns[typed] = table[typed].edit(lambda cell: re.sub(r"(?<=\d) (?=\d)", "", cell))
        if name is not None:
            headings[name] = "Name"
        table = replace(table, columns=columns, headings=headings)
        return replace(find_people(table, self.log, among=among, first=typed), typed=typed is not None)

    def skip_rows(self, rows: BoolArray, code: str) -> None:
        """Drop rows before the people are identified."""
        if rows.any():
            self.findings.skip_rows(self.table.rows[rows], code)
            self.table = self.table.take(~rows)

    def skip(self, place: int, code: str) -> None:
        self._used.add(place)
        self.findings.skip_column(self.table.headings[place], code)

    def column(self, place: int | None) -> Column:
        self._used.add(place)
        return self.table[place]

    def marks(self, place: int, maximum: float | FloatArray = NAN, words: Status | None = None) -> Marks:
        self._used.add(place)
        self._marked.append(place)
        return read_marks(self.table, place, maximum, words=words)

    def numbers(self, place: int | None) -> FloatArray:
        self._used.add(place)
        return read_numbers(self.table, place)

    def times(self, place: int | None) -> FloatArray:
        column = self.column(place)
        times = read_times(column)
        if any(re.search(r"\d", column[row]) for row in np.flatnonzero(np.isnan(times).all(axis=0))[:20]):
            self.findings.remark("unreadable_dates", heading=self.table.headings[place or 0])
        return times

    def first_dates(self, among: Iterable[int]) -> int | None:
        return next((place for place in among if holds_times(self.table[place])), None)

    def questions(
        self, questions: dict[int, Marks], keys: Sequence[str] | None = None
    ) -> tuple[Marks, list[str]]:
        """The marks of the questions that carry points, side by side, with their keys."""
        keys = _numbered(keys) if keys else positions(len(questions))
        kept, self._marked = {}, []
        for key, (place, marks) in zip(keys, questions.items(), strict=True):
            if (marks.maximum == 0).any() and not (marks.maximum > 0).any():
                self.skip(place, "no_points")
            else:
                kept[key] = marks
                self._marked.append(place)
        if not kept:
            raise self.refusal()
        return Marks.beside(list(kept.values())), list(kept)

    def add_report(
        self,
        marks: Marks,
        keys: list[str],
        *,
        title: str | None = None,
        items: list[str] | None = None,
        rows: IntArray | None = None,
        finished: BoolArray | None = None,
        time: FloatArray | None = None,
        number: FloatArray | None = None,
        kept: Attempt | None = None,
        in_progress: bool = False,
        places: list[int] | None = None,
    ) -> None:
        """Add a quiz. `finished`, `time` and `number` go by table row; `rows` are the attempts.

        `places` are its columns, by default those that were last read as questions or marks.
        """
        title = title or self.title
        attempts = self.attempts(finished, time, number, rows)
        origins = (Origin(self.findings, title, None, tuple(places or self._marked)),)
        items = items or positions(len(keys))
        self.assessments.append(
            Assessment(title, origins, items, keys, marks, attempts, kept, in_progress=in_progress)
        )

    def add_column(
        self,
        place: int,
        title: str,
        maximum: float | FloatArray = NAN,
        *,
        computed: bool = False,
        time: FloatArray | None = None,
        marks: Marks | None = None,
        outside_id: str | None = None,
    ) -> None:
        """Add a gradebook's column. Words among marks say that the work awaits one."""
        self.lists_class = True
        heading = self.table.headings[place]
        self._used.add(place)
        cells = marks or Marks.of(self.table[place], maximum)
        if (cells.state >= Status.WORDS.value).sum() > cells.answered.sum():
            self.skip(place, "total" if computed else "text")
        elif (cells.maximum == 0).all() and not computed:
            self.skip(place, "no_points")
        else:
            marks = Marks.beside([marks or self.marks(place, maximum, Status.UNMARKED)])
            attempts = self.attempts(~marks.are(Status.BLANK)[:, 0], time, None)
            origins = (Origin(self.findings, title, heading, (place,)),)
            self.assessments.append(
                Assessment(
                    title,
                    origins,
                    [heading],
                    [WHOLE],
                    marks,
                    attempts,
                    "best",
                    computed,
                    outside_id=outside_id,
                )
            )

    def spread(
        self, attempt: Sequence[IntArray], question: Column, slot: Column, marks: Marks
    ) -> tuple[IntArray, Marks, list[str]]:
        """Rows for each attempt and question as attempts by items: each attempt's first row, marks and keys.

        A question is known by its text, since its `slot` varies with shuffling. Repeated rows collapse.
        """
        first_rows, attempt_of = groups(*attempt)
        question, slot = question.edit(fold), slot.edit(fold)
        rows = groups(attempt_of, slot.codes, question.codes)[0]
        rows = rows[marks.maximum[rows] != 0]
        if not len(rows):
            raise self.refusal()
        # Where numbers in the text are drawn afresh for each student, only the slot is left to go by.
        if 2 * len(question.take(rows).used()) > len(rows) and len(first_rows) >= 10:
            question = slot
        again = occurrence(attempt_of[rows], question.codes[rows])
        first_asked, item_of = groups(question.codes[rows], again)
        order = np.argsort(slot.map(_slot_number)[rows[first_asked]], kind="stable")
        limits.check_limit(self.table.name, len(first_rows) * len(order), limits.MAX_CELLS, "cells")
        wide = Marks.empty(len(first_rows), len(order), Status.NOT_ASKED)
        wide.put((attempt_of[rows], np.argsort(order)[item_of]), marks.take(rows))
        return first_rows, wide, [f"{question[rows[at]]} {again[at]}" for at in first_asked[order]]

    def close(self) -> "Export":
        """Report the columns that the reader had no use for."""
        if not self.assessments:
            raise self.refusal()
        for place, heading in enumerate(self.table.headings):
            if place not in self._used and heading:
                self.findings.skip_column(heading, "unused")
            elif place not in self._used and self.table[place].filled.any():
                self.findings.skip_column(f"column {place + 1}", "no_heading")
        return self

    def assessments_of(self, student: IntArray) -> list[Assessment]:
        """The works, given each row's student."""
        return [
            replace(w, attempts=replace(w.attempts, student=student[w.student])) for w in self.assessments
        ]

    def attempts(
        self,
        finished: BoolArray | None,
        time: FloatArray | None,
        number: FloatArray | None,
        rows: IntArray | None = None,
    ) -> Attempts:
        """The attempts in some rows, from values for every row."""
        rows = np.arange(len(self.table)) if rows is None else rows
        height = len(rows)
        return Attempts(
            rows,
            self.table.rows[rows],
            np.zeros(height, dtype=np.int32),
            np.ones(height, dtype=np.bool_) if finished is None else finished[rows],
            np.broadcast_to(NAN, (2, height)) if time is None else time[:, rows],
            np.broadcast_to(NAN, height) if number is None else number[rows],
            np.full(height, "", dtype=object),
        )


def occurrence(*keys: IntArray) -> IntArray:
    """For each row, how many earlier rows have the same codes."""
    group = groups(*keys)[1]
    order = np.argsort(group, kind="stable")
    earlier = np.empty(len(group), dtype=np.int64)
    earlier[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return earlier


def _numbered(keys: Sequence[str]) -> list[str]:
    """Keys told apart where a form has two questions with one title."""
    again = occurrence(Column.of(keys).codes)
    return [f"{key} {times}" for key, times in zip(keys, again, strict=True)]


def _slot_number(slot: str) -> float:
    digits = re.search(r"\d{1,9}$", slot)
    return int(digits[0]) if digits else 0


def title_of(file: str, part: str | None) -> str:
    """The quiz's name, as far as the name of the file or the sheet gives it."""
    title = file_title(file)
    if part is None or re.fullmatch(r"(?i)(sheet|tabelle|feuil|hoja|data|form responses) ?\d*", part):
        return title
    inner = file_title(part) if "." in part else part
    named = read_title(inner)
    # A sheet of "Final scores" is no final exam.
    telling = named.role != "quiz" and not re.fullmatch("(final)?(scores|results|total)", named.core)
    if named.numbers or telling or squash(title) in squash(inner):
        return inner
    return title if read_title(title).names_work else f"{title} {inner}"
