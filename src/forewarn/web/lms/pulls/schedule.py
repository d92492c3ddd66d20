"""When a pull starts. It runs in a thread of the worker, so that no job waits for a platform."""

import threading
from datetime import datetime, timedelta
from uuid import uuid4

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from forewarn.connectors import marks_file
from forewarn.web.courses.models import Plan, Role
from forewarn.web.lms.pulls.models import LEASE, Connection
from forewarn.web.lms.terms import planned_end
from forewarn.web.site import background
from forewarn.web.site.database import writing
from forewarn.web.uploads.models import Upload

AT_ONCE = 3
# Results may still come this long after a term's end.
RESULTS = timedelta(weeks=8)
STOPPED = {"run": None, "alive": None, "progress": "", "fetched": None, "waiting": ""}
NO_OWNER = "The token's owner is no longer an instructor of this course.\nGive your own."


def request(connection: Connection, *, afresh: bool = False) -> None:
    """Have a pull start now, unless one is running."""
    with writing():
        ours = Connection.objects.filter(pk=connection.pk).exclude(token="")
        ours.update(due=timezone.now(), paused=False, afresh=afresh)
    background.queue(start_due)


def disconnect(connections: QuerySet[Connection], problem: str = "") -> int:
    """Delete the tokens and whatever waits, and say of how many connections."""
    with writing():
        return connections.update(**STOPPED, token="", due=None, problem=problem, paused=False)


def every_minute() -> None:
    """A finished term's next pull is called off, since its course may be reset for another class by then."""
    if (over := Connection.objects.filter(term__plan__finished=True, due__gt=timezone.now())).exists():
        with writing():
            over.update(due=None)
    if (orphaned := Connection.objects.exclude(token="").exclude(member__role=Role.INSTRUCTOR)).exists():
        disconnect(orphaned.filter(term__plan__finished=True))
        disconnect(orphaned, NO_OWNER)
    if Connection.objects.filter(_startable()).exists():
        background.queue(start_due)


def start_due() -> None:
    """The job that starts each pull that is due, or whose process has died."""
    from forewarn.web.lms.pulls.fetching import fetch, fetch_in_thread

    running = Connection.objects.filter(alive__gte=timezone.now() - LEASE).count()
    keys = Connection.objects.filter(_startable()).order_by("due").values_list("pk", flat=True)
    for key in keys[: max(AT_ONCE - running, 0)]:
        started = STOPPED | {"run": (run := uuid4()), "alive": timezone.now(), "progress": "Starting"}
        with writing():
            is_ours = Connection.objects.filter(_startable(), pk=key).update(**started)
        if is_ours and settings.ANALYSE_IN_PROCESS:
            fetch(run)
        elif is_ours:
            threading.Thread(target=fetch_in_thread, args=[run], daemon=True).start()


def next_time(connection: Connection, *, has_failed: bool = False) -> datetime | None:
    """When to pull again unasked, which is never once the term is over."""
    term, now = connection.term, timezone.now()
    end = planned_end(term) + RESULTS
    if connection.past_name or not connection.hours or now.date() > end or Plan.of(term).finished:
        return None
    return now + timedelta(hours=1 if has_failed else connection.hours)


def pause_after_undo(upload: Upload) -> None:
    """What an instructor has just taken out must not come back until they ask."""
    if upload.files.filter(name=marks_file.NAME).exists():
        with writing():
            upload.term.connections.filter(past_name="").update(**STOPPED, paused=True, due=None)


def _startable() -> Q:
    now = timezone.now()
    return Q(due__lte=now) & (Q(run=None) | Q(alive__lt=now - LEASE))
