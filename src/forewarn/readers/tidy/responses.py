"""The tidy table of answers: a row for each, meaning just what it says."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, IntArray
from forewarn.readers.cells.marks import (
    STATUS_OF,
    Marks,
    Status,
    far_above,
    number,
    read_marks,
    read_numbers,
    status_series,
)
from forewarn.readers.findings import FileFindings, LeftOut, Log
from forewarn.readers.notices import Notice
from forewarn.readers.students.identity import NOBODY, Source, loosened
from forewarn.readers.students.people import People, is_summary, stated_roles, unusual_ids
from forewarn.readers.tables import headings as words
from forewarn.readers.tables.column import Column, Rows
from forewarn.readers.tables.headings import fold, spellings
from forewarn.readers.tables.limits import MAX_QUIZZES, MAX_WEEK, check_limit
from forewarn.readers.tables.table import Table
from forewarn.term import Quiz, default_quiz_name

_COLUMNS = {
    "student": (*words.STUDENT, *words.NUMBER, *words.PLAIN_ID, *words.LOGIN, *words.EMAIL),
    "week": spellings("week, week number, week no, wk, Woche, semaine, semana, 週"),
    "item": spellings(
        "item, item id, item number, question, question id, question number, assessment, assignment"
    ),
    "score": spellings("score, points, mark, marks, correct, Punkte"),
    "max_score": spellings("max score, max points, max mark, max, maximum, out of, points possible"),
    "quiz": ("quiz", "quizname"),
    "question": ("question",),
    "status": ("status",),
    "version": ("version",),
}
_NEEDED = ("student", "week", "item", "score")
_SHAPE = "A table of answers needs the columns student, week, item and score, with a row for each answer."


@dataclass(frozen=True, eq=False)
class Responses:
    table: Table
    source: Source
    quiz: Column
    weeks: dict[str, int]
    item: Column
    question: Column
    version: Column
    marks: Marks

    def quizzes(self, log: Log) -> list[Quiz]:
        rules = {name: log.config.quiz_rule(name) for name in self.weeks if not log.config.excludes(name)}
        self.source.findings.quizzes = {name: rule.week or self.weeks[name] for name, rule in rules.items()}
        return [
            Quiz(
                name,
                rule.week or self.weeks[name],
                rule.topic,
                rule.kind or "check",
                bool(rule.open),
                rule.attempt or log.config.attempt or "first",
            )
            for name, rule in rules.items()
        ]

    def answers(self, log: Log) -> pl.DataFrame:
        """The rows, with the register's numbers as `student`, and without exact repeats."""
        student, findings = self.source.student, self.source.findings
        findings.skip_rows(self.table.rows[student == NOBODY], "not_student")
        keep = (student != NOBODY) & ~self._repeats()
        for name in filter(log.config.excludes, self.weeks):
            findings.left_out.append(LeftOut("quiz", Notice("excluded"), name))
            keep &= ~self.quiz.equals(name)
        rows: Rows = slice(None) if keep.all() else keep
        marks = self.marks.take(rows)
        return pl.DataFrame(
            {
                "student": student[rows],
                "quiz": self.quiz.take(rows).to_series(),
                "item": self.item.take(rows).to_series(),
                "question": self.question.take(rows).to_series(),
                "version": self.version.take(rows).to_series(),
                "score": marks.score,
                "max_score": marks.maximum,
                "status": status_series(marks.state),
            }
        )

    def _repeats(self) -> BoolArray:
        key = _answer_key(self.source.student, self.quiz, self.item)
        repeats = np.zeros(len(key), dtype=np.bool_)
        ordered = np.sort(key)
        if (ordered[1:] != ordered[:-1]).all():
            return repeats
        order = np.argsort(key, kind="stable")
        again = np.flatnonzero((ordered[1:] == ordered[:-1]) & (ordered[1:] >= 0))
        earlier, later = order[again], order[again + 1]
        a, b = self.marks.take(earlier), self.marks.take(later)
        differ = (a.state != b.state) | (a.answered & ((a.score != b.score) | (a.maximum != b.maximum)))
        differ |= self.question.codes[earlier] != self.question.codes[later]
        if differ.any():
            at, before = min(zip(later[differ].tolist(), earlier[differ].tolist(), strict=True))
            student = next(iter(self.source.people.ids.values()))[at]
            raise self.table.error(
                f'student {student} has a conflicting duplicate answer to item "{self.item[at]}" of '
                f"{self.quiz[at]}: row {self.table.rows[before]} says something else.",
                "Keep the row that counts. If they are different quizzes, name them in a quiz column.",
                at,
            )
        repeats[later] = True
        self.source.findings.skip_rows(self.table.rows[repeats], "repeated_row")
        return repeats


