"""The week's forecast and its report, as the pages need them. `this_week` and `track_record` are heavy."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import polars as pl

from forewarn.errors import ForewarnError
from forewarn.report import Report, build_report
from forewarn.report.trust import Trust, trust
from forewarn.risk import Forecast, forecast
from forewarn.term import NOT_ASKED, Term
from forewarn.web.checks.results import data_version
from forewarn.web.courses.models import CourseTerm, Plan
from forewarn.web.courses.plans import past_terms
from forewarn.web.lists import issued
from forewarn.web.uploads.terms import whole_term

_LISTED = (
    "student",
    "name",
    "section",
    "risk",
    "flagged",
    "reason",
    "change",
    "was_flagged",
    "check_enrolment",
)


@dataclass(frozen=True)
class Week:
    """Where a term stands. With no `report` there are no marks yet, or else there is a `problem`.

    ids: each student's primary key, by their id.
    earlier: for each student who has been followed up, their risk on each earlier list, by week.
    passed: the known exam results, keyed like an issued list.
    """

    report: Report | None = None
    problem: str = ""
    problem_term: int | None = None
    ids: Mapping[str, int] = field(default_factory=dict)
    earlier: Mapping[int, Mapping[int, float]] = field(default_factory=dict)
    passed: Mapping[str, bool] = field(default_factory=dict)

    def rows(self, *more: str) -> list[dict[str, Any]]:
        """The forecast's rows for the whole class, highest risk first."""
        rows = self.report.students.select(*_LISTED, *more).to_dicts() if self.report else []
        for row in rows:
            row["id"] = self.ids[row["student"]]
            row["earlier"] = self.earlier.get(row["id"], {})
        return rows


class _UnreadableTerm(ForewarnError):
    def __init__(self, message: str, term_id: int) -> None:
        super().__init__(message)
        self.term_id = term_id


def this_week(term: CourseTerm, version: str) -> Week:
    try:
        current = _term(term)
        found = _forecast(term, version) if current.held else None
    except ForewarnError as error:
        return Week(problem=str(error), problem_term=getattr(error, "term_id", None))
    ids = dict(term.students.values_list("label", "pk"))
    results = current.outcomes.drop_nulls("passed").select("student", "passed").iter_rows()
    passed = {str(ids[student]): result for student, result in results if student in ids}
    if found is None:
        issued.withdraw(term)
        return Week(passed=passed)
    report = build_report(found, tested=False)
    week = Week(report, ids=ids, earlier=_earlier(term, found.week), passed=passed)
    # Once most of the results are known, a new list would be no forecast.
    if 2 * len(passed) > found.table.height:
        issued.issue(term)
    else:
        unasked = current.answers.filter(pl.col("item").is_null(), week=found.week, status=NOT_ASKED)
        yet_to_sit = {str(ids[student]) for student in unasked["student"]}
        issued.record(term, found.week, str(found.rule), week.rows(), yet_to_sit)
    return week


def track_record(term: CourseTerm, version: str) -> Trust:
    """How the forecast did on the past terms: the slow part of the report."""
    return trust(_forecast(term, version))


def forecast_of(term: CourseTerm, week: int | None = None) -> Forecast:
    """What `forewarn forecast` gives for the exported term, with the term's plan as its options."""
    plan = Plan.of(term)
    return forecast(
        _term(term),
        past=[_past_term(earlier) for earlier in past_terms(term)],
        week=week,
        top=plan.capacity,
        expect_fail_rate=plan.expected_failures / 100 if plan.expected_failures else None,
    )


def limited(report: Report, sections: Sequence[str] | None) -> Report:
    """The report as someone may see it. "" stands for the students who have no section."""
    if sections is None:
        return report
    students = report.students.with_columns(pl.col("section").fill_null(""))
    return replace(report, students=students).for_sections(sections)


def forget() -> None:
    """Drop what this process remembers of any term."""
    _forecast.cache_clear()
    _read.cache_clear()


@lru_cache(maxsize=1)
def _forecast(term: CourseTerm, version: str) -> Forecast:
    return forecast_of(term)


def _term(term: CourseTerm) -> Term:
    try:
        return _read(term, f"{term.created} {data_version(term)}")
    except ForewarnError as error:
        raise _UnreadableTerm(f"The uploads of {term} cannot be read as they stand.", term.pk) from error


def _past_term(term: CourseTerm) -> Term:
    if (finished := _term(term)).has_outcomes:
        return finished
    raise _UnreadableTerm(f"{term} is marked as finished, but its exam results are missing.", term.pk)


@lru_cache(maxsize=8)
def _read(term: CourseTerm, version: str) -> Term:
    return whole_term(term)


def _earlier(term: CourseTerm, week: int) -> dict[int, dict[int, float]]:
    followed = list(term.students.exclude(follow_up=None).values_list("pk", flat=True))
    risks: dict[int, dict[int, float]] = defaultdict(dict)
    for earlier in term.lists.filter(week__lt=week) if followed else ():
        for student in followed:
            if str(student) in earlier.risks:
                risks[student][earlier.week] = earlier.risks[str(student)]
    return dict(risks)
