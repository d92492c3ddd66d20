"""Deep links, marks that go back to the gradebook, and the files for gradebooks' imports."""

import csv
import io
import json

import pytest
from django.conf import settings
from django.test import Client
from django.urls import reverse

from forewarn.connectors import course
from forewarn.web.checks.models import Arrangement
from forewarn.web.courses import plans
from forewarn.web.courses.enrolment import Entry, enrol
from forewarn.web.lms.lti import delivery, services
from forewarn.web.site import worker
from tests.connectors.loopback import Response
from tests.web.lti.stand_in import DL

SCORES = {"11": 3, "12": 5, "13": 0}


@pytest.fixture
def sat(world):
    """In section A, two students have 3 and 5 of 5 and one was absent. Section B was never due."""
    world.open("A")
    world.sit(0, right=3)
    world.sit(1, right=5)
    world.test.due.update(closes=world.test.sittings.get().opened)
    world.test.sittings.update(closes=world.test.sittings.get().opened)


def release(world, released=True):
    world.term.tests.update(released=released)


def accept_every_answer(world, question):
    url = reverse("key", args=[world.course.pk, question.wordings.get().pk])
    assert world.staff.post(url, {"right": [0, 1, 2, 3]}).status_code == 302


def posts(campus):
    return [json.loads(r.body) for r in campus.platform.requests if r.path.endswith("/scores")]


def place(campus, *items):
    page = campus.launch("3", choosing=True)
    reply = Client().post(reverse("lti-place"), {"ticket": page.context["ticket"], "item": items})
    assert f"form-action {campus.platform.url};" in reply["Content-Security-Policy"]
    claims = campus.platform.from_tool(reply.context["token"], campus.platform.url)
    assert claims[f"{DL}data"] == "opaque"
    return claims[f"{DL}content_items"]


def test_marks_are_called_sent_only_once_they_are(moodle, world, sat, wait):
    moodle.link()
    moodle.act(credit="score")
    release(world)
    assert "Not sent yet" in moodle.page()
    moodle.tick()
    wait(minutes=61)
    assert (">Sent<" in moodle.page(), len(posts(moodle))) == (True, 3)


def test_a_column_is_signed_so_that_a_pull_knows_it(campus, world, sat, monkeypatch):
    campus.link()
    release(world)
    monkeypatch.setattr(settings, "PUBLIC_URL", "https://forewarn.example.edu")
    campus.act(credit="score")
    (column,) = campus.course.columns.values()
    opens = column.get("https://canvas.instructure.com/lti/submission_type", {}).get("external_tool_url", "")
    signs = (campus.course.comments == {course.SIGNATURE}, opens.endswith(course.LAUNCH_PATH))
    assert signs == (campus.platform.kind == "moodle", campus.platform.kind == "canvas")


def test_a_deep_link_opens_its_test_and_has_a_column_only_if_marks_are_sent(campus, world):
    key = f"test-{world.test.pk}"
    assert [item["title"] for item in place(campus, "home", key)] == ["Forewarn"]
    campus.link()
    (item,) = place(campus, key)
    assert "lineItem" not in item
    world.open("A")
    world.open("A", test=world.add_test("Homework", 1, homework_days=3))
    page = campus.launch("11", custom=item["custom"]).text
    assert ("Week 1" in page, "Homework" in page, "Homework" in campus.launch("11").text) == (
        True,
        False,
        True,
    )
    world.open("A")
    world.phone(0).start()
    assert "Question 1 of" in campus.launch("11", custom=item["custom"]).text
    assert campus.launch("3", custom=item["custom"]).request["PATH_INFO"] == world.url("test", world.test.pk)
    campus.act(credit="score")
    assert place(campus, key)[0]["lineItem"]["scoreMaximum"] == 5
    assert "Week 1" not in campus.launch("11", choosing=True).text
    world.test.delete()
    assert campus.launch("11", custom=item["custom"]).request["PATH_INFO"] == reverse("home")


