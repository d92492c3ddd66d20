"""What staff see and set of practice."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from forewarn.errors import ForewarnError
from forewarn.web.courses.access import CourseScope, TermScope, course_view, term_view
from forewarn.web.courses.locks import holding
from forewarn.web.practice import matching, progress, results, usage
from forewarn.web.practice.forms import MOST_LINKS, LinkForm
from forewarn.web.site.pages import numbers, reporting
from forewarn.web.uploads.versions import kept_ids

_ACCESS = {"open": True, "closed": False}


@term_view(tutors=True)
def overview(request: HttpRequest, scope: TermScope) -> HttpResponse:
    term, uses = scope.term, usage.uses(scope.course, scope.students)
    supplies, opened = usage.supplies(scope.course, [use.unit for use in uses]), progress.open_units(term)
    access = dict(term.practice_access.values_list("unit", "is_open"))
    can_match = scope.is_instructor and uses and kept_ids(term)
    quizzes = results.uploaded_quizzes.get(term, patience=2) if can_match else []
    shut_out = scope.students.filter(pk__in=progress.without_sign_in(term, scope.students), left_week=None)
    return scope.render(
        request,
        "practice/term.html",
        rows=[(use, supplies[use.unit.pk], use.unit.pk in opened, access.get(use.unit.pk)) for use in uses],
        tested=set(term.tests.values_list("unit", flat=True)),
        pairings=matching.pairings(term, quizzes),
        without_code=shut_out.count() if opened else 0,
    )


@term_view()
@require_POST
def set_access(request: HttpRequest, scope: TermScope, unit_id: int) -> HttpResponse:
    unit = get_object_or_404(scope.course.units, pk=unit_id)
    with holding(scope.term, unit):
        if (is_open := _ACCESS.get(request.POST.get("access", ""))) is None:
            scope.term.practice_access.filter(unit=unit).delete()
        else:
            scope.term.practice_access.update_or_create(unit=unit, defaults={"is_open": is_open})
    said = {True: "is open for practice", False: "is closed", None: "opens when its results are out"}
    messages.success(request, f"“{unit}” {said[is_open]}.")
    return redirect("term-practice", scope.term.pk)


@term_view()
@require_POST
def match(request: HttpRequest, scope: TermScope) -> HttpResponse:
    """Save the matches that the form changed or confirmed, and so undo none of a colleague's."""
    sent = (request.POST.getlist(name) for name in ("quiz", "unit", "was"))
    with holding(scope.term):
        units = {str(unit.pk): unit for unit in scope.course.units.all()}
        for quiz, unit, was in zip(*sent, strict=False):
            if unit != was and "\0" not in quiz and (unit in units or unit == "none"):
                scope.term.matches.update_or_create(quiz=quiz, defaults={"unit": units.get(unit)})
    messages.success(request, "The matches are saved.")
    return redirect("term-practice", scope.term.pk)


@course_view()
@require_POST
def links(request: HttpRequest, scope: CourseScope, unit_id: int) -> HttpResponse:
    unit, form = get_object_or_404(scope.course.units, pk=unit_id), LinkForm(request.POST)
    with reporting(request), holding(unit):
        if "remove" in request.POST:
            unit.links.filter(pk__in=numbers(request, "remove")).delete()
        elif not form.is_valid():
            field, (problem, *_) = next(iter(form.errors.items()))
            raise ForewarnError(f"The link was not added. {form[field].label}: {problem}")
        elif unit.links.exclude(url=form.cleaned_data["url"]).count() >= MOST_LINKS:
            raise ForewarnError(f"A unit can have {MOST_LINKS} links. Remove one first.")
        else:
            unit.links.update_or_create(url=form.cleaned_data["url"], defaults=form.cleaned_data)
    return redirect(reverse("unit", args=[scope.course.pk, unit.pk]) + "#practice")
