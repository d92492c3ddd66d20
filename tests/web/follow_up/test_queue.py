"""Who takes a place, who owns a student and how long they have waited, as the weeks go by."""

from datetime import timedelta

from django.db.models import F

from forewarn.web.courses.models import Role
from forewarn.web.courses.staff import admit
from forewarn.web.follow_up.models import Draw, FollowUp, Lottery
from tests.web.follow_up.test_writing import FOUR, ONE, THREE, TWO, enrol, write
from tests.web.lecturer import sheet, steady


def backdate(lecturer, days):
    lecturer.term.lists.update(made=F("made") - timedelta(days))
    FollowUp.objects.update(since=F("since") - timedelta(days))


def waits(lecturer):
    queues = lecturer.get("team").context["queues"]
    return {case.row["student"]: days for queue in queues for case, days in queue.waiting}


def test_writing_to_all_empties_the_queue_though_a_low_risk_had_come_back(lecturer, wait):
    enrol(lecturer, steady(2))
    lecturer.mark("s-0015")
    wait(days=7)
    enrol(lecturer, steady(3))
    lecturer.post("follow-up-many", student=[lecturer.student(ONE)], what="met")
    enrol(lecturer, steady(4))
    assert set(lecturer.cases()) == {TWO, THREE, FOUR, "s-0015"}
    write(lecturer)
    assert not lecturer.cases()


def test_resolving_last_weeks_students_takes_none_of_this_weeks_places(lecturer):
    enrol(lecturer, steady(2))
    keys = [case.row["id"] for case in lecturer.cases().values()]
    lecturer.post("follow-up-many", student=keys, what="replied")
    enrol(lecturer, steady(3))
    lecturer.post("follow-up-many", student=keys, what="resolved")
    assert list(lecturer.cases()) == [f"s-{n:04}" for n in range(5, 9)]


def test_a_new_tutor_takes_over_from_whoever_stood_in_but_not_from_a_chosen_owner(world, lecturer):
    enrol(lecturer, steady(2))
    lecturer.post("follow-up", lecturer.student(THREE), owner=world.instructor.pk)
    world.tutor.tutored.all().delete()
    write(lecturer)
    assert lecturer.cases("contacted")[ONE].owner == world.instructor
    admit(world.course, world.tutor.user, Role.TUTOR, [(lecturer.term.pk, "A")])
    assert [lecturer.cases("contacted")[s].owner for s in (ONE, THREE)] == [world.tutor, world.instructor]
    assert lecturer.get("case", lecturer.student(ONE)).context["form"]["owner"].value() is None
    lecturer.post("follow-up", lecturer.student(ONE), owner=world.instructor.pk)
    assert lecturer.cases("contacted")[ONE].owner == world.instructor


def test_a_wait_does_not_count_from_an_edition_that_was_replaced(lecturer):
    enrol(lecturer, steady(2))
    lecturer.post("plan", capacity=2)
    backdate(lecturer, 7)
    lecturer.keep({"marks.csv": sheet(steady(3))})
    lecturer.post("plan", capacity=4)
    assert waits(lecturer) == {ONE: 7, TWO: 7, THREE: 0, FOUR: 0}


def test_the_next_list_does_not_restart_the_wait_of_a_winner_or_a_risen_risk(lecturer):
    enrol(lecturer, steady(2))
    lecturer.post("follow-up-many", student=[lecturer.student("s-0010")], what="met")
    Lottery.objects.create(term=lecturer.term)
    Draw.objects.create(student_id=lecturer.student("s-0012"), week=3, risk=0.01, offered=True)
    for weeks in (3, 4):
        backdate(lecturer, 5)
        enrol(lecturer, steady(weeks) | {"s-0010": [0.1] * weeks})
    assert [waits(lecturer)[student] for student in ("s-0010", "s-0012")] == [5, 5]
