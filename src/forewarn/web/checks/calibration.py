"""What all the answers so far say about a course's questions and students.

It is one fit, over every week of every term. A fit on one adaptive test alone would be biased,
since stronger students were given harder questions.
"""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from forewarn.web.bank.coverage import Finding, Findings, coverage
from forewarn.web.bank.models import Unit, Wording
from forewarn.web.cache.results import cached
from forewarn.web.cache.versions import Version
from forewarn.web.checks.attendance import Attendance, Standing
from forewarn.web.checks.marks import Mark, marks
from forewarn.web.checks.results import marks_version
from forewarn.web.courses.models import Course, Student
from forewarn.web.site import background
from forewarn.web.site.database import update_rows

if TYPE_CHECKING:
    from forewarn.arrays import FloatArray
    from forewarn.sparse import Sparse

Numbers = tuple[float | None, ...]


def version_of(course: Course) -> Version:
    return marks_version(*course.terms.all())


def findings(course: Course) -> Findings | None:
    """Give the result of an up-to-date calibration, or None if that takes more than a moment."""
    if not course.units.exists():
        return Findings({}, {})
    try:
        return calibrate.get(course, patience=2)
    except background.StillWorking:
        return None


@cached(version_of)
def calibrate(course: Course) -> Findings:
    """Store each wording's parameters and each student's ability."""
    import numpy as np

    from forewarn import irt
    from forewarn.measures.faults import judge

    credits: dict[tuple[int, int], float] = {}
    attempts, shown = Counter[int](), []
    for student, mark in _finished_marks(course):
        attempts[mark.test.unit_id] += 1
        shown += [score.wording.question_id for score in (*mark.scores, *mark.voided) if score.reached]
        for score in mark.scores:
            # Should a student meet a question twice, their first answer stands.
            credits.setdefault((student, score.wording.pk), score.credit)
    asked = Counter(shown)
    student_ids, wording_ids, scores = _matrix(credits)
    wordings = Wording.objects.filter(question__unit__course=course)
    # What has no answers that count, as after voiding, goes back to unknown.
    everyone = Student.objects.filter(term__course=course).values_list("pk", flat=True)
    abilities: dict[int, Numbers] = dict.fromkeys(everyone, (None, None))
    items: dict[int, Numbers] = dict.fromkeys(wordings.values_list("pk", flat=True), (None, None, 0))
    problems = {}
    if student_ids:
        fit = irt.fit(scores)
        abilities |= _by_id(student_ids, fit.ability, fit.ability_se)
        items |= _by_id(wording_ids, fit.discrimination, fit.difficulty, fit.items.answered.astype(int))
        verdicts = judge(scores, fit, totals=np.zeros(len(wording_ids), bool))["problem"]
        problems = dict(zip(wording_ids, verdicts, strict=True))
    update_rows(Wording, ["discrimination", "difficulty", "answered"], items)
    update_rows(Student, ["ability", "ability_se"], abilities)
    return Findings(
        wordings={
            key: Finding(min(asked[question] / attempts[unit], 1), problems.get(key))
            for key, question, unit in wordings.values_list("pk", "question", "question__unit")
            if question in asked and unit in attempts
        },
        units={
            unit.pk: coverage(wordings.askable().filter(question__unit=unit), problems)
            for unit in Unit.objects.filter(course=course)
        },
    )


def _finished_marks(course: Course) -> Iterator[tuple[int, Mark]]:
    """Yield each mark that counts, with its student's id, from each term's first test to its last."""
    for term in course.terms.all():
        attendance, students = Attendance(term.tests.all()), list(term.students.defer("other_columns"))
        for test in attendance.tests:
            for student, mark in marks(attendance, test, students).items():
                if mark.standing == Standing.FINISHED:
                    yield student, mark


def _matrix(credits: dict[tuple[int, int], float]) -> tuple[list[int], list[int], "Sparse"]:
    """Give the ids of the students and the wordings, and their marks as a matrix."""
    import numpy as np

    from forewarn.sparse import Sparse

    student_ids, rows = np.unique([student for student, _ in credits], return_inverse=True)
    wording_ids, columns = np.unique([key for _, key in credits], return_inverse=True)
    scores = Sparse.of((len(student_ids), len(wording_ids)), rows, columns, np.array(list(credits.values())))
    return student_ids.tolist(), wording_ids.tolist(), scores


def _by_id(ids: list[int], *columns: "FloatArray") -> dict[int, Numbers]:
    return dict(zip(ids, zip(*(column.tolist() for column in columns), strict=True), strict=True))
