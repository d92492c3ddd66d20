"""A student's attempt, from the room code to handing in. Each step may be repeated, and counts once."""

import random
import secrets
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import msgspec
from django.utils import timezone

from forewarn.errors import ForewarnError
from forewarn.language import gettext, listing, ngettext
from forewarn.questions import TEST_SEEDS, Response, Variant, is_blank
from forewarn.web.accounts import codes, throttle
from forewarn.web.bank import reading
from forewarn.web.bank.reading import Form
from forewarn.web.bank.variants import variant
from forewarn.web.checks import adaptive, queries
from forewarn.web.checks.models import Attempt, CheckTest, Sitting
from forewarn.web.courses.models import Student
from forewarn.web.site.database import durably


class Refused(ForewarnError):
    """Something that a student may not do now, in words meant for them."""


@dataclass(frozen=True)
class Shown:
    """A question as a student sees it, which holds no key. Typing is read at the address `read_at`."""

    position: int
    html: str
    is_saved: bool
    read_at: str


@dataclass(frozen=True)
class Sheet:
    """What a student has before them: the `questions` open to them, of a `total`, or none once it is over.

    `held_up` says why the step that they asked for was not taken.
    """

    attempt: Attempt
    questions: list[Shown]
    total: int
    saved: int
    held_up: str = ""


def milliseconds(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)


def time_allowed(test: CheckTest, student: Student) -> timedelta:
    return timedelta(minutes=test.minutes) * (1 + student.extra_time / 100)


def attempt_of(student: Student, test: CheckTest) -> Attempt | None:
    return next(iter(queries.attempts((test.pk,), student.pk)), None)


def sheet_of(test: CheckTest, attempt: Attempt) -> Sheet:
    asked = queries.asked(attempt.pk)
    saved = sum(each.response is not None for each in asked)
    if not attempt.is_running(timezone.now()):
        return Sheet(attempt, [], len(asked), saved)
    first = len(asked) - 1 if test.adaptive else 0
    shown = [
        _shown(position, each.wording, each.variant, each.response)
        for position, each in enumerate(asked[first:], start=first + 1)
    ]
    total = _reach(test, adaptive.offer_of(test), asked) if test.adaptive else len(shown)
    return Sheet(attempt, shown, total, saved)


def length_for(student: Student, test: CheckTest, *, reopened: bool) -> int:
    """Count the questions that a student would get, which a void can make fewer than planned."""
    if test.adaptive:
        return _reach(test, adaptive.offer_of(test), [])
    ids = (test.pk,)
    given = queries.arrangements(ids, student.pk) if reopened else queries.sittings(ids, student.section)
    return len(queries.askable(tuple((given and given[0].question_ids) or test.question_ids)))


def start(student: Student, test: CheckTest, room_code: str) -> Sheet:
    """Begin the test, or begin its clock again if staff reopened it. Otherwise an attempt stays as it is."""
    arranged = queries.arrangements((test.pk,), student.pk)
    reopened = any(a.reopened_until and timezone.now() < a.reopened_until for a in arranged)
    begun = attempt_of(student, test)
    # An adaptive test that was handed in has no question left to give.
    if begun and (not reopened or (test.adaptive and begun.submitted)):
        return sheet_of(test, begun)
    questions = (arranged[0] if reopened else _admit(student, test, room_code)).question_ids
    return _begin(student, test, questions or test.question_ids, arranged=bool(arranged), reopened=reopened)


@durably
def _begin(
    student: Student, test: CheckTest, questions: list[int], *, arranged: bool, reopened: bool
) -> Sheet:
    queries.lock_student(student.pk)
    now = timezone.now()
    deadline = now + time_allowed(test, student)
    # Starting uses up a reopening, and a student who comes after all is no longer excused.
    if arranged and test.arrangements.filter(student=student).delete()[0] and reopened:
        test.attempts.filter(student=student).update(submitted=False, deadline=deadline)
    if begun := attempt_of(student, test):
        return sheet_of(test, begun)
    attempt = queries.add_attempt(test.pk, student.pk, now, deadline, student.ability, student.ability_se)
    if test.adaptive:
        wordings, offer = adaptive.draw(test, attempt, [])
        total = _reach(test, offer, [])
    else:
        wordings = queries.fixed_wordings(tuple(questions))
        total = len(wordings)
    if not wordings:
        raise Refused(gettext("This test has no questions at the moment. Tell your teacher."))
    return Sheet(attempt, _ask(attempt, wordings, first_position=1), total, saved=0)


