"""Every way in which a term's files may name one student."""

from forewarn.web.courses.models import CourseTerm
from forewarn.web.uploads.models import Appearance


def identifiers(term: CourseTerm, label: str) -> set[str]:
    """Their id, and those of their other ids, their email and their name that no classmate shares."""
    student = term.students.filter(label=label).first()
    if student is None:
        return {label}
    appearance = Appearance.objects.filter(student=student).first() or Appearance()
    given = [value for field in ("name", "email") for value in appearance.details.get(field, ())]
    known = {student.name, student.email, *appearance.aliases, *given}
    others = term.students.exclude(pk=student.pk).values_list("label", "name", "email")
    shared = {_words(value) for row in others for value in row}
    return {label} | {value for value in known if value and _words(value) not in shared}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.casefold().replace(",", " ").split())
