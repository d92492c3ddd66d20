"""What reading a term found, as data: for `forewarn check` to print and for a web form to ask."""

import copy
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import polars as pl

from forewarn.errors import ForewarnError, InputError
from forewarn.readers.config import SETTINGS_FILE, Config
from forewarn.term import Outcome, Term
from forewarn.words import count, listing

# Where the settings of a term made from frames come from.
KEYWORDS = "term_from_frames()"
TABLE_COLUMNS = ("student", "week", "quiz", "item", "question", "score", "max_score", "status")


@dataclass(frozen=True)
class Question:
    """Something that only the teacher knows.

    `setting` is the path of the key in term.toml that answers it, and `example` a value for that key.
    `candidates` are the values to choose from; with none, the answer is typed. A question that `blocks`
    leaves no term. One that `blocks_outcomes` leaves a term that cannot yet serve as a past term.
    """

    file: str
    wording: str
    setting: tuple[str, ...]
    example: object
    candidates: tuple[object, ...] = ()
    blocks: bool = False
    blocks_outcomes: bool = False
    settings_file: str = SETTINGS_FILE

    @property
    def line(self) -> str:
        """The line to add at the top of term.toml."""
        keys = (key if key.isascii() and key.isidentifier() else _toml(key) for key in self.setting)
        return f"{'.'.join(keys)} = {_toml(self.example)}"

    def apply(self, settings: Mapping[str, Any], answer: object) -> dict[str, Any]:
        """A copy of the settings with this answer, which may be text from a form. A bad one raises."""
        result = copy.deepcopy(dict(settings))
        table = result
        for key in self.setting[:-1]:
            table = table.setdefault(key, {})
        table[self.setting[-1]] = answer
        Config.of(result)
        return result

    @property
    def text(self) -> str:
        """The question with its file and its candidates."""
        choices = listing([_toml(candidate) for candidate in self.candidates], 12)
        return f"{self.file}: {self.wording}" + f" The candidates are {choices}." * (
            len(self.candidates) > 1 and self.candidates != (True, False)
        )

    def __str__(self) -> str:
        if self.settings_file == KEYWORDS:
            value = self.example
            for key in reversed(self.setting[1:]):
                value = {key: value}
            keyword = f"{self.setting[0]}={value!r}"
            return f"{self.text}\nAnswer with a keyword like this in {KEYWORDS}:\n    {keyword}"
        return (
            f"{self.text}\nAnswer with a line like this at the top of {self.settings_file}:\n    {self.line}"
        )


class NothingToScoreError(InputError):
    """A table that holds no marks by student."""


class OpenQuestionError(ForewarnError):
    """A term cannot be read until these questions are answered."""

    def __init__(self, questions: Iterable[Question]) -> None:
        self.questions = tuple(questions)
        super().__init__("\n\n".join(map(str, self.questions)))


@dataclass(frozen=True)
class LeftOut:
    """Rows, a column, a sheet or a whole file that did not become input, and why."""

    what: Literal["rows", "column", "quiz", "sheet", "file"]
    reason: str
    name: str = ""
    rows: tuple[int, ...] = ()

    def __str__(self) -> str:
        if self.what == "rows":
            numbers = listing([str(row) for row in self.rows], 8)
            return f"{'row' if len(self.rows) == 1 else 'rows'} {numbers}: {self.reason}"
        return f'{self.what} "{self.name}": {self.reason}' if self.name else f"{self.what}: {self.reason}"


@dataclass(eq=False)
class FileFindings:
    """What one file, or one `part` of a workbook or zip, was taken for. Readers fill it in as they go.

    `quizzes` maps each quiz that it supplied to its week. Of its `students`, `matched` are also in the
    class list or, without one, in another file; `unmatched` are not. `replaced_by` names a newer download
    that makes this file needless.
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
    left_out: list[LeftOut] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    replaced_by: str | None = None

    @property
    def name(self) -> str:
        return self.file if self.part is None else f"{self.file} [{self.part}]"

    @property
    def weeks(self) -> list[int]:
        return sorted(set(self.quizzes.values()))

    def skip_rows(self, rows: Iterable[int], reason: str) -> None:
        """Report rows, together with any that were left out for the same reason before."""
        if numbers := set(map(int, rows)):
            for earlier in [each for each in self.left_out if (each.what, each.reason) == ("rows", reason)]:
                self.left_out.remove(earlier)
                numbers.update(earlier.rows)
            self.left_out.append(LeftOut("rows", reason, rows=tuple(sorted(numbers))))

    def skip_column(self, heading: str, reason: str) -> None:
        self.left_out.append(LeftOut("column", reason, heading))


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

    `aliases` gives, for each student who has any, the other ids and emails by which the files know them.
    """

    term: Term | None
    files: tuple[FileFindings, ...]
    questions: tuple[Question, ...] = ()
    outcomes: OutcomeCounts | None = None
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def require(self, *, finished: bool = False) -> Term:
        """The term, or an error that asks what blocks it. A `finished` term needs its outcomes too."""
        blocking = [q for q in self.questions if q.blocks or (finished and q.blocks_outcomes)]
        if blocking or self.term is None:
            raise OpenQuestionError(blocking)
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
    """Collects findings, questions and notes while a term is read.

    `students` are ids such as "Total" that a table of answers has shown to be a student's.
    """

    config: Config
    files: list[FileFindings] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    students: set[str] = field(default_factory=set)

    def ask(
        self,
        file: str,
        wording: str,
        setting: tuple[str, ...],
        example: object,
        *,
        noted: bool = False,
        **more: Any,
    ) -> None:
        """Raise a question. One that is `noted` is printed by every command."""
        question = Question(file, wording, setting, example, settings_file=self.config.source, **more)
        self.questions.append(question)
        self.notes += [str(question)] * noted

    def add(self, findings: FileFindings) -> FileFindings:
        self.files.append(findings)
        return findings

    @property
    def by_urgency(self) -> tuple[Question, ...]:
        return tuple(
            sorted(self.questions, key=lambda question: (not question.blocks, not question.blocks_outcomes))
        )

    @property
    def blocked(self) -> bool:
        return any(question.blocks for question in self.questions)


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
