"""New sign-in codes, laid out for printing and for a mail merge."""

from dataclasses import dataclass

from django.template.loader import render_to_string

from forewarn.web.courses.models import Student
from forewarn.web.courses.student_codes import issue_codes


@dataclass(frozen=True)
class Issued:
    count: int
    html: str
    csv: str


def issue(student_ids: list[int], address: str) -> Issued:
    """A background job. `address` is the server's, with its closing slash."""
    import polars as pl

    from forewarn.output import table_bytes

    found = Student.objects.select_related("term__course").in_bulk(student_ids)
    students = [found[number] for number in student_ids if number in found]
    rows = [
        {
            "student": student.label,
            "name": student.name,
            "email": student.email,
            "section": student.section,
            "code": code,
            "link": f"{address}join/{code}/",
        }
        for student, code in zip(students, issue_codes(students), strict=True)
    ]
    course = students[0].term.course if students else ""
    html = render_to_string("courses/slips.html", {"slips": rows, "address": address, "course": course})
    return Issued(len(rows), html, table_bytes(pl.DataFrame(rows), "csv").decode())
