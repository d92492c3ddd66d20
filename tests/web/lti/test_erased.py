"""An erased student stays out by every automatic way in, until staff add them again."""

import json

import pytest
from django.conf import settings

from forewarn.connectors import marks_file
from forewarn.web.courses.enrolment import Entry, enrol
from forewarn.web.lms.lti.models import Launch, Member
from forewarn.web.privacy import erasure, records
from tests.connectors.moodle_stand_in import moodle as web_services
from tests.connectors.school import TOKEN, School
from tests.web.lti.campus import send, student_at


@pytest.fixture
def pull(world, moodle, monkeypatch):
    """The same Moodle's web services, in which user 11 has another ID number and email."""
    with web_services(School.of()) as server:
        monkeypatch.setattr(settings, "PLATFORMS", [*settings.PLATFORMS, server.url])
        fields = {"address": f"{server.url}/course/view.php?id=7", "token": TOKEN, "hours": 24}
        yield lambda: world.staff.post(world.url("pull-connect"), fields, follow=True)


def erase(world, label):
    keys = world.term.students.filter(label=label).values_list("pk", flat=True)
    erasure.erase_student(world.term.pk, label, list(keys))


@pytest.mark.parametrize("was_linked", [False, True])
def test_no_list_or_launch_brings_them_back_but_staff_can(campus, world, was_linked):
    if was_linked:
        campus.link()
    erase(world, "id-001")
    if was_linked:
        campus.act(unlink="")
        campus.course.add("11", number="changed", email="changed@example.org")
        send(campus.launch("3"), target=f"CourseTerm-{world.term.pk}")
    else:
        campus.link()
    page = campus.launch("11")
    assert ("has been deleted" in page.text, student_at(page)) == (True, None)
    assert not Member.objects.filter(sub="11")
    assert not Launch.objects.exclude(message="")
    assert world.term.students.count() == 5

    assert "deleted from this course" in world.staff.get(world.url("new-student")).text
    label = campus.course.people["11"]["number"]
    world.staff.post(world.url("new-student"), {"student": label})
    campus.follow()
    assert student_at(campus.launch("11")).label == label


def test_a_first_pull_leaves_out_those_who_were_erased_before_it(moodle, world, pull):
    moodle.link()
    enrol(world.term, [Entry("4102"), Entry("Number3, Student")])
    for label in ("id-001", "4102", "Number3, Student", "S4@example.org"):
        erase(world, label)
    moodle.act(unlink="")
    assert "4 students whom you deleted" in pull().text
    pulled = marks_file.from_bytes(bytes(world.term.connections.get().fetched))
    assert [int(each.user) for each in pulled.students] == [1, 5, 6, 7, 8, 9, 10, 12]


def test_someone_who_was_erased_from_a_pull_cannot_launch_in_a_later_term(moodle, world, pull):
    pull()
    erase(world, "004111")
    moodle.link()
    moodle.act(unlink="")
    erasure.erase_term(world.term.pk)
    moodle.course.add("11")
    send(moodle.launch("3"), target=f"Course-{world.course.pk}", name="Winter", start="2030-01-07")
    assert "has been deleted" in moodle.launch("11").text


def test_people_who_await_confirmation_are_exported_and_erased(moodle, world):
    def exported(typed, *keys):
        return json.loads(records.export(world.term.pk, typed, list(keys)))["terms"][0][
            "awaiting_confirmation"
        ]

    del moodle.course.people["11"]
    enrol(world.term, [Entry("id-001", (), {"email": "own@example.org"})])
    moodle.course.add("21", email="own@example.org")
    moodle.course.add("22", number="0022")
    moodle.course.add("23", number="id-002")
    moodle.link()
    assert [each["user_id"] for each in exported("id-001", world.students[0].pk)] == ["21"]
    assert [each["details"]["name"] for each in exported("22")] == ["Person 22"]
    assert exported("id-002", world.students[1].pk) == []
    erase(world, "id-001")
    erase(world, "22")
    moodle.course.add("21", email="other@example.org")
    moodle.follow()
    assert not Member.objects.filter(sub__in=["21", "22"])
