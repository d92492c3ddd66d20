"""A term's class list, and its students' sign-in codes."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from forewarn.errors import ForewarnError
from forewarn.web.accounts import codes, throttle
from forewarn.web.courses.models import CourseTerm, Student
from forewarn.web.site.database import fetch, update_rows, writing
from forewarn.words import count, listing

MAX_STUDENTS = 20_000
_TEXTS = ("name", "email", "section")
_WEEKS = ("joined_week", "left_week")
Row = Mapping[str, Any]


@dataclass(frozen=True)
class RosterChange:
    added: int
    changed: int
    missing: list[str]

    def __str__(self) -> str:
        summary = f"Added {count(self.added, 'student')} and updated {self.changed:,}."
        if not self.missing:
            return summary
        return (
            f"{summary} Not in this file, and kept: {listing(self.missing)}. "
            "If someone has left, give the week on their page."
        )


def enrol(term: CourseTerm, rows: Sequence[Row]) -> RosterChange:
    """Add and update students from the rows of a `Term.roster`. An empty cell erases nothing."""
    with writing():
        term.touch()
        known = {student.label: student for student in term.students.all()}
        added, changed = list[Student](), list[Student]()
        for row in rows:
            student = known.pop(row["student"], None) or Student(term=term, label=row["student"])
            values = _values(row, student)
            if student.pk is None:
                added.append(student)
            elif any(getattr(student, field) != value for field, value in values.items()):
                changed.append(student)
            for field, value in values.items():
                setattr(student, field, value)
        check_size(len(rows) + len(known))
        Student.objects.bulk_create(added)
        fields = [*_TEXTS, *_WEEKS, "other_columns"]
        Student.objects.bulk_create(
            changed, update_conflicts=True, unique_fields=["id"], update_fields=fields
        )
    return RosterChange(len(added), len(changed), [str(student) for student in known.values()])


def issue_codes(students: Sequence[Student]) -> list[str]:
    """New codes, in the students' order. They replace the old ones, and cannot be looked up later."""
    issued = [codes.student_code() for _ in students]
    for student, code in zip(students, issued, strict=True):
        student.code_start, student.code_hash = code[: codes.GROUP], codes.digest(codes.tidy(code))
    update_rows(Student, ["code_start", "code_hash"], {s.pk: (s.code_start, s.code_hash) for s in students})
    return issued


def student_with_code(typed: str, address: str) -> Student | None:
    """Whose code this is.

    Wrong guesses count against the code's first group, from whatever address, and lock that code
    alone. So guessing gets nowhere, while the rest of a hall behind the same address signs in.
    """
    code = codes.tidy(typed)
    start = code[: codes.GROUP]
    candidates = fetch(Student, "code_start = %s", start) if start else []
    keys = [f"code {start}"] if candidates else []
    if keys and throttle.blocked(keys[0]):
        keys = []
    elif owners := [s for s in candidates if secrets.compare_digest(s.code_hash, codes.digest(code))]:
        return owners[0]
    if not guessing_from(address):
        keys.append(f"codes from {address}")
    if keys:
        throttle.fail(*keys)
    return None


def guessing_from(address: str) -> bool:
    return throttle.blocked(f"codes from {address}")


def _values(row: Row, student: Student) -> dict[str, Any]:
    given = {column: value for column, value in row.items() if value is not None}
    if any("\0" in str(value) for value in (*given, *given.values())) or len(row["student"]) > 200:
        raise ForewarnError("The class list holds something that is not text.\nSave it as CSV or Excel.")
    if not all(0 <= given.get(column, 0) <= 1000 for column in _WEEKS):
        raise ForewarnError(f"{row['student']} joins or leaves in no real week.\nGive a week of the term.")
    values = {column: given.pop(column) for column in (*_TEXTS, *_WEEKS) if column in given}
    others = {column: value for column, value in given.items() if column not in ("student", "listed")}
    return values | {"other_columns": student.other_columns | others}


def check_size(students: int) -> None:
    if students > MAX_STUDENTS:
        raise ForewarnError(
            f"That makes {students:,} students, and a term can hold {MAX_STUDENTS:,}.\n"
            "Split the course, or use the command line."
        )
