"""A student's attempt, from the room code to handing in. Each step may be repeated, and counts once."""

import json
import random
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from forewarn.errors import ForewarnError
from forewarn.web.accounts import codes, throttle
from forewarn.web.bank.models import ASKABLE
from forewarn.web.checks import adaptive
from forewarn.web.checks.models import Answer, Arrangement, Attempt, CheckTest, Sitting
from forewarn.web.courses.models import Student
from forewarn.web.site.database import durably, execute, fetch, placeholders, rows

Askable = tuple[int, str, bool]

_OWN = "student_id = %s AND test_id = %s"
_HAND_IN = f"UPDATE checks_attempt SET submitted = TRUE WHERE {_OWN}"
_random = random.SystemRandom()


class Refused(ForewarnError):
    """Something that a student may not do now, in words meant for them."""


@dataclass(frozen=True)
class Shown:
    """A question as a student sees it: HTML, and whether each option is chosen. It holds no key."""

    position: int
    text: str
    options: list[tuple[str, bool]]


def milliseconds(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)


def time_allowed(test: CheckTest, student: Student) -> timedelta:
    return timedelta(minutes=test.minutes) * (1 + student.extra_time / 100)


def attempt_of(student: Student, test: CheckTest, *, lock: bool = False) -> Attempt | None:
    """With `lock`, two devices take turns."""
    return next(iter(fetch(Attempt, _OWN, student.pk, test.pk, lock=lock)), None)


def start(student: Student, test: CheckTest, room_code: str) -> None:
    """Begin the test, or begin its clock again if staff reopened it. Otherwise an attempt stays as it is."""
    arranged = fetch(Arrangement, _OWN, student.pk, test.pk)
    reopened = any(a.reopened_until and timezone.now() < a.reopened_until for a in arranged)
    if not reopened:
        if attempt_of(student, test):
            return
        _admit(student, test, room_code)
    attempt = Attempt(test=test, student=student, prior_ability=student.ability, prior_se=student.ability_se)
    wordings = _to_ask(test, attempt)
    if not wordings:
        raise Refused("This test has no questions at the moment. Tell your teacher.")
    _begin(attempt, wordings, arranged=bool(arranged), reopened=reopened)


@durably
def _begin(attempt: Attempt, wordings: list[Askable], *, arranged: bool, reopened: bool) -> None:
    student, test = attempt.student, attempt.test
    fetch(Student, "id = %s", student.pk, lock=True)
    attempt.started = timezone.now()
    attempt.deadline = attempt.started + time_allowed(test, student)
    # Starting uses up a reopening, and a student who comes after all is no longer excused.
    if arranged and test.arrangements.filter(student=student).delete()[0]:
        test.term.touch()
        if reopened:
            test.attempts.filter(student=student).update(submitted=False, deadline=attempt.deadline)
    if not attempt_of(student, test):
        attempt.save()
        _ask(attempt, wordings, first_position=1)


def shown(attempt: Attempt) -> list[Shown]:
    query = """
        SELECT a.position, a."order", a.choice, w.text_html, w.options_html
        FROM checks_answer a JOIN bank_wording w ON w.id = a.wording_id
        WHERE a.attempt_id = %s ORDER BY a.position
    """
    questions = []
    for position, order, choice, text, options in rows(query, attempt.pk):
        html = json.loads(options)
        questions.append(Shown(position, text, [(html[o], o == choice) for o in json.loads(order)]))
    return questions


@durably
def save(student: Student, test: CheckTest, position: int, place: int, chosen_at: int) -> int:
    """Record that the option shown at `place` was chosen.

    Gives the place of the option that stands, which is another if a later choice has overtaken this one.
    """
    attempt, now = _started(student, test), timezone.now()
    answers = fetch(Answer, "attempt_id = %s AND position = %s", attempt.pk, position)
    if not answers or place >= len(answers[0].order):
        raise Refused("That is not one of your questions. Reload the page.")
    answer, chosen_at = answers[0], min(chosen_at, milliseconds(now))
    choice = answer.order[place]
    if not attempt.is_running(now):
        problem = "You have handed this test in" if attempt.submitted else "Time is up"
    elif test.adaptive and position < len(_choices(attempt)):
        problem = "You have moved on from this question"
    elif chosen_at < answer.chosen_at:
        return int(answer.order.index(answer.choice))
    else:
        execute(
            "UPDATE checks_answer SET choice = %s, chosen_at = %s WHERE id = %s", choice, chosen_at, answer.pk
        )
        return place
    # The retry of a save whose reply was lost is no late answer.
    if answer.choice == choice:
        return place
    raise Refused(f"{problem}, so this answer was not counted. Your earlier answers are saved.")


@durably
def move_on(student: Student, test: CheckTest, position: int) -> None:
    """In an adaptive test, settle the answer at `position` and ask the next question, or end the test."""
    attempt = _started(student, test)
    choices = _choices(attempt)
    if not attempt.is_running(timezone.now()) or len(choices) != position:
        return
    if choices[-1] is None:
        raise Refused("Choose an answer first. If you are not sure, give your best guess.")
    if position < test.length and (chosen := _to_ask(test, attempt)):
        _ask(attempt, chosen, first_position=position + 1)
    else:
        execute(_HAND_IN, student.pk, test.pk)


@durably
def hand_in(student: Student, test: CheckTest) -> None:
    execute(_HAND_IN, student.pk, test.pk)


def _choices(attempt: Attempt) -> list[int | None]:
    return [
        c
        for (c,) in rows(
            "SELECT choice FROM checks_answer WHERE attempt_id = %s ORDER BY position", attempt.pk
        )
    ]


def _started(student: Student, test: CheckTest) -> Attempt:
    if attempt := attempt_of(student, test, lock=True):
        return attempt
    raise Refused("You have not started this test.")


def _admit(student: Student, test: CheckTest, room_code: str) -> None:
    sittings = fetch(Sitting, "test_id = %s AND section = %s", test.pk, student.section)
    if not sittings or not sittings[0].is_open or test.released or not student.enrolled_in(test.week):
        raise Refused("This test is not open for you now. If it should be, tell your teacher.")
    guesses = f"room code of {student.pk} {sittings[0].room_code}"
    if throttle.blocked(guesses):
        raise Refused("Too many wrong room codes. Wait ten minutes, or ask your teacher to let you in.")
    if not secrets.compare_digest(codes.tidy(room_code), sittings[0].room_code):
        throttle.fail(guesses)
        raise Refused("That is not the room code. Your teacher shows it in class.")


def _to_ask(test: CheckTest, attempt: Attempt) -> list[Askable]:
    """The id, options and shuffling of all of a fixed test's questions, or of an adaptive test's next."""
    select = (
        "SELECT w.id, w.options, w.shuffle FROM bank_wording w JOIN bank_question q ON q.id = w.question_id"
    )
    if test.adaptive:
        return rows(f"{select} WHERE w.id = %s", adaptive.next_wording(test, attempt))
    chosen = f"q.id IN ({placeholders(test.question_ids)})"
    return rows(f"{select} WHERE {chosen} AND {ASKABLE} ORDER BY q.id", *test.question_ids)


def _ask(attempt: Attempt, wordings: list[Askable], first_position: int) -> None:
    insert = """
        INSERT INTO checks_answer (attempt_id, position, wording_id, "order", chosen_at)
        VALUES (%s, %s, %s, %s, 0)
    """
    for position, (wording_id, options, shuffle) in enumerate(wordings, start=first_position):
        order = list(range(len(json.loads(options))))
        if shuffle:
            _random.shuffle(order)
        execute(insert, attempt.pk, position, wording_id, json.dumps(order))
