"""Where a student stands in each topic. This is on every student's home, so it takes two queries."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, FilteredRelation, OuterRef, Q, QuerySet
from django.utils import timezone

from forewarn.irt.practice import WAIT_HOURS
from forewarn.web.bank.models import Unit
from forewarn.web.checks.models import CheckTest
from forewarn.web.courses.models import Student
from forewarn.web.practice.models import BEHIND, FAILURES, Outcome, Recheck, Result, TopicState
from forewarn.web.site import prepared


@dataclass(slots=True)
class Topic:
    """A unit, for one student. `tries` has their re-checks since its latest result, oldest first."""

    unit: int
    name: str
    state: str
    is_open: bool
    tries: list[Recheck]

    @property
    def is_behind(self) -> bool:
        return self.state in BEHIND

    @property
    def wants_recheck(self) -> bool:
        return self.is_behind or self.state == TopicState.NEW

    @property
    def under_way(self) -> Recheck | None:
        return next((each for each in self.tries if each.outcome == Outcome.UNDER_WAY), None)

    @property
    def failed(self) -> list[Recheck]:
        return [each for each in self.tries if each.outcome in FAILURES]

    @property
    def next_try(self) -> datetime | None:
        """A failed re-check cannot be tried again before this."""
        ends = [each.ended for each in self.failed if each.ended]
        return max(ends) + timedelta(hours=WAIT_HOURS) if ends else None

    @property
    def must_wait(self) -> bool:
        return self.wants_recheck and self.next_try is not None and timezone.now() < self.next_try


def topics_of(student: Student) -> list[Topic]:
    """List the units that are open to the student or have a result, in the order of teaching."""
    rows = [row for row in _units(student.term_id, student.pk) if row[2] or row[6] or row[7]]
    return _topics(rows, _rechecks(student.pk) if rows else [])


def topics_of_each(term: int, students: Collection[int]) -> dict[int, list[Topic]]:
    """Give the same for many students, by id, in three queries."""
    units, rechecks, nothing = _units(term, 0), defaultdict(list), (None,) * 4
    found = Result.objects.filter(student__in=students)
    rows = found.values_list("student", "unit", "state", "week", "dated", "opens")
    results = {row[:2]: row[2:] for row in rows}
    for each in Recheck.objects.filter(student__in=students).order_by("pk"):
        rechecks[each.student_id].append(each)
    return {
        key: _topics([(*u[:2], *results.get((key, u[0]), nothing), *u[6:]) for u in units], rechecks[key])
        for key in students
    }


def _topics(rows: Iterable[tuple[Any, ...]], rechecks: Collection[Recheck]) -> list[Topic]:
    topics = []
    for unit, name, state, _, dated, opens, access, is_released in sorted(rows, key=_taught):
        tries = tries_since(dated, (each for each in rechecks if each.unit_id == unit))
        is_open = bool(opens or is_released) if access is None else access
        if state or is_open:
            topics.append(Topic(unit, name, state_after(state or TopicState.NEW, tries), is_open, tries))
    return topics


def secure_units(student: Student) -> set[int]:
    return {t.unit for t in topics_of(student) if t.state in (TopicState.SECURE, TopicState.CAUGHT_UP)}


def rechecked_units(student: Student) -> set[int]:
    return {topic.unit for topic in topics_of(student) if topic.is_open and topic.under_way}


def tries_since(dated: datetime | None, rechecks: Iterable[Recheck]) -> list[Recheck]:
    """Leave out the re-checks that a later test has overtaken."""
    return [each for each in rechecks if not (dated and each.ended and each.ended < dated)]


def state_after(state: str, tries: Iterable[Recheck]) -> str:
    is_passed = any(each.outcome == Outcome.PASSED for each in tries)
    return TopicState.CAUGHT_UP if is_passed and state != TopicState.SECURE else state


def _taught(row: tuple[Any, ...]) -> tuple[bool, int, int]:
    unit, week = row[0], row[3]
    return week is None, week or 0, unit


_rechecks = prepared.query(lambda student: Recheck.objects.filter(student=student).order_by("pk"))


@prepared.query
def _units(term: int, student: int) -> QuerySet[Any, tuple[Any, ...]]:
    units: QuerySet[Any] = Unit.objects.filter(course__terms=term).annotate(
        result=FilteredRelation("topic_results", condition=Q(topic_results__student=student)),
        access=FilteredRelation("practice_access", condition=Q(practice_access__term=term)),
        is_released=Exists(CheckTest.objects.filter(term=term, unit=OuterRef("pk"), released=True)),
    )
    return units.order_by().values_list(
        *("pk", "name", "result__state", "result__week", "result__dated", "result__opens"),
        *("access__is_open", "is_released"),
    )
