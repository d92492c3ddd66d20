"""Every student's marks for credit, for a page or a spreadsheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from forewarn.web.checks.attendance import Attendance, Standing
from forewarn.web.checks.marks import Mark, marks
from forewarn.web.checks.models import CheckTest
from forewarn.web.checks.results import begun
from forewarn.web.courses.models import CourseTerm, Student


@dataclass(frozen=True)
class Row:
    student: Student
    marks: list[Mark]

    @property
    def average(self) -> float | None:
        """Each test that counts for the student has the same weight."""
        shares = [mark.share for mark in self.marks if mark.share is not None]
        return fmean(shares) if shares else None


def rows(term: CourseTerm, students: Sequence[Student]) -> tuple[list[CheckTest], list[Row]]:
    """Give the tests that have begun, and each student's marks in them."""
    attendance = Attendance(begun(term), among=students)
    columns = [marks(attendance, test, students) for test in attendance.tests]
    return attendance.tests, [Row(s, [column[s.pk] for column in columns]) for s in students]


def spreadsheet(term_id: int, sections: tuple[str, ...] | None) -> bytes:
    """Give the marks in per cent as CSV. It is a background job."""
    import polars as pl

    from forewarn.output import table_bytes

    term = CourseTerm.objects.get(pk=term_id)
    students = term.students.all() if sections is None else term.students.filter(section__in=sections)
    tests, found = rows(term, list(students.order_by("section", "label")))
    titles = [f"{test} (% answered)" if test.adaptive else f"{test} (%)" for test in tests]
    headings = ["student", "name", "email", "section", *titles, "average %"]
    cells = [
        [
            *(text or None for text in (r.student.label, r.student.name, r.student.email, r.student.section)),
            *map(_cell, r.marks),
            _per_cent(r.average),
        ]
        for r in found
    ]
    return table_bytes(pl.DataFrame(cells, dict.fromkeys(headings, pl.String), orient="row"), "csv")


def _cell(mark: Mark) -> str | None:
    if mark.standing in (Standing.ABSENT, Standing.EXCUSED):
        return mark.standing.lower()
    return _per_cent(mark.share)


def _per_cent(share: float | None) -> str | None:
    return None if share is None else f"{round(100 * share, 1):g}"
