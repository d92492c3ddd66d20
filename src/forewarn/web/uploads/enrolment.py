"""Keeping the term's students in step with the people whom its uploads name."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from forewarn.readers import Reading
from forewarn.readers.students.identity import loose
from forewarn.web.courses.models import CourseTerm, Student
from forewarn.web.site.database import writing
from forewarn.web.uploads.models import Appearance

DETAILS = ("name", "email", "section", "joined_week", "left_week")
Row = Mapping[str, Any]


def match(reading: Reading, students: Iterable[Student]) -> dict[str, Student]:
    """The student behind each id of the files: by that id, or else by another spelling or an email."""
    free = {student.label: student for student in students}
    rows = reading.require().roster.select("student", "email").rows()
    found = {label: free.pop(label) for label, _ in rows if label in free}
    spellings = _unshared((loose(key), s) for s in free.values() for key in (s.label, s.email) if key)
    for label, email in rows if spellings else ():
        for key in () if label in found else (label, email or "", *reading.aliases.get(label, ())):
            if (student := spellings.get(loose(key))) and free.pop(student.label, None):
                found[label] = student
                break
    return found


def enrol(term: CourseTerm, reading: Reading) -> dict[str, Student]:
    """Add and update the students whom the files name, and give them by their id there."""
    students = list(term.students.all())
    found = match(reading, students)
    seen = Appearance.objects.filter(student__term=term).in_bulk()
    added, changed, appearances = list[Student](), list[Student](), list[Appearance]()
    for row in reading.require().roster.iter_rows(named=True):
        label = row["student"]
        student = found[label] = found.get(label) or Student(term=term, label=label)
        appearance = seen.pop(student.pk, None) or Appearance(student=student, only_in_files=not student.pk)
        before = _facts(student, appearance)
        aliases = {*appearance.aliases, *reading.aliases.get(label, ()), label, student.label}
        student.label = label if appearance.only_in_files else student.label
        appearance.aliases = sorted(alias for alias in aliases - {student.label} if "\0" not in alias)
        appearance.details = _take_details(student, appearance.details, row)
        if not student.pk or _facts(student, appearance) != before:
            (changed if student.pk else added).append(student)
            appearances.append(appearance)
    for student in students:
        if (unnamed := seen.get(student.pk)) and unnamed.details and not unnamed.only_in_files:
            unnamed.details = _take_details(student, unnamed.details, {})
            changed.append(student)
            appearances.append(unnamed)
    if appearances:
        _save(added, changed, appearances)
    return found


def class_list(term: CourseTerm) -> list[list[object]]:
    """The id and `DETAILS` of those whom staff enrolled, as they would be with no upload."""
    rows = []
    listed = term.students.exclude(appearance__only_in_files=True)
    for label, details, *values in listed.values_list("label", "appearance__details", *DETAILS):
        sources = [
            (details or {}).get(field, (held, held)) for field, held in zip(DETAILS, values, strict=True)
        ]
        own = (was if held == given else held for held, (given, was) in zip(values, sources, strict=True))
        rows.append([label, *own])
    return rows


def drop_others(term: CourseTerm, named: Iterable[Student], since: datetime) -> None:
    """After an undo, remove those whom only the undone files brought, unless there is more to lose."""
    unused = term.students.filter(
        appearance__only_in_files=True,
        added__gte=since,
        attempts=None,
        notes=None,
        follow_up=None,
        code_hash="",
    )
    later = term.uploads.filter(state="kept", changed__gt=since).first()
    lists = term.lists.filter(made__gt=later.changed) if later else ()
    on_record = {int(key) for issued in lists for key in issued.risks}
    gone = set(unused.values_list("pk", flat=True)) - {student.pk for student in named} - on_record
    Student.objects.filter(pk__in=gone).delete()


def _take_details(student: Student, details: Mapping[str, Sequence[Any]], row: Row) -> dict[str, list[Any]]:
    """Copy what has changed in the files, and take back what they no longer say. Staff's edits stay."""
    taken = {}
    for field in DETAILS:
        given, held = row.get(field), getattr(student, field)
        was_given, original = details.get(field, (None, held))
        if given is not None:
            given = given.replace("\0", "") if isinstance(given, str) else given
            taken[field] = [given, original if held == was_given else held]
            if given != was_given:
                setattr(student, field, given)
        elif was_given is not None and held == was_given:
            setattr(student, field, original)
    return taken


def _facts(student: Student, appearance: Appearance) -> list[object]:
    return [appearance.aliases, appearance.details, *(getattr(student, f) for f in ("label", *DETAILS))]


def _unshared(owners: Iterable[tuple[str, Student]]) -> dict[str, Student | None]:
    found: dict[str, Student | None] = {}
    for key, student in owners:
        found[key] = student if found.get(key, student) is student else None
    return found


def _save(added: list[Student], changed: list[Student], appearances: list[Appearance]) -> None:
    with writing():
        Student.objects.bulk_create(
            changed, update_conflicts=True, unique_fields=["id"], update_fields=["label", *DETAILS]
        )
        Student.objects.bulk_create(added)
        Appearance.objects.bulk_create(
            appearances,
            update_conflicts=True,
            unique_fields=["student"],
            update_fields=["aliases", "details"],
        )
