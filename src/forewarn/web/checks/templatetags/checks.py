"""The data for this app's parts of the page about one student."""

from django import template

from forewarn.web.checks.forms import ExtraTimeForm
from forewarn.web.checks.models import CheckTest
from forewarn.web.checks.results import Attendance, Standing
from forewarn.web.checks.review import Review, reviews
from forewarn.web.courses.models import Student

register = template.Library()


@register.simple_tag
def tests_of(student: Student) -> list[tuple[CheckTest, Standing, Review | None]]:
    attendance = Attendance(student.term.tests.all(), student)
    marked = {review.test.pk: review for review in reviews(student, attendance.tests)}
    return [(test, attendance.standing(test, student), marked.get(test.pk)) for test in attendance.tests]


@register.simple_tag
def extra_time_form(student: Student) -> ExtraTimeForm:
    return ExtraTimeForm(initial={"extra_time": student.extra_time})


@register.simple_tag
def sat_by_both(records: list[Student]) -> list[CheckTest]:
    return list(CheckTest.objects.filter(attempts__student=records[0]).filter(attempts__student=records[1]))
