"""The personal codes with which students sign in."""

import secrets
from collections.abc import Iterable, Sequence

from forewarn.web.accounts import codes, throttle
from forewarn.web.courses.models import Student
from forewarn.web.site import prepared
from forewarn.web.site.database import update_rows

_starting_with = prepared.query(lambda start: Student.objects.filter(code_start=start))


def issue_codes(students: Sequence[Student], seed: str = "") -> list[str]:
    """Replace the students' codes, and give the new ones in the same order. Only their hashes are stored."""
    seed = seed or secrets.token_hex()
    issued = [codes.student_code(seed, student.pk) for student in students]
    for student, code in zip(students, issued, strict=True):
        student.code_start, student.code_hash = code[: codes.GROUP], codes.digest(codes.tidy(code))
    update_rows(Student, ["code_start", "code_hash"], {s.pk: (s.code_start, s.code_hash) for s in students})
    return issued


def issued_from(seed: str, students: Iterable[Student]) -> list[tuple[Student, str]]:
    """List the students whose present code was made from `seed`, each with that code."""
    made = ((student, codes.student_code(seed, student.pk)) for student in students)
    return [(student, code) for student, code in made if codes.digest(codes.tidy(code)) == student.code_hash]


def student_with_code(typed: str, address: str) -> Student | None:
    """Find the student to whom a typed code belongs.

    Wrong guesses count against the code's first group, from whatever address, and lock that code
    alone. So guessing gets nowhere, while the rest of a hall behind the same address signs in.
    """
    code = codes.tidy(typed)
    start = code[: codes.GROUP]
    candidates = _starting_with(start) if start else []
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