def test_a_deep_link_opens_practice(moodle, world):
    moodle.link()
    everything, unit = (item["custom"] for item in place(moodle, "practice", f"unit-{world.unit.pk}"))
    for sub, custom, path in [
        ("11", everything, reverse("practice")),
        ("11", unit, reverse("practise", args=[world.unit.pk])),
        ("3", unit, world.url("term-practice")),
    ]:
        page = moodle.launch(sub, custom=custom)
        assert (page.status_code, (path, 302) in page.redirect_chain) == (200, True)


def test_marks_go_back_only_when_chosen_and_released_and_then_follow_each_change(campus, world, sat, wait):
    campus.link()
    release(world)
    campus.tick()
    release(world, False)
    campus.act(credit="score")
    assert not campus.course.columns

    release(world)
    for _ in range(2):
        campus.tick()
    assert campus.course.marks("Week 1") == SCORES
    fields = {"userId", "timestamp", "activityProgress", "gradingProgress", "scoreGiven", "scoreMaximum"}
    assert [set(post) - {"comment"} for post in posts(campus)] == [fields] * 3

    wait(minutes=1)
    question = world.unit.questions.get(pk=world.test.question_ids[4])
    accept_every_answer(world, question)
    campus.tick()
    assert (campus.course.marks("Week 1"), len(posts(campus))) == (SCORES | {"11": 4}, 4)

    wait(minutes=1)
    Arrangement.objects.create(test=world.test, student=world.students[2], excused=True)
    campus.act(credit="participation")
    assert campus.course.marks("Week 1") == {"11": 5, "12": 5, "13": None}

    wait(minutes=1)
    release(world, False)
    campus.tick()
    assert set(campus.course.marks("Week 1").values()) == {None}


def test_a_finished_terms_gradebook_is_left_alone(moodle, world, sat):
    moodle.link()
    moodle.act(credit="score")
    plans.change(world.term, finished=True)
    release(world)
    moodle.tick()
    assert not posts(moodle)
    moodle.act(credit="score")
    assert moodle.course.marks("Week 1") == SCORES


def test_a_copied_column_is_used_and_a_deleted_one_is_made_again(moodle, world, sat, wait):
    moodle.link()
    for label in ("Other", "Week 1"):
        moodle.platform.add_column("2", {"label": label, "scoreMaximum": 10, "resourceId": "forewarn-test-0"})
    release(world)
    moodle.act(credit="score")
    assert moodle.course.marks("Week 1") == {"11": 6, "12": 10, "13": 0}
    moodle.course.columns.clear()
    assert "has been deleted" in moodle.act(credit="participation").text
    wait(minutes=6)
    moodle.tick()
    assert moodle.course.marks("Week 1") == {"11": 5, "12": 5, "13": 0}


@pytest.mark.parametrize(
    ("word", "fault"),
    [
        ("token", Response({"error": "invalid_client"}, 400)),
        ("token", Response(b"<html>", 404)),
        ("columns", Response({}, 403)),
        ("scores", Response(status=500)),
        ("scores", Response({}, 401)),
        ("scores", Response(fault="hang")),
        ("scores", Response(fault="drop")),
    ],
)
def test_a_failure_is_shown_and_the_marks_follow_later(moodle, world, sat, wait, monkeypatch, word, fault):
    moodle.link()
    release(world)
    moodle.platform.faults[word] = fault
    with monkeypatch.context() as patch:
        patch.setattr(services, "PATIENCE_SECONDS", 0.5)
        assert "could not be sent" in moodle.act(credit="score").text
    assert "did not reach the gradebook" in world.staff.get(world.url("tests")).text
    moodle.platform.faults.clear()
    moodle.tick()
    assert not moodle.course.scores
    wait(minutes=6)
    moodle.tick()
    assert moodle.course.marks("Week 1") == SCORES
    assert "could not be sent" not in moodle.page()


