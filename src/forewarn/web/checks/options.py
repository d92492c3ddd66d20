"""How often each option of a test was chosen, by weaker, middling and stronger students."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from forewarn.web.bank.models import Wording
from forewarn.web.cache.results import cached
from forewarn.web.checks import calibration
from forewarn.web.checks.attendance import Attendance, Standing
from forewarn.web.checks.marks import marks
from forewarn.web.checks.models import CheckTest
from forewarn.web.courses.models import Course

THIRDS = 3


@dataclass(frozen=True)
class Row:
    """A row counts one option, or the blanks. `shares` has one for each third of the class, weakest first."""

    html: str | None
    credit: float
    students: int
    shares: list[float | None]


@dataclass(frozen=True)
class Tally:
    wording_id: int
    asked: int
    asked_by_third: list[int]
    rows: list[Row]


@cached(calibration.version_of)
def tally(course: Course, test_id: int, sections: Sequence[str] | None) -> list[Tally]:
    """Count the finished attempts' choices. Thirds are those of everyone who sat the test."""
    calibration.calibrate.refresh(course)
    test = CheckTest.objects.filter(pk=test_id).first()
    if not test:
        return []
    students = list(test.term.students.defer("other_columns"))
    marked = marks(Attendance([test]), test, students)
    sat = [student for student in students if marked[student.pk].standing == Standing.FINISHED]
    if not (abilities := sorted(student.ability or 0.0 for student in sat)):
        return []
    cuts = [abilities[max(len(abilities) * part // THIRDS - 1, 0)] for part in range(1, THIRDS)]
    chosen: dict[int, Counter[tuple[int | None, int]]] = defaultdict(Counter)
    for student in (student for student in sat if sections is None or student.section in sections):
        mark, third = marked[student.pk], bisect_left(cuts, student.ability or 0.0)
        for score in (score for score in (*mark.scores, *mark.voided) if score.reached):
            chosen[score.wording.pk][score.choice, third] += 1
    wordings = Wording.objects.filter(pk__in=chosen).order_by("question", "pk")
    return [_tally(wording, chosen[wording.pk]) for wording in wordings]


def _tally(wording: Wording, chosen: Counter[tuple[int | None, int]]) -> Tally:
    asked = [sum(n for (_, group), n in chosen.items() if group == third) for third in range(THIRDS)]
    rows = []
    for choice, html in [*enumerate(wording.options_html), (None, None)]:
        counts = [chosen[choice, third] for third in range(THIRDS)]
        if html is not None or any(counts):
            shares = [n / total if total else None for n, total in zip(counts, asked, strict=True)]
            rows.append(Row(html, wording.credit(choice), sum(counts), shares))
    return Tally(wording.pk, sum(asked), asked, rows)
