"""A course as the one table that a pull writes. The next pull reads it to see what it need not fetch."""

import math
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import polars as pl

from forewarn.connectors.course import Assessment, Course, Mark, Student
from forewarn.errors import InputError
from forewarn.output import table_bytes
from forewarn.readers.cells.marks import number
from forewarn.readers.platforms.pulled import COLUMNS, TOTAL, answers_of, answers_text, place_of
from forewarn.readers.tables.loading import load_tables
from forewarn.words import natural_key

NAME = "pulled.csv"
PATH = f"quizzes/{NAME}"
NOTHING = Course("", [], [])


def to_bytes(course: Course) -> bytes:
    """Everyone has a row for each piece of work, but those who have left only where they did something."""
    rows, students = [], sorted(course.students, key=lambda student: natural_key(student.user))
    for work in course.works:
        marks: dict[str, list[Mark]] = {}
        for mark in sorted(work.marks, key=lambda mark: mark.attempt or 0):
            marks.setdefault(mark.user, []).append(mark)
        about = (work.title, work.id, work.week, _time(work.due), work.state, _number(work.out_of))
        for student in students:
            own = marks.get(student.user, [Mark(student.user)])
            for m in own if student.status == "active" or work.id == TOTAL or own[0].is_work else ():
                result = (
                    m.attempt,
                    _time(m.time),
                    m.state,
                    _number(m.score),
                    answers_text(m.answers),
                    m.stamp,
                )
                rows.append(
                    [
                        f"{course.platform}:{student.user}",
                        *[*vars(student).values()][1:],
                        *about,
                        *result,
                        course.source,
                        _time(course.pulled),
                    ]
                )
    cells = [[str(cell) if cell else None for cell in row] for row in rows]
    return table_bytes(pl.DataFrame(cells, dict.fromkeys(COLUMNS, pl.String), orient="row"), "csv")


def from_bytes(content: bytes) -> Course:
    table = load_tables(PATH, content, None)[0]
    students, works = dict[str, Student](), dict[str, Assessment]()
    try:
        columns: list[Any] = [table[place_of(table, name)].to_list() for name in COLUMNS]
        for row in zip(*columns, strict=True):
            title, key, week, due, state, out_of, attempt, time, result, score, answers, stamp = row[7:-2]
            platform, user = row[0].split(":")
            students[user] = Student(user, *row[1:7])
            if key not in works:
                most, placed = _value(out_of), _whole(week)
                works[key] = Assessment(key, title, most, [], _seconds(due), week=placed, state=state)
            # An attempt whose time a spreadsheet has respelt is fetched again.
            stamp *= not time or _seconds(time) is not None
            works[key].marks.append(
                Mark(user, result, _value(score), _seconds(time), _whole(attempt), stamp, answers_of(answers))
            )
        source, pulled = columns[-2][0], _seconds(columns[-1][0])
    except (ValueError, IndexError):
        raise InputError(
            PATH, "it is not as a pull wrote it.", "Move it out of the term, and pull again."
        ) from None
    return Course(platform, list(students.values()), list(works.values()), source=source, pulled=pulled)


def is_same(course: Course, other: Course) -> bool:
    """Whether the two files would differ only in when they were pulled."""
    return to_bytes(replace(course, pulled=other.pulled)) == to_bytes(other)


def _number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 5):.10g}"


def _time(seconds: float | None) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}" if seconds else ""


def _value(text: str) -> float | None:
    if text and math.isnan(number(text)):
        raise ValueError(text)
    return number(text) if text else None


def _whole(text: str) -> int | None:
    return int(number(text)) if text else None


def _seconds(text: str) -> float | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()
    return None
