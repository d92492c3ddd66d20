"""A student's attempt, from the room code to handing in. Each step may be repeated, and counts once."""

import json
import random
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from forewarn.errors import ForewarnError
from forewarn.web.accounts import codes, throttle
from forewarn.web.checks import adaptive, queries
from forewarn.web.checks.models import Answer, Attempt, CheckTest, Sitting
from forewarn.web.courses.models import Student
from forewarn.web.site.database import durably, insert_rows

Askable = tuple[int, list[str], bool]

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


def attempt_of(student: Student, test: CheckTest) -> Attempt | None:
    return next(iter(queries.attempts((test.pk,), student.pk)), None)


def start(student: Student, test: CheckTest, room_code: str) -> None:
    """Begin the test, or begin its clock again if staff reopened it. Otherwise an attempt stays as it is."""
    arranged = queries.arrangements((test.pk,), student.pk)
    reopened = any(a.reopened_until and timezone.now() < a.reopened_until for a in arranged)
    if reopened:
        if test.adaptive and (earlier := attempt_of(student, test)) and earlier.submitted:
            return
        test.question_ids = arranged[0].question_ids or test.question_ids
    elif attempt_of(student, test):
        return
    else:
        test.question_ids = _admit(student, test, room_code).question_ids or test.question_ids
    attempt = Attempt(test=test, student=student, prior_ability=student.ability, prior_se=student.ability_se)
    wordings = _to_ask(test, attempt)
    if not wordings:
        raise Refused("This test has no questions at the moment. Tell your teacher.")
    _begin(attempt, wordings, arranged=bool(arranged), reopened=reopened)


@durably
def _begin(attempt: Attempt, wordings: list[Askable], *, arranged: bool, reopened: bool) -> None:
    student, test = attempt.student, attempt.test
    queries.lock_student(student.pk)
    attempt.started = timezone.now()
    attempt.deadline = attempt.started + time_allowed(test, student)
    # Starting uses up a reopening, and a student who comes after all is no longer excused.
    if arranged and test.arrangements.filter(student=student).delete()[0] and reopened:
        test.attempts.filter(student=student).update(submitted=False, deadline=attempt.deadline)
    if not attempt_of(student, test):
        attempt.save()
        _ask(attempt, wordings, first_position=1)


def shown(attempt: Attempt) -> list[Shown]:
    return [
        Shown(position, text, [(options[option], option == choice) for option in order])
        for position, order, choice, text, options in queries.shown(attempt.pk)
    ]


@durably
def save(student: Student, test: CheckTest, position: int, place: int, chosen_at: int) -> int:
    """Record that the option shown at `place` was chosen.

    Gives the place of the option that stands, which is another if a later choice has overtaken this one.
    """
    attempt, now = _started(student, test), timezone.now()
    answers = queries.answer(attempt.pk, position)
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
        queries.choose(answer.pk, choice, chosen_at)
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
        queries.hand_in(test.pk, student.pk)


@durably
def hand_in(student: Student, test: CheckTest) -> None:
    queries.hand_in(test.pk, student.pk)


def _choices(attempt: Attempt) -> list[int | None]:
    return [choice for (choice,) in queries.choices(attempt.pk)]


def _started(student: Student, test: CheckTest) -> Attempt:
    """Give the attempt, locked so that two devices take turns."""
    if attempts := queries.lock_attempt(test.pk, student.pk):
        return attempts[0]
    raise Refused("You have not started this test.")


def _admit(student: Student, test: CheckTest, room_code: str) -> Sitting:
    sittings = queries.sittings((test.pk,), student.section)
    if not sittings or not sittings[0].is_open or test.released or not student.enrolled_in(test.week):
        raise Refused("This test is not open for you now. If it should be, tell your teacher.")
    if not sittings[0].room_code:
        return sittings[0]
    guesses = f"room code of {student.pk} {sittings[0].room_code}"
    if throttle.blocked(guesses):
        raise Refused("Too many wrong room codes. Wait ten minutes, or ask your teacher to let you in.")
    if not secrets.compare_digest(codes.tidy(room_code), sittings[0].room_code):
        throttle.fail(guesses)
        raise Refused("That is not the room code. Your teacher shows it in class.")
    return sittings[0]


def _to_ask(test: CheckTest, attempt: Attempt) -> list[Askable]:
    """Give the id, options and shuffling of a fixed test's questions, or of an adaptive test's next."""
    if test.adaptive:
        return queries.wording(adaptive.next_wording(test, attempt))
    return queries.fixed_wordings(tuple(test.question_ids))


def _ask(attempt: Attempt, wordings: list[Askable], first_position: int) -> None:
    answers = []
    for position, (wording_id, options, shuffle) in enumerate(wordings, start=first_position):
        order = list(range(len(options)))
        if shuffle:
            _random.shuffle(order)
        answers.append((attempt.pk, position, wording_id, json.dumps(order), 0))
    insert_rows(Answer, ["attempt_id", "position", "wording_id", "order", "chosen_at"], answers)
