"""Keeping erased students out of what a pull has fetched."""

from forewarn.connectors import marks_file
from forewarn.connectors.course import Course
from forewarn.web.courses.models import CourseTerm, Student
from forewarn.web.lms.erased import Erasures, remember
from forewarn.web.lms.pulls.models import Connection


def clean_fetched(term: CourseTerm) -> None:
    """A file that waits may hold someone who has just been erased, with further ids of theirs."""
    connections = Connection.objects.filter(term__course=term.course_id)
    for connection in (each for each in connections.select_for_update(of=["self"]) if each.fetched):
        course = marks_file.from_bytes(bytes(connection.fetched or b""))
        gone = among(connection, course)
        for ids in gone.values():
            remember(term, ids)
        connections.filter(pk=connection.pk).update(fetched=marks_file.to_bytes(course.without(set(gone))))


def among(connection: Connection, course: Course) -> dict[str, list[str]]:
    """Give the ids of each erased student of a pulled course, by their id on the platform."""
    term, found = connection.term, {}
    kept = Student.objects.filter(term__course=term.course_id, term__name=connection.past_name)
    erased = Erasures(term.course_id, kept if connection.past_name else term.students.all())
    for each in course.students:
        ids = [*filter(None, (f"{course.platform}:{each.user}", each.id_number, each.email))]
        if erased.include(ids, f"{each.first_name} {each.last_name}"):
            found[each.user] = ids
    return found