@durably
def save(
    student: Student, test: CheckTest, position: int, form: Form, given_at: int
) -> tuple[Attempt, Form | None]:
    """Record the answer in a form. If a later one has overtaken it, also give that one's fields."""
    attempt = _started(student, test)
    asked = queries.asked(attempt.pk)
    response = _read(asked, position, form)
    _respond(test, attempt, asked, position, response, given_at)
    stands = asked[position - 1]
    is_overtaken = stands.response != response
    return attempt, stands.variant.fields(f"q{position}", stands.response) if is_overtaken else None


@durably
def move_on(student: Student, test: CheckTest, position: int, form: Form) -> Sheet:
    """In an adaptive test, settle the answer at `position` and ask the next question, or end the test.

    The form's `skip` says that they do not know, and its `save` that they are staying at this question.
    """
    attempt, now = _started(student, test), timezone.now()
    asked = queries.asked(attempt.pk)
    if "skip" in form:
        unknown = [None] * len(_at(asked, position).orders)
        _respond(test, attempt, asked, position, unknown, milliseconds(now))
    else:
        _respond_to_form(test, attempt, asked, [position], form)
    if not attempt.is_running(now) or len(asked) != position or "save" in form:
        return sheet_of(test, attempt)
    if asked[-1].response is None:
        return replace(
            sheet_of(test, attempt), held_up=gettext("Give an answer first, or press “I don’t know”.")
        )
    if _is_unreadable(asked[-1]):
        held_up = gettext("This answer cannot be marked as it is. Mend it, or press “I don’t know”.")
        return replace(sheet_of(test, attempt), held_up=held_up)
    if position < test.length:
        wordings, offer = adaptive.draw(test, attempt, asked)
        if wordings:
            total = _reach(test, offer, asked)
            return Sheet(attempt, _ask(attempt, wordings, position + 1), total, saved=position)
    _hand_in(attempt)
    return Sheet(attempt, [], position, saved=position)


@durably
def send(student: Student, test: CheckTest, form: Form) -> Sheet:
    """In a fixed test, record a form's answers, and hand in unless it says `save`.

    An answer that cannot be read holds that up, unless the form says `anyway`.
    """
    attempt = _started(student, test)
    asked = queries.asked(attempt.pk)
    _respond_to_form(test, attempt, asked, range(1, len(asked) + 1), form)
    if "save" in form:
        return sheet_of(test, attempt)
    unreadable = [str(position) for position, each in enumerate(asked, start=1) if _is_unreadable(each)]
    if unreadable and "anyway" not in form and attempt.is_running(timezone.now()):
        held_up = ngettext(
            "Not handed in yet: your answer to question {numbers} cannot be marked as it is.",
            "Not handed in yet: your answers to questions {numbers} cannot be marked as they are.",
            len(unreadable),
        ).format(numbers=listing(unreadable))
        return replace(sheet_of(test, attempt), held_up=held_up)
    _hand_in(attempt)
    return Sheet(attempt, [], len(asked), sum(each.response is not None for each in asked))


def _is_unreadable(answer: queries.Asked) -> bool:
    """This must not go by the mark, or being held up would tell a student that the answer is wrong."""
    if answer.response is None or not answer.variant.is_typed:
        return False
    return any(problem for _, problem in reading.readings(answer.variant, answer.response))


def _at(asked: list[queries.Asked], position: int) -> queries.Asked:
    if not 1 <= position <= len(asked):
        raise Refused(gettext("That is not one of your questions. Reload the page."))
    return asked[position - 1]


