"""One job at a time reads or changes a course's uploads and results."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from forewarn.errors import ForewarnError
from forewarn.web.courses.models import CourseTerm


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
