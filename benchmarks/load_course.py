"""The course that `benchmarks.load` serves. It runs in a process that has the server's database."""

import json

from django.contrib.auth.models import User
from django.test import Client

from forewarn.web.bank import editing
from forewarn.web.checks import calibration, papers
from forewarn.web.checks.models import Answer
from forewarn.web.courses import student_codes
from forewarn.web.courses.models import Course, Role
from forewarn.web.demo.course import simulated_term

UNITS, QUESTIONS = 6, 50


def prepare(students: int, adaptive: bool) -> None:
    """A simulated past term, and this one just before week 6. Prints what the clients need."""
    course = Course.objects.create(name="Load test")
    teacher = User.objects.create_user("teacher@example.edu")
    course.staff.create(user=teacher, role=Role.INSTRUCTOR)
    for unit in range(1, UNITS + 1):
        gift = "\n\n".join(
            rf"Differentiate \(x^{n} \sin {unit}x\). {{=\(a/{n}\) ~\(b/{n}\) ~\(c/{n}\) ~\(d/{n}\)}}"
            for n in range(QUESTIONS)
        )
        editing.import_questions(course.pk, f"Unit {unit}.gift", gift.encode())
    simulated_term(course, "Last year", 1100, seed=1, weeks_ago=52)
    term, _ = simulated_term(course, "This year", students, seed=2, weeks_ago=UNITS - 1)
    test = term.tests.get(week=UNITS)
    test.adaptive = adaptive
    papers.fill(test)
    test.save()
    calibration.calibrate.refresh(course)
    staff = Client()
    staff.force_login(teacher)
    everyone = list(term.students.order_by("pk"))
    plan = {
        "codes": dict(
            zip((student.label for student in everyone), student_codes.issue_codes(everyone), strict=True)
        ),
        "sections": term.sections(),
        "term": term.pk,
        "test": test.pk,
        "session": staff.session.session_key,
    }
    print(json.dumps(plan))


def stored(test_id: int) -> None:
    """Prints each answer of the attempts that were handed in, as [student, position, place of the option]."""
    answers = Answer.objects.filter(attempt__test=test_id, attempt__submitted=True, choice__isnull=False)
    rows = answers.values_list("attempt__student__label", "position", "order", "choice")
    print(json.dumps([[label, position, order.index(choice)] for label, position, order, choice in rows]))