def _read(asked: list[queries.Asked], position: int, form: Form) -> Response | None:
    response = _at(asked, position).variant.read(form, f"q{position}")
    return None if is_blank(response) else response


def _respond_to_form(
    test: CheckTest, attempt: Attempt, asked: list[queries.Asked], positions: Collection[int], form: Form
) -> None:
    """Store a form's answers. A blank erases only what its page `had`, and so nothing of another device's."""
    for position in positions:
        had = str(position) in form.get("had", ())
        if had or any(name.startswith(f"q{position}") for name in form):
            response = _read(asked, position, form)
            if had or response is not None:
                _respond(test, attempt, asked, position, response, milliseconds(timezone.now()))


def _respond(
    test: CheckTest,
    attempt: Attempt,
    asked: list[queries.Asked],
    position: int,
    response: Response | None,
    given_at: int,
) -> None:
    """Store a response with its mark, in `asked` too, unless a later one has overtaken it."""
    answer, now = asked[position - 1], timezone.now()
    given_at = min(given_at, milliseconds(now))
    if not attempt.is_running(now):
        problem = gettext("You have handed this test in") if attempt.submitted else gettext("Time is up")
    elif test.adaptive and position < len(asked):
        problem = gettext("You have moved on from this question")
    else:
        if given_at >= answer.chosen_at:
            stored = None if response is None else msgspec.json.encode(response).decode()
            credit = None if response is None else answer.variant.mark(response)
            queries.respond(answer.pk, stored, given_at, credit, answer.revision)
            asked[position - 1] = answer._replace(
                response=response, chosen_at=given_at, credit=credit, marked_under=answer.revision
            )
        return
    # The retry of a save whose reply was lost is no late answer.
    if answer.response != response:
        late = gettext("{problem}, so this answer was not counted. Your earlier answers are saved.")
        raise Refused(late.format(problem=problem))


def _hand_in(attempt: Attempt) -> None:
    queries.hand_in(attempt.test_id, attempt.student_id)
    attempt.submitted = True


def _reach(test: CheckTest, offer: adaptive.Offer, asked: list[queries.Asked]) -> int:
    """Count an adaptive attempt's questions, which are fewer than planned if the unit will run out."""
    return min(test.length, len(offer.places) + sum(each.question not in offer.places for each in asked))


def _started(student: Student, test: CheckTest) -> Attempt:
    """Give the attempt, locked so that two devices take turns."""
    if attempts := queries.lock_attempt(test.pk, student.pk):
        return attempts[0]
    raise Refused(gettext("You have not started this test."))


def _admit(student: Student, test: CheckTest, room_code: str) -> Sitting:
    sittings = queries.sittings((test.pk,), student.section)
    if not sittings or not sittings[0].is_open or test.released or not student.enrolled_in(test.week):
        raise Refused(gettext("This test is not open for you now. If it should be, tell your teacher."))
    if not sittings[0].room_code:
        return sittings[0]
    guesses = f"room code of {student.pk} {sittings[0].room_code}"
    if throttle.blocked(guesses):
        raise Refused(
            gettext("Too many wrong room codes. Wait ten minutes, or ask your teacher to let you in.")
        )
    if not secrets.compare_digest(codes.tidy(room_code), sittings[0].room_code):
        throttle.fail(guesses)
        raise Refused(gettext("That is not the room code. Your teacher shows it in class."))
    return sittings[0]


def _ask(attempt: Attempt, wordings: list[queries.Askable], first_position: int) -> list[Shown]:
    asked = []
    for position, (wording, revision) in enumerate(wordings, start=first_position):
        drawn = variant(wording, revision, random.choice(TEST_SEEDS))
        queries.add_answer(attempt.pk, position, wording, drawn.seed, drawn.orders)
        asked.append(_shown(position, wording, drawn, None))
    return asked


def _shown(position: int, wording: int, drawn: Variant, response: Response | None) -> Shown:
    read_at = reading.address(wording, drawn.seed) if drawn.is_typed else ""
    return Shown(position, drawn.html(f"q{position}", response), response is not None, read_at)
