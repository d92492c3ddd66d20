"""What to reteach, how far to trust the list, and the term to take away."""

from dataclasses import replace

from django.http import HttpRequest, HttpResponse

from forewarn.report import Report, reteach_view, trust_view
from forewarn.web.courses.access import TermScope, term_view
from forewarn.web.lists import analysis, cache, downloads
from forewarn.web.lists.views.shared import Desk, week_view
from forewarn.web.site import background
from forewarn.web.site.pages import download


@week_view
def reteach(request: HttpRequest, scope: TermScope) -> HttpResponse:
    report = Desk.of(scope).report
    return scope.render(
        request, "lists/view.html", report=report, title="What to reteach", view=reteach_view(report)
    )


@week_view
def trust(request: HttpRequest, scope: TermScope) -> HttpResponse:
    report = with_track_record(Desk.of(scope))
    return scope.render(
        request, "lists/view.html", report=report, title="How far to trust it", view=trust_view(report)
    )


@term_view()
def export(request: HttpRequest, scope: TermScope) -> HttpResponse:
    archive = background.call(downloads.course_archive, scope.term.pk)
    return download(archive, f"{scope.course}-{scope.term}.zip", "application/zip")


def with_track_record(desk: Desk) -> Report:
    return replace(desk.report, trust=cache.fetch(desk.scope.term, analysis.track_record)[0])
