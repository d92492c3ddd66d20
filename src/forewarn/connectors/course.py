"""A course as a platform tells it. Times are seconds since 1970."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal
from zlib import crc32

from forewarn.connectors.client import PlatformError
from forewarn.readers.platforms.pulled import TOTAL, Answer
from forewarn.words import count, listing

Progress = Callable[[str], None]
# Fewer students or marks than this may go at once without casting doubt on a reply.
FEW = 3
# A server signs its columns, so that a pull knows them under any name: in Moodle by each mark's feedback,
# and in Canvas by the address that the assignment opens.
SIGNATURE, LAUNCH_PATH = "Forewarn", "/me/lti/launch/"
# This is the stamp of a total that the platform has lost.
KEPT = "kept"


class BadToken(PlatformError):
    """The platform does not know the token, or it has expired."""


@dataclass(frozen=True)
class Student:
    """`user` is the platform's own id, and `id_number` the registrar's."""

    user: str
    id_number: str
    first_name: str
    last_name: str
    email: str
    section: str
    status: Literal["active", "inactive", "unenrolled"] = "active"


@dataclass(frozen=True)
class Mark:
    """A student's total, or one attempt with its `answers`, which hold for as long as its `stamp` does."""

    user: str
    state: Literal["", "marked", "unmarked", "excused", "extended", "not asked"] = ""
    score: float | None = None
    time: float | None = None
    attempt: int | None = None
    stamp: str = ""
    answers: tuple[Answer, ...] = ()

    @property
    def is_work(self) -> bool:
        return self.state in ("marked", "unmarked")


@dataclass(frozen=True)
class Assessment:
    """A quiz, an assignment or a gradebook's column. It `is_online` if the platform sees every hand-in."""

    id: str
    title: str
    out_of: float | None
    marks: list[Mark]
    due: float | None = None
    is_online: bool = False
    week: int | None = None
    state: Literal["", "open", "active", "closed"] = ""

    @property
    def done_by(self) -> set[str]:
        return {mark.user for mark in self.marks if mark.is_work}

    @property
    def has_questions(self) -> bool:
        return any(mark.answers for mark in self.marks)

    def with_attempts(self, attempts: list[Mark]) -> "Assessment":
        """The work with attempts in place of those students' totals. An excusal outranks an attempt."""
        excused = {mark.user for mark in self.marks if mark.state == "excused"}
        attempts = [attempt for attempt in attempts if attempt.user not in excused]
        tried = {attempt.user for attempt in attempts}
        return replace(self, marks=[*attempts, *(mark for mark in self.marks if mark.user not in tried)])


@dataclass(frozen=True)
class Course:
    """`source` tells it from every other course. `notes` say what could not be fetched.

    `sent` has the columns to which a Forewarn server has sent marks. Those are not among its `works`.
    """

    platform: str
    students: list[Student]
    works: list[Assessment]
    start: float | None = None
    notes: list[str] = field(default_factory=list)
    source: str = ""
    pulled: float | None = None
    sent: list[Assessment] = field(default_factory=list)

    def work(self, key: str) -> Assessment:
        """The work with this id, which has no marks if there is none."""
        return next((work for work in self.works if work.id == key), Assessment(key, "", None, []))

    def without_stamps(self) -> "Course":
        """A pull that follows this course fetches every attempt again."""
        works = [replace(w, marks=[replace(m, stamp="") for m in w.marks]) for w in self.works]
        return replace(self, works=works)

    def without(self, users: set[str]) -> "Course":
        works = [replace(w, marks=[m for m in w.marks if m.user not in users]) for w in self.works]
        return replace(self, students=[s for s in self.students if s.user not in users], works=works)


def stamp(*facts: object) -> str:
    return f"s{crc32(repr(facts).encode()):08x}"


def with_own_ids(students: list[Student], before: Course) -> list[Student]:
    """Students keep an ID number that is no longer shown, and lose an id that they share with another."""
    known = {student.user: student.id_number for student in before.students}
    students = [replace(each, id_number=each.id_number or known.get(each.user, "")) for each in students]
    numbers = Counter(student.id_number.casefold() for student in students)
    emails = Counter(student.email.casefold() for student in students)
    return [
        replace(
            student,
            id_number=student.id_number * (numbers[student.id_number.casefold()] == 1),
            email=student.email * (emails[student.email.casefold()] == 1),
        )
        for student in students
    ]


def with_leavers(course: Course, before: Course) -> Course:
    """Students whom the platform no longer lists have left, and keep the marks that they had."""
    gone = _users(before.students) - _users(course.students)
    gone &= {user for work in before.works if work.id != TOTAL for user in work.done_by}
    ids = {each.casefold() for s in course.students for each in (s.id_number, s.email) if each}
    leavers = [
        replace(student, status="unenrolled")
        for student in before.students
        # Someone who has been given a new account has not left.
        if student.user in gone and ids.isdisjoint([student.id_number.casefold(), student.email.casefold()])
    ]
    gone = _users(leavers)
    works = [
        replace(work, marks=[*work.marks, *(m for m in before.work(work.id).marks if m.user in gone)])
        for work in course.works
    ]
    return replace(course, students=[*course.students, *leavers], works=works)


def with_returners(course: Course, before: Course) -> Course:
    """Students who come back keep their totals until they get new ones, since Moodle has deleted them."""
    away, works = _users(each for each in before.students if each.status == "unenrolled"), []
    for work in course.works:
        totals = (m for m in before.work(work.id).marks if m.state == "marked" and not m.answers)
        kept = {m.user: replace(m, stamp=KEPT) for m in totals if m.user in away or m.stamp == KEPT}
        marks = [
            m if m.answers or m.state not in ("", "unmarked") else kept.get(m.user, m) for m in work.marks
        ]
        works.append(work if work.id == TOTAL else replace(work, marks=marks))
    return replace(course, works=works)


def losses(course: Course, before: Course) -> str:
    """What has gone since the last pull, if it is so much that a person should look first."""
    were, are = (_users(s for s in each.students if s.status == "active") for each in (before, course))
    lost = [count(len(were - are), "student")] * (len(were - are) >= max(FEW, len(were) / 5))
    unwanted = {TOTAL, *(work.id for work in course.sent)}
    for old in (work for work in before.works if work.id not in unwanted):
        # Where there were attempts, totals alone do not make up for them.
        had, has = (
            {m.user for m in work.marks if (m.answers if old.has_questions else m.is_work)} & are
            for work in (old, course.work(old.id))
        )
        missing = len(had - has - {m.user for m in course.work(old.id).marks if m.state == "excused"})
        if missing >= max(FEW, len(had) / 5) or (missing == len(had) > 0 and old.state == "closed"):
            lost.append(f'{count(missing, "mark")} of "{old.title}"')
    return listing(lost)


def _users(students: Iterable[Student]) -> set[str]:
    return {student.user for student in students}
