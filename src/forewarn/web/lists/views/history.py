"""The lists as they were issued, how they fared, and the step to next year."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from forewarn.errors import ForewarnError
from forewarn.web.courses import plans
from forewarn.web.courses.access import TermScope, term_view
from forewarn.web.courses.models import Plan
from forewarn.web.lists import analysis, cache, issued
from forewarn.web.lists.views.shared import Desk, week_view
from forewarn.web.site.pages import page_of


@week_view
def index(request: HttpRequest, scope: TermScope) -> HttpResponse:
    week = Desk.of(scope).week
    theirs = {str(key) for key in scope.students.values_list("pk", flat=True)}
    return scope.render(
        request,
        "lists/lists.html",
        report=week.report,
        rows=[(each, issued.score(each, week.passed, theirs)) for each in scope.term.lists.reverse()],
        has_results=bool(week.passed),
        plan=Plan.of(scope.term),
        next_term=plans.next_term(scope.term),
    )


@week_view
def one_list(request: HttpRequest, scope: TermScope, number: int) -> HttpResponse:
    passed = Desk.of(scope).week.passed
    shown = get_object_or_404(scope.term.lists, week=number)
    students = {str(row["pk"]): row for row in scope.students.values("pk", "label", "name", "section")}
    keys = sorted(
        shown.reasons.keys() & students, key=lambda key: (-shown.risks[key], students[key]["label"])
    )
    rows = [(students[key], shown.risks[key], shown.reasons[key], passed.get(key)) for key in keys]
    return scope.render(
        request, "lists/issued.html", list=shown, page=page_of(request, rows), has_results=bool(passed)
    )


@term_view()
@require_POST
def roll_over(request: HttpRequest, scope: TermScope) -> HttpResponse:
    week = cache.latest(scope.term, analysis.this_week)
    if not (week and week.passed):
        raise ForewarnError("This term has no exam results yet.\nUpload them first.")
    plans.change(scope.term, finished=True)
    if not (following := plans.next_term(scope.term)):
        return redirect("course", scope.course.pk)
    messages.success(request, f"{scope.term} is now history, and {following} learns from it.")
    return redirect("front", following.pk)
