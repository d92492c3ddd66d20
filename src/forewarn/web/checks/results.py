"""Check tests as the analysis reads them."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING

from django.db.models import Count, Exists, Max, OuterRef, Sum
from django.utils import timezone

from forewarn.web.bank.models import Unit, Wording
from forewarn.web.cache.versions import Version, all_but, digest
from forewarn.web.checks import queries
from forewarn.web.checks.models import Answer, Arrangement, Attempt, CheckTest, Sitting, running
from forewarn.web.courses.models import CourseTerm, OutsideId, Student
from forewarn.web.site.archives import zipped

if TYPE_CHECKING:
    import polars as pl

    from forewarn.term import Term

_UNREAD_OF_STUDENT = ("code_start", "code_hash", "extra_time", "ability", "ability_se")


class Standing(StrEnum):
    """Where one student stands with one test."""

    YET_TO_SIT = "Yet to sit"
    NOT_ENROLLED = "Not enrolled"
    WORKING = "Working"
    FINISHED = "Finished"
    ABSENT = "Absent"
    EXCUSED = "Excused"


class Attendance:
    """This says who has sat some of a term's tests, at one instant. It covers everyone, or just `student`."""

    def __init__(self, tests: Iterable[CheckTest], student: Student | None = None) -> None:
        self.now = timezone.now()
        self.tests = list(tests)
        ids = tuple(test.pk for test in self.tests)
        if student:
            sittings = queries.sittings(ids, student.section)
            arrangements = queries.arrangements(ids, student.pk)
            working = [
                (a.test_id, a.student_id, a.is_running(self.now)) for a in queries.attempts(ids, student.pk)
            ]
        else:
            sittings = list(Sitting.objects.filter(test__in=ids))
            arrangements = list(Arrangement.objects.filter(test__in=ids))
            attempts = Attempt.objects.filter(test__in=ids).annotate(working=running(self.now))
            working = list(attempts.values_list("test", "student", "working"))
        self.sittings = {(s.test_id, s.section): s for s in sittings}
        self.arrangements = {(a.test_id, a.student_id): a for a in arrangements}
        self.working = {(test, who): is_working for test, who, is_working in working}

    def standing(self, test: CheckTest, student: Student) -> Standing:
        key = (test.pk, student.pk)
        if key in self.arrangements and self.arrangements[key].excused:
            return Standing.EXCUSED
        if key in self.working:
            return Standing.WORKING if self.working[key] else Standing.FINISHED
        sitting = self.sittings.get((test.pk, student.section))
        if not student.enrolled_in(test.week) or (sitting and sitting.closes < student.added):
            return Standing.NOT_ENROLLED
        return Standing.ABSENT if sitting and sitting.closes <= self.now else Standing.YET_TO_SIT

    def reopened(self, test: CheckTest, student: Student) -> bool:
        arrangement = self.arrangements.get((test.pk, student.pk))
        return bool(arrangement and arrangement.reopened_until and self.now < arrangement.reopened_until)

    def may_start(self, test: CheckTest, student: Student) -> bool:
        """Say whether the room code would let the student in."""
        sitting = self.sittings.get((test.pk, student.section))
        is_open = sitting is not None and self.now < sitting.closes
        return is_open and student.enrolled_in(test.week) and (test.pk, student.pk) not in self.working

    def first_under_way(self) -> set[int]:
        """Give the tests in progress that no section has finished yet."""
        busy = Attempt.objects.filter(running(self.now), test__in=self.tests)
        working = set(busy.values_list("test", "student__section"))
        over = {key for key, sitting in self.sittings.items() if sitting.closes <= self.now} - working
        return self.in_progress() - {test for test, _ in over}

    def in_progress(self) -> set[int]:
        """Give the tests that a section may still start, or that someone is working on."""
        open_now = {test for (test, _), sitting in self.sittings.items() if self.now < sitting.closes}
        return open_now | {test for (test, _), working in self.working.items() if working}


def data_version(*terms: CourseTerm) -> Version:
    """A version of all that `check_term` and the calibration read, for some terms of one course."""
    now, courses = timezone.now(), {term.course_id for term in terms}
    sittings = Sitting.objects.filter(test__term__in=terms)
    keys = ("pk", "question", "question__unit", "question__retired", "current", "credits", "voided")
    staff = digest(
        all_but(CourseTerm.objects.filter(pk__in=[term.pk for term in terms])),
        all_but(Student.objects.filter(term__in=terms), *_UNREAD_OF_STUDENT),
        all_but(OutsideId.objects.filter(student__term__in=terms)),
        all_but(CheckTest.objects.filter(term__in=terms), "released"),
        all_but(sittings),
        all_but(Arrangement.objects.filter(test__term__in=terms)),
        all_but(Unit.objects.filter(course__in=courses)),
        Wording.objects.filter(question__unit__course__in=courses).order_by("pk").values_list(*keys),
    )
    # Answers count only once an attempt is over. They change after that only if it is reopened, which
    # gives it the latest deadline among those with the same time allowed.
    groups = ("test", "student__extra_time")
    over = Attempt.objects.filter(test__term__in=terms).exclude(running(now)).order_by(*groups)
    students = digest(
        over.values_list(*groups).annotate(Count("pk"), Sum("student"), Max("deadline")),
        Attempt.objects.filter(running(now), test__term__in=terms)
        .order_by("test", "student__section")
        .values_list("test", "student__section")
        .distinct(),
        all_but(sittings.filter(closes__gt=now)),
    )
    return Version(staff, students)


