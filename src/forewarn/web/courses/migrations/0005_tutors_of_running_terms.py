"""Dates each term by its creation, and limits each tutor to the terms that are running."""

from typing import Any

from django.db import migrations
from django.db.models.functions import TruncDate


def running(course: Any) -> list[int]:
    """Terms were often left unfinished, so one is also over once a later term has students."""
    found = []
    for term in course.terms.order_by("-created", "-id"):
        if not (hasattr(term, "plan") and term.plan.finished):
            found.append(term.pk)
        if term.students.exists():
            break
    return found


def fill(apps: Any, _: object) -> None:
    apps.get_model("courses", "CourseTerm").objects.update(start=TruncDate("created"))
    for member in apps.get_model("courses", "Membership").objects.filter(role="tutor"):
        for term in running(member.course):
            for section in dict.fromkeys(member.sections):
                member.tutored.create(term_id=term, section=section)
    for invitation in apps.get_model("courses", "Invitation").objects.exclude(course=None):
        invitation.sections = [[term, s] for term in running(invitation.course) for s in invitation.sections]
        invitation.save()


class Migration(migrations.Migration):
    dependencies = [("courses", "0004_start_dates_and_tutor_sections")]
    operations = [migrations.RunPython(fill)]
