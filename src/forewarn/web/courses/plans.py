"""Changing a term's plan, and handing it on to the next term."""

from typing import Any

from django.db.models import QuerySet

from forewarn.web.courses.models import CourseTerm, Plan
from forewarn.web.site import hooks
from forewarn.web.site.database import writing


def change(term: CourseTerm, **fields: Any) -> None:
    with writing():
        term.touch()
        Plan.objects.update_or_create(term=term, defaults=fields)


def next_term(term: CourseTerm) -> CourseTerm | None:
    return CourseTerm.objects.filter(course=term.course_id, created__gt=term.created).last()


def roll_over(term: CourseTerm, name: str) -> CourseTerm:
    """Mark a term as finished, and give the one after it: a new one with the same set-up, if need be."""
    with writing():
        change(term, finished=True)
        if following := next_term(term):
            return following
        following = term.course.terms.create(name=name, weeks=term.weeks)
        hooks.call("copy_term", term, following)
        plan = Plan.of(term)
        Plan.objects.create(term=following, capacity=plan.capacity, message=plan.message)
        return following


def past_terms(term: CourseTerm) -> QuerySet[CourseTerm]:
    """The finished terms that this one learns from, oldest first."""
    earlier = CourseTerm.objects.filter(course=term.course_id, plan__finished=True, created__lt=term.created)
    return earlier.order_by("created", "id")
