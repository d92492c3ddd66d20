"""Marks as the files that Moodle's and Canvas's gradebooks import, for courses without LTI."""

import re
from collections.abc import Sequence

from forewarn.web.checks import gradebook
from forewarn.web.checks.attendance import Standing
from forewarn.web.checks.marks import Mark
from forewarn.web.courses.models import CourseTerm, Student
from forewarn.web.lms.lti.delivery import share_of
from forewarn.web.lms.lti.models import Kind

# An email, or an id that stands for a platform's own, is no ID number.
_NO_NUMBER = re.compile(rf"@|^({'|'.join(Kind.values)})[:-]")


def spreadsheet(term: CourseTerm, kind: str, credit: str) -> bytes:
    """A background job. Those who have left are not in it, as one stranger stops Moodle's import."""
    import polars as pl

    from forewarn.output import table_bytes

    students = term.students.filter(left_week=None).prefetch_related("outside_ids").order_by("label")
    tests, rows = gradebook.rows(term, list(students))
    table: list[Sequence[str]]
    if kind == Kind.MOODLE:
        # A column that the import makes is out of 100.
        headings = ["ID number", "Email address", "Full name"]
        table = [
            [_number(r.student), _email(r.student), r.student.name, *(_cell(m, credit, 100) for m in r.marks)]
            for r in rows
        ]
    else:
        headings = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        table = [["Points Possible", "", "", "", "", *(str(test.length) for test in tests)]]
        table += [
            [*_in_canvas(r.student), *(_cell(m, credit, m.test.length, excused="EX") for m in r.marks)]
            for r in rows
        ]
    titles = [f"{test} (test)" if test.name in headings else test.name for test in tests]
    cells = [[cell or None for cell in row] for row in table]
    return table_bytes(pl.DataFrame(cells, dict.fromkeys(headings + titles, pl.String), orient="row"), "csv")


def _cell(mark: Mark, credit: str, out_of: int, excused: str = "") -> str:
    if mark.standing == Standing.EXCUSED:
        return excused
    return "" if (share := share_of(mark, credit)) is None else f"{round(share * out_of, 2):g}"


def _ids(student: Student) -> list[str]:
    return [student.label, *(each.value for each in student.outside_ids.all())]


def _number(student: Student) -> str:
    """Canvas's own id also comes as a bare number."""
    ids = _ids(student)
    return next((each for each in ids if not _NO_NUMBER.search(each) and f"canvas:{each}" not in ids), "")


def _email(student: Student) -> str:
    return student.email or next((each for each in _ids(student) if "@" in each), "")


def _in_canvas(student: Student) -> list[str]:
    """Canvas tries its own id, the SIS id, the login and then the name."""
    own = [each.removeprefix("canvas:") for each in _ids(student) if each.startswith("canvas:")]
    key = next(filter(str.isdecimal, own), "")
    return [str(student), key, _number(student), _email(student), student.section]
