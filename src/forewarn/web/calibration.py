"""What the answers so far say about a course's questions and students."""

from forewarn.web.models import Course
from forewarn.web.results import data_version


def refresh(course: Course) -> tuple[str, ...]:
    return tuple(data_version(term) for term in course.terms.all())


def findings(course: Course) -> None:
    return None
