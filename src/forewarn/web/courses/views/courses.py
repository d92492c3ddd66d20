"""Courses and their terms."""

from copy import copy
from datetime import timedelta

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.forms import modelform_factory
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from forewarn.web.accounts.access import signed_in_user
from forewarn.web.courses.access import CourseScope, TermScope, course_view, term_view
from forewarn.web.courses.forms import CourseForm, LanguageForm, NextTermForm, TermSettingsForm
from forewarn.web.courses.models import Course, CourseTerm, Plan, Role
from forewarn.web.courses.staff import admit
from forewarn.web.courses.terms import start_term
from forewarn.web.site.database import writing
from forewarn.web.site.pages import posted


@login_required
def index(request: HttpRequest) -> HttpResponse:
    user, form = signed_in_user(request), CourseForm(posted(request))
    if request.method == "POST" and not user.is_staff:
        raise PermissionDenied
    if form.is_valid():
        with writing():
            course = Course.objects.create(name=form.cleaned_data.pop("course_name"))
            admit(course, user, Role.INSTRUCTOR)
            return redirect("front", start_term(course, **form.cleaned_data).pk)
    members = user.memberships.select_related("course").order_by("course__name")
    return render(request, "courses/courses.html", {"scopes": [*map(CourseScope, members)], "form": form})


@login_required
def landing(request: HttpRequest) -> HttpResponse:
    """Staff of one course go straight to their latest term."""
    members = signed_in_user(request).memberships.all()
    if len(members) == 1 and members[0].role == Role.SUPPORT:
        return redirect("referrals", members[0].course_id)
    latest = CourseScope(members[0]).terms.first() if len(members) == 1 else None
    return redirect("front", latest.pk) if latest else redirect("courses")


@course_view(tutors=True, in_turn=True)
def course(request: HttpRequest, scope: CourseScope) -> HttpResponse:
    if request.method == "POST" and not scope.is_instructor:
        raise PermissionDenied
    term = CourseTerm(course=scope.course)
    if latest := scope.terms.first():
        term.weeks, term.start = (
            latest.weeks,
            max(term.start, latest.start + timedelta(weeks=latest.weeks or 1)),
        )
    is_running = latest and latest.weeks and latest.start < timezone.localdate() < term.start
    form = NextTermForm(posted(request), instance=term, initial={"finish_previous": not is_running})
    if not latest or Plan.of(latest).finished:
        del form.fields["finish_previous"]
    if form.is_valid():
        return redirect("front", start_term(scope.course, **form.cleaned_data).pk)
    terms = scope.terms.select_related("plan").annotate(size=Count("students")).order_by("-start", "-id")
    language = LanguageForm(initial={"language": scope.course.language})
    return scope.render(request, "courses/course.html", terms=terms, form=form, language_form=language)


@course_view()
@require_POST
def set_language(request: HttpRequest, scope: CourseScope) -> HttpResponse:
    if (form := LanguageForm(request.POST)).is_valid():
        Course.objects.filter(pk=scope.course.pk).update(**form.cleaned_data)
        messages.success(request, "The students' language is saved.")
    else:
        messages.error(request, "Choose one of the languages in the list.")
    return redirect("course", scope.course.pk)


@course_view()
@require_POST
def rename(request: HttpRequest, scope: CourseScope) -> HttpResponse:
    form = modelform_factory(Course, fields=["name"])(request.POST)
    if form.is_valid():
        Course.objects.filter(pk=scope.course.pk).update(**form.cleaned_data)
    return redirect("course", scope.course.pk)


@term_view()
def term_settings(request: HttpRequest, scope: TermScope) -> HttpResponse:
    form = TermSettingsForm(posted(request), instance=copy(scope.term))
    if not form.is_valid():
        return scope.render(request, "courses/term_settings.html", form=form)
    with writing():
        CourseTerm.objects.filter(pk=scope.term.pk).update(**form.changes())
    messages.success(request, "Saved.")
    return redirect("term-settings", scope.term.pk)
