"""Records who was due at each stored sitting, as the pages showed it until now."""

from typing import Any

from django.db import migrations
from django.db.models import Q


def fill(apps: Any, _: object) -> None:
    tests, due = apps.get_model("checks", "CheckTest").objects, apps.get_model("checks", "Due")
    # These tests were planned with one set of questions for everyone.
    tests.update(same_questions=True)
    tests.filter(released=True).update(was_released=True)
    for sitting in apps.get_model("checks", "Sitting").objects.select_related("test__term"):
        test = sitting.test
        members = test.term.students.filter(section=sitting.section)
        enrolled = Q(added__lte=sitting.closes) & ~Q(joined_week__gt=test.week) & ~Q(left_week__lte=test.week)
        expected = members.filter(enrolled | Q(pk__in=test.attempts.values("student")))
        due.objects.bulk_create(
            due(test=test, sitting=sitting, student_id=student, closes=sitting.closes)
            for student in expected.values_list("pk", flat=True)
        )


class Migration(migrations.Migration):
    dependencies = [("checks", "0002_who_was_due_and_timetables")]
    operations = [migrations.RunPython(fill)]
