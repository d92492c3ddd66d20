"""Who a launch is: staff and their courses, and students and the class list."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from forewarn.web.courses import merging, plans
from forewarn.web.courses.enrolment import Entry, enrol
from forewarn.web.courses.models import Course, Plan, Role
from forewarn.web.lms.lti import services
from forewarn.web.lms.lti.models import Link, Member, Platform
from forewarn.web.privacy import erasure, records
from forewarn.web.uploads import jobs
from forewarn.web.uploads.edits import Edits
from forewarn.web.uploads.terms import whole_term
from tests.connectors.loopback import Response
from tests.web.lecturer import Lecturer, sheet
from tests.web.lti import stand_in
from tests.web.lti.campus import path_of, send, student_at
from tests.web.world import PASSWORD

NEW_TERM = {"name": "Winter", "start": "2030-01-07", "weeks": 12}


def labels(term):
    return sorted(term.students.filter(left_week=None).values_list("label", flat=True))


def role_of(sub, course):
    return course.staff.get(user__lti_accounts__sub=sub).role


def test_a_new_teachers_first_launch_makes_the_course_and_the_second_opens_it(campus):
    campus.course.add("5", "teacher", name="New Teacher")
    page = send(campus.launch("5"), new="")
    assert page.context["form"].initial["course_name"] == "Mathematics 101"
    send(page, target="new", course_name="Maths", **NEW_TERM)
    term = Course.objects.get(name="Maths").terms.get()
    assert (term.weeks, role_of("5", term.course)) == (12, Role.INSTRUCTOR)
    again = campus.launch("5")
    assert path_of(again) == reverse("front", args=[term.pk])
    assert "have no password" in again.client.get(reverse("account")).text
    assert not Platform.objects.get().can_be_removed()


def test_a_linked_course_is_not_told_to_hand_out_codes(moodle, world):
    moodle.link()
    pages = [world.url("students"), world.url("tests"), world.url("test", world.test.pk)]
    world.term.students.update(code_hash="")
    world.open("A")
    students, tests, hall = (world.staff.get(page).text for page in pages)
    assert "only for those who cannot" in students
    assert "personal code" not in tests
    assert "Open Forewarn from your course page" in hall


def test_an_email_alone_does_not_open_a_staff_account(moodle, world):
    page = send(moodle.launch("3", browser=world.staff), username="instructor@example.edu", password="wrong")
    assert "do not match" in page.text
    page = send(page, new="")
    assert "Calculus" not in page.text
    assert "valid choice" in str(send(page, target=f"CourseTerm-{world.term.pk}").context["form"].errors)
    assert not world.instructor.user.lti_accounts.exists()
    assert "@" in User.objects.get(lti_accounts__sub="3").username


def test_nobody_but_a_teacher_links_a_course(campus):
    users = User.objects.count()
    for sub in ("4", "11"):
        assert "not set up" in campus.launch(sub).text
    assert (User.objects.count(), Link.objects.count()) == (users, 0)


def test_a_colleague_is_let_in_once(campus, world):
    campus.link()
    campus.course.add("5", "teacher")
    assert path_of(send(campus.launch("5"), new="")) == world.url("front")
    assert role_of("5", world.course) == Role.INSTRUCTOR
    world.course.staff.filter(user__lti_accounts__sub="5").delete()
    campus.follow()
    assert campus.launch("5").status_code == 403
    assert not world.course.staff.filter(user__lti_accounts__sub="5")


@pytest.mark.parametrize("in_a_file", [False, True])
def test_a_non_editing_teacher_is_neither_instructor_nor_student(campus, world, in_a_file):
    students = labels(world.term)
    if in_a_file:
        enrol(world.term, [Entry("T4")])
    campus.link()
    assert in_a_file or labels(world.term) == students
    assert "no sections" in send(campus.launch("4"), new="").text
    campus.follow()
    assert (role_of("4", world.course), labels(world.term)) == (Role.TUTOR, students)
    assert not Link.objects.get().undecided()
    world.course.staff.get(user__lti_accounts__sub="4").tutored.create(term=world.term, section="A")
    page = campus.launch("4")
    assert path_of(page) == world.url("front")
    assert page.client.get(world.url("term-settings")).status_code == 403


def test_a_tutor_who_was_added_as_a_student_by_mistake_is_in_no_weeks_class(moodle, world):
    world.course.terms.update(start=timezone.localdate() - timedelta(days=16))
    moodle.link()
    moodle.act(decide="", shown=Link.objects.get().undecided().get().pk)
    send(moodle.launch("4"), new="")
    assert not world.term.students.get(label="T4").enrolled_in(1)


@pytest.mark.parametrize("has_launched", [False, True])
def test_last_terms_tutor_is_not_offered_as_a_student(moodle, world, has_launched):
    moodle.link()
    if has_launched:
        send(moodle.launch("4"), new="")
        moodle.act(unlink="")
    else:
        moodle.act(decide="", staff=Link.objects.get().undecided().get().pk)
    moodle.platform.courses["5"] = replace(moodle.course, title="Copy")
    send(moodle.launch("3", course="5"), target=f"Course-{world.course.pk}", name="Next", start="2099-01-05")
    waiting = Link.objects.get(context="5").undecided().values_list("sub", flat=True)
    assert sorted(waiting) == [f"1{n}" for n in range(1, 7)]


def test_a_teacher_gets_no_rights_while_moodle_cannot_confirm_them(moodle, world):
    moodle.link()
    moodle.course.add("5", "teacher")
    moodle.platform.faults["members"] = Response(status=503)
    assert "busy or down" in send(moodle.launch("5"), new="").text
    assert not world.course.staff.filter(user__lti_accounts__sub="5")
    assert moodle.launch("3").status_code == 200
    moodle.platform.faults.clear()
    assert moodle.launch("5").status_code == 200


def test_a_file_answers_for_those_who_were_waiting(moodle, world):
    moodle.course.add("21", number="id-021")
    moodle.link()
    lecturer = Lecturer(world.instructor, world.term)
    lecturer.keep({"quizzes.csv": sheet({f"id-{n:03}": [n % 10] for n in (1, 2, 3, 21)})})
    assert [member.sub for member in Link.objects.get().undecided()] == ["4"]


def test_moodles_learners_join_by_launching_or_on_the_instructors_word(moodle, world):
    for sub in ("21", "22", "23"):
        moodle.course.add(sub, number=f"N{sub}" * (sub != "22"))
    moodle.link()
    assert "waiting to join" in world.staff.get(world.url("students")).text
    assert student_at(moodle.launch("21")).label == "N21"
    keys = dict(Link.objects.get().undecided().values_list("sub", "pk"))
    assert sorted(keys) == ["22", "23", "4"]
    moodle.act(decide="", shown=" ".join(map(str, keys.values())), staff=[keys["4"], keys["23"]])
    moodle.follow()
    assert [label for label in labels(world.term) if "id-" not in label] == ["N21", "user22@example.org"]
    assert "knows you as staff" in moodle.launch("23").text
    moodle.act(decide="", shown=keys["23"])
    assert student_at(moodle.launch("23")).name == "Person 23"
    assert "waiting to join" not in world.staff.get(world.url("students")).text


def test_canvas_learners_join_at_once_and_its_visitors_never(canvas, world):
    for sub, kind in (("21", "student"), ("22", "observer"), ("23", "test student")):
        canvas.course.add(sub, kind, number=f"N{sub}")
    canvas.link()
    assert [canvas.launch(sub).status_code for sub in ("22", "23")] == [403, 403]
    assert [label for label in labels(world.term) if "id-" not in label] == ["N21"]


def test_a_teacher_who_switches_role_is_not_enrolled(moodle, world):
    moodle.link()
    page = moodle.launch("3", {f"{stand_in.LTI}roles": [f"{stand_in.ROLE}#Learner"]})
    assert (page.status_code, student_at(page), world.term.students.count()) == (403, None, 6)


@pytest.mark.parametrize("upload_first", [False, True])
def test_an_upload_by_email_and_a_launch_are_one_student(campus, world, upload_first):
    def upload():
        marks = b"student,week,item,score\nUser21@example.org,1,a,1\nid-001,1,a,0\n"
        jobs.revise(
            term, jobs.start(term, "Someone", "", Edits([("responses.csv", marks)])), Edits(), keep=True
        )

    term = world.term.pk
    campus.course.add("21", number="0021")
    if upload_first:
        upload()
    campus.link()
    student = student_at(campus.launch("21"))
    if not upload_first:
        upload()
    assert world.term.students.count() == 7
    assert whole_term(world.term).answers.filter(student=student.label)["score"].to_list() == [1]


def test_a_pulled_student_is_known_by_the_platforms_id_alone(moodle, world):
    (pulled,) = enrol(world.term, [Entry("someone", ["moodle:21"]), Entry("21")]).students[:1]
    moodle.course.add("21", email="")
    moodle.link()
    assert student_at(moodle.launch("21")) == pulled


def test_an_email_alone_does_not_open_a_students_record(campus, world):
    del campus.course.people["11"], campus.course.people["12"]
    for n, student in enumerate(world.students[:2]):
        enrol(world.term, [Entry(student.label, (), {"email": f"own{n}@example.org"})])
    campus.course.add("21", email="own0@example.org", name="Student 001")
    campus.course.add("22", email="own1@example.org", name="Someone Else")
    campus.link()
    for sub in ("21", "22"):
        page = campus.launch(sub)
        assert ("has to confirm" in page.text, student_at(page)) == (True, None)
    same, other = (Member.objects.get(sub=sub) for sub in ("21", "22"))
    assert (same.is_likely(), other.is_likely()) == (True, False)
    campus.act(decide="", shown=f"{same.pk} {other.pk}", same=same.pk)
    assert student_at(campus.launch("21")) == world.students[0]
    assert student_at(campus.launch("22")) not in [None, *world.students]


@pytest.mark.parametrize(
    "claim", [{"number": "id-001"}, {"number": "moodle:11"}, {"email": "user11@example.org"}]
)
def test_nobody_becomes_a_student_who_is_already_someone_on_the_platform(moodle, world, claim):
    world.term.students.update(code_hash="")
    moodle.link()
    moodle.course.add("21", **claim)
    assert student_at(moodle.launch("21")) not in world.students
    moodle.follow()
    assert student_at(moodle.launch("21")) not in world.students
    assert student_at(moodle.launch("11")) == world.students[0]


def test_the_class_list_follows_leavers_returners_and_new_names(campus, world, wait):
    world.course.terms.update(start=timezone.localdate() - timedelta(days=16))
    campus.link()
    enrol(world.term, [Entry("id-003", (), {"name": "Corrected"})])
    leaver = campus.course.people.pop("11")
    campus.course.people["12"]["name"] = "Renamed"
    wait(minutes=61)
    campus.tick()
    found = world.term.students.order_by("label").values_list("name", "section", "left_week")
    assert list(found[:3]) == [("Student 001", "A", 3), ("Renamed", "A", None), ("Corrected", "A", None)]
    campus.course.people["11"] = leaver
    campus.follow()
    assert (len(labels(world.term)), world.term.students.get(label="id-001").left_week) == (6, None)


def test_a_student_who_comes_back_can_sit_a_test_at_once(campus, world):
    campus.link()
    leaver = campus.course.people.pop("11")
    campus.follow()
    world.open("A", test=world.add_test("Homework", 900, homework_days=3))
    campus.course.people["11"] = leaver
    page = campus.launch("11")
    assert "Homework" in page.text
    assert world.term.students.get(label="id-001").left_week is None


@pytest.mark.parametrize(
    "fault",
    [
        *(Response({"members": []}), Response({}, 403), Response(status=500), Response(b"<html>")),
        *(Response({"members": [{}]}), Response(fault="hang"), Response({"members": []}, fault="cut")),
    ],
)
def test_a_failed_or_empty_list_loses_nobody_and_is_shown(moodle, world, fault, monkeypatch):
    moodle.link()
    monkeypatch.setattr(services, "PATIENCE_SECONDS", 0.5)
    moodle.platform.faults["members"] = fault
    assert 'role="alert"' in moodle.act(update="").text
    assert len(labels(world.term)) == 6


def test_most_of_a_class_leaves_only_on_the_instructors_word(canvas, world):
    canvas.link()
    for sub in ("11", "12", "13", "14", "15"):
        del canvas.course.people[sub]
    canvas.follow()
    assert ("no longer on its list" in canvas.act(update="").text, len(labels(world.term))) == (True, 6)
    canvas.act(same_term="")
    assert labels(world.term) == ["id-006"]


def test_a_copied_course_becomes_the_next_term_and_its_links_open_that_terms_tests(campus, world):
    campus.link()
    old = {"test": str(world.test.pk), "name": "Week%201"}
    copy = campus.platform.courses["9"] = stand_in.Course("Mathematics 101 again", history="2,1")
    copy.add("3", "teacher")
    copy.add("5", "teacher")
    copy.add("11", number="id-001")
    assert "not set up" in campus.launch("11", course="9", custom=old).text
    assert "uses Calculus" in send(campus.launch("5", course="9"), new="").text
    page = campus.launch("3", course="9", custom=old)
    target = page.context["form"].initial["target"]
    assert "already has a term" in send(page, target=target, **NEW_TERM | {"name": "spring"}).text
    send(page, target=target, finish_previous="on", **NEW_TERM)
    term = world.course.terms.get(name="Winter")
    assert Plan.of(world.term).finished
    page = campus.launch("11", course="9", custom=old)
    assert (reverse("attempt", args=[term.tests.get().pk]), 302) in page.redirect_chain
    assert student_at(page).term == term
    assert student_at(campus.launch("11", custom=old)) == world.students[0]
    # Once the copy is itself reset and unlinked, its old term must not be proposed.
    term.lti_links.all().delete()
    assert not campus.launch("3", course="9").context["form"].initial["target"]


def test_a_course_that_is_used_again_adds_nobody_to_the_finished_term(campus, world):
    campus.link()
    plans.change(world.term, finished=True)
    campus.course.add("21", number="id-021")
    assert "an earlier term" in campus.launch("21").text
    send(campus.launch("4"), new="")
    assert len(labels(world.term)) == 6
    assert student_at(campus.launch("11")) == world.students[0]
    assert "choose Unlink" in campus.launch("3").text
    campus.act(unlink="")
    send(campus.launch("3"), target=f"Course-{world.course.pk}", **NEW_TERM)
    assert student_at(campus.launch("21")).term.name == "Winter"


@pytest.mark.parametrize(
    ("campus", "sign"), [("moodle", "list"), ("canvas", "start"), ("canvas", "end")], indirect=["campus"]
)
def test_a_reset_course_adds_nobody_to_its_unfinished_term(campus, world, sign):
    def launch(sub, start):
        return campus.launch(sub, custom={"start": f"{start}T00:00:00+00:00"})

    campus.link()
    launch("3", "2090-01-07")
    start = "2090-09-02" if sign == "start" else "2090-01-14"
    if sign == "list":
        campus.course.people = {sub: campus.course.people[sub] for sub in ("3", "12")}
    elif sign == "end":
        world.course.terms.update(start=timezone.localdate() - timedelta(weeks=20), weeks=12)
        Link.objects.update(confirmed=timezone.localdate() - timedelta(weeks=20))
    campus.course.add("21", number="id-021")
    assert "an earlier term" in launch("21", start).text
    campus.follow()
    assert "used for a new term?" in launch("3", start).text
    assert len(labels(world.term)) == 6
    assert student_at(launch("12", start)) == world.students[1]
    campus.act(same_term="")
    assert student_at(launch("21", start)).term == world.term


def begun(world, weeks_ago, tests):
    """Make the term one of 12 weeks, linked at its start, whose tests were opened so many weeks ago."""
    now = timezone.now()
    world.course.terms.update(start=now.date() - timedelta(weeks=weeks_ago), weeks=12)
    Link.objects.update(confirmed=now.date() - timedelta(weeks=weeks_ago))
    for place, ago in enumerate(tests):
        opened = now - timedelta(weeks=ago)
        world.test.sittings.create(section=str(place), opened=opened, closes=opened)


def launch_starting(campus, sub, weeks_ago):
    start = timezone.now() - timedelta(weeks=weeks_ago)
    return campus.launch(sub, custom={"start": start.isoformat(timespec="seconds")})


@pytest.mark.parametrize(
    ("linked", "tests", "old", "new", "joins"),
    [
        pytest.param(3, [3, 2, 1], 55, 3, True, id="last year's first day is corrected"),
        pytest.param(8, [8], 8, -1, True, id="set up and tried two months early"),
        pytest.param(12, [6, 0], 12, 6, True, id="corrected in mid-term"),
        pytest.param(14, [], 14, 14, True, id="holidays outlast the teaching weeks"),
        pytest.param(20, [20, 1], 20, 20, True, id="tests go on past the planned end"),
        pytest.param(11, [11, 2], 11, 0, False, id="reset before the planned end"),
        pytest.param(14, [], 14, 0, False, id="reset with no tests"),
    ],
)
def test_a_late_joiner_is_kept_out_only_of_a_term_that_is_over(moodle, world, linked, tests, old, new, joins):
    moodle.link()
    begun(world, linked, tests)
    launch_starting(moodle, "3", old)
    moodle.course.add("21", number="id-021")
    assert bool(student_at(launch_starting(moodle, "21", new))) == joins
    assert student_at(launch_starting(moodle, "11", new)) == world.students[0]
    # A mistyped first day does no harm once it is put back.
    assert student_at(launch_starting(moodle, "21", old)).term == world.term


def test_back_after_a_teachers_first_launch_leads_to_the_term(moodle, world):
    page = send(moodle.launch("3"), username="instructor@example.edu", password=PASSWORD)
    send(page, target=f"CourseTerm-{world.term.pk}")
    assert page.client.get(path_of(page)).url == world.url("lti-term")
    page.client.logout()
    assert "has been used" in page.client.get(path_of(page)).text


def test_a_student_who_moves_between_two_courses_of_one_term_stays(canvas, world):
    canvas.link()
    other = canvas.platform.courses["9"] = stand_in.Course("Evening class")
    other.add("3", "teacher")
    other.people["11"] = canvas.course.people.pop("11")
    canvas.follow()
    send(canvas.launch("3", course="9"), target=f"CourseTerm-{world.term.pk}")
    assert student_at(canvas.launch("11", course="9")) == world.students[0]
    assert len(labels(world.term)) == 6


def test_unlinking_and_merging_keep_students_who_they_are(canvas, world):
    canvas.course.add("21", email="")
    canvas.link()
    newcomer = student_at(canvas.launch("21"))
    canvas.act(unlink="")
    send(canvas.launch("3"), target=f"CourseTerm-{world.term.pk}")
    assert student_at(canvas.launch("21")) == newcomer
    merging.merge(world.students[0], newcomer)
    assert student_at(canvas.launch("21")) == world.students[0]


def test_export_and_erasure_cover_what_the_platform_said(moodle, world):
    moodle.link()
    person = (world.term.pk, "id-001", [world.students[0].pk])
    (held,) = json.loads(records.export(*person))["terms"][0]["learning_platforms"]
    assert (held["user_id"], held["details"]["email"]) == ("11", "user11@example.org")
    erasure.erase_student(*person)
    erasure.erase_student(world.term.pk, "User4@example.org", [])
    moodle.follow()
    assert not Member.objects.filter(sub__in=["11", "4"])
    erasure.erase_term(world.term.pk)
    assert not Member.objects.all()
