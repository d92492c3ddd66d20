"""A student's attempt, from the room code to handing in. Each step may be repeated, and counts once."""

import random
import secrets
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from forewarn.errors import ForewarnError
from forewarn.web import adaptive, codes, throttle
from forewarn.web.database import writing
from forewarn.web.models import Answer, Arrangement, Attempt, CheckTest, Sitting, Student, Wording
from forewarn.web.sittings import pool

Askable = tuple[int, list[str], bool]
_random = random.SystemRandom()


class Refused(ForewarnError):
    """Something that a student may not do now, in words meant for them."""


def milliseconds(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)


def time_allowed(test: CheckTest, student: Student) -> timedelta:
    return timedelta(minutes=test.minutes) * (1 + student.extra_time / 100)


def start(student: Student, test: CheckTest, room_code: str) -> None:
    """Begin the test, or begin its clock again if staff reopened it. Otherwise an attempt stays as it is."""
    arrangement = Arrangement.objects.filter(test=test, student=student)
    attempts = Attempt.objects.filter(test=test, student=student)
    arranged = list(arrangement.values_list("reopened_until", flat=True))
    reopened = any(until and timezone.now() < until for until in arranged)
    if not reopened:
        if attempts.exists():
            return
        _admit(student, test, room_code)
    attempt = Attempt(test=test, student=student, prior_ability=student.ability, prior_se=student.ability_se)
    wordings = _to_ask(attempt)
    if not wordings:
        raise Refused("This test has no questions at the moment. Tell your teacher.")
    with writing():
        _locked(Student.objects.filter(pk=student.pk))
        now = timezone.now()
        deadline = now + time_allowed(test, student)
        # Starting uses up a reopening, and a student who comes after all is no longer excused.
        if arranged and arrangement.delete()[0]:
            test.term.touch()
            if reopened:
                attempts.update(submitted=False, deadline=deadline)
        if not attempts.exists():
            attempt.started, attempt.deadline = now, deadline
            attempt.save()
            _ask(attempt.pk, wordings, first_position=1)


def save(student: Student, test_id: int, position: int, shown: int, chosen_at: int) -> int:
    """Record that the option shown at place `shown` was chosen. It is on disk when this returns.

    Gives the place of the option that stands, which is another if a later choice has overtaken this one.
    """
    mine = Answer.objects.filter(attempt__student=student, attempt__test=test_id, position=position)
    found = mine.values_list("pk", "attempt", "order", "attempt__test__adaptive").first()
    if not found or not 0 <= shown < len(found[2]):
        raise Refused("That is not one of your questions. Reload the page.")
    answer_id, attempt_id, order, is_adaptive = found
    with writing():
        attempt = _attempt(Attempt.objects.filter(pk=attempt_id))
        now = timezone.now()
        if not attempt.is_running(now):
            problem = "You have handed this test in" if attempt.submitted else "Time is up"
        elif is_adaptive and attempt.answers.filter(position__gt=position).exists():
            problem = "You have moved on from this question"
        else:
            chosen_at = min(chosen_at, milliseconds(now))
            newer = Answer.objects.filter(pk=answer_id, chosen_at__lte=chosen_at)
            if newer.update(choice=order[shown], chosen_at=chosen_at):
                return shown
            problem = ""
        stored = mine.values_list("choice", flat=True).get()
    # The retry of a save whose reply was lost is no late answer.
    if problem and stored != order[shown]:
        raise Refused(f"{problem}, so this answer was not counted. Your earlier answers are saved.")
    return int(order.index(stored))


def move_on(student: Student, test: CheckTest, position: int) -> None:
    """In an adaptive test, settle the answer at `position` and ask the next question, or end the test."""
    with writing():
        attempt = _attempt(Attempt.objects.filter(test=test, student=student))
        attempt.test = test
        choices = list(attempt.answers.order_by("position").values_list("choice", flat=True))
        if not attempt.is_running(timezone.now()) or len(choices) != position:
            return
        if choices[-1] is None:
            raise Refused("Choose an answer first. If you are not sure, give your best guess.")
        if position < test.length and (chosen := _to_ask(attempt)):
            _ask(attempt.pk, chosen, first_position=position + 1)
        else:
            Attempt.objects.filter(pk=attempt.pk).update(submitted=True)


def hand_in(student: Student, test: CheckTest) -> None:
    with writing():
        Attempt.objects.filter(test=test, student=student).update(submitted=True)


def _admit(student: Student, test: CheckTest, room_code: str) -> None:
    sittings = Sitting.objects.filter(test=test, section=student.section, closes__gt=timezone.now())
    expected = sittings.values_list("room_code", flat=True).first()
    if expected is None or test.released or not student.enrolled_in(test.week):
        raise Refused("This test is not open for you now. If it should be, tell your teacher.")
    guesses = f"room code of {student.pk} {expected}"
    if throttle.blocked(guesses):
        raise Refused("Too many wrong room codes. Wait ten minutes, or ask your teacher to let you in.")
    if not secrets.compare_digest(codes.tidy(room_code), expected):
        throttle.fail(guesses)
        raise Refused("That is not the room code. Your teacher shows it in class.")


def _to_ask(attempt: Attempt) -> list[Askable]:
    """All of a fixed test's questions, or an adaptive test's next."""
    test = attempt.test
    wordings = Wording.objects.filter(pk__in=adaptive.next_wording(attempt)) if test.adaptive else pool(test)
    return list(wordings.order_by("question").values_list("pk", "options", "shuffle"))


def _ask(attempt_id: int, wordings: list[Askable], first_position: int) -> None:
    answers = []
    for position, (wording_id, options, shuffle) in enumerate(wordings, start=first_position):
        order = list(range(len(options)))
        if shuffle:
            _random.shuffle(order)
        answers.append(Answer(attempt_id=attempt_id, position=position, wording_id=wording_id, order=order))
    Answer.objects.bulk_create(answers)


def _attempt(one: QuerySet[Attempt]) -> Attempt:
    """The attempt, locked, so that two devices take turns."""
    try:
        return one.select_for_update().get()
    except Attempt.DoesNotExist:
        raise Refused("You have not started this test.") from None


def _locked(student: QuerySet[Student]) -> None:
    # On SQLite a writing transaction has the whole database to itself.
    if connection.features.has_select_for_update:
        student.select_for_update().get()
