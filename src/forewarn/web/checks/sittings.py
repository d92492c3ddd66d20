"""What staff do to a check test: choose its questions, open it, make exceptions and release it."""

import random
from collections.abc import Collection
from datetime import timedelta

from django.utils import timezone

from forewarn.errors import ForewarnError
from forewarn.web.accounts import codes
from forewarn.web.bank.models import Wording, WordingSet
from forewarn.web.checks.models import Arrangement, Attempt, CheckTest, Sitting, running
from forewarn.web.checks.results import Attendance
from forewarn.web.courses.models import CourseTerm, Student
from forewarn.web.site.database import writing
from forewarn.words import count

MAX_LENGTH = 50
REOPENED_FOR = timedelta(days=7)


def pool(test: CheckTest) -> WordingSet:
    """Give the wordings that the test can ask now."""
    askable = Wording.objects.askable()
    if test.adaptive:
        return askable.filter(question__unit=test.unit_id)
    return askable.filter(question__in=test.question_ids)


def fill(test: CheckTest) -> None:
    """Bring a fixed test's questions to its length, preferring those that the term's other tests lack."""
    if test.adaptive:
        test.question_ids = []
        return
    available = list(
        Wording.objects.askable().filter(question__unit=test.unit).values_list("question", flat=True)
    )
    others = test.term.tests.exclude(pk=test.pk).values_list("question_ids", flat=True)
    used = {question for questions in others for question in questions}
    kept = [question for question in test.question_ids if question in available][: test.length]
    spare = sorted(set(available) - set(kept), key=lambda question: (question in used, random.random()))
    test.question_ids = sorted(kept + spare[: test.length - len(kept)])


def is_settled(test: CheckTest) -> bool:
    """Say whether the test is open or has attempts, so that its questions can no longer change."""
    return test.attempts.exists() or test.sittings.filter(closes__gt=timezone.now()).exists()


def choose_questions(test: CheckTest, question_ids: Collection[int]) -> None:
    offered = Wording.objects.askable().filter(question__unit=test.unit, question__in=question_ids)
    with writing():
        if test.adaptive or is_settled(test):
            raise ForewarnError("Questions can be chosen only for a fixed test, before it opens.")
        test.question_ids = sorted(offered.values_list("question", flat=True))
        test.length = len(test.question_ids)
        if not 1 <= test.length <= MAX_LENGTH:
            raise ForewarnError(f"Tick from 1 to {MAX_LENGTH} questions.")
        test.save(update_fields=["question_ids", "length"])


def delete(test: CheckTest) -> None:
    with writing():
        if is_settled(test):
            raise ForewarnError(f"{test} is open or has answers, so it is kept.")
        test.delete()


def copy_tests(source: CourseTerm, target: CourseTerm) -> None:
    """Give a new term the same tests, with the same questions, not yet opened."""
    for test in source.tests.all():
        test.pk, test.term, test.released = None, target, False
        test.save()


def open_for(test: CheckTest, sections: Collection[str], minutes: int) -> str:
    """Let the sections start for that many minutes, and give the room code."""
    if test.released:
        raise ForewarnError(
            "Students can see this test's answers. Hide the results before you open it again."
        )
    _check_questions(test)
    now = timezone.now()
    with writing():
        still_open = test.sittings.filter(section__in=sections, closes__gt=now).first()
        room_code = still_open.room_code if still_open else codes.room_code()
        for section in sections:
            opened = {"room_code": room_code, "closes": now + timedelta(minutes=minutes)}
            Sitting.objects.update_or_create(test=test, section=section, defaults=opened)
    return room_code


def close(test: CheckTest, sections: Collection[str]) -> None:
    """Let nobody else start. Those who have started keep their time."""
    now = timezone.now()
    with writing():
        test.sittings.filter(section__in=sections, closes__gt=now).update(closes=now)


def cancel(test: CheckTest, sections: Collection[str]) -> None:
    """Undo an opening that nobody used, so that the section is not counted absent."""
    with writing():
        if test.attempts.filter(student__section__in=sections).exists():
            raise ForewarnError("Someone in that section has started, so the sitting cannot be undone.")
        test.sittings.filter(section__in=sections).delete()


def release(test: CheckTest, released: bool) -> None:
    with writing():
        if released and Attendance([test]).in_progress():
            raise ForewarnError("The test is open, or someone is still working. Release it when they finish.")
        test.released = released
        test.save(update_fields=["released"])


def arrange(test: CheckTest, student: Student, *, excused: bool = False, reopened: bool = False) -> None:
    """Excuse a student, or reopen the test for them. With neither flag set, both are removed."""
    if reopened:
        if test.released and test.attempts.filter(student=student).exists():
            raise ForewarnError(
                f"{student} can see the answers. Hide the results before you reopen the test."
            )
        _check_questions(test)
    arranged = {"excused": excused, "reopened_until": timezone.now() + REOPENED_FOR if reopened else None}
    with writing():
        Arrangement.objects.update_or_create(test=test, student=student, defaults=arranged)


def set_extra_time(student: Student, extra_time: int) -> None:
    """Set a student's extra time. An increase also lengthens a test that they have already started."""
    with writing():
        before = Student.objects.select_for_update().get(pk=student.pk).extra_time
        Student.objects.filter(pk=student.pk).update(extra_time=extra_time)
        for attempt in student.attempts.filter(running(timezone.now())).select_related("test"):
            attempt.deadline += timedelta(minutes=attempt.test.minutes * max(extra_time - before, 0) / 100)
            attempt.save(update_fields=["deadline"])


def merge_attempts(kept: Student, duplicate: Student) -> None:
    """Refuse a merge that would cut a test short. Where both sat one test, the first attempt stands."""
    attempts = Attempt.objects.filter(student__in=[kept, duplicate])
    if attempts.filter(running(timezone.now())).exists():
        raise ForewarnError("This student is taking a test.\nMerge the records once they have finished.")
    first = dict(attempts.order_by("-started").values_list("test", "pk"))
    attempts.exclude(pk__in=first.values()).delete()


def _check_questions(test: CheckTest) -> None:
    """Refuse a test that has too few questions. Once someone has sat it, one question is enough."""
    available = pool(test).count()
    if available < (1 if test.attempts.exists() else test.length):
        remedy = f"Add questions to “{test.unit}”" if test.adaptive else "Choose its questions again"
        raise ForewarnError(
            f"{test} should ask {count(test.length, 'question')}, but has {available} to ask. "
            f"{remedy}, or shorten the test."
        )
