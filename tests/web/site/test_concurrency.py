"""Commits that are shared, and long writes that take turns."""

from concurrent.futures import Future
from unittest.mock import Mock

import pytest

from forewarn.errors import ForewarnError
from forewarn.web.bank import editing
from forewarn.web.bank.models import Question
from forewarn.web.courses.models import Course
from forewarn.web.site import database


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


def test_a_large_import_writes_in_turns_and_can_be_finished_after_a_crash(world, monkeypatch):
    gift = "\n\n".join(f"Question {n}? {{=a ~b}}" for n in range(250)).encode()
    stored = Question.objects.filter(unit__name="Large")
    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(database, "time", Mock(monotonic=float, sleep=Mock(side_effect=InterruptedError)))
        editing.import_questions(world.course.pk, "Large.gift", gift)
    assert stored.count() == database.TURN_SIZE
    editing.import_questions(world.course.pk, "Large.gift", gift)
    assert stored.count() == stored.filter(wordings__current=True).count() == 250