def is_responses(table: Table) -> bool:
    """Whether a table has a row for each answer, even if it lacks one of the columns for that."""
    found = {name for name in _NEEDED if table.find(*_COLUMNS[name]) is not None}
    return len(found) >= 3 and (table.has("item") or "week" in found)


def read_responses(table: Table, log: Log) -> Responses:
    findings = log.add(FileFindings.of(table, "table of answers"))
    stated = {table.keys[place]: role for place, role in stated_roles(table, log).items()}
    ids = [key for key, role in stated.items() if role == "id"]
    usual = _COLUMNS | {
        "student": (*ids, *(key for key in _COLUMNS["student"] if stated.get(key) != "other"))
    }
    places: dict[str, int | None] = {name: table.need(name, usual[name], _SHAPE) for name in _NEEDED}
    places |= {name: table.find(*_COLUMNS[name]) for name in _COLUMNS if name not in _NEEDED}
    if places["question"] == places["item"]:
        places["question"] = None
    _check_columns(table, places, findings)
    table = _without_summaries(table, places, findings)
    student, item = table[places["student"]], table[places["item"]]
    table.refuse(~student.filled, lambda _: "the student is missing.", "Fill in the id, or delete the row.")
    check_limit(table.name, len(table[places["quiz"]].values), MAX_QUIZZES, "quizzes")
    quiz, weeks = _quizzes(table[places["quiz"]], read_weeks(table, places["week"], needed=True))
    marks = _marks(table, places, quiz, log)
    table.refuse(
        marks.answered & ~item.filled,
        lambda _: "this score has no item.",
        'Name the question, or write "total" for a whole quiz.',
    )
    log.students |= unusual_ids(student)
    blank = table[None]
    place = places["student"] or 0
    people = People(
        {table.headings[place]: student}, blank, blank, blank, blank, blank, blank.filled, {place: "id"}
    )
    source = Source(people, findings, "answers", apart=_look_alikes(student, quiz, item))
    return Responses(
        table, source, quiz, weeks, item, table[places["question"]], table[places["version"]], marks
    )


def read_weeks(table: Table, place: int | None, *, needed: bool = False, least: int = 1) -> IntArray:
    """A column of week numbers, with -1 for a blank."""

    def week(cell: str) -> int:
        value = number(re.sub(r"^(week|wk|w) ?", "", fold(cell)))
        if least <= value <= MAX_WEEK and value.is_integer():
            return int(value)
        return -1 if STATUS_OF.get(fold(cell)) in (Status.BLANK, Status.NOT_ASKED) and not needed else -2

    column = table[place]
    weeks = column.map(week, np.int16)
    table.refuse(
        weeks == -2,
        lambda at: f'"{column[at][:40]}" under "{table.headings[place or 0]}" is not a week.',
        f"Write the week of term as a whole number from {least} to {MAX_WEEK}.",
    )
    return weeks


def _check_columns(table: Table, places: dict[str, int | None], findings: FileFindings) -> None:
    for place, heading in enumerate(table.headings):
        if place in places.values():
            continue
        if table.find(table.keys[place]) in places.values() and heading:
            raise table.error(f'two columns are headed "{heading}".', "Remove or rename one of them.")
        if not heading and place > max(filter(None, places.values())):
            table.refuse(
                table[place].filled,
                lambda _: "this row has more cells than there are headings.",
                'Put quotes round any cell that holds the separator, as in "7,5".',
            )
        findings.skip_column(heading, "not_answers")


