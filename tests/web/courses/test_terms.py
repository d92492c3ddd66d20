"""Starting courses and terms, and which terms a tutor sees."""

import re
from datetime import date, timedelta

from django.apps import apps
from django.urls import reverse

from forewarn.web.courses import invitations, plans
from forewarn.web.courses.access import staff_of
from forewarn.web.courses.enrolment import Entry, enrol
from forewarn.web.courses.models import Course
from forewarn.web.courses.terms import start_term
from tests.web.lecturer import sheet, steady
from tests.web.world import browser_of


def next_term(world, **fields):
    world.staff.post(
        reverse("course", args=[world.course.pk]), {"name": "Next", "start": "2099-09-01"} | fields
    )
    return world.course.terms.get(name="Next")


def test_a_new_course_takes_its_capacity_and_fail_rate(world):
    fields = {"course_name": "Algebra", "name": "Spring", "start": "2027-02-01"}
    world.staff.post(reverse("courses"), fields | {"capacity": 60, "expected_failures": 35})
    term = Course.objects.get(name="Algebra").terms.get()
    assert (term.start, term.plan.capacity, term.plan.expected_failures) == (date(2027, 2, 1), 60, 35)


def test_terms_follow_their_start_dates_and_not_the_order_of_adding(world):
    added = {y: start_term(world.course, str(y), date(y, 9, 1), finished=True) for y in (2024, 2025, 2023)}
    assert [term.name for term in plans.past_terms(world.term)] == ["2023", "2024", "2025"]
    assert plans.next_term(added[2024]) == added[2025]
    world.staff.post(reverse("term-settings", args=[added[2025].pk]), {"name": "2025", "start": "2022-09-01"})
    assert [term.name for term in plans.past_terms(world.term)] == ["2025", "2023", "2024"]


def test_the_next_term_learns_from_the_last_and_reuses_its_set_up(world):
    plans.change(world.term, capacity=7, message="Subject: Hello\n\nHello")
    world.open("A")
    world.sit(0, right=5)
    world.term.tests.update(released=True)
    page = world.staff.get(reverse("course", args=[world.course.pk]))
    term = next_term(world, **dict.fromkeys(re.findall(r'name="(\w+)"[^>]* checked', page.text), "on"))
    assert list(plans.past_terms(term)) == [world.term]
    assert (term.plan.capacity, term.plan.message) == (7, "Subject: Hello\n\nHello")
    copy = term.tests.get()
    assert (copy.question_ids, copy.released) == (world.test.question_ids, False)
    assert not (copy.attempts.exists() or copy.sittings.exists())


def test_nobody_is_asked_whether_a_finished_term_is_over(world):
    plans.change(world.term, finished=True)
    assert "is over" not in world.staff.get(reverse("course", args=[world.course.pk])).text
    assert list(plans.past_terms(next_term(world))) == [world.term]


def test_a_term_prepared_early_leaves_the_present_one_running(world):
    world.course.terms.update(start=date.today() - timedelta(weeks=10))
    assert (
        not world.staff.get(reverse("course", args=[world.course.pk]))
        .context["form"]["finish_previous"]
        .value()
    )
    term = next_term(world)
    assert not (plans.past_terms(term) or term.tests.exists())
    assert next_term(world) == term


def test_a_tutor_sees_nothing_of_the_same_section_in_another_term(world):
    last, following = start_term(world.course, "Last year", date(2020, 9, 1)), next_term(world)
    tutor = browser_of(world.tutor)
    for term in (last, following):
        (student,) = enrol(term, [Entry("other-year", details={"section": "A"})]).students
        pages = [("front",), ("students",), ("export",), ("lists",), ("uploads",), ("case", student.pk)]
        assert {tutor.get(reverse(name, args=[term.pk, *more])).status_code for name, *more in pages} == {404}
        assert staff_of(term) == [world.instructor]
    for page in (reverse("courses"), reverse("course", args=[world.course.pk])):
        assert set(re.findall(r"/terms/(\d+)/", tutor.get(page).text)) == {str(world.term.pk)}
    assert tutor.get(reverse("landing")).url == world.url("front")


def test_a_second_invitation_adds_and_takes_nothing_away(world):
    tutor, sections = browser_of(world.tutor), [(world.term.pk, "B"), (world.other_term.pk, "B")]
    for browser in (tutor, world.staff):
        browser.post(invitations.invite(course=world.course, role="tutor", sections=sections))
        assert len(re.findall(r"Student 00\d", browser.get(world.url("students")).text)) == 6
    assert world.tutor.tutored.count() == 2
    assert world.staff.get(world.url("term-settings")).status_code == 200


def test_an_instructor_moves_a_tutor_to_the_next_term(world):
    term, page = next_term(world), reverse("member", args=[world.course.pk, world.tutor.pk])
    enrol(term, [Entry("new", details={"section": "Lab: 1"})])
    assert re.findall(r'value="(\d+:.*?)"[^>]* checked', world.staff.get(page).text) == [f"{world.term.pk}:A"]
    shown = {"role": "tutor", "initial-sections": [f"{world.term.pk}:A"]}
    assert f'name="initial-sections" value="{world.term.pk}:A"' in world.staff.get(page).text
    world.staff.post(page, shown | {"sections": [f"{term.pk}:Lab: 1"]})
    # A colleague's older page neither gives the old section back nor takes the new one away.
    staff = world.staff.post(page, shown | {"sections": [f"{world.term.pk}:A"]}, follow=True)
    assert 'Lab: 1 <span class="muted">in Next' in staff.text
    assert browser_of(world.tutor).get(world.url("students")).status_code == 404


def test_deleting_a_course_leaves_nothing_of_it_and_spares_others(world, lecturer):
    world.open("A")
    world.sit(0, right=3)
    lecturer.keep({"marks.csv": sheet(steady(2))})
    lecturer.mark("s-0001", note="Met")
    invitations.invite(course=world.course)
    page = reverse("delete-course", args=[world.course.pk])
    assert "nothing was deleted" in world.staff.post(page, {"confirm": "Biology"}).text
    assert "The course is deleted" in world.staff.post(page, {"confirm": "Calculus"}).text
    ours = (model for model in apps.get_models() if model.__module__.startswith("forewarn."))
    left = {model.__name__: number for model in ours if (number := model.objects.count())}
    assert left == {"Course": 1, "CourseTerm": 1, "Membership": 1}
    assert "Start your first course" in world.staff.get(reverse("courses")).text


def test_a_finished_term_with_no_results_does_not_stop_the_next_terms_list(world, lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    lecturer.term = next_term(world, finish_previous="on")
    lecturer.keep({"marks.csv": sheet(steady(2)).replace(b"s-0", b"t-0")})
    assert "t-0001" in lecturer.cases()
