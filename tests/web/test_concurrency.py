"""Shared commits, and jobs that must leave the request threads free."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from forewarn.errors import ForewarnError
from forewarn.web import background, database
from forewarn.web.models import Course


def test_a_failing_step_is_undone_and_spares_those_committed_with_it(db):
    def create(name):
        Course.objects.create(name=name)
        if name == "refused":
            raise ForewarnError(name)
        return name

    outcomes = {name: Future() for name in ("first", "refused", "last")}
    database._waiting.extend((lambda name=name: create(name), outcome) for name, outcome in outcomes.items())
    database._commit_waiting()
    assert sorted(Course.objects.values_list("name", flat=True)) == ["first", "last"]
    assert (outcomes["last"].result(), str(outcomes["refused"].exception())) == ("last", "refused")


def test_only_a_few_requests_wait_for_a_job(db, monkeypatch):
    slow, waiting = Future(), threading.Semaphore(0)

    def submit(*_):
        waiting.release()
        return slow

    monkeypatch.setattr(background, "_submit", submit)
    with ThreadPoolExecutor(background.MOST_WAITING) as pool:
        calls = [pool.submit(background.call, str) for _ in range(background.MOST_WAITING)]
        assert all(waiting.acquire(timeout=10) for _ in calls)
        try:
            with pytest.raises(background.StillWorking):
                background.cached(1, str, patience=1000)
            with pytest.raises(ForewarnError, match="busy"):
                background.call(str)
        finally:
            slow.set_result("done")
    assert calls[0].result() == background.cached(1, str) == "done"


def test_a_page_that_is_not_ready_reloads_itself(world, monkeypatch):
    monkeypatch.setattr(background, "_submit", lambda *_: Future())
    monkeypatch.setattr(background, "_waiting", threading.Semaphore(0))
    response = world.staff.get(world.url("results", world.test.pk))
    assert (response.status_code, response["Refresh"]) == (202, "1")
