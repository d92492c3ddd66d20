"""Heavy work is queued in the database, and `worker` runs it in a process of its own.

A job is a module-level function. Its arguments and result must suit `packing`, which goes by its type hints.
"""

import threading
import time
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pkgutil import resolve_name
from typing import Any, TypeVar, TypeVarTuple

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db.models import QuerySet
from django_tasks import task
from django_tasks_db.models import DBTaskResult, get_date_max

from forewarn.errors import ForewarnError
from forewarn.web.site.database import writing
from forewarn.web.site.packing import pack, unpack_arguments, unpack_result

A = TypeVarTuple("A")
T = TypeVar("T")

# The two queues. A page waits for a called job, and so can report its failure; a queued one is retried.
CALLED, QUEUED = "called", "default"
# Jobs of one priority run in the order in which they were queued.
NORMAL, LOW = 0, -1
LONGEST_CALL_SECONDS = 600
FAILED = "Forewarn could not work this out.\nThe server's log says why."

_waiting_pages = threading.BoundedSemaphore(settings.WAITING_PAGES)


class StillWorking(Exception):
    """The result is not ready. A term's view that lets this pass shows a page that reloads itself."""


@task()
def run(path: str, arguments: str) -> dict[str, str]:
    """Run the job that `path` names. Gives its packed result, or the message with which it refused."""
    job = resolve_name(path)
    try:
        return {"result": b64encode(pack(job(*_arguments(job, arguments)))).decode()}
    except ForewarnError as error:
        return {"refusal": str(error)}


def queue(job: Callable[[*A], None], *args: *A, at: datetime | None = None, priority: int = NORMAL) -> None:
    """Have a job run soon, or `at` a time. It is queued if and when the caller's transaction commits.

    It is not queued twice. A job whose worker is killed runs again, so it must be safe to repeat.
    """
    message = _message(job, args)
    if settings.ANALYSE_IN_PROCESS and not at:
        run.call(*message)
    elif not _jobs(message).filter(status="READY", priority=priority, run_after=at or get_date_max()):
        with writing():
            run.using(run_after=at, priority=priority).enqueue(*message)


def has_failed(job: Callable[[*A], None], *args: *A) -> bool:
    """Whether this job, with these arguments, has failed within the last few minutes."""
    return _jobs(_message(job, args)).filter(status="FAILED").exists()


def call(job: Callable[[*A], T], *args: *A) -> T:
    """Run a job once and wait for its result. Never call this inside a transaction."""
    message = _message(job, args)
    outcome = run.call(*message) if settings.ANALYSE_IN_PROCESS else _outcome(message)
    if "refusal" in outcome:
        raise ForewarnError(outcome["refusal"])
    with _unless_deleted():
        result: T = unpack_result(job, b64decode(outcome["result"]))
    return result


@contextmanager
def waiting(seconds: float, busy: Exception) -> Iterator[Iterator[None]]:
    """Give a page a series of short pauses that lasts `seconds`, or raise `busy` if too many are waiting."""

    def pauses(end: float) -> Iterator[None]:
        while time.monotonic() < end:
            time.sleep(0.02)
            yield

    if not _waiting_pages.acquire(blocking=False):
        raise busy
    try:
        yield pauses(time.monotonic() + seconds)
    finally:
        _waiting_pages.release()


def _outcome(message: list[str]) -> dict[str, str]:
    busy = ForewarnError("The server is busy with other teachers' work.\nTry again in a moment.")
    with waiting(LONGEST_CALL_SECONDS, busy) as pauses:
        with writing():
            job = DBTaskResult.objects.filter(pk=run.using(queue_name=CALLED).enqueue(*message).id)
        try:
            for _ in pauses:
                for outcome in job.finished().values_list("return_value", flat=True):
                    return outcome or {"refusal": FAILED}
            raise busy
        finally:
            # The result may name students.
            with writing():
                job.delete()


def _message(job: Callable[..., Any], args: tuple[Any, ...]) -> list[str]:
    return [f"{job.__module__}:{job.__name__}", b64encode(pack(args)).decode()]


def _arguments(job: Callable[..., Any], packed: str) -> list[Any]:
    with _unless_deleted():
        return list(unpack_arguments(job, b64decode(packed)))


@contextmanager
def _unless_deleted() -> Iterator[None]:
    """A model travels as its id, and a colleague may delete it on the way."""
    try:
        yield
    except ObjectDoesNotExist:
        raise ForewarnError("That has just been deleted.\nGo back to the course.") from None


def _jobs(message: list[str]) -> QuerySet[DBTaskResult[Any, Any]]:
    return DBTaskResult.objects.filter(queue_name=QUEUED, args_kwargs={"args": message, "kwargs": {}})