def _without_summaries(table: Table, places: dict[str, int | None], findings: FileFindings) -> Table:
    student, item, score = (table[places[name]] for name in ("student", "item", "score"))
    if not any(is_summary(value) for value in (student[0], student[-1])):
        return table
    summary = student.where(is_summary) & ~item.filled & score.filled
    findings.skip_rows(table.rows[summary], "summary")
    return table.take(~summary)


def _quizzes(named: Column, week: IntArray) -> tuple[Column, dict[str, int]]:
    """Each row's quiz, and each quiz's week. A name that recurs in several weeks is a quiz in each."""
    pairs = named.codes * np.int32(MAX_WEEK + 1) + week
    found = np.sort(pl.Series(pairs).unique().to_numpy())
    held = [(named.values[pair // (MAX_WEEK + 1)], pair % (MAX_WEEK + 1)) for pair in found.tolist()]
    times = Counter(name for name, _ in held)
    names = [
        default_quiz_name(week) if not name else name if times[name] == 1 else f"{name} (week {week})"
        for name, week in held
    ]
    place = np.zeros(found.max(initial=0) + 1, dtype=np.int32)
    place[found] = np.arange(len(found))
    codes = place[pairs]
    return Column([], codes).relabelled(names), {
        name: week for name, (_, week) in zip(names, held, strict=True)
    }


def _marks(table: Table, places: dict[str, int | None], quiz: Column, log: Log) -> Marks:
    maximum = read_numbers(table, places["max_score"])
    for name in quiz.values:
        if len(given := log.config.quiz_rule(name).max_score) > 1:
            raise table.error(
                f'"{name}" has several maxima in the settings.', "Use a max_score column instead."
            )
        maximum = np.where(quiz.equals(name), given[0], maximum) if given else maximum
    marks = read_marks(table, places["score"] or 0, maximum)
    state = np.where(marks.are(Status.BLANK), np.int8(Status.ABSENT), marks.state)
    if places["status"] is not None:
        status = table[places["status"]]
        known = STATUS_OF | {"answered": Status.ANSWERED}
        stated = status.map(
            lambda cell: known.get(fold(cell).replace("_", " ").rstrip("."), Status.WORDS), np.int8
        )
        table.refuse(
            stated == Status.WORDS,
            lambda at: f'"{status[at][:40]}" is not a status.',
            "Write answered, absent, excused, unmarked or not asked, or leave the cell empty.",
        )
        table.refuse(
            (stated == Status.ANSWERED.value) & ~marks.answered,
            lambda _: "the status is answered, but there is no score.",
            "Fill in the score, or make the status unmarked or absent.",
        )
        state = np.where(stated == Status.BLANK.value, state, stated)
    marks = replace(marks, state=state, maximum=np.where(np.isnan(marks.maximum), 1.0, marks.maximum))
    table.refuse(marks.maximum < 0, lambda _: "the maximum is below 0.", "Correct the cell.")
    table.refuse(
        marks.answered & (marks.score > 2 * marks.maximum) & (marks.maximum > 0),
        lambda at: far_above(marks.score[at], marks.maximum[at], table[places["item"]][at]),
        "Correct the score, or give that item's maximum in a max_score column.",
    )
    return marks


def _answer_key(student: IntArray, quiz: Column, item: Column) -> IntArray:
    largest = (int(student.max(initial=0)) + 1) * len(quiz.values) * len(item.values)
    key: IntArray = student.astype(np.int32 if largest < 2**31 else np.int64)
    for column in (quiz, item):
        key *= len(column.values)
        key += column.codes
    return key


def _look_alikes(student: Column, quiz: Column, item: Column) -> frozenset[str]:
    """Ids such as 7 and 007 are two students where both answered the same item."""
    keys = loosened(student.values)
    if len(set(keys)) == len(keys):
        return frozenset()
    alike = Column.of(keys)
    rows = pl.DataFrame(
        {"key": _answer_key(alike.codes[student.codes], quiz, item), "spelling": student.codes}
    )
    clashing = rows.unique().filter(pl.col("key").is_duplicated())["spelling"].unique()
    return frozenset(key for code in clashing if "@" not in (key := alike[code]))
