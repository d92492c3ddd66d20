"""Deleting uploaded files for good."""

from datetime import timedelta

from django.db import connection
from django.utils import timezone

from forewarn.web.checks.models import Attempt, Sitting
from forewarn.web.courses.locks import locked
from forewarn.web.site import background
from forewarn.web.site.database import writing
from forewarn.web.uploads.models import Upload

WIPE_AGAIN = timedelta(minutes=5)
LOG_WAIT_MS = 500


def erase_upload(term_id: int, upload_id: int) -> str:
    """Delete an upload that has been undone."""
    with locked(term_id) as term, writing():
        term.uploads.filter(pk=upload_id, status=Upload.Status.UNDONE).delete()
    wipe_free_space()
    return "Deleted."


def wipe_free_space() -> bool:
    """Wipe what deleted rows leave in free pages and SQLite's log, and say if that is done or has to wait.

    SQLite zeroes rows as it deletes them. Rebuilding it, which removes stray copies, locks out every
    writer, and so waits until no check test is running.
    """
    now, is_sqlite = timezone.now(), connection.vendor == "sqlite"
    running = Attempt.objects.filter(submitted=False, deadline__gt=now)
    # Homework may be open all term, and brings no crowd.
    in_class = Sitting.objects.filter(closes__gt=now).exclude(room_code="")
    waits = is_sqlite and (running.exists() or in_class.exists())
    if not connection.in_atomic_block:
        with connection.cursor() as cursor:
            if not waits:
                cursor.execute("VACUUM")
            if is_sqlite:
                # Emptying the log also keeps writers out, for as long as it waits for readers.
                patience = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
                cursor.execute(f"PRAGMA busy_timeout = {LOG_WAIT_MS}")
                waits |= bool(cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])
                cursor.execute(f"PRAGMA busy_timeout = {patience}")
    if waits:
        background.queue(_wipe_later, at=now + WIPE_AGAIN)
    return not waits


def _wipe_later() -> None:
    wipe_free_space()
