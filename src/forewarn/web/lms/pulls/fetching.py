"""One pull, beside the worker's jobs. It writes only its own connection, and only while it is its `run`."""

import logging
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django import db
from django.utils import timezone

from forewarn.connectors import marks_file, pulling
from forewarn.connectors.course import BadToken
from forewarn.errors import ForewarnError
from forewarn.web.courses.models import Role
from forewarn.web.lms import encryption, platforms
from forewarn.web.lms.pulls import erased, keeping, schedule
from forewarn.web.lms.pulls.models import LEASE, Connection
from forewarn.web.site import background
from forewarn.web.site.database import writing
from forewarn.words import count


class Stopped(Exception):
    """The connection has been changed, paused or deleted since the pull began."""


def fetch_in_thread(run: UUID) -> None:
    with _kept_alive(run):
        try:
            fetch(run)
        finally:
            db.connection.close()


def fetch(run: UUID) -> None:
    if not (connection := Connection.objects.filter(run=run).select_related("term", "member").first()):
        return
    try:
        _fetch(connection, run)
    except Stopped:
        return
    except (BadToken, encryption.LostSecret) as error:
        schedule.disconnect(Connection.objects.filter(run=run), str(error))
    except Exception as error:
        if not isinstance(error, ForewarnError):
            # The message could hold what was sent or received, so only the place is logged.
            place = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("django").error("A pull failed with %s.\n%s", type(error).__name__, place)
        problem = str(error) if isinstance(error, ForewarnError) else background.FAILED
        _update(run, **schedule.STOPPED, problem=problem, due=schedule.next_time(connection, has_failed=True))


def _fetch(connection: Connection, run: UUID) -> None:
    def say(progress: str, **more: Any) -> None:
        if not _update(run, progress=progress, alive=timezone.now(), **more):
            raise Stopped

    if not connection.member or connection.member.role != Role.INSTRUCTOR:
        raise BadToken(schedule.NO_OWNER)
    token, before = encryption.decrypt(connection.token), keeping.last_pulled(connection)
    before = before.without_stamps() if connection.afresh else before
    with platforms.client(connection.url, seconds=pulling.SECONDS) as client:
        stages = pulling.pull(
            connection.platform, connection.url, connection.course, token, client, before, say
        )
        for course, is_whole in stages:
            if is_whole or not connection.past_name:
                # An erasure holds this row too, so it either is seen here or finds the file.
                with writing():
                    say("Reading the marks" if is_whole else "The totals are in")
                    kept = course.without(set(erased.among(connection, course)))
                    notes = [*course.notes, *_left_out(len(course.students) - len(kept.students))]
                    _update(run, fetched=marks_file.to_bytes(kept), notes="\n".join(notes))
                background.queue(keeping.keep, connection.pk, str(run), is_whole)


def _left_out(erased: int) -> list[str]:
    remedy = "To have one back with their marks, add them under Students."
    return [f"This leaves out {count(erased, 'student')} whom you deleted. {remedy}"] if erased else []


def _update(run: UUID, /, **values: Any) -> int:
    with writing():
        return Connection.objects.filter(run=run).update(**values)


@contextmanager
def _kept_alive(run: UUID) -> Iterator[None]:
    """One call to a platform can outlast the lease."""

    def renew() -> None:
        while not ended.wait(LEASE.total_seconds() / 4):
            _update(run, alive=timezone.now())
            db.connection.close()

    ended = threading.Event()
    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