def test_one_refused_student_is_named_and_holds_nobody_up(campus, world, sat, wait):
    campus.link()
    release(world)
    campus.course.people["11"]["kind"] = "tutor"
    assert "Student 001, Week 1: They may not be a student" in campus.act(credit="score").text
    assert campus.course.marks("Week 1") == {"12": 5, "13": 0}
    campus.course.people["11"]["kind"] = "student"
    wait(minutes=61)
    campus.tick()
    assert campus.course.marks("Week 1") == SCORES
    assert "refused" not in campus.page()


def test_a_mark_that_is_locked_in_moodle_holds_nobody_up(moodle, world, sat):
    moodle.link()
    release(world)
    moodle.course.locked.add("11")
    assert "Student 001, Week 1: The mark or its column may be locked" in moodle.act(credit="score").text
    assert moodle.course.marks("Week 1") == {"12": 5, "13": 0}


@pytest.mark.parametrize("is_away_long", [False, True])
def test_a_student_who_comes_back_to_moodle_gets_their_marks_again(moodle, world, sat, is_away_long):
    moodle.link()
    release(world)
    moodle.act(credit="score")
    leaver = moodle.course.people.pop("11")
    del moodle.course.scores[next(iter(moodle.course.columns)), "11"]
    assert "2 marks in the gradebook" in moodle.act(update="").text
    if is_away_long:
        moodle.tick()
    moodle.course.people["11"] = leaver
    assert "refused" not in moodle.act(update="").text
    moodle.tick()
    assert (moodle.course.marks("Week 1"), len(posts(moodle))) == (SCORES, 4)


def test_every_mark_can_be_sent_again_to_a_gradebook_that_was_emptied(campus, world, sat):
    campus.link()
    release(world)
    campus.act(credit="score")
    campus.course.scores.clear()
    assert "Send every mark again" in campus.act(credit="score").text
    assert not campus.course.scores
    campus.act(credit="score", everything="")
    assert campus.course.marks("Week 1") == SCORES


def test_sending_takes_turns_as_queued_jobs_and_sends_nothing_twice(moodle, world, sat, request, monkeypatch):
    moodle.link()
    release(world)
    request.getfixturevalue("queued")
    monkeypatch.setattr(delivery, "TURN_SECONDS", 0)
    moodle.act(credit="score")
    counts = {len(posts(moodle))}
    while worker.run_next():
        counts.add(len(posts(moodle)))
    assert (counts, moodle.course.marks("Week 1")) == ({0, 1, 2, 3}, SCORES)


def test_the_import_layouts(world, sat):
    def rows(kind, credit):
        reply = world.staff.get(world.url("marks-for-import"), {"for": kind, "credit": credit})
        return list(csv.reader(io.StringIO(reply.content.decode("utf-8-sig"))))

    details = {"email": "one@example.org", "name": "=One, Student"}
    enrol(world.term, [Entry("id-001", ["canvas:70301"], details), Entry("id-006", (), {"left_week": 1})])
    Arrangement.objects.create(test=world.test, student=world.students[3], excused=True)
    assert "For Canvas" in world.staff.get(world.url("marks")).text
    assert rows("moodle", "score") == [
        ["ID number", "Email address", "Full name", "Week 1"],
        ["id-001", "one@example.org", "'=One, Student", "60"],
        ["id-002", "", "Student 002", "100"],
        ["id-003", "", "Student 003", "0"],
        ["id-004", "", "Student 004", ""],
        ["id-005", "", "Student 005", ""],
    ]
    enrol(world.term, [Entry("z@example.org", ["canvas:70302", "70302"])])
    assert rows("canvas", "score")[-1][1:4] == ["70302", "", "z@example.org"]
    assert rows("canvas", "participation")[:6] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Week 1"],
        ["Points Possible", "", "", "", "", "5"],
        ["'=One, Student", "70301", "id-001", "one@example.org", "A", "5"],
        ["Student 002", "", "id-002", "", "A", "5"],
        ["Student 003", "", "id-003", "", "A", "0"],
        ["Student 004", "", "id-004", "", "B", "EX"],
    ]
