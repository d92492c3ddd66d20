"""The locks that make staff and jobs take turns. Take a course's first, then a term's, then a student's."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Model

from forewarn.errors import ForewarnError
from forewarn.web.courses.models import CourseTerm
from forewarn.web.site.database import among_workers, writing


@contextmanager
def holding(*rows: Model) -> Iterator[None]:
    """A transaction in which the rows are read afresh, and nobody else can change or delete them.

    Whatever changes a term's students, or adds staff's records about one, holds the term.
    """
    with writing():
        for row in rows:
            try:
                row.refresh_from_db(from_queryset=type(row)._default_manager.select_for_update(no_key=True))
            except ObjectDoesNotExist:
                raise ForewarnError("That has just been deleted.\nGo back, and reload the page.") from None
        yield


@contextmanager
def locked(term_id: int) -> Iterator[CourseTerm]:
    """The term, with its course to this job alone."""
    with course_locked(_term(term_id).course_id):
        yield _term(term_id)


def course_locked(course_id: int) -> AbstractContextManager[bool]:
    """Keep other jobs from a course."""
    return among_workers(f"course {course_id}")


def _term(term_id: int) -> CourseTerm:
    if term := CourseTerm.objects.filter(pk=term_id).first():
        return term
    raise ForewarnError("This term has just been deleted.\nGo back to the course.")
