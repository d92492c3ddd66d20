"""The lists as they were issued, how they fared, and the step to next year."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from forewarn.errors import ForewarnError
from forewarn.web.courses import plans
from forewarn.web.courses.access import TermScope, term_view
from forewarn.web.courses.models import Plan
from forewarn.web.lists import analysis, issued
from forewarn.web.lists.scores import score
from forewarn.web.lists.views.shared import week_of, week_view
from forewarn.web.site.pages import page_of


@week_view
def index(request: HttpRequest, scope: TermScope) -> HttpResponse:
    """Each week is represented by its last edition from before the exam, if it has one."""
    week, lists = week_of(scope), issued.in_force(scope.term)
    theirs = {str(key) for key in scope.students.values_list("pk", flat=True)}
    every = list(lists.values_list("week", "pk"))
    chosen = dict(every) | dict(lists.filter(after_exam=False).values_list("week", "pk"))
    rows = []
    for each in lists.filter(pk__in=chosen.values()).reverse():
        editions = [key for number, key in every if number == each.week]
        rows.append((each, editions.index(each.pk) + 1, score(each, week.passed, theirs)))
    return scope.render(
        request,
        "lists/lists.html",
        report=week.report,
        rows=rows,
        has_results=bool(week.passed),
        plan=Plan.of(scope.term),
        next_term=plans.next_term(scope.term),
    )


@week_view
def one_list(request: HttpRequest, scope: TermScope, number: int, edition: int = 1) -> HttpResponse:
    passed, editions = week_of(scope).passed, issued.in_force(scope.term).filter(week=number)
    times = list(editions.values_list("made", flat=True))
    if not 1 <= edition <= len(times):
        raise Http404
    shown = editions[edition - 1]
    students = {str(row["pk"]): row for row in scope.students.values("pk", "label", "name", "section")}
    keys = sorted(
        shown.reasons.keys() & students, key=lambda key: (-shown.risks[key], students[key]["label"])
    )
    rows = [(students[key], shown.risks[key], shown.reasons[key], passed.get(key)) for key in keys]
    context = {"list": shown, "edition": edition, "times": times, "has_results": bool(passed)}
    return scope.render(request, "lists/issued.html", 200, page=page_of(request, rows), **context)


@term_view()
@require_POST
def roll_over(request: HttpRequest, scope: TermScope) -> HttpResponse:
    week = analysis.this_week.latest(scope.term)
    if not (week and week.passed):
        raise ForewarnError("This term has no exam results yet.\nUpload them first.")
    plans.change(scope.term, finished=True)
    if not (following := plans.next_term(scope.term)):
        return redirect("course", scope.course.pk)
    messages.success(request, f"{scope.term} is now history, and {following} learns from it.")
    return redirect("front", following.pk)
