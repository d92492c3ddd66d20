"""How weaker, middling and stronger students answered each question of a test."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from forewarn import questions
from forewarn.questions import Response, WrongAnswer, model
from forewarn.web.bank.models import Wording
from forewarn.web.bank.variants import variant
from forewarn.web.cache.results import cached
from forewarn.web.checks import calibration
from forewarn.web.checks.attendance import Attendance, Standing
from forewarn.web.checks.marks import marks
from forewarn.web.checks.models import Answer, CheckTest
from forewarn.web.checks.results import begun
from forewarn.web.courses.models import Course, CourseTerm
from forewarn.web.site import background

THIRDS = 3
COMMONEST = 5
_OUTCOMES = ("Right", "Partly right", "Wrong", "Unreadable", "Did not know", "Not answered")


@dataclass(frozen=True)
class Row:
    """A row counts an option or an outcome. `shares` has one for each third of the class, weakest first."""

    html: str
    is_option: bool
    credit: float
    students: int
    shares: list[float | None]


@dataclass(frozen=True)
class Tally:
    wording_id: int
    asked: int
    asked_by_third: list[int]
    rows: list[Row]
    wrong: list[WrongAnswer]


class Given(NamedTuple):
    third: int
    seed: int
    response: Response | None
    credit: float


@cached(calibration.version_of)
def tally(course: Course, test_id: int, sections: Sequence[str] | None) -> list[Tally]:
    """Count the finished attempts' answers. Thirds are those of everyone who sat the test."""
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
    rows = Answer.objects.filter(attempt__test=test).values_list(
        "attempt__student", "position", "seed", "response"
    )
    responses = {row[:2]: row[2:] for row in rows}
    given = defaultdict(list)
    for student in (student for student in sat if sections is None or student.section in sections):
        mark, third = marked[student.pk], bisect_left(cuts, student.ability or 0.0)
        for score in (score for score in (*mark.scores, *mark.voided) if score.reached):
            seed, response = responses[student.pk, score.position]
            given[score.wording.pk].append(Given(third, seed, response, score.credit))
    wordings = Wording.objects.filter(pk__in=given).order_by("question", "pk")
    return [_tally(wording, given[wording.pk]) for wording in wordings]


def prepare_pages(term: CourseTerm) -> None:
    if term.course.units.exists():
        calibration.calibrate.request(term.course, priority=background.LOW)
    for test in begun(term).reverse():
        tally.request(term.course, test.pk, None, priority=background.LOW)


def _tally(wording: Wording, given: list[Given]) -> Tally:
    """Count the options of a question that has nothing else, and for any other how many got it right."""
    shown = variant(wording.pk, wording.revision, 0)
    part, *others = shown.question.parts
    has_options = not others and isinstance(part, model.Choice | model.Several)
    options = dict(enumerate(shown.options() if has_options else []))
    outcomes = {outcome: (outcome, 0.0) for outcome in _OUTCOMES}
    if not has_options:
        outcomes["Right"] = ("; ".join(shown.key_html), 1.0)
    counted = Counter[tuple[int | str, int]]()
    for each in given:
        raw = each.response[0] if each.response and has_options else None
        picked = [_outcome(wording, each)] if raw is None else raw if isinstance(raw, list) else [raw]
        counted.update((row, each.third) for row in picked)
    asked = [sum(each.third == third for each in given) for third in range(THIRDS)]
    rows = []
    listed: list[int | str] = [*options, *_OUTCOMES]
    for key in listed:
        counts = [counted[key, third] for third in range(THIRDS)]
        if key in options or any(counts) or (key == "Right" and not has_options):
            html, credit = options[key] if isinstance(key, int) else outcomes[key]
            shares = [n / total if total else None for n, total in zip(counts, asked, strict=True)]
            rows.append(Row(html, key in options, credit, sum(counts), shares))
    missed = [(each.seed, each.response) for each in given if each.credit < 1 and not has_options]
    return Tally(
        wording.pk, len(given), asked, rows, questions.wrong_answers(shown.question, missed)[:COMMONEST]
    )


def _outcome(wording: Wording, given: Given) -> str:
    if questions.is_blank(given.response):
        return "Not answered" if given.response is None else "Did not know"
    if given.credit:
        return "Right" if given.credit == 1 else "Partly right"
    readings = variant(wording.pk, wording.revision, given.seed).readings(given.response)
    return "Unreadable" if any(each.problem and not each.html for each in readings) else "Wrong"
