"""A simulated course to look around in: last year's term, and this year's in its fifth week."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

import numpy as np
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from forewarn import irt
from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.matrix import Matrix, Presence
from forewarn.questions import Response
from forewarn.simulate import simulation
from forewarn.term import Term
from forewarn.web.bank import files
from forewarn.web.bank.models import Wording, curve
from forewarn.web.bank.variants import variant
from forewarn.web.checks import calibration, sittings
from forewarn.web.checks.models import Answer, Attempt, CheckTest, Due, Sitting
from forewarn.web.courses import enrolment, student_codes
from forewarn.web.courses.models import Course, CourseTerm, Role
from forewarn.web.courses.staff import admit
from forewarn.web.courses.terms import start_term
from forewarn.web.demo.practice import add_practice
from forewarn.web.demo.views import EMAIL, token_of
from forewarn.web.demo.weeks import add_follow_up
from forewarn.web.site.database import writing

STUDENTS = 220
# Whole terms of 14 weeks would double the time that the demo takes to start.
WEEKS, WEEKS_SO_FAR = 6, 4
ADAPTIVE_WEEKS = (4, 6)
# The simulated students meet only so many variants of a question, which keeps the start quick.
SEEDS = 3


@dataclass(frozen=True)
class Credentials:
    email: str
    password: str
    teacher_path: str
    student_path: str
    room_code: str


def build_demo() -> Credentials:
    password = secrets.token_urlsafe(9)
    with writing():
        course = Course.objects.create(name="Calculus I")
        teacher = User.objects.create_user(EMAIL, EMAIL, password, first_name="Demo teacher", is_staff=True)
        admit(course, teacher, Role.INSTRUCTOR)
        files.add_starter(course.pk, "calculus")
        terms = [
            simulated_term(course, "Last year", STUDENTS, seed=1, weeks_ago=52, weeks=WEEKS),
            simulated_term(course, "This year", STUDENTS, seed=2, weeks_ago=WEEKS_SO_FAR, weeks=WEEKS),
        ]
        this_year = terms[-1][0]
        students = list(this_year.students.order_by("label"))
        code = student_codes.issue_codes(students)[0]
        today = this_year.tests.get(week=WEEKS_SO_FAR + 1)
        room_code = sittings.open_for(today, [students[0].section], minutes=24 * 60)
        calibration.calibrate.refresh(course)
        add_follow_up(*terms)
        add_practice(this_year, leave=students[0])
    paths = reverse("enter-demo", args=[token_of(teacher)]), reverse("join", args=[code])
    return Credentials(EMAIL, password, *paths, room_code)


def simulated_term(
    course: Course, name: str, size: int, seed: int, weeks_ago: int, weeks: int | None = None
) -> tuple[CourseTerm, Term]:
    """Make a term with a test on each unit, for so many `weeks`. The tests before today have been sat."""
    units, began = list(course.units.all()[:weeks]), timezone.now() - timedelta(weeks=weeks_ago)
    truth, rng = simulation(size, seed, weeks=len(units)), np.random.default_rng(seed)
    term = start_term(course, name, began.date(), len(units), simulated=True)
    students = enrolment.enrol(term, [*map(enrolment.Entry.of_row, truth.term.roster.to_dicts())]).students
    term.students.update(added=began)
    present: BoolArray = Matrix.of(truth.term).presence == Presence.TAKEN
    for week, unit in enumerate(units, start=1):
        wordings = list(Wording.objects.filter(question__unit=unit).order_by("question"))
        test = CheckTest(
            term=term, name=f"Week {week}", week=week, unit=unit, adaptive=week in ADAPTIVE_WEEKS
        )
        fixed = np.linspace(0, len(wordings) - 1, test.length).astype(int)
        test.question_ids = [] if test.adaptive else [wordings[place].question_id for place in fixed]
        test.released = test.was_released = week <= weeks_ago
        test.save()
        if not test.released:
            continue
        closes = began + timedelta(weeks=week - 1, hours=1)
        held = {s: Sitting.objects.create(test=test, section=s, closes=closes) for s in term.sections()}
        Due.objects.bulk_create(
            Due(test=test, sitting=held[student.section], student=student, closes=closes)
            for student in students
            if student.enrolled_in(week)
        )
        came = np.flatnonzero(present[:, week - 1])
        asked, right = _sit(truth.ability[came, week - 1], wordings, fixed, test.adaptive, rng)
        attempts = Attempt.objects.bulk_create(
            Attempt(test=test, student=students[row], started=closes, deadline=closes, submitted=True)
            for row in came
        )
        Answer.objects.bulk_create(
            _answer(attempt, position, wordings[place], right[row, place], rng)
            for row, attempt in enumerate(attempts)
            for position, place in enumerate(asked[row], start=1)
        )
    return term, truth.term


def _sit(
    ability: FloatArray, wordings: list[Wording], fixed: IntArray, adaptive: bool, rng: np.random.Generator
) -> tuple[IntArray, BoolArray]:
    """Draw which questions each student gets, and which they get right.

    A question is about as hard as its level says. Without levels, a unit runs from easy to hard.
    """
    size = len(wordings)
    guessed = np.array([curve(None, None, 0, wording.level)[1] for wording in wordings], float)
    items = irt.Items(0.9, np.where(np.isnan(guessed), np.linspace(-1.6, 1.0, size), guessed - 0.3))
    right = rng.random((len(ability), size)) < items.expected(ability)
    asked, rows = np.tile(fixed, (len(ability), 1)), np.arange(len(ability))
    scores = np.full(right.shape, np.nan)
    for position in range(len(fixed) if adaptive else 0):
        asked[:, position] = places = irt.next_item(items, scores, seed=rng)
        scores[rows, places] = right[rows, places]
    return asked, right


def _answer(
    attempt: Attempt, position: int, wording: Wording, right: bool, rng: np.random.Generator
) -> Answer:
    """Draw a right or a wrong answer. Of the wrong ones, the first is given most often."""
    seed, slip = int(rng.random() * SEEDS), None if right else int(3 * rng.random() ** 2)
    orders, response, credit = _given(wording.pk, wording.revision, seed, slip)
    given = {"orders": orders, "response": response, "credit": credit, "revision": wording.revision}
    return Answer(attempt=attempt, position=position, wording=wording, seed=seed, **given)


@lru_cache(maxsize=1024)
def _given(
    wording: int, revision: int, seed: int, slip: int | None
) -> tuple[list[list[int]], Response, float]:
    asked = variant(wording, revision, seed)
    response = asked.right_response() if slip is None else asked.wrong_response(slip)
    return asked.orders, response, 1.0 if slip is None else asked.mark(response)
