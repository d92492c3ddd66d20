"""The heavy work behind the week's pages: the forecast with its report, and the backtest."""

from datetime import timedelta
from functools import lru_cache

from django.utils import timezone

from forewarn.errors import ForewarnError
from forewarn.matrix import absentees_without_result
from forewarn.report import build_report
from forewarn.report.trust import Trust, trust
from forewarn.risk import Forecast, forecast
from forewarn.term import Term
from forewarn.web.cache.results import cached
from forewarn.web.cache.versions import Version, all_but, digest
from forewarn.web.checks.results import data_version
from forewarn.web.courses.models import CourseTerm, Plan
from forewarn.web.courses.plans import past_terms
from forewarn.web.lists import issued, withdrawal
from forewarn.web.lists.week import Week
from forewarn.web.site import background, hooks
from forewarn.web.uploads.sources import Sources
from forewarn.web.uploads.terms import whole_term
from forewarn.web.uploads.versions import uploads_version

# The list itself is shown first.
PREPARE_AFTER = timedelta(seconds=2)


class _UnreadableTerm(ForewarnError):
    def __init__(self, message: str, term_id: int) -> None:
        super().__init__(message)
        self.term_id = term_id


def version_of(term: CourseTerm) -> Version:
    """The version of the term, its plan, and the terms that it learns from."""
    terms = [*past_terms(term), term]
    checks, plan = data_version(*terms), all_but(Plan.objects.filter(term=term), *Plan.MESSAGES)
    return checks._replace(staff=digest(checks.staff, uploads_version(*terms), plan))


def _on_store(term: CourseTerm, week: Week) -> None:
    issued.update(term, week)
    background.queue(prepare_pages, term.pk, at=timezone.now() + PREPARE_AFTER, priority=background.LOW)


def prepare_pages(term_id: int) -> None:
    """This job queues what the term's other pages show, so that none is worked out while a teacher waits."""
    for term in CourseTerm.objects.filter(pk=term_id):
        if not version_of(term).in_flux:
            track_record.request(term, priority=background.LOW)
            hooks.call("prepare_pages", term)


@cached(version_of, on_store=_on_store)
def this_week(term: CourseTerm) -> Week:
    try:
        current, found = _latest(term, version_of(term))
    except ForewarnError as error:
        return Week(problem=str(error), problem_term=getattr(error, "term_id", None))
    ids = dict(term.students.values_list("label", "pk"))
    results = current.outcomes.drop_nulls("passed").select("student", "passed").iter_rows()
    passed = {str(ids[student]): result for student, result in results if student in ids}
    if found is None:
        return Week(passed=passed)
    lists = issued.last_editions(issued.in_force(term).filter(week__lt=found.week))
    enrolled = [ids[student] for student in found.table["student"]]
    lists = [each for each in lists if withdrawal.is_of_class(each, enrolled)]
    earlier = {
        key: {each.week: each.risks[str(key)] for each in lists if str(key) in each.risks}
        for key in (ids[student] for student in found.table.filter("flagged")["student"])
    }
    report = issued.compared(build_report(found, tested=False), ids, lists)
    history = history_of(term).items()
    is_over = Plan.of(term).finished or 2 * len(passed) > found.table.height
    return Week(
        report,
        ids=ids,
        earlier=earlier,
        passed=passed,
        is_over=is_over,
        exam_waits=not passed and _exam_waits(term, uploads_version(term)),
        without_results={each.pk: each.name for each, marks in history if not marks.has_outcomes},
        unanswered={each.pk: each.name for each, marks in history if absentees_without_result(marks)},
    )


@cached(version_of, priority=background.LOW)
def track_record(term: CourseTerm) -> Trust:
    """How the forecast did on the past terms, which is the slow part of the report."""
    _, found = _latest(term, version_of(term))
    return trust(found) if found else Trust("untested", "")


def forecast_of(term: CourseTerm, marks: Term, week: int | None = None) -> Forecast:
    """What `forewarn forecast` gives for the term's `marks`, with the term's plan as its options."""
    plan = Plan.of(term)
    return forecast(
        marks,
        past=[marks for marks in history_of(term).values() if marks.has_outcomes],
        week=week,
        top=plan.capacity,
        expect_fail_rate=plan.expected_failures / 100 if plan.expected_failures else None,
    )


def history_of(term: CourseTerm) -> dict[CourseTerm, Term]:
    """The marks of the earlier, finished terms, oldest first. Some may lack exam results."""
    return {each: _past_term(each, data_version(each), uploads_version(each)) for each in past_terms(term)}


def forget() -> None:
    """Drop what this process remembers of any term."""
    _latest.cache_clear()
    _past_term.cache_clear()
    _exam_waits.cache_clear()


@lru_cache(maxsize=1)
def _latest(term: CourseTerm, _version: Version) -> tuple[Term, Forecast | None]:
    """The term's marks and their forecast, which the backtest needs straight after the list."""
    marks = _read(term)
    return marks, forecast_of(term, marks) if marks.held else None


@lru_cache(maxsize=64)
def _exam_waits(term: CourseTerm, _version: object) -> bool:
    return any(question.blocks_outcomes for question in Sources.of(term).read().questions)


def _read(term: CourseTerm) -> Term:
    try:
        return whole_term(term)
    except ForewarnError as error:
        raise _UnreadableTerm(f"The uploads of {term} cannot be read as they stand.", term.pk) from error


@lru_cache(maxsize=8)
def _past_term(term: CourseTerm, *_version: object) -> Term:
    return _read(term)
