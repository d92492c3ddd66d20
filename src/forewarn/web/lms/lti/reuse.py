"""Signs that a platform's course has been reset for a new term. Until staff have looked, nobody joins."""

from datetime import date, timedelta

from django.db.models import Max, Min
from django.utils import timezone

from forewarn.web.lms.lti.claims import Message
from forewarn.web.lms.lti.models import Doubt, Link
from forewarn.web.lms.terms import planned_end
from forewarn.web.site.database import writing

# A term may run this far past its dates, and an instructor's word on it holds this long.
MARGIN = timedelta(weeks=4)


def doubt(link: Link, reason: str) -> None:
    link.doubt = reason
    with writing():
        link.save(update_fields=["doubt"])


def note_start(link: Link, message: Message) -> None:
    """A reset moves the course's first day, which each launch gives, past the term. A correction does not."""
    if (start := message.start) and start != link.start:
        with writing():
            if start <= _last_day(link):
                doubt(link, "" if link.doubt == Doubt.MOVED else link.doubt)
            elif link.start and start > link.start + MARGIN:
                doubt(link, Doubt.MOVED)
            link.start = start
            link.save(update_fields=["start"])


def note_stranger(link: Link) -> None:
    """Someone has turned up whom the platform has not listed before."""
    end = max(planned_end(link.term), link.confirmed, *_test_days(link))
    if not link.doubt and timezone.localdate() > end + MARGIN:
        doubt(link, Doubt.LATE)


def confirm(link: Link) -> None:
    """Take an instructor's word that the course is still this term's."""
    link.doubt, link.confirmed = "", timezone.localdate()
    with writing():
        link.save(update_fields=["doubt", "confirmed"])


def _last_day(link: Link) -> date:
    """A term lasts until its latest test. One with no more than a trial test goes by its plan."""
    days = _test_days(link)
    if days and days[1] - days[0] >= MARGIN:
        return days[1]
    return max(planned_end(link.term), link.confirmed + MARGIN)


def _test_days(link: Link) -> list[date]:
    """Give the days on which the term's first and latest sittings were opened, if there are any."""
    times = link.term.tests.aggregate(first=Min("sittings__opened"), latest=Max("sittings__opened"))
    return [timezone.localdate(time) for time in times.values() if time]
