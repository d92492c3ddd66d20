"""The loop that runs the queued jobs.

The library's own worker takes SQLite's write lock each time it looks for work, which would hold up a
hall, and leaves the job of a killed worker marked as running for ever.
"""

import logging
import time
from datetime import datetime, timedelta
from typing import Any, NoReturn
from uuid import UUID

from django.db import close_old_connections
from django.db.models import Q, QuerySet
from django.utils import timezone
from django_tasks_db.models import DBTaskResult, get_date_max

from forewarn.web.site import hooks, prepared
from forewarn.web.site.background import CALLED
from forewarn.web.site.database import among_workers, writing

IDLE_SECONDS = 0.05
# A job that has ended its worker this often, as by using up the memory, is given up.
MOST_ATTEMPTS = 3
KEEP_FINISHED = timedelta(minutes=5)

_log = logging.getLogger("django")


def work_for_ever() -> NoReturn:
    next_minute = 0.0
    while True:
        try:
            if time.monotonic() >= next_minute:
                next_minute = time.monotonic() + 60
                every_minute()
            if not run_next():
                time.sleep(IDLE_SECONDS)
        except Exception:
            _log.exception("The background worker met an error, and will carry on.")
            close_old_connections()
            time.sleep(1)


def every_minute() -> None:
    """Forget finished jobs, and let each app see whether anything has fallen due."""
    if old := DBTaskResult.objects.filter(finished_at__lt=timezone.now() - KEEP_FINISHED).only("pk"):
        with writing():
            old.delete()
    hooks.call("every_minute")


def run_next() -> bool:
    """Run the first job that is due, or whose worker has died. Gives False if there is none."""
    for (key,) in _due(timezone.now()):
        with among_workers(f"job {key}", wait=False) as is_ours:
            if is_ours and (job := DBTaskResult.objects.filter(pk=key, finished_at=None).first()):
                _run(job)
                return True
    return False


@prepared.query
def _due(now: datetime) -> QuerySet[Any, tuple[UUID]]:
    """The library marks a job that has no set time by the latest date there is."""
    is_due = Q(run_after__lte=now) | Q(run_after=get_date_max())
    return DBTaskResult.objects.filter(is_due, status__in=["READY", "RUNNING"]).values_list("pk")


def _run(job: DBTaskResult[Any, Any]) -> None:
    arguments, is_called = job.args_kwargs["args"], job.queue_name == CALLED
    stored = DBTaskResult.objects.filter(pk=job.pk)
    try:
        if len(job.worker_ids) >= (1 if is_called else MOST_ATTEMPTS):
            raise RuntimeError(f"The worker ended while it was running job {job.pk}.")
        with writing():
            job.claim("worker")
            if is_called:
                # The arguments may name a student whom this very job erases.
                stored.update(args_kwargs={"args": [], "kwargs": {}})
        outcome = job.task.call(*arguments)
        ending = {"status": "FAILED" if "refusal" in outcome else "SUCCESSFUL", "return_value": outcome}
    except Exception:
        # The traceback may name students, so it goes to the log alone.
        _log.exception("A background job failed.")
        ending = {"status": "FAILED"}
    with writing():
        stored.update(finished_at=timezone.now(), **ending)
