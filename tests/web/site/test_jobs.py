"""The queue of background jobs, and the worker that `forewarn serve` runs."""

import signal
import threading
import time
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from forewarn.errors import ForewarnError
from forewarn.web.checks import options
from forewarn.web.courses.models import Course
from forewarn.web.site import background, worker
from tests.web.servers import POSTGRES
from tests.web.site import jobs

SET_UP = """
import time
from forewarn.errors import ForewarnError
from forewarn.web.courses.models import Course
from forewarn.web.site import background
from tests.web.site import jobs

def names():
    background.call(jobs.add_course, "last")
    print(*Course.objects.order_by("pk").values_list("name", flat=True))
"""


def run_due():
    while worker.run_next():
        pass
    return [course.name for course in Course.objects.order_by("pk")]


def test_jobs_are_queued_on_commit_once_and_run_in_order_or_at_their_time(db, queued, wait):
    with transaction.atomic():
        background.queue(jobs.add_course, "rolled back")
        transaction.set_rollback(True)
    background.queue(jobs.add_course, "tomorrow", at=timezone.now() + timedelta(days=1))
    background.queue(jobs.add_course, "low", priority=background.LOW)
    for name in ("first", "second", "first"):
        background.queue(jobs.add_course, name)
    assert run_due() == ["first", "second", "low"]
    wait(days=1)
    worker.every_minute()
    assert DBTaskResult.objects.count() == 1
    assert run_due()[3:] == ["tomorrow"]


def test_an_idle_worker_takes_no_lock(db):
    with CaptureQueriesContext(connection) as queries:
        assert not worker.run_next()
    assert [query["sql"].split()[0] for query in queries] == ["SELECT"]


def test_only_a_few_pages_wait(world, queued, monkeypatch):
    monkeypatch.setattr(background, "_waiting_pages", threading.Semaphore(0))
    with pytest.raises(ForewarnError, match="busy"):
        background.call(jobs.add_course, "Never")
    response = world.staff.get(world.url("results", world.test.pk))
    assert (response.status_code, "data-until-ready" in response.text) == (202, True)
    assert "Never" not in run_due()
    assert world.staff.get(world.url("results", world.test.pk)).status_code == 200


def test_a_page_that_waits_accepts_answers_that_came_meanwhile(world, queued, monkeypatch):
    def hand_in_and_work(_seconds):
        world.sit(waiting.pop(), right=2)
        run_due()

    world.open("A")
    waiting = [2, 1, 0]
    monkeypatch.setattr(background, "time", Mock(monotonic=time.monotonic, sleep=hand_in_and_work))
    assert options.tally.get(world.course, world.test.pk, None, patience=30)[0].asked == 1
    world.sit(waiting.pop(), right=1)
    assert options.tally.get(world.course, world.test.pk, None, patience=30)[0].asked == 3


def test_a_call_gives_its_result_or_a_clear_failure_and_leaves_nothing_behind(server):
    printed = server.start().run_python(
        SET_UP
        + """
course = Course.objects.create(name="Calculus")
shouts = [(jobs.shout, course, data) for data in (b"\\0\\xff" * 3, b"", b"x")]
for job, *args in [*shouts, (jobs.die, "died", 9)]:
    try:
        print(background.call(job, *args))
    except ForewarnError as error:
        print(str(error).splitlines()[0])
names()
print(background.DBTaskResult.objects.filter(queue_name="called").count())
"""
    )
    failed = "Forewarn could not work this out."
    shouted = str(("CALCULUS", b"\0\xff" * 6))
    assert printed.splitlines() == [
        shouted,
        "There is nothing to shout.",
        failed,
        failed,
        "Calculus died last",
        "0",
    ]
    assert "ZeroDivisionError" in server.output


def test_a_job_outlives_a_restart_and_a_killed_worker_but_not_for_ever(server):
    server.run_python(
        SET_UP + "background.queue(jobs.die, 'once', 1); background.queue(jobs.die, 'always', 9)"
    )
    assert server.start().run_python(SET_UP + "names()").split() == [*["once"] * 2, *["always"] * 3, "last"]
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(20) == 0
    deadline = time.monotonic() + 20
    while server.statuses():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_the_workers_run_each_job_once(server):
    script = """
for number in range(30):
    background.queue(jobs.add_slowly, str(number))
while background.DBTaskResult.objects.filter(finished_at=None):
    time.sleep(0.1)
names()
"""
    printed = server.start("--workers", 2 if POSTGRES else 1).run_python(SET_UP + script)
    assert sorted(map(int, printed.split()[:-1])) == list(range(30))
