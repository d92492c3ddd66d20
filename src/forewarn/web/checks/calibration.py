"""What all the answers so far say about a course's questions and students.

It is one fit, over every week of every term. A fit on one adaptive test alone would be biased,
since stronger students were given harder questions.
"""

from typing import TYPE_CHECKING

from django.db.models import Count, QuerySet
from django.utils import timezone

from forewarn.web.bank.coverage import Finding, Findings, coverage
from forewarn.web.bank.models import Unit, Wording
from forewarn.web.cache.results import cached
from forewarn.web.cache.versions import Version
from forewarn.web.checks.models import Answer, Attempt, running
from forewarn.web.checks.results import data_version
from forewarn.web.courses.models import Course, Student
from forewarn.web.site import background
from forewarn.web.site.database import update_rows

if TYPE_CHECKING:
    from forewarn.arrays import FloatArray

Numbers = tuple[float | None, ...]


def version_of(course: Course) -> Version:
    return data_version(*course.terms.all())


def findings(course: Course) -> Findings | None:
    """Give the result of an up-to-date calibration, or None if that takes more than a moment."""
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

    over = Attempt.objects.filter(test__term__course=course).exclude(running(timezone.now()))
    wordings = Wording.objects.filter(question__unit__course=course)
    keys = wordings.only("credits").in_bulk()
    student_ids, wording_ids, scores = _scores(over, keys)
    # What has no answers that count, as after voiding, goes back to unknown.
    everyone = Student.objects.filter(term__course=course).values_list("pk", flat=True)
    abilities: dict[int, Numbers] = dict.fromkeys(everyone, (None, None))
    items: dict[int, Numbers] = dict.fromkeys(keys, (None, None, 0))
    problems = {}
    if student_ids:
        fit = irt.fit(scores)
        abilities |= _by_id(student_ids, fit.ability, fit.ability_se)
        items |= _by_id(wording_ids, fit.discrimination, fit.difficulty, fit.items.answered.astype(int))
        verdicts = judge(scores, fit, totals=np.zeros(len(wording_ids), bool))["problem"]
        problems = dict(zip(wording_ids, verdicts, strict=True))
    update_rows(Wording, ["discrimination", "difficulty", "answered"], items)
    update_rows(Student, ["ability", "ability_se"], abilities)

    attempts = dict(over.values_list("test__unit").annotate(Count("pk")))
    asked = dict(
        Answer.objects.filter(attempt__in=over).values_list("wording__question").annotate(Count("pk"))
    )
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


def _scores(
    attempts: QuerySet[Attempt], keys: dict[int, Wording]
) -> tuple[list[int], list[int], "FloatArray"]:
    """Give the ids of the students and the wordings, and their marks as a matrix."""
    import numpy as np

    answers = Answer.objects.filter(attempt__in=attempts, wording__voided=False)
    # Newest first: should a student meet a question twice, their first answer is written last, and stands.
    given = answers.order_by("-pk").values_list("attempt__student", "wording", "choice")
    marks = {(student, key): keys[key].credit(choice) for student, key, choice in given if key in keys}
    student_ids, rows = np.unique([student for student, _ in marks], return_inverse=True)
    wording_ids, columns = np.unique([key for _, key in marks], return_inverse=True)
    scores = np.full((len(student_ids), len(wording_ids)), np.nan, dtype=np.float32)
    scores[rows, columns] = list(marks.values())
    return student_ids.tolist(), wording_ids.tolist(), scores


def _by_id(ids: list[int], *columns: "FloatArray") -> dict[int, Numbers]:
    return dict(zip(ids, zip(*(column.tolist() for column in columns), strict=True), strict=True))
