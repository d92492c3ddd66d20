"""A connected term, through its pages."""

import io
import zipfile
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from forewarn.connectors import client
from forewarn.web.courses import plans
from forewarn.web.courses.enrolment import Entry, enrol
from forewarn.web.lms.lti.models import Platform
from forewarn.web.lms.pulls import fetching, keeping, schedule
from forewarn.web.lms.pulls.models import Connection
from forewarn.web.uploads import jobs
from forewarn.web.uploads.terms import whole_term
from tests.connectors.canvas_stand_in import canvas
from tests.connectors.loopback import Response, serving
from tests.connectors.moodle_stand_in import moodle
from tests.connectors.school import TOKEN, Person, School
from tests.web.lecturer import Lecturer, sheet, words


@pytest.fixture
def site(request, lecturer, monkeypatch, wait):
    school, is_canvas = School.of(), getattr(request, "param", "") == "canvas"
    with (canvas if is_canvas else moodle)(school) as server:
        monkeypatch.setattr(settings, "PLATFORMS", [server.url])
        monkeypatch.setattr(client, "PAUSES", ())
        address = f"{server.url}/{'courses/' if is_canvas else 'course/view.php?id='}7"

        def connect(at=lecturer, **fields):
            return at.post("pull-connect", **{"address": address, "token": TOKEN, "hours": 24} | fields)

        def press(action, past_name=""):
            return lecturer.post(
                "change-pull", lecturer.term.connections.get(past_name=past_name).pk, action=action
            )

        def later(**time):
            wait(**time or {"hours": 25})
            schedule.every_minute()

        yield SimpleNamespace(
            school=school, server=server, address=address, connect=connect, press=press, later=later
        )


def points(term, student="004101", quiz="Topic A"):
    return whole_term(term).answers.filter(student=student, quiz=quiz)["score"].to_list()


def regrade(school, score):
    attempt = school.items[0].attempts[0]
    attempt.scores, attempt.changed = [score] * 4, attempt.changed + 1


def everything_stored():
    call_command("dumpdata", stdout=(text := io.StringIO()))
    return text.getvalue()


@pytest.mark.parametrize("site", ["moodle", "canvas"], indirect=True)
def test_a_term_is_connected_once_and_then_keeps_up(site, lecturer):
    assert "Connect this term once" in words(lecturer.get("uploads"))
    assert "It last worked" in words(site.connect())
    assert lecturer.term.students.count() == len(lecturer.cases("everyone")) == 12
    assert lecturer.term.uploads.count() == 2
    assert points(lecturer.term) == site.school.items[0].attempts[0].scores

    site.later()
    assert lecturer.term.uploads.count() == 2
    regrade(site.school, 1)
    calls = len(site.server.requests)
    site.later(hours=3)
    assert len(site.server.requests) == calls
    site.later()
    assert (points(lecturer.term), lecturer.term.uploads.count()) == ([1] * 4, 3)

    pages = [lecturer.get(name).text for name in ("uploads", "pulls", "pull-connect")]
    with zipfile.ZipFile(io.BytesIO(lecturer.post("export-term").content)) as export:
        pages += [export.read(name).decode(errors="ignore") for name in export.namelist()]
    assert not any(TOKEN in text for text in [*pages, everything_stored()])


def test_nothing_is_called_that_the_operator_has_not_allowed(site, lecturer, monkeypatch):
    with serving(lambda _: Response([])) as other:
        page = site.connect(address=f"{other.url}/courses/7")
    assert "may not call" in words(page)
    assert TOKEN not in page.text
    assert not other.requests
    assert "not the address of a course" in words(site.connect(address=site.server.url))
    site.connect()
    calls = len(site.server.requests)
    monkeypatch.setattr(settings, "PLATFORMS", [])
    assert "may not call" in words(site.press("refresh"))
    assert len(site.server.requests) == calls


def test_an_undone_pull_stays_undone_until_someone_asks(site, lecturer):
    site.connect()
    before = points(lecturer.term)
    regrade(site.school, 1)
    site.later()
    assert "paused" in words(lecturer.undo())
    site.later()
    assert points(lecturer.term) == before
    assert "may be out of date" in words(lecturer.get("front"))
    site.press("refresh")
    assert points(lecturer.term) == [1] * 4
    regrade(site.school, 0.5)
    site.later()
    assert points(lecturer.term) == [0.5] * 4


