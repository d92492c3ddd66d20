"""Signs that a platform's course has been reset for a new term. Until staff have looked, nobody joins."""

from datetime import timedelta

from django.utils import timezone

from forewarn.web.lms.lti.claims import Message
from forewarn.web.lms.lti.models import Doubt, Link
from forewarn.web.lms.terms import planned_end
from forewarn.web.site.database import writing

# A first day may be corrected by this much, and an instructor's word on the term holds this long.
MARGIN = timedelta(weeks=4)


def doubt(link: Link, reason: str) -> None:
    link.doubt = reason
    with writing():
        link.save(update_fields=["doubt"])


def note_start(link: Link, message: Message) -> None:
    """A reset usually moves the course's first day, which each launch gives."""
    if (start := message.start) and start != link.start:
        with writing():
            if link.start and start > link.start + MARGIN:
                doubt(link, Doubt.MOVED)
            link.start = start
            link.save(update_fields=["start"])


def note_stranger(link: Link) -> None:
    """Someone has turned up whom the platform has not listed before."""
    if not link.doubt and timezone.localdate() > max(planned_end(link.term), link.confirmed + MARGIN):
        doubt(link, Doubt.LATE)


def confirm(link: Link) -> None:
    """Take an instructor's word that the course is still this term's."""
    link.doubt, link.confirmed = "", timezone.localdate()
    with writing():
        link.save(update_fields=["doubt", "confirmed"])
