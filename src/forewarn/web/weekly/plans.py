"""Changing a term's plan, and handing it on to the next term."""

from typing import Any

from forewarn.web.database import writing
from forewarn.web.models import CourseTerm
from forewarn.web.sittings import copy_tests
from forewarn.web.weekly.models import Plan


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
        copy_tests(term, following)
        plan = Plan.of(term)
        Plan.objects.create(term=following, capacity=plan.capacity, message=plan.message)
        return following