def test_an_undo_stops_the_pull_that_is_running(site, lecturer, monkeypatch):
    site.connect()
    regrade(site.school, 1)
    real = keeping.last_pulled

    def undone_meanwhile(connection):
        jobs.undo(lecturer.term.pk, lecturer.term.uploads.last().pk)
        return real(connection)

    monkeypatch.setattr(keeping, "last_pulled", undone_meanwhile)
    site.later()
    assert lecturer.term.uploads.count() == 2


def test_a_failure_is_shown_and_tried_again_and_an_expired_token_is_replaced(site, lecturer, tutor):
    site.connect()
    regrade(site.school, 1)
    site.school.fault = lambda _: Response(status=503)
    site.later()
    assert "busy or down" in words(lecturer.get("uploads"))
    assert "may be out of date" in words(tutor.get("front"))
    site.school.fault = None
    site.later(minutes=61)
    assert points(lecturer.term) == [1] * 4
    assert "may be out of date" not in words(lecturer.get("front"))

    site.school.token = "newer"
    site.later()
    page, calls = words(lecturer.get("pulls")), len(site.server.requests)
    assert all(text in page for text in ("may have expired", "Give a new token", "It last worked"))
    site.later()
    assert len(site.server.requests) == calls
    assert "expired" not in words(site.connect(token="newer"))


def test_marks_that_go_in_bulk_wait_for_the_instructor(site, lecturer):
    site.connect()
    site.school.items[1].attempts.clear()
    site.later()
    assert 'no longer shows 11 marks of "Topic B"' in words(lecturer.get("uploads"))
    assert len(whole_term(lecturer.term).held) == 3
    lecturer.answer(site.press("review"), keep="")
    assert len(whole_term(lecturer.term).held) == 2
    assert "no longer shows" not in words(lecturer.get("uploads"))


def test_a_question_is_asked_once_and_never_answered_unseen(site, lecturer):
    site.connect()
    site.school.add("Practice test", "assign", 10, 2, grades=dict.fromkeys(range(1, 13), 7))
    site.later()
    assert "raise a question" in words(lecturer.get("pulls"))
    assert lecturer.term.uploads.count() == 2
    lecturer.answer(site.press("review"), keep="")
    regrade(site.school, 1)
    site.later()
    assert points(lecturer.term) == [1] * 4


def test_every_attempt_can_be_fetched_again(site, lecturer):
    attempt = site.school.items[0].attempts[9]
    attempt.scores = [2, 0, 2, 0]
    site.connect()
    attempt.scores = scores = [0, 2, 0, 2]
    assert "Fetch every attempt again" in words(site.press("refresh"))
    assert points(lecturer.term, "004110") != scores
    site.press("afresh")
    assert points(lecturer.term, "004110") == scores
    assert not Connection.objects.get().afresh


def test_an_erased_student_does_not_come_back(site, lecturer):
    site.connect()
    site.school.items[1].attempts.clear()
    site.later()
    lecturer.on_student("004103", delete="", confirm="004103")
    assert not lecturer.term.students.filter(label="004103")
    assert b"004103" not in bytes(Connection.objects.get().fetched)
    lecturer.answer(site.press("review"), keep="")
    site.press("disconnect")
    site.school.people[2].number, site.school.people[2].email = "changed", "changed@example.org"
    regrade(site.school, 1)
    site.connect()
    assert points(lecturer.term) == [1] * 4
    assert lecturer.term.students.count() == 11
    assert not any(b"Number3" in bytes(f.content) for u in lecturer.term.uploads.all() for f in u.files.all())


def test_an_erased_student_who_is_added_again_gets_their_marks(site, lecturer):
    site.connect()
    before = points(lecturer.term)
    lecturer.on_student("004101", delete="", confirm="004101")
    enrol(lecturer.term, [Entry("004101")])
    site.later()
    assert points(lecturer.term) == before != []


def test_a_pull_counts_beside_the_teachers_own_files_and_corrections(site, lecturer, world):
    lecturer.keep({"labs.csv": sheet({f"00{4100 + n}": [n % 10] for n in range(1, 13)})})
    site.connect()
    lecturer.term.students.filter(label="004102").update(section="Evening")
    test = lecturer.term.tests.create(name="Check 1", week=1, unit=world.test.unit)
    test.sittings.create(closes=timezone.now())
    site.school.add("Check 1", "manual", 10, 1, grades=dict.fromkeys(range(1, 13), 7))
    regrade(site.school, 1)
    site.later()
    assert {quiz.name for quiz in whole_term(lecturer.term).held} == {
        "Quiz 1",
        "Topic A",
        "Topic B",
        "Topic C",
    }
    assert points(lecturer.term) == [1] * 4
    assert (lecturer.term.students.count(), lecturer.term.students.get(label="004102").section) == (
        12,
        "Evening",
    )


