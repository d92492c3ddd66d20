"""Which questions a test asks, of which sitting."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta

from django.utils import timezone

from forewarn.errors import ForewarnError
from forewarn.web.bank.models import Question, Wording, WordingSet
from forewarn.web.checks.attendance import Attendance
from forewarn.web.checks.models import Answer, Arrangement, CheckTest, Sitting, Timetable
from forewarn.web.courses.models import Student
from forewarn.web.site import hooks
from forewarn.web.site.database import writing
from forewarn.words import count, natural_key

MAX_LENGTH = 50
# A term with no timetable has no time zone, so openings this close together count as one day's.
ONE_DAY = timedelta(hours=12)


def pool(test: CheckTest) -> WordingSet:
    """Give the wordings that the test can ask now, on its first day."""
    askable = Wording.objects.askable()
    if test.adaptive:
        return askable.filter(question__unit=test.unit_id)
    return askable.filter(question__in=test.question_ids)


def fill(test: CheckTest) -> None:
    """Bring a fixed test's questions to its length, preferring those that students have not met."""
    if test.adaptive:
        test.question_ids = []
        return
    available, used, seen = _askable(test), _in_other_tests(test), _seen_elsewhere(test)
    kept = [question for question in test.question_ids if question in available][: test.length]
    spare = sorted(available - set(kept), key=lambda q: (q in seen, q in used, random.random()))
    test.question_ids = sorted(kept + spare[: test.length - len(kept)])


def is_settled(test: CheckTest) -> bool:
    """Say whether the test is open or has attempts, so that its questions can no longer change."""
    return test.attempts.exists() or test.sittings.filter(closes__gt=timezone.now()).exists()


def choose_questions(test: CheckTest, question_ids: Collection[int]) -> None:
    """Have every section asked just these questions."""
    offered = Wording.objects.askable().filter(question__unit=test.unit, question__in=question_ids)
    with writing():
        if test.adaptive or is_settled(test):
            raise ForewarnError("Questions can be chosen only for a fixed test, before it opens.")
        test.question_ids = sorted(offered.values_list("question", flat=True))
        test.length, test.same_questions = len(test.question_ids), True
        if not 1 <= test.length <= MAX_LENGTH:
            raise ForewarnError(f"Tick from 1 to {MAX_LENGTH} questions.")
        test.save(update_fields=["question_ids", "length", "same_questions"])


def for_today(test: CheckTest, student: Student | None = None) -> list[int]:
    """Give the questions for those who are let in now. An empty list stands for the test's own.

    Questions that the `student`, or else anyone, has seen elsewhere are drawn last.
    """
    if test.adaptive or (not test.was_released and (test.same_questions or not is_settled(test))):
        return []
    now, given = timezone.now(), _given(test)
    for sitting in test.sittings.order_by("-opened"):
        is_secret = not test.was_released or now < sitting.closes
        if is_secret and sitting.opened and _same_day(test, sitting.opened, now):
            return list(sitting.question_ids)
    used, seen = _in_other_tests(test), _seen_elsewhere(test, student)
    drawn = sorted(_askable(test), key=lambda q: (given[q] + (q in seen), q in used, random.random()))
    return sorted(drawn[: test.length])


def unseen(test: CheckTest) -> int:
    """Count the unit's questions that the test has given to nobody."""
    return len(_askable(test) - set(_given(test)))


def would_repeat(test: CheckTest) -> bool:
    """Say whether whoever is let in now may get questions whose answers have been out."""
    return test.was_released and (test.adaptive or unseen(test) < test.length)


def shortage(test: CheckTest) -> str:
    """Say why the test cannot open, if its unit is too small. Once it has been sat, fewer will do."""
    if test.released or test.attempts.exists() or (available := len(_askable(test))) >= test.length:
        return ""
    return (
        f"This test cannot open: it asks {count(test.length, 'question')}, and “{test.unit}” has "
        f"{available}. Add questions, or shorten the test."
    )


def sections_asked(test: CheckTest) -> dict[int, list[str]]:
    """Give the sections that have been given each question."""
    asked = defaultdict(list)
    for sitting in sorted(test.sittings.all(), key=lambda sitting: natural_key(sitting.section)):
        for question in sitting.question_ids or test.question_ids:
            asked[question].append(sitting.section or "students with no section")
    return dict(asked)


def check_enough(test: CheckTest, question_ids: Collection[int] = ()) -> None:
    """Refuse a test that has too few questions. Once someone has sat it, one question is enough."""
    paper = Wording.objects.askable().filter(question__in=question_ids) if question_ids else pool(test)
    available = paper.count()
    if available < (1 if test.attempts.exists() else test.length):
        remedy = f"Add questions to “{test.unit}”" if test.adaptive else "Choose its questions again"
        raise ForewarnError(
            f"{test} should ask {count(test.length, 'question')}, but has {available} to ask. "
            f"{remedy}, or shorten the test."
        )


def keep_if_needed(question: Question) -> None:
    """Refuse to delete a question that a fixed test holds, or that an open adaptive test may draw."""
    tests = CheckTest.objects.filter(term__course=question.unit.course_id)
    adaptive = tests.filter(adaptive=True, unit=question.unit_id)
    needing = Attendance(adaptive).in_progress() | {t.pk for t in tests if question.pk in t.question_ids}
    for model in (Sitting, Arrangement):
        papers = model.objects.filter(test__in=tests).values_list("test", "question_ids")
        needing |= {test for test, question_ids in papers if question.pk in question_ids}
    if test := tests.filter(pk__in=needing).first():
        raise ForewarnError(
            f"“{question}” is in {test} of {test.term}, so it is kept. You can retire it instead."
        )


def _askable(test: CheckTest) -> set[int]:
    return set(Wording.objects.askable().filter(question__unit=test.unit).values_list("question", flat=True))


def _in_other_tests(test: CheckTest) -> set[int]:
    others = test.term.tests.exclude(pk=test.pk)
    holders = (others, Sitting.objects.filter(test__in=others), Arrangement.objects.filter(test__in=others))
    return {q for each in holders for paper in each.values_list("question_ids", flat=True) for q in paper}


def _seen_elsewhere(test: CheckTest, student: Student | None = None) -> set[int]:
    return set().union(*hooks.call("seen_elsewhere", test, student))


def _given(test: CheckTest) -> Counter[int]:
    """Count, for each question, the different papers of the test that hold it."""
    papers = {tuple(test.question_ids)}
    for model in (Sitting, Arrangement):
        papers |= set(map(tuple, model.objects.filter(test=test).values_list("question_ids", flat=True)))
    asked = Answer.objects.filter(attempt__test=test).values_list("wording__question", flat=True).distinct()
    given = Counter[int](question for paper in papers for question in paper)
    given.update(set(asked) - set(given))
    return given


def _same_day(test: CheckTest, first: datetime, second: datetime) -> bool:
    if timetable := Timetable.objects.filter(term=test.term_id).first():
        return first.astimezone(timetable.tzinfo).date() == second.astimezone(timetable.tzinfo).date()
    return second - first < ONE_DAY
