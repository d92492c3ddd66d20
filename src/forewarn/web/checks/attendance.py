"""Where each student stands with each test."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from django.db.models import FilteredRelation, Q, QuerySet
from django.utils import timezone

from forewarn.language import gettext_noop
from forewarn.web.checks.models import GRACE, Arrangement, Attempt, CheckTest, Due, Sitting, running
from forewarn.web.courses.models import Student
from forewarn.web.site import prepared

# For more students than this, reading the whole class is quicker than naming them in a query.
FEW_STUDENTS = 200
# A test's id and a student's id.
Key = tuple[int, int]


class Standing(StrEnum):
    YET_TO_SIT = "Yet to sit"
    NOT_DUE = "Not due"
    WORKING = "Working"
    FINISHED = gettext_noop("Finished")
    ABSENT = gettext_noop("Absent")
    EXCUSED = gettext_noop("Excused")


class Window(NamedTuple):
    """A section may start until `closes`. Homework has no room code."""

    closes: datetime
    room_code: str


class Attendance:
    """This says who has sat some of a term's tests, at one instant.

    It covers everyone, or just `student`, or at least those `among` whom it is asked about.
    """

    def __init__(
        self, tests: Iterable[CheckTest], student: Student | None = None, *, among: Collection[Student] = ()
    ) -> None:
        self.now = timezone.now()
        self.tests = list(tests)
        self.windows: dict[tuple[int, str], Window] = {}
        # Every attempt has an entry, which says whether it is still running.
        self.working: dict[Key, bool] = {}
        self.handed_in: set[Key] = set()
        self._excused: set[Key] = set()
        self._reopened: dict[Key, datetime] = {}
        self._missed: set[Key] = set()
        if student:
            self._read_one(student)
        else:
            self._read_many(Q(student__in=among) if 0 < len(among) <= FEW_STUDENTS else Q())

    def standing(self, test: CheckTest, student: Student) -> Standing:
        key = (test.pk, student.pk)
        if key in self._excused:
            return Standing.EXCUSED
        if key in self.working:
            return Standing.WORKING if self.working[key] else Standing.FINISHED
        if not student.enrolled_in(test.week):
            return Standing.NOT_DUE
        if key in self._missed:
            return Standing.ABSENT
        last_start = self.last_start(test, student)
        is_over = last_start <= self.now if last_start else test.released
        return Standing.NOT_DUE if is_over else Standing.YET_TO_SIT

    def can_reopen(self, test: CheckTest, student: Student) -> bool:
        """An adaptive test never goes back, so one that is handed in has nothing left to ask."""
        return not (test.adaptive and (test.pk, student.pk) in self.handed_in)

    def reopened(self, test: CheckTest, student: Student) -> bool:
        return (test.pk, student.pk) in self._reopened and self.can_reopen(test, student)

    def closes(self, test: CheckTest, student: Student) -> datetime | None:
        """Give the time until which the student's section may start, if it has been let in."""
        window = self.windows.get((test.pk, student.section))
        return window.closes if window else None

    def last_start(self, test: CheckTest, student: Student) -> datetime | None:
        """Give the time until which this student may start, which a reopening puts off."""
        return self._reopened.get((test.pk, student.pk)) or self.closes(test, student)

    def needs_code(self, test: CheckTest, student: Student) -> bool:
        window = self.windows.get((test.pk, student.section))
        return bool(window and window.room_code) and not self.reopened(test, student)

    def may_start(self, test: CheckTest, student: Student) -> bool:
        """Say whether the student's section may start, and the student has not."""
        closes = self.closes(test, student)
        is_open = closes is not None and self.now < closes
        return is_open and student.enrolled_in(test.week) and (test.pk, student.pk) not in self.working

    def yet_to_sit(self, test: CheckTest, students: Iterable[Student]) -> set[str]:
        """Give the sections in which someone has not had their turn."""
        waiting = set()
        for student in students:
            is_settled = student.section in waiting or (test.pk, student.pk) in self.working
            if not is_settled and self.standing(test, student) == Standing.YET_TO_SIT:
                waiting.add(student.section)
        return waiting

    def finished(self, students: Iterable[Student]) -> Counter[int]:
        """Count those of these students whose standing is Finished, by the test's id."""
        ids = {student.pk for student in students}
        over = (key for key, working in self.working.items() if not working and key not in self._excused)
        return Counter(test for test, student in over if student in ids)

    def first_under_way(self) -> set[int]:
        """Give the tests in progress that no section has finished yet."""
        busy = Attempt.objects.filter(running(self.now), test__in=self.tests)
        working = set(busy.values_list("test", "student__section"))
        over = {key for key, window in self.windows.items() if window.closes <= self.now} - working
        return self.in_progress() - {test for test, _ in over}

    def in_progress(self) -> set[int]:
        """Give the tests that a section may still start, or that someone is working on."""
        open_now = {test for (test, _), window in self.windows.items() if self.now < window.closes}
        return open_now | {test for (test, _), working in self.working.items() if working}

    def _read_many(self, whose: Q) -> None:
        sittings = Sitting.objects.filter(test__in=self.tests)
        self.windows = {(s.test_id, s.section): Window(s.closes, s.room_code) for s in sittings}
        attempts = Attempt.objects.filter(whose, test__in=self.tests).annotate(working=running(self.now))
        for test, student, working, submitted in attempts.values_list(
            "test", "student", "working", "submitted"
        ):
            self._attempted((test, student), working, submitted)
        for each in Arrangement.objects.filter(whose, test__in=self.tests):
            self._arranged((each.test_id, each.student_id), each.excused, each.reopened_until)
        missed = Due.objects.filter(whose, test__in=self.tests, closes__lte=self.now)
        self._missed = set(missed.values_list("test", "student"))

    def _read_one(self, student: Student) -> None:
        for row in _of_student(student.term_id, student.pk, student.section, self.now):
            test, closes, room_code, deadline, submitted, excused, reopened_until, missed = row
            key = (test, student.pk)
            if closes:
                self.windows[test, student.section] = Window(closes, room_code)
            if deadline:
                self._attempted(key, not submitted and deadline >= self.now - GRACE, submitted)
            self._arranged(key, excused, reopened_until)
            if missed:
                self._missed.add(key)

    def _attempted(self, key: Key, working: bool, submitted: bool) -> None:
        self.working[key] = working
        if submitted:
            self.handed_in.add(key)

    def _arranged(self, key: Key, excused: bool, reopened_until: datetime | None) -> None:
        if excused:
            self._excused.add(key)
        if reopened_until and self.now < reopened_until:
            self._reopened[key] = reopened_until


@prepared.query
def _of_student(term: int, student: int, section: str, now: datetime) -> QuerySet[Any, tuple[Any, ...]]:
    """A whole hall asks this at once, so it is a single query."""
    tests: QuerySet[Any] = CheckTest.objects.filter(term=term).annotate(
        sitting=FilteredRelation("sittings", condition=Q(sittings__section=section)),
        attempt=FilteredRelation("attempts", condition=Q(attempts__student=student)),
        arranged=FilteredRelation("arrangements", condition=Q(arrangements__student=student)),
        missed=FilteredRelation("due", condition=Q(due__student=student, due__closes__lte=now)),
    )
    return tests.order_by().values_list(
        *("pk", "sitting__closes", "sitting__room_code", "attempt__deadline", "attempt__submitted"),
        *("arranged__excused", "arranged__reopened_until", "missed__id"),
    )
