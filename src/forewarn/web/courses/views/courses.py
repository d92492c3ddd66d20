"""Courses and their terms."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from forewarn.web.accounts.access import signed_in_user
from forewarn.web.courses.access import CourseScope, TermScope, course_view, term_view
from forewarn.web.courses.forms import CourseForm, NextTermForm, TermForm
from forewarn.web.courses.models import Course, CourseTerm, Role
from forewarn.web.site import hooks
from forewarn.web.site.database import writing
from forewarn.web.site.forms import NameForm
from forewarn.web.site.pages import posted


@login_required
def index(request: HttpRequest) -> HttpResponse:
    user, form = signed_in_user(request), CourseForm(posted(request))
    if request.method == "POST" and not user.is_staff:
        raise PermissionDenied
    if form.is_valid():
        with writing():
            course = Course.objects.create(name=form.cleaned_data.pop("course"))
            course.staff.create(user=user, role=Role.INSTRUCTOR)
            term = course.terms.create(**form.cleaned_data)
        return redirect("front", term.pk)
    memberships = user.memberships.select_related("course").prefetch_related("course__terms")
    return render(
        request, "courses/courses.html", {"memberships": memberships.order_by("course__name"), "form": form}
    )


@course_view(tutors=True)
def course(request: HttpRequest, scope: CourseScope) -> HttpResponse:
    if request.method == "POST" and not scope.is_instructor:
        raise PermissionDenied
    latest = scope.course.terms.first()
    form = NextTermForm(posted(request), initial={"weeks": latest and latest.weeks})
    if form.is_valid():
        copy = form.cleaned_data.pop("copy")
        with writing():
            term = scope.course.terms.create(**form.cleaned_data)
            if copy and latest:
                hooks.call("copy_term", latest, term)
        return redirect("front", term.pk)
    terms = scope.course.terms.annotate(size=Count("students")).order_by("-created", "-id")
    return scope.render(request, "courses/course.html", terms=terms, form=form)


@course_view()
@require_POST
def rename(request: HttpRequest, scope: CourseScope) -> HttpResponse:
    form = NameForm(request.POST)
    if form.is_valid():
        Course.objects.filter(pk=scope.course.pk).update(**form.cleaned_data)
    return redirect("course", scope.course.pk)


@term_view()
def term_settings(request: HttpRequest, scope: TermScope) -> HttpResponse:
    form = TermForm(posted(request), initial={"name": scope.term.name, "weeks": scope.term.weeks})
    if not form.is_valid():
        return scope.render(request, "courses/term_settings.html", form=form)
    with writing():
        CourseTerm.objects.filter(pk=scope.term.pk).update(**form.cleaned_data)
        scope.term.touch()
    messages.success(request, "Saved.")
    return redirect("term-settings", scope.term.pk)
