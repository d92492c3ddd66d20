"""A term's plan, and its place among the course's terms."""

from typing import Any

from django.db.models import QuerySet

from forewarn.web.courses.models import CourseTerm, Plan
from forewarn.web.site.database import writing


def change(term: CourseTerm, **fields: Any) -> None:
    with writing():
        Plan.objects.update_or_create(term=term, defaults=fields)


def next_term(term: CourseTerm) -> CourseTerm | None:
    return term.course.terms.exclude(pk=term.pk).exclude(pk__in=term.earlier()).last()


def past_terms(term: CourseTerm) -> QuerySet[CourseTerm]:
    """The finished terms that this one learns from, oldest first."""
    return term.earlier().filter(plan__finished=True).reverse()
