"""The data for this app's parts of the page about one student."""

from django import template

from forewarn.web.checks.attendance import Attendance
from forewarn.web.checks.forms import ExtraTimeForm
from forewarn.web.checks.marks import Mark, marks
from forewarn.web.checks.models import CheckTest
from forewarn.web.courses.models import Student

register = template.Library()


@register.simple_tag
def marks_of(student: Student) -> list[Mark]:
    attendance = Attendance(student.term.tests.all(), student)
    return [marks(attendance, test, [student])[student.pk] for test in attendance.tests]


@register.simple_tag
def extra_time_form(student: Student) -> ExtraTimeForm:
    return ExtraTimeForm(initial={"extra_time": student.extra_time})


@register.simple_tag
def sat_by_both(records: list[Student]) -> list[CheckTest]:
    return list(CheckTest.objects.filter(attempts__student=records[0]).filter(attempts__student=records[1]))
