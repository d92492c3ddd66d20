"""A student's standing and mark in a test. Every page, download and analysis takes them from `marks`."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

from django.db.models import Q

from forewarn.web.bank.models import Wording
from forewarn.web.checks import rescoring
from forewarn.web.checks.attendance import FEW_STUDENTS, Attendance, Standing
from forewarn.web.checks.models import Answer, CheckTest
from forewarn.web.courses.models import Student


class Score(NamedTuple):
    """This is one question that counts. One that time ran out before is not `reached`, and is blank."""

    position: int
    wording: Wording
    credit: float = 0.0
    answered: bool = False
    reached: bool = True


@dataclass(frozen=True)
class Mark:
    """Only a student whose standing is Finished has `scores`. Voided questions are set apart in `voided`."""

    test: CheckTest
    standing: Standing
    scores: Sequence[Score]
    voided: Sequence[Score]

    @property
    def out_of(self) -> int:
        return len(self.scores)

    @property
    def points(self) -> float:
        """An adaptive test suits its questions to the student, so it gives a point for any answer."""
        if self.test.adaptive:
            return sum(score.answered for score in self.scores)
        return sum(score.credit for score in self.scores)

    @property
    def share(self) -> float | None:
        """The mark for credit runs from 0 to 1, and is 0 for an absence. It is None where nothing counts."""
        if self.standing == Standing.ABSENT:
            return 0.0
        return self.points / self.out_of if self.scores else None


def marks(attendance: Attendance, test: CheckTest, students: Collection[Student]) -> dict[int, Mark]:
    """Give each student's mark by their id, against today's keys."""
    standings = {student.pk: attendance.standing(test, student) for student in students}
    finished = {student for student, standing in standings.items() if standing == Standing.FINISHED}
    asked = _asked(test, finished) if finished else {}
    if test.adaptive:
        timed_out = {s: asked[s] for s in asked if (test.pk, s) not in attendance.handed_in}
        _add_unreached(test, timed_out)
    found = {}
    for student, standing in standings.items():
        scores = asked.get(student, ())
        counted = [score for score in scores if not score.wording.voided]
        found[student] = Mark(test, standing, counted, [score for score in scores if score.wording.voided])
    return found


def _asked(test: CheckTest, students: set[int]) -> dict[int, list[Score]]:
    answers = Answer.objects.filter(attempt__test=test)
    if len(students) <= FEW_STUDENTS:
        answers = answers.filter(attempt__student__in=students)
    rows = sorted(answers.values_list("attempt__student", "position", "wording", "credit", "revision", "pk"))
    keys = Wording.objects.only("question", "revision", "voided").in_bulk({row[2] for row in rows})
    stale = {row[2] for row in rows if row[3] is not None and row[4] != keys[row[2]].revision}
    marked_again = (
        {row[0]: row[-1] for row in rescoring.outdated(answers.filter(wording__in=stale))} if stale else {}
    )
    asked = defaultdict(list)
    for student, position, wording, credit, _, key in rows:
        if student in students:
            earned = marked_again.get(key, credit or 0.0)
            asked[student].append(Score(position, keys[wording], earned, credit is not None))
    return asked


def _add_unreached(test: CheckTest, timed_out: dict[int, list[Score]]) -> None:
    """Give each adaptive attempt a blank for every question that time ran out before.

    A blank lowers an ability only if it belongs to a real question. So each gets one at random, but always
    the same: from those that classmates were asked, and then from the rest of the unit.
    """
    short = {student: scores for student, scores in timed_out.items() if len(scores) < test.length}
    if not short:
        return
    used = set(Answer.objects.filter(attempt__test=test).values_list("wording", flat=True).distinct())
    rest = Q(question__unit=test.unit_id, current=True, question__retired=False)
    pool = Wording.objects.filter(Q(pk__in=used) | rest, voided=False).only("question", "voided")
    for student, scores in short.items():
        seen = {score.wording.question_id for score in scores}
        for wording in sorted(pool, key=lambda w: (w.pk not in used, crc32(b"%d %d" % (student, w.pk)))):
            if len(scores) < test.length and wording.question_id not in seen:
                seen.add(wording.question_id)
                scores.append(Score(len(scores) + 1, wording, reached=False))
