"""The queries behind a student's practice. Their arguments are ids and plain values: see `site.prepared`."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from forewarn.irt.practice import REVIEW_EVERY
from forewarn.web.checks.models import Answer, Attempt
from forewarn.web.practice.models import Exercise, Link, Recheck
from forewarn.web.site.prepared import insert, query, update

# Only this many of a student's latest questions in a unit are read, so that no request grows slow.
HISTORY = 600
Row = tuple[Any, ...]


class Asked(NamedTuple):
    """This is an exercise, without its response."""

    pk: int
    unit: int
    recheck: int | None
    wording: int
    question: int
    seed: int
    credit: float | None


_ASKED = ("pk", "unit", "recheck", "wording", "wording__question", "seed", "credit")
_counted = Exercise.objects.filter(wording__voided=False).order_by("-pk").values_list(*_ASKED)
_history = query(lambda student, unit: _counted.filter(student=student, unit=unit)[:HISTORY])
_recent = query(
    lambda student, unit: _counted.filter(student=student, during=unit, recheck=None)[:REVIEW_EVERY]
)
_exercise = query(
    lambda student, unit, exercise: Exercise.objects.filter(
        student=student, during=unit, pk=exercise
    ).values_list(*_ASKED, "response")
)
responses = query(lambda recheck: Exercise.objects.filter(recheck=recheck).values_list("pk", "response"))
tested = query(
    lambda student, unit: Answer.objects.filter(
        attempt__student=student, wording__question__unit=unit
    ).values_list("wording__question")
)
sitting_a_test = query(
    lambda student, since: Attempt.objects.filter(
        student=student, submitted=False, deadline__gte=since
    ).values_list("pk")
)
links = query(lambda unit: Link.objects.filter(unit=unit).values_list("title", "url"))

add_exercise = insert(Exercise, "student", "unit", "during", "recheck", "wording", "seed")
add_recheck = insert(Recheck, "student", "unit", "bar")
record = update(
    lambda exercise, response, at, credit, revision: (
        Exercise.objects.filter(pk=exercise),
        {"response": response, "answered": at, "credit": credit, "revision": revision},
    )
)
end_recheck = update(
    lambda recheck, outcome, at: (Recheck.objects.filter(pk=recheck), {"outcome": outcome, "ended": at})
)


def history(student: int, unit: int) -> list[Asked]:
    """List the unit's questions that the student was asked, oldest first, without the voided ones."""
    return list(map(Asked._make, reversed(_history(student, unit))))


def recent(student: int, unit: int) -> list[Asked]:
    """List the last few questions of the student's practice of a unit, earlier topics' among them."""
    return list(map(Asked._make, reversed(_recent(student, unit))))


def exercise(student: int, unit: int, key: int) -> tuple[Asked, str] | None:
    """Give an exercise and its response, if it is from this student's work on this unit."""
    return next(((Asked._make(row[:-1]), row[-1]) for row in _exercise(student, unit, key)), None)


class Together:
    """This gives `history` and `tested` for many students, from one query each."""

    def __init__(self, students: Collection[int]) -> None:
        self._students = students

    def history(self, student: int, unit: int) -> list[Asked]:
        return list(map(Asked._make, reversed(self._asked[student, unit][:HISTORY])))

    def tested(self, student: int, unit: int) -> list[Row]:
        return self._tested[student, unit]

    @cached_property
    def _asked(self) -> dict[tuple[int, int], list[Row]]:
        return _grouped(_counted.filter(student__in=self._students).values_list("student", "unit", *_ASKED))

    @cached_property
    def _tested(self) -> dict[tuple[int, int], list[Row]]:
        answers = Answer.objects.filter(attempt__student__in=self._students)
        return _grouped(
            answers.values_list("attempt__student", "wording__question__unit", "wording__question")
        )


def _grouped(rows: Iterable[Row]) -> dict[tuple[int, int], list[Row]]:
    found = defaultdict(list)
    for row in rows:
        found[row[0], row[1]].append(row[2:])
    return found
