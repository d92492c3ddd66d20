"""One student's finished tests, marked against today's keys."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from forewarn.web.checks.attendance import Attendance
from forewarn.web.checks.marks import Mark, marks
from forewarn.web.checks.models import Answer, CheckTest
from forewarn.web.courses.models import Student


@dataclass(frozen=True)
class Option:
    html: str
    credit: float
    chosen: bool


@dataclass(frozen=True)
class Marked:
    answer: Answer

    @property
    def credit(self) -> float:
        return self.answer.wording.credit(self.answer.choice)

    @property
    def verdict(self) -> str:
        if self.answer.wording.voided:
            return "Not counted"
        if self.answer.choice is None:
            return "Not answered"
        return "Right" if self.credit == 1 else "Partly right" if self.credit else "Wrong"

    @property
    def options(self) -> list[Option]:
        """The options are in the order in which the student saw them."""
        wording, choice = self.answer.wording, self.answer.choice
        return [Option(wording.options_html[o], wording.credits[o], o == choice) for o in self.answer.order]


@dataclass(frozen=True)
class Review:
    """An excused student keeps their questions to go over, but their mark has no scores."""

    mark: Mark
    questions: list[Marked]

    @property
    def test(self) -> CheckTest:
        return self.mark.test

    @property
    def unreached(self) -> int:
        return sum(not score.reached for score in self.mark.scores)


def reviews(student: Student, tests: Iterable[CheckTest], *, for_student: bool = False) -> list[Review]:
    """Mark the student's finished tests. `for_student` leaves out those unreleased or reopened."""
    attendance = Attendance(tests, student)
    over = [test for test in attendance.tests if attendance.working.get((test.pk, student.pk)) is False]
    if for_student:
        over = [test for test in over if test.released and not attendance.reopened(test, student)]
    answers = Answer.objects.filter(attempt__student=student, attempt__test__in=over)
    marked: dict[int, list[Marked]] = {}
    for answer in answers.select_related("wording", "attempt").order_by("position"):
        marked.setdefault(answer.attempt.test_id, []).append(Marked(answer))
    return [Review(marks(attendance, test, [student])[student.pk], marked.get(test.pk, [])) for test in over]


def topics_to_revisit(finished: Iterable[Review]) -> list[tuple[CheckTest, int]]:
    """List the tests in which questions were missed, with their number, most missed first."""
    missed = Counter(
        {r.test: sum(q.verdict not in ("Right", "Not counted") for q in r.questions) for r in finished}
    )
    return (+missed).most_common()