def check_term(term: CourseTerm, sections: Sequence[str] | None = None) -> "Term":
    """Build a `Term` of the roster and check tests, for all sections or some. It is for background jobs.

    An attempt counts once it is over, and a question left blank in it is wrong. A voided question
    was never asked. Nobody is absent until their section's sitting has closed.
    """
    import polars as pl

    from forewarn.term import ROSTER_SCHEMA, Quiz, Settings, Term

    enrolled = term.students.all() if sections is None else term.students.filter(section__in=sections)
    students = list(enrolled)
    begun = Exists(Sitting.objects.filter(test=OuterRef("pk"))) | Exists(
        Attempt.objects.filter(test=OuterRef("pk"))
    )
    attendance = Attendance(term.tests.filter(begun).select_related("unit"))
    columns = dict.fromkeys(["student", "quiz", "item", "question", "status"], pl.String)
    schema = pl.Schema({**columns, "week": pl.Int32, "score": pl.Float64})
    others = dict.fromkeys(sorted({name for s in students for name in s.other_columns}), pl.String)
    under_way = attendance.first_under_way()
    return Term.build(
        pl.concat([schema.to_frame(), *(_answers(attendance, test, students) for test in attendance.tests)]),
        roster=pl.DataFrame([_roster_row(s) for s in students], schema={**ROSTER_SCHEMA, **others}),
        quizzes=[
            Quiz(test.name, test.week, test.unit.name, open=test.pk in under_way) for test in attendance.tests
        ],
        settings=Settings(weeks=term.weeks, simulated=term.simulated),
        name=term.name,
    )


def _roster_row(student: Student) -> dict[str, object]:
    return {
        **student.other_columns,
        "student": student.label,
        "name": student.name or None,
        "first_name": student.first_name or None,
        "last_name": student.last_name or None,
        "email": student.email or None,
        "section": student.section or None,
        "joined_week": student.joined_week,
        "left_week": student.left_week,
        "listed": True,
    }


def _answers(attendance: Attendance, test: CheckTest, students: list[Student]) -> "pl.DataFrame":
    """Give a row for each answer in a finished attempt, and one for each student who has none."""
    import polars as pl

    from forewarn.term import ABSENT, ANSWERED, EXCUSED, NOT_ASKED, UNMARKED

    statuses = {Standing.ABSENT: ABSENT, Standing.EXCUSED: EXCUSED, Standing.FINISHED: UNMARKED}
    standings = pl.DataFrame(
        [(s.pk, s.label, statuses.get(attendance.standing(test, s), NOT_ASKED)) for s in students],
        {"id": pl.Int64, "student": pl.String, "status": pl.String},
        orient="row",
    )
    answers = Answer.objects.filter(attempt__test=test, wording__voided=False)
    given = pl.DataFrame(
        list(answers.values_list("attempt__student", "position", "wording", "choice")),
        dict.fromkeys(["id", "item", "wording", "choice"], pl.Int64),
        orient="row",
    )
    pairs = given.select("wording", "choice").unique().rows()
    keys = Wording.objects.only("question", "credits").in_bulk({wording for wording, _ in pairs})
    marks = pl.DataFrame(
        [(key, choice, keys[key].question_label, keys[key].credit(choice)) for key, choice in pairs],
        {"wording": pl.Int64, "choice": pl.Int64, "question": pl.String, "score": pl.Float64},
        orient="row",
    )
    marked = given.join(marks, on=["wording", "choice"], nulls_equal=True, maintain_order="left")
    # Only a finished attempt is waiting for its marks.
    table = standings.join(
        marked.with_columns(status=pl.lit(UNMARKED)),
        on=["id", "status"],
        how="left",
        maintain_order="left_right",
    )
    return table.select(
        "student",
        quiz=pl.lit(test.name),
        item=pl.col("item").cast(pl.String),
        question="question",
        status=pl.when(pl.col("item").is_null()).then("status").otherwise(pl.lit(ANSWERED)),
        week=pl.lit(test.week, pl.Int32),
        score="score",
    )


def term_archive(term_id: int, sections: tuple[str, ...] | None) -> bytes:
    """Zip the check tests as a term folder. It is a background job."""
    from forewarn.readers import term_files

    return zipped(term_files(check_term(CourseTerm.objects.get(pk=term_id), sections)))
