"""Opening and releasing tests by the timetable.

Each run compares the timetable with the clock and with what is stored, so it can be repeated, and a
restart loses nothing. A sitting needs no closing: it holds its own end.
"""

from contextlib import suppress
from datetime import datetime, timedelta
from itertools import groupby

from django.db.models import QuerySet
from django.utils import timezone

from forewarn.errors import ForewarnError
from forewarn.web.checks import calibration, papers, sittings
from forewarn.web.checks.attendance import Attendance
from forewarn.web.checks.models import CheckTest, Opening, Sitting, Timetable
from forewarn.web.checks.schedule import Schedule, Turn
from forewarn.web.courses.models import CourseTerm
from forewarn.web.site import background
from forewarn.web.site.database import writing

# What falls due this soon gets a job of its own, so that it need not wait for the next minute.
SOON = timedelta(minutes=2)
# Results wait this long for a section that has not had its turn.
CATCHING_UP = timedelta(days=7)


def schedule_of(term: CourseTerm) -> Schedule | None:
    """Give the term's schedule, if its timetable is running and the term is not over."""
    timetable = _running().filter(term=term).first()
    return Schedule(timetable) if timetable else None


def every_minute() -> None:
    for term_id in _running().values_list("term", flat=True):
        run(term_id)


def run(term_id: int) -> None:
    """Do whatever has fallen due in a term."""
    if not (timetable := _running().filter(term=term_id).first()):
        return
    schedule, now = Schedule(timetable), timezone.now()
    _withdraw_unused(term_id, now)
    for test in timetable.term.tests.filter(released=False, was_released=False):
        turns = schedule.turns(test)
        held = [turn for turn in turns if not turn.on_holiday]
        # Sections with one slot may share a room, and so they share its code.
        for _, together in groupby((t for t in held if t.opens <= now < t.latest_opening), lambda t: t.opens):
            _open(test, list(together))
        for moment in {moment for turn in held for moment in (turn.opens, turn.closes)}:
            if now < moment <= now + SOON:
                background.queue(run, term_id, at=moment)
        if timetable.releases and held and max(turn.closes for turn in held) <= now:
            _release(test, turns, now)


def _running() -> QuerySet[Timetable]:
    return Timetable.objects.filter(running=True).exclude(term__plan__finished=True).select_related("term")


def _open(test: CheckTest, turns: list[Turn]) -> None:
    """Open the test for the sections that have had neither this turn nor a sitting opened by hand."""
    opens, closes = turns[0].opens, turns[0].closes
    if not _waiting(test, turns):
        return
    with sittings.changing(test):
        if not (sections := _waiting(test, turns)):
            return
        problem = ""
        try:
            if not papers.is_settled(test):
                # Questions that have been retired or voided since the test was planned are replaced.
                papers.fill(test)
                test.save(update_fields=["question_ids"])
            sittings.open_until(test, sections, closes, by_timetable=True)
        except ForewarnError as error:
            problem = str(error)
        Opening.objects.bulk_create(
            Opening(test=test, section=section, planned=opens, problem=problem) for section in sections
        )
    if test.adaptive:
        calibration.calibrate.request(test.term.course)


def _waiting(test: CheckTest, turns: list[Turn]) -> list[str]:
    done = set(test.openings.filter(planned=turns[0].opens).values_list("section", flat=True))
    done |= set(test.sittings.values_list("section", flat=True))
    return [turn.section for turn in turns if turn.section not in done]


def _withdraw_unused(term_id: int, now: datetime) -> None:
    """A class in which nobody started was cancelled, or the server was down, so nobody was absent."""
    over = Sitting.objects.filter(test__term=term_id, by_timetable=True, closes__lte=now)
    if unused := over.exclude(room_code="").exclude(sittings.USED):
        with writing():
            unused.delete()


def _release(test: CheckTest, turns: list[Turn], now: datetime) -> None:
    """Release a test that the timetable has opened, once all have had their turn. It does so only once."""
    if not (test.openings.exists() and test.attempts.exists()):
        return
    if now < max(turn.closes for turn in turns) + CATCHING_UP:
        students = test.term.students.defer("other_columns")
        if Attendance([test]).yet_to_sit(test, students) - {t.section for t in turns if t.on_holiday}:
            return
    # It is refused while someone is working or has it reopened, and a later run tries again.
    with suppress(ForewarnError), sittings.changing(test):
        if not test.was_released:
            sittings.release(test, True)
