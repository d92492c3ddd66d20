"""Shared commits, and jobs that must leave the request threads free."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from forewarn.errors import ForewarnError
from forewarn.web.bank import editing
from forewarn.web.bank.models import Question
from forewarn.web.courses.models import Course
from forewarn.web.site import background, database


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
    assert response.status_code == 202
    assert "data-until-ready" in response.text


def test_a_large_import_writes_in_turns_and_can_be_finished_after_a_crash(world, monkeypatch):
    gift = "\n\n".join(f"Question {n}? {{=a ~b}}" for n in range(250)).encode()
    stored = Question.objects.filter(unit__name="Large")
    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(database, "time", Mock(monotonic=float, sleep=Mock(side_effect=InterruptedError)))
        editing.import_questions(world.course.pk, "Large.gift", gift)
    assert stored.count() == database.TURN_SIZE
    editing.import_questions(world.course.pk, "Large.gift", gift)
    assert stored.count() == stored.filter(wordings__current=True).count() == 250
