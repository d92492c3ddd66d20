"""This week's list, on the page and to take away."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import polars as pl
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from forewarn.errors import ForewarnError
from forewarn.output import table_bytes
from forewarn.report import Report, render_page, sparkline
from forewarn.report.trust import Trust
from forewarn.web.courses import plans
from forewarn.web.courses.access import TermScope
from forewarn.web.courses.models import Plan
from forewarn.web.follow_up import drafts
from forewarn.web.follow_up.groups import Case, Group
from forewarn.web.follow_up.views.shared import cases_of
from forewarn.web.lists import analysis, cache, issued
from forewarn.web.lists.views.report import with_track_record
from forewarn.web.lists.views.shared import Desk, week_view
from forewarn.web.site import background
from forewarn.web.site.pages import download, page_of
from forewarn.web.uploads.forms import DropForm
from forewarn.words import natural_key

OFFERED = (Group.TO_CONTACT, Group.NEXT_IN_LINE)
SHOWN = {
    "to-contact": ("To contact", OFFERED),
    "contacted": ("Contacted", (Group.CONTACTED,)),
    "resolved": ("Resolved", (Group.RESOLVED,)),
    "enrolment": ("Check enrolment", (Group.CHECK_ENROLMENT,)),
    "off": ("Off the list", (Group.OFF_THE_LIST,)),
    "everyone": ("Everyone", tuple(Group)),
}


@week_view
def front(request: HttpRequest, scope: TermScope) -> HttpResponse:
    desk, plan = Desk.of(scope), Plan.of(scope.term)
    has_past = plans.past_terms(scope.term).exists()
    if desk.week.report is None:
        return scope.render(
            request, "follow_up/start.html", week=desk.week, has_past=has_past, form=DropForm()
        )
    report, cases = desk.report, cases_of(desk)
    sought = request.GET.get("q", "").strip().casefold()
    show = "everyone" if sought else request.GET.get("show", "")
    show = show if show in SHOWN else "to-contact"
    matching = _filtered(cases, request, scope)
    sizes = Counter(case.group for case in matching)
    chosen = [case for case in matching if case.group in SHOWN[show][1] and _is_sought(case, sought)]
    if show == "to-contact":
        chosen.sort(key=lambda case: case.group == Group.NEXT_IN_LINE)
    page = page_of(request, chosen)
    _add_trends(page.object_list, report)  # type: ignore[arg-type]
    return scope.render(
        request,
        "follow_up/list.html",
        desk=desk,
        report=report,
        plan=plan,
        has_past=has_past,
        page=page,
        show=show,
        groups=[(key, name, sum(sizes[group] for group in groups)) for key, (name, groups) in SHOWN.items()],
        sections=sorted({case.row["section"] for case in cases} - {None}, key=natural_key),
        has_owners=any(case.owner for case in cases),
        new=sum(case.is_new for case in cases if case.group == Group.TO_CONTACT),
        back=sum(case.is_back for case in cases),
        issued=scope.term.lists.filter(week=report.week, issued=True).only("made", "term").first(),
        trust=_trust_if_ready(desk),
    )


@week_view
@require_POST
def take_away(request: HttpRequest, scope: TermScope) -> HttpResponse:
    """The list, the report or the drafts. Whoever takes one will act on it, so the list is issued."""
    background.call(cache.refresh, scope.term.pk, analysis.this_week)
    desk = Desk.of(scope)
    report, wanted = desk.report, request.POST.get("file")
    name = f"{scope.course}-{scope.term}-week-{report.week}"
    issued.issue(scope.term)
    if wanted == "report":
        background.call(cache.refresh, scope.term.pk, analysis.track_record)
        page = background.call(render_page, with_track_record(desk))
        return download(page.encode(), f"{name}.html")
    if wanted == "drafts":
        students = [case.row["student"] for case in cases_of(desk) if case.group in OFFERED]
        template = drafts.template_of(Plan.of(scope.term))
        archive = background.call(drafts.drafts_archive, report, students, template, str(scope.member))
        return download(archive, f"{name}-drafts.zip", "application/zip")
    return download(background.call(table_bytes, _table(report, cases_of(desk)), "xlsx"), f"{name}.xlsx")


def _trust_if_ready(desk: Desk) -> Trust | None:
    """Asking starts the backtest, so that it is usually done by the time someone opens it."""
    with suppress(background.StillWorking, ForewarnError):
        return cache.fetch(desk.scope.term, analysis.track_record)[0] if desk.is_current else None
    return None


def _filtered(cases: list[Case], request: HttpRequest, scope: TermScope) -> list[Case]:
    if section := request.GET.get("section"):
        cases = [case for case in cases if case.row["section"] == section]
    return [case for case in cases if case.owner == scope.member] if request.GET.get("mine") else cases


def _is_sought(case: Case, words: str) -> bool:
    return not words or words in f"{case.row['name'] or ''} {case.row['student']}".casefold()


def _add_trends(cases: Sequence[Case], report: Report) -> None:
    shown = report.students.filter(pl.col("student").is_in([case.row["student"] for case in cases]))
    trends = dict(shown.select("student", "trend").iter_rows())
    for case in cases:
        case.row["sparkline"] = sparkline(trends[case.row["student"]])


def _table(report: Report, cases: Sequence[Case]) -> pl.DataFrame:
    """The forecast's table, with each student's follow-up."""
    columns = [
        "student",
        "name",
        "email",
        "section",
        "risk",
        "flagged",
        "reason",
        "change",
        "check_enrolment",
    ]
    return report.students.select(columns).with_columns(
        follow_up=pl.Series(
            [None if c.group == Group.OTHERS else c.group.value for c in cases], dtype=pl.String
        ),
        owner=pl.Series([case.owner and str(case.owner) for case in cases], dtype=pl.String),
    )
