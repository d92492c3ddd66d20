"""The term's summary, and the page that switches the lottery on and off."""

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from forewarn.web.courses.access import TermScope, term_view
from forewarn.web.courses.locks import holding
from forewarn.web.courses.models import Plan
from forewarn.web.follow_up import lottery, summary
from forewarn.web.follow_up.forms import LotteryForm
from forewarn.web.follow_up.models import Draw, Lottery, contacts
from forewarn.web.lists.views.shared import week_of
from forewarn.web.site.pages import posted


@term_view()
def term_summary(request: HttpRequest, scope: TermScope) -> HttpResponse:
    term, week = scope.term, week_of(scope)
    if week.problem:
        return redirect("front", term.pk)
    listed, contacted = summary.first_listed(term), summary.first_contacted(term)
    students, passed = {*week.ids.values(), *listed}, week.passed if week.is_over else {}
    return scope.render(
        request,
        "follow_up/summary.html",
        listed=listed,
        contacted=contacted,
        reach=summary.reach(students, listed, contacted, passed)
        + summary.replies(term, contacted)
        + summary.offers(term, contacted)
        + summary.practice(term, students, listed),
        scores=summary.list_scores(term, passed),
        results=summary.results.get(term),
        has_results=bool(passed),
        has_draws=Draw.objects.filter(student__term=term).exists(),
    )


@term_view()
def switch_lottery(request: HttpRequest, scope: TermScope) -> HttpResponse:
    term, form, capacity = scope.term, LotteryForm(posted(request)), Plan.of(scope.term).capacity
    if "off" in request.POST:
        with holding(term):
            Lottery.objects.filter(term=term).delete()
        messages.success(request, "The lottery is off. Its record is kept.")
        return redirect("lottery", term.pk)
    if form.is_valid() and capacity:
        with holding(term):
            Lottery.objects.get_or_create(term=term)
        messages.success(request, "The lottery is on, from the next week's list.")
        return redirect("lottery", term.pk)
    week = week_of(scope)
    students = week.report.students.height if week.report else term.students.count()
    weeks_left = max((term.weeks or lottery.WEEKS) - (week.number or 0), 1)
    draws = Draw.objects.filter(student__term=term).values("week").order_by("week")
    drawn = draws.count() or (0 if contacts().filter(student__term=term).exists() else None)
    return scope.render(
        request,
        "follow_up/lottery.html",
        form=form,
        is_on=lottery.is_on(term),
        is_over=week.is_over,
        capacity=capacity,
        students=students,
        outlook=lottery.outlook(students, capacity or 0, weeks_left, drawn),
        draws=draws.annotate(students=Count("pk"), places=Count("pk", filter=Q(offered=True))),
    )
