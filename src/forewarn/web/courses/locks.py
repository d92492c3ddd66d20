"""The locks that make staff and jobs take turns. Take a course's first, then a term's, then a student's."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ObjectDoesNotExist
from django.db import connection
from django.db.models import Model

from forewarn.errors import ForewarnError
from forewarn.web.courses.models import CourseTerm
from forewarn.web.site.database import writing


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


@contextmanager
def course_locked(course_id: int) -> Iterator[None]:
    """Keep other jobs from a course.

    SQLite has one server process, whose jobs run in turn. On PostgreSQL each process has its own
    worker, and the lock ends with the connection should one of them die.
    """
    _advise("pg_advisory_lock", course_id)
    try:
        yield
    finally:
        _advise("pg_advisory_unlock", course_id)


def _term(term_id: int) -> CourseTerm:
    if term := CourseTerm.objects.filter(pk=term_id).first():
        return term
    raise ForewarnError("This term has just been deleted.\nGo back to the course.")


def _advise(function: str, key: int) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [key])