def test_a_teachers_column_counts_though_an_unopened_test_has_its_name(site, lecturer, world):
    assert "Connect this term once" in world.staff.get(reverse("front", args=[lecturer.term.pk])).text
    lecturer.term.tests.create(name="Week 1", week=1, unit=world.test.unit)
    site.school.add("Week 1", "manual", 10, 1, grades=dict.fromkeys(range(1, 13), 7))
    site.connect()
    assert "Week 1" in {work.title for work in keeping.last_pulled(lecturer.term.connections.get()).works}


def test_marks_that_were_sent_to_a_renamed_column_do_not_count_twice(site, lecturer, world):
    test = lecturer.term.tests.create(name="Check 1", week=1, unit=world.test.unit)
    item = site.school.add("Monday's quiz", "manual", 10, 1, grades=dict.fromkeys(range(1, 13), 7))
    link = lecturer.term.lti_links.create(platform=Platform.objects.create(kind="moodle"), context="7")
    url = f"{site.server.url}/mod/lti/services.php/7/lineitems/{item.id}/lineitem?type_id=2"
    link.columns.create(test=test, url=url)
    assert "It last worked" in words(site.connect())
    assert {quiz.name for quiz in whole_term(lecturer.term).held} == {"Topic A", "Topic B", "Topic C"}


def test_only_the_latest_pulls_keep_their_files(site, lecturer, monkeypatch):
    monkeypatch.setattr(keeping, "UNDOABLE", 2)
    site.connect()
    for score in (0.25, 0.5):
        regrade(site.school, score)
        site.later()
    assert [bool(upload.files.get().content) for upload in lecturer.term.uploads.all()] == [
        False,
        False,
        True,
        True,
    ]
    lecturer.undo()
    assert points(lecturer.term) == [0.25] * 4


def test_a_past_term_is_pulled_once_with_the_same_token(site, lecturer):
    site.connect()
    site.school.course = 6
    site.school.add("Final exam", "manual", 100, 3, grades={n: 8 * n for n in range(1, 13)})
    page = lecturer.post("pull-past", past_name="Autumn 2020", address=site.address[:-1] + "6")
    assert "The past term is here" in words(page)
    preview = site.press("review", "Autumn 2020")
    field = next(f.name for f in preview.context["form"] if "pass" in f.label.casefold())
    lecturer.answer(lecturer.answer(preview, **{field: "40"}), keep="")
    (past,) = plans.past_terms(lecturer.term)
    assert (past.name, whole_term(past).outcomes["passed"].sum()) == ("Autumn 2020", 8)
    assert [each.past_name for each in Connection.in_use(lecturer.term)] == [""]
    assert lecturer.term.connections.get(past_name="Autumn 2020").token == ""


def test_a_token_serves_only_its_owner_and_a_finished_term_is_left_alone(site, lecturer, world):
    site.connect()
    world.tutor.role = "instructor"
    world.tutor.save()
    following = world.course.terms.create(name="Spring")
    assert "Give your token" in words(site.connect(Lecturer(world.tutor, following), token=""))
    assert "It last worked" in words(site.connect(Lecturer(world.instructor, following), token=""))

    plans.change(lecturer.term, finished=True)
    site.later(minutes=1)
    assert lecturer.term.connections.get().due is None
    world.instructor.delete()
    site.later()
    assert "no longer an instructor" in following.connections.get().problem
    assert following.connections.get().token == ""


@pytest.mark.parametrize("finished", [False, True])
def test_a_token_goes_with_its_owner_though_no_pull_is_due(site, lecturer, world, finished):
    site.connect(hours=0)
    plans.change(lecturer.term, finished=finished)
    world.instructor.delete()
    site.later(minutes=1)
    connection = Connection.objects.get()
    assert (connection.token, connection.is_behind) == ("", not finished)


def test_a_course_that_is_used_again_is_pulled_into_the_new_term_alone(site, lecturer, world):
    site.connect()
    following = world.course.terms.create(name="Spring", start=lecturer.term.start + timedelta(weeks=20))
    site.school.people.append(Person(13, "004113", "s13@example.org"))
    assert "An earlier term was connected" in words(
        site.connect(Lecturer(world.instructor, following), token="")
    )
    site.later()
    assert (lecturer.term.students.count(), following.students.count()) == (12, 13)


def test_a_pull_whose_process_died_starts_again(site, lecturer, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(fetching, "fetch", lambda _: None)
        assert "Starting" in words(site.connect())
    site.later(minutes=1)
    assert not site.server.requests
    site.later(minutes=2)
    assert lecturer.term.students.count() == 12
