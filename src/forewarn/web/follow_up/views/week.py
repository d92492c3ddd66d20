"""This week's list, and the same to download."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

import polars as pl
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from forewarn.errors import ForewarnError
from forewarn.report import Report, sparkline
from forewarn.report.trust import Trust
from forewarn.web.cache.versions import Version
from forewarn.web.courses import plans
from forewarn.web.courses.access import TermScope, staff_of
from forewarn.web.courses.models import CourseTerm, Plan
from forewarn.web.follow_up import downloads, letters, lottery, practice, selection, team
from forewarn.web.follow_up.cases import cases_of
from forewarn.web.follow_up.groups import OFFERED, Case, Group
from forewarn.web.follow_up.models import Outcome
from forewarn.web.follow_up.selection import SHOWN
from forewarn.web.follow_up.views.mail import in_trouble, mail_of
from forewarn.web.lists import analysis, issued
from forewarn.web.lists.views.shared import week_view
from forewarn.web.site import background
from forewarn.web.site.pages import download, link, page_of
from forewarn.web.site.search import words_of
from forewarn.web.uploads.forms import DropForm
from forewarn.words import natural_key

FILES: dict[str, tuple[Callable[..., tuple[bytes, str]], str]] = {
    "list": (downloads.list_file, "application/octet-stream"),
    "report": (downloads.report_file, "application/octet-stream"),
    "drafts": (downloads.drafts_file, "application/zip"),
}
SHOWN_WHEN_OVER = ("everyone", "contacted", "resolved")


@week_view
def front(request: HttpRequest, scope: TermScope) -> HttpResponse:
    version = analysis.version_of(scope.term)
    week, is_current = analysis.this_week.get_or_recent(scope.term, version)
    has_past = plans.past_terms(scope.term).exists()
    if week.report is None:
        return scope.render(request, "follow_up/start.html", week=week, has_past=has_past, form=DropForm())
    report, cases = week.report_for(scope.sections), cases_of(scope, week)
    sought = words_of(request.GET.get("q", ""))
    show = "everyone" if sought else request.GET.get("show", "")
    tabs = {key: SHOWN[key] for key in SHOWN_WHEN_OVER} if week.is_over else SHOWN
    show = show if show in tabs else next(iter(tabs))
    matching = selection.filtered(cases, request.GET, scope.member)
    sizes = Counter(case.group for case in matching)
    chosen = selection.in_tab(matching, show, request.GET)
    page, has_team, mail = page_of(request, chosen), len(staff_of(scope.term)) > 1, mail_of(scope)
    _add_trends(page.object_list, report)  # type: ignore[arg-type]
    practised = practice.since_contact(scope.term, [case.row["id"] for case in page])
    for case in page:
        case.row["practice"] = practised.get(case.row["id"])
    return scope.render(
        request,
        "follow_up/list.html",
        week=week,
        is_current=is_current,
        is_being_sat=version.in_flux,
        report=report,
        plan=Plan.of(scope.term),
        by_lot=lottery.is_on(scope.term),
        has_past=has_past,
        page=page,
        show=show,
        groups=[(key, name, sum(sizes[group] for group in groups)) for key, (name, groups) in tabs.items()],
        sections=sorted({case.row["section"] for case in cases} - {None}, key=natural_key),
        has_owners=has_team and any(case.owner for case in cases),
        has_team=has_team,
        absences=selection.absences(week, matching),
        outcomes=[Outcome.REPLIED, Outcome.MET],
        has_mail=mail.exists(),
        trouble=in_trouble(mail).count(),
        offers_digest=has_team and letters.can_send(scope.term) and team.may_have_digest(scope.member),
        new=sum(case.is_new for case in cases if case.group == Group.TO_CONTACT),
        back=Counter(case.back.value for case in cases if case.back and case.group in OFFERED).most_common(),
        edition=issued.in_force(scope.term).filter(week=report.week).count(),
        trust=_trust_if_ready(scope.term, version) if is_current else None,
    )


@week_view
@require_POST
def take_file(request: HttpRequest, scope: TermScope) -> HttpResponse:
    job, content_type = FILES.get(request.POST.get("file", ""), FILES["list"])
    site = [link(request, "/")] if job is downloads.drafts_file else []
    return download(*background.call(job, scope.term, scope.member, *site), content_type)


def _trust_if_ready(term: CourseTerm, version: Version) -> Trust | None:
    """Asking starts the backtest, so that it is usually done by the time someone opens it."""
    with suppress(background.StillWorking, ForewarnError):
        return analysis.track_record.get_or_recent(term, version)[0]
    return None


def _add_trends(cases: Sequence[Case], report: Report) -> None:
    shown = report.students.filter(pl.col("student").is_in([case.row["student"] for case in cases]))
    trends = dict(shown.select("student", "trend").iter_rows())
    for case in cases:
        case.row["sparkline"] = sparkline(trends[case.row["student"]])
