"""A form that is sent twice is done once."""

import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from forewarn.web.accounts import once
from forewarn.web.accounts.models import Submission
from forewarn.web.bank.models import Question
from forewarn.web.courses.models import Course, Invitation
from tests.web.visits import sign_in

COURSE = {"course_name": "Algebra", "name": "Spring", "start": "2027-02-01"}
QUESTION = {"unit": "Limits", "text": "Which?", "option0": "a", "option1": "b", "right0": "on"}


def token(page):
    return {"csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', page)[1]}


def new_form(world):
    return token(world.staff.get(reverse("courses")).text)


@pytest.mark.parametrize("kind", ["course", "question", "note", "invitation"])
def test_the_same_form_counts_once_and_a_new_one_counts_again(world, kind):
    student = world.students[0]
    url, fields, made = {
        "course": (reverse("courses"), COURSE, Course.objects),
        "question": (reverse("new-question", args=[world.course.pk]), QUESTION, Question.objects),
        "note": (
            world.url("follow-up", student.pk),
            {"state": "contacted", "owner": "", "note": "Met"},
            student.notes,
        ),
        "invitation": (reverse("colleague"), {}, Invitation.objects),
    }[kind]
    before, form = made.count(), fields | new_form(world)
    first, second = (world.staff.post(url, form) for _ in range(2))
    assert (made.count(), second.url) == (before + 1, first.url)
    world.staff.post(url, fields | new_form(world))
    assert made.count() == before + 2


def test_a_corrected_form_or_another_file_is_no_repeat(world):
    form = new_form(world)
    for _ in range(2):
        assert "required" in world.staff.post(reverse("courses"), form | {"name": "Spring"}).text
    for label in ("new-1", "new-2", "new-2"):
        file = SimpleUploadedFile("marks.csv", f"Student ID,Quiz 1\n{label},3\nid-001,5\n".encode())
        world.staff.post(world.url("uploads"), form | {"dropped": file, "holds": "quizzes"})
    assert world.term.uploads.count() == 2


def test_a_form_that_a_crash_cut_short_is_not_done_again(world, monkeypatch):
    form = COURSE | new_form(world)
    world.staff.post(reverse("courses"), form)
    Submission.objects.update(target="")
    monkeypatch.setattr(once, "PATIENCE_SECONDS", 0.2)
    assert "sent already" in world.staff.post(reverse("courses"), form).text
    assert Course.objects.filter(name="Algebra").count() == 1


def test_clicks_at_the_same_moment_all_show_the_codes_that_work(server):
    server.run_python("from tests.web.world import World; World()")
    teacher = sign_in(server.start(), "instructor@example.edu")
    form = urlencode(token(teacher.open("/courses/")) | {"everyone": ""}).encode()

    def click(_):
        with teacher.opener.open(f"{server.url}/terms/1/students/codes/", form, timeout=60) as page:
            return tuple(re.findall(r'class="code">([\w-]+)', page.read().decode()))

    with ThreadPoolExecutor(4) as hands:
        (codes,) = set(hands.map(click, range(4)))
    assert len(codes) == 6
    assert "Student 001" in teacher.open(f"/join/{codes[0]}/")
