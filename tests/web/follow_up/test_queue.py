"""Who takes a place, who owns a student and how long they have waited, as the weeks go by."""

from datetime import timedelta

from django.db.models import F

from forewarn.web.courses.models import Role
from forewarn.web.courses.staff import admit
from forewarn.web.follow_up.models import Draw, FollowUp, Lottery
from tests.web.desk import sheet, steady
from tests.web.follow_up.test_writing import FOUR, ONE, THREE, TWO, enrol, write


def backdate(desk, days):
    desk.term.lists.update(made=F("made") - timedelta(days))
    FollowUp.objects.update(since=F("since") - timedelta(days))


def waits(desk):
    queues = desk.get("team").context["queues"]
    return {case.row["student"]: days for queue in queues for case, days in queue.waiting}


def test_writing_to_all_empties_the_queue_though_a_low_risk_had_come_back(desk, wait):
    enrol(desk, steady(2))
    desk.mark("s-0015")
    wait(days=7)
    enrol(desk, steady(3))
    desk.post("follow-up-many", student=[desk.student(ONE)], what="met")
    enrol(desk, steady(4))
    assert set(desk.cases()) == {TWO, THREE, FOUR, "s-0015"}
    write(desk)
    assert not desk.cases()


def test_resolving_last_weeks_students_takes_none_of_this_weeks_places(desk):
    enrol(desk, steady(2))
    keys = [case.row["id"] for case in desk.cases().values()]
    desk.post("follow-up-many", student=keys, what="replied")
    enrol(desk, steady(3))
    desk.post("follow-up-many", student=keys, what="resolved")
    assert list(desk.cases()) == [f"s-{n:04}" for n in range(5, 9)]


def test_a_new_tutor_takes_over_from_whoever_stood_in_but_not_from_a_chosen_owner(world, desk):
    enrol(desk, steady(2))
    desk.post("follow-up", desk.student(THREE), owner=world.instructor.pk)
    world.tutor.tutored.all().delete()
    write(desk)
    assert desk.cases("contacted")[ONE].owner == world.instructor
    admit(world.course, world.tutor.user, Role.TUTOR, [(desk.term.pk, "A")])
    assert [desk.cases("contacted")[s].owner for s in (ONE, THREE)] == [world.tutor, world.instructor]
    assert desk.get("case", desk.student(ONE)).context["form"]["owner"].value() is None
    desk.post("follow-up", desk.student(ONE), owner=world.instructor.pk)
    assert desk.cases("contacted")[ONE].owner == world.instructor


def test_a_wait_does_not_count_from_an_edition_that_was_replaced(desk):
    enrol(desk, steady(2))
    desk.post("plan", capacity=2)
    backdate(desk, 7)
    desk.keep({"marks.csv": sheet(steady(3))})
    desk.post("plan", capacity=4)
    assert waits(desk) == {ONE: 7, TWO: 7, THREE: 0, FOUR: 0}


def test_the_next_list_does_not_restart_the_wait_of_a_winner_or_a_risen_risk(desk):
    enrol(desk, steady(2))
    desk.post("follow-up-many", student=[desk.student("s-0010")], what="met")
    Lottery.objects.create(term=desk.term)
    Draw.objects.create(student_id=desk.student("s-0012"), week=3, risk=0.01, offered=True)
    for weeks in (3, 4):
        backdate(desk, 5)
        enrol(desk, steady(weeks) | {"s-0010": [0.1] * weeks})
    assert [waits(desk)[student] for student in ("s-0010", "s-0012")] == [5, 5]
