"""The table that `forewarn pull` writes: a row for each student and piece of work, or for each attempt."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from forewarn.arrays import FloatArray, IntArray
from forewarn.readers.cells.marks import Marks, Status, number
from forewarn.readers.cells.times import read_times
from forewarn.readers.findings import Log
from forewarn.readers.platforms.assessment import Assessment, Origin, positions
from forewarn.readers.platforms.export import WHOLE, Export
from forewarn.readers.students.people import People
from forewarn.readers.tables.column import groups
from forewarn.readers.tables.headings import squash
from forewarn.readers.tables.table import Table

KIND = "Pulled marks"
# The id of the course's own total, which everyone has a row for.
TOTAL = "total"
_STUDENT = ("platform_user", "id_number", "first_name", "last_name", "email", "section", "status")
_WORK = ("work", "work_id", "work_week", "due", "work_state", "out_of")
_RESULT = ("attempt", "time", "result", "points", "questions", "stamp")
COLUMNS = (*_STUDENT, *_WORK, *_RESULT, "course", "pulled")
_PULL_AGAIN = "Delete the file, and pull again."
_STATES = {
    "": Status.BLANK,
    "marked": Status.ANSWERED,
    "unmarked": Status.UNMARKED,
    "excused": Status.EXCUSED,
    "extended": Status.NOT_ASKED,
    "not asked": Status.NOT_ASKED,
}


class Answer(NamedTuple):
    """One question's mark. Its `key` is its number, or q and the platform's id. None is not yet known."""

    key: str
    score: float | None
    out_of: float | None


def answers_text(answers: Iterable[Answer]) -> str:
    """Answers as one cell, such as `1:2/2 2:?/2`."""

    def shown(value: float | None) -> str:
        return "?" if value is None else f"{round(value, 5):.10g}"

    return " ".join(f"{key}:{shown(score)}/{shown(out_of)}" for key, score, out_of in answers)


def answers_of(cell: str) -> tuple[Answer, ...]:
    return tuple(map(_answer, cell.split()))


@lru_cache(maxsize=4096)
def _answer(text: str) -> Answer:
    key, marks = text.split(":")
    score, out_of = (None if each == "?" else float(each) for each in marks.split("/"))
    return Answer(key, score, out_of)


def place_of(table: Table, name: str) -> int:
    return table.need(name, [squash(name)], _PULL_AGAIN)


def read_pulled(table: Table, log: Log) -> Export | None:
    if not table.has("platformuser", "workid"):
        return None
    export, at = Export(table, log, KIND, "what forewarn pull writes"), partial(place_of, table)
    export.identify(_people(export))
    cells = {name: export.column(at(name)) for name in COLUMNS}
    time, due, pulled = (read_times(cells[name]) for name in ("time", "due", "pulled"))
    export.lists_class, export.downloaded = True, _when_pulled(pulled, np.hstack([time, due, pulled]))
    state = cells["result"].map(lambda cell: _STATES.get(cell, Status.GARBLED)).astype(np.int8)
    score = export.numbers(at("points"))
    export.table.refuse(
        (state == Status.GARBLED)
        | ((state == Status.ANSWERED) & np.isnan(score) & ~cells["questions"].filled),
        lambda _: "this result is not as a pull wrote it.",
        _PULL_AGAIN,
    )
    totals = Marks.beside([Marks(score, export.numbers(at("out_of")), state)])
    attempts = export.attempts(state != Status.BLANK, time, export.numbers(at("attempt")))
    firsts, work_of = groups(cells["work_id"].codes)
    for row in sorted(firsts):
        rows, title, key = np.flatnonzero(work_of == work_of[row]), cells["work"][row], cells["work_id"][row]
        week, said = number(cells["work_week"][row]), cells["work_state"][row]
        work = Assessment(
            title,
            (Origin(export.findings, title, title),),
            [title],
            [WHOLE],
            totals.take(rows),
            attempts.take(rows),
            "best",
            key == TOTAL,
            outside_id=key,
            in_progress=said in ("open", "active"),
            open={"open": True, "closed": False}.get(said),
            week=int(week) if week >= 1 else None,
        )
        if cells["questions"].take(rows).filled.any():
            work = _with_questions(export, work, rows, at("questions"))
        elif not math.isnan(due[0, row]):
            # An assignment belongs to its deadline, however late it was marked.
            work = replace(work, attempts=replace(work.attempts, time=due[:, rows]))
        export.assessments.append(work)
    return export


def _when_pulled(pulled: FloatArray, times: FloatArray) -> float:
    """A spreadsheet may have put the month first. The wrong order loses dates, or scatters them."""
    order = min(
        (0, 1), key=lambda n: (np.isnan(times[n]).sum(), np.ptp(np.nan_to_num(times[n], nan=pulled[n, 0])))
    )
    return float(np.fmax.reduce(pulled[order]))


def _people(export: Export) -> People:
    """A platform's id, such as `moodle:16`, comes last. Canvas's own downloads have the bare number."""
    at = partial(place_of, export.table)
    people, users = export.find_people(map(at, _STUDENT[1:])), export.table[at("platform_user")]
    ids = {"platform_user": users, "ID": users.edit(lambda user: user.partition("canvas:")[2])}
    ids = people.ids | {heading: column for heading, column in ids.items() if column.filled.any()}
    return replace(
        people, ids=ids, local=frozenset(["ID"]), roles={**people.roles, at("platform_user"): "id"}
    )


def _with_questions(export: Export, work: Assessment, rows: IntArray, place: int) -> Assessment:
    """As beside a downloaded report, a total with no attempt behind it is work that has no marks to go by."""
    cells, answers = export.table[place], []
    for row in rows.tolist():
        try:
            answers.append(answers_of(cells[row]))
        except ValueError:
            problem = "these marks are not as a pull wrote them."
            raise export.table.error(problem, "Delete the file, and pull again.", row) from None
    keys = list(dict.fromkeys(answer.key for some in answers for answer in some))
    marks, column = (
        Marks.empty(len(rows), len(keys), Status.NOT_ASKED),
        {key: n for n, key in enumerate(keys)},
    )
    cell = (
        np.repeat(np.arange(len(rows)), list(map(len, answers))),
        np.array([column[answer.key] for some in answers for answer in some]),
    )
    score, out_of = np.array([answer[1:] for some in answers for answer in some], dtype=np.float64).T
    marks.put(cell, Marks(score, out_of, np.where(np.isnan(score), Status.UNMARKED, Status.ANSWERED)))
    bare, zero = ~cells.take(rows).filled, work.total == 0
    state = np.where(
        work.marks.answered[:, 0], np.where(zero, Status.BLANK, Status.UNMARKED), work.marks.state[:, 0]
    )
    marks.state[bare], marks.maximum[bare] = state[bare, None], np.fmax.reduce(marks.maximum, axis=0)
    return replace(
        work,
        origins=(Origin(export.findings, work.title),),
        items=positions(len(keys)) if keys[0].startswith("q") else keys,
        keys=keys,
        marks=marks,
        attempts=replace(work.attempts, finished=~bare | (state != Status.BLANK)),
        kept=None,
    )
