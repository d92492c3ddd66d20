"""What reading a term found, as data: for `forewarn check` to print and for a page to show."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import polars as pl

from forewarn.arrays import IntArray
from forewarn.errors import InputError
from forewarn.readers.config import Config
from forewarn.readers.notices import Notice
from forewarn.readers.questions import Changes, OpenQuestionError, Question, Setting, change, how_to_answer
from forewarn.readers.tables.loading import load_tables
from forewarn.readers.tables.table import Table
from forewarn.term import Outcome, Term
from forewarn.words import count, listing

TABLE_COLUMNS = ("student", "week", "quiz", "item", "question", "score", "max_score", "status", "version")
SHOWN_ROWS = 5
Role = Literal[
    "id", "name", "email", "section", "quiz", "midterm", "practice", "question", "exam", "total", "ignored"
]
FileRole = Literal["roster", "gradebook", "answers", "results"]


class NothingToScoreError(InputError):
    """A table that holds no marks by student."""


class AboveFullMarksError(InputError):
    """A mark is far above the full marks of its `quiz`, and either may be wrong."""

    def __init__(self, file: str, problem: str, quiz: str, row: int) -> None:
        super().__init__(file, problem, f'Correct the cell, or the full marks of "{quiz}".', row=row)
        self.quiz = quiz


@dataclass(frozen=True)
class LeftOut:
    """Rows, a column, a sheet or a whole file that did not become input, and why."""

    what: Literal["rows", "column", "quiz", "sheet", "file"]
    reason: Notice
    name: str = ""
    rows: tuple[int, ...] = ()

    def __str__(self) -> str:
        if self.what == "rows":
            numbers = listing([str(row) for row in self.rows], 8)
            return f"{'row' if len(self.rows) == 1 else 'rows'} {numbers}: {self.reason}"
        return f'{self.what} "{self.name}": {self.reason}' if self.name else f"{self.what}: {self.reason}"


@dataclass
class ColumnPlan:
    """What one column of a table is taken for, with its first `cells`.

    `quiz` is the name under which the settings know the work in the column. A column that is not `sure`
    waits for the answer to a question.
    """

    heading: str
    cells: tuple[str, ...]
    role: Role = "ignored"
    quiz: str | None = None
    week: int | None = None
    maximum: float | None = None
    sure: bool = True


@dataclass(eq=False)
class FileFindings:
    """What one file, or one `part` of a workbook or zip, was taken for. Readers fill it in as they go.

    `quizzes` maps each quiz that it supplied to its week. Of its `students`, `matched` are also in the
    class list or, without one, in another file; `unmatched` are not. `replaced_by` names a newer download
    that makes this file needless. Row `rows[i]`, as a spreadsheet numbers it, is about the student
    `ids[row_students[i]]`, or about nobody where that is null. Its `role` says how it comes to name them.
    """

    file: str
    kind: str = "not read"
    part: str | None = None
    encoding: str | None = None
    id_column: str | None = None
    students: int = 0
    matched: int = 0
    unmatched: tuple[str, ...] = ()
    quizzes: dict[str, int] = field(default_factory=dict)
    columns: list[ColumnPlan] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    remarks: list[Notice] = field(default_factory=list)
    replaced_by: str | None = None
    rows: IntArray = field(default_factory=lambda: np.arange(0))
    row_students: IntArray = field(default_factory=lambda: np.arange(0))
    ids: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.String))
    role: FileRole | None = None

    @classmethod
    def of(cls, table: Table, kind: str) -> "FileFindings":
        columns = [
            ColumnPlan(heading, tuple(column.take(slice(SHOWN_ROWS)).to_list()))
            for heading, column in zip(table.headings, table.columns, strict=True)
        ]
        return cls(table.file, kind, table.part, table.encoding, columns=columns)

    @property
    def name(self) -> str:
        return self.file if self.part is None else f"{self.file} [{self.part}]"

    @property
    def weeks(self) -> list[int]:
        return sorted(set(self.quizzes.values()))

    @property
    def named(self) -> set[str]:
        """The ids in the term of the students whom its rows are about."""
        return set(self.ids.gather(np.unique(self.row_students)).drop_nulls())

    def rows_of(self, student: str) -> list[int]:
        """The numbers of the rows that reading took to be about the student with this id in the term."""
        theirs = np.isin(self.row_students, self.ids.eq_missing(student).arg_true().to_numpy())
        return [int(row) for row in self.rows[theirs]]

    def skip_rows(self, rows: Iterable[int], code: str, **values: object) -> None:
        """Report rows, together with any that were left out for the same reason before."""
        reason = Notice(code, values)
        if numbers := set(map(int, rows)):
            for earlier in [each for each in self.left_out if (each.what, each.reason) == ("rows", reason)]:
                self.left_out.remove(earlier)
                numbers.update(earlier.rows)
            self.left_out.append(LeftOut("rows", reason, rows=tuple(sorted(numbers))))

    def skip_column(self, heading: str, code: str) -> None:
        self.left_out.append(LeftOut("column", Notice(code), heading))

    def remark(self, code: str, **values: object) -> None:
        if (notice := Notice(code, values)) not in self.remarks:
            self.remarks.append(notice)


@dataclass(frozen=True)
class OutcomeCounts:
    """How the enrolled students ended. Those who stayed away or withdrew are not among the `failed`."""

    outcome: Outcome
    passed: int
    failed: int
    stayed_away: int
    withdrew: int
    unknown: int

    def __str__(self) -> str:
        parts = [f"{self.passed:,} passed", f"{self.failed:,} failed", f"{self.stayed_away:,} stayed away"]
        parts += [f"{self.withdrew:,} withdrew"] * bool(self.withdrew)
        return ", ".join(parts + [f"{self.unknown:,} unknown"] * bool(self.unknown))


@dataclass(frozen=True, eq=False, repr=False)
class Reading:
    """A term with the account of how it was read. `term` is None while a question blocks it.

    `proposed` is the term and `outcomes` its results as they would be with every proposal accepted, and
    `plan` holds the changes to the settings that accept them and keep today's reading for later files.
    `aliases` gives, for each student who has any, the other ids and emails by which the files know them.
    `path` is where the term was read from, and None for files in memory or frames. It is `finished` if it
    was read to serve as a past term.
    """

    term: Term | None
    proposed: Term
    files: tuple[FileFindings, ...]
    questions: tuple[Question, ...]
    notices: tuple[Notice, ...]
    plan: Changes
    outcomes: OutcomeCounts | None
    aliases: Mapping[str, tuple[str, ...]]
    finished: bool = False
    path: str | None = None

    def remedy(self, questions: Iterable[Question]) -> str:
        """How to answer the first few of its questions."""
        return how_to_answer(questions, self.path, finished=self.finished)

    def require(self, *, finished: bool = False) -> Term:
        """The term, or an error that asks what blocks it. A `finished` term needs its outcomes too."""
        blocking = [q for q in self.questions if q.blocks or (finished and q.blocks_outcomes)]
        if blocking or self.term is None:
            raise OpenQuestionError(blocking, self.remedy(blocking))
        return self.term

    @property
    def table(self) -> pl.DataFrame:
        """Every answer as read. `score` is null where there is none."""
        return self.require().answers.select(TABLE_COLUMNS).sort("student", "quiz", "item")

    def __repr__(self) -> str:
        files, questions = count(len(self.files), "file"), count(len(self.questions), "open question")
        return f"<Reading of {files}, {questions}: {self.term!r}>"


@dataclass
class Log:
    """Collects findings, questions, notices and the plan while a term is read.

    `finished` says that the term is wanted as a past term. `arrived` numbers the upload that brought each
    file, where that is known. `students` are ids such as "Total" that a table has shown to be a student's.
    `load` turns a file into tables, and may remember them from an earlier reading.
    """

    config: Config
    finished: bool = False
    arrived: Mapping[str, int] | None = None
    files: list[FileFindings] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    plan: dict[str, Any] = field(default_factory=dict)
    students: set[str] = field(default_factory=set)
    load: Callable[[str, bytes, str | None], list[Table]] = load_tables
    _asked: set[str] = field(default_factory=set)

    def ask(
        self,
        file: str,
        notice: Notice,
        options: Mapping[str, Changes],
        default: str | None,
        *,
        typed: Iterable[Setting] = (),
        base: Changes | None = None,
        blocks: Literal["term", "outcomes", "nothing"] = "term",
    ) -> None:
        """Raise a question. Reading goes on as if the default had been given."""
        question = Question(
            file, notice, options, default, tuple(typed), base or {}, blocks == "term", blocks == "outcomes"
        )
        if (key := repr((notice, options))) not in self._asked or not options:
            self._asked.add(key)
            self.questions.append(question)
        if default is not None:
            self.accept(options[default])

    def accept(self, changes: Changes) -> None:
        change(self.plan, changes, record=True)

    def note(self, code: str, **values: object) -> None:
        self.notices.append(Notice(code, values))

    def add(self, findings: FileFindings) -> FileFindings:
        self.files.append(findings)
        return findings

    def has_asked(self, code: str) -> bool:
        return any(question.notice.code == code for question in self.questions)
