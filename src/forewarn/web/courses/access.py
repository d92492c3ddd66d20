"""Who may see what. Every view of a course's data is wrapped in one of the decorators here.

A stranger is sent to sign in. Staff of another course get 404, as if there were no such page,
and a tutor gets 403 on an instructor's page.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from forewarn.web.accounts.access import REMEMBER_SECONDS
from forewarn.web.courses.models import Course, CourseTerm, Membership, Role, Student
from forewarn.web.site.background import StillWorking
from forewarn.web.site.database import fetch

View = Callable[..., HttpResponseBase]
STUDENT_COOKIE = "student"


@dataclass(frozen=True)
class CourseScope:
    """A member of staff in one course."""

    member: Membership

    @property
    def course(self) -> Course:
        return self.member.course

    @property
    def is_instructor(self) -> bool:
        return self.member.role == Role.INSTRUCTOR

    @property
    def sections(self) -> tuple[str, ...] | None:
        """The sections that they are limited to, or None for all. "" stands for no section."""
        return None if self.is_instructor else tuple(self.member.sections)

    def sees(self, section: str | None) -> bool:
        return self.sections is None or (section or "") in self.sections

    def render(self, request: HttpRequest, template: str, status: int = 200, **context: Any) -> HttpResponse:
        """A page that extends courses/course_base.html or courses/term_base.html."""
        return render(request, template, {"scope": self, **context}, status=status)


@dataclass(frozen=True)
class TermScope(CourseScope):
    """A member of staff in one term."""

    term: CourseTerm

    @property
    def students(self) -> QuerySet[Student]:
        """The students whom they may see."""
        everyone = self.term.students.all()
        return everyone if self.sections is None else everyone.filter(section__in=self.sections)


def course_view(*, tutors: bool = False) -> Callable[[View], View]:
    """Turn the URL's `course_id` into a `CourseScope`. For instructors, and for tutors if it says so."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, course_id: int, **kwargs: Any) -> HttpResponseBase:
            return view(request, CourseScope(_member(request, course_id, tutors)), **kwargs)

        return login_required(guarded)

    return decorate


def term_view(*, tutors: bool = False) -> Callable[[View], View]:
    """Turn the URL's `term_id` into a `TermScope`. For instructors, and for tutors if it says so."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, term_id: int, **kwargs: Any) -> HttpResponseBase:
            term = get_object_or_404(CourseTerm, pk=term_id)
            scope = TermScope(_member(request, term.course_id, tutors), term)
            try:
                return view(request, scope, **kwargs)
            except StillWorking:
                return scope.render(request, "courses/working.html", status=202)

        return login_required(guarded)

    return decorate


def student_view(view: View) -> View:
    """Pass the signed-in student. No student URL names a student, so none can reach another's work."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        student = signed_in_student(request)
        return view(request, student, **kwargs) if student else redirect("enter")

    return guarded


def signed_in_student(request: HttpRequest) -> Student | None:
    """The cookie is tied to the student's code, so a new code signs out every device."""
    cookie = request.get_signed_cookie(STUDENT_COOKIE, default="", max_age=REMEMBER_SECONDS)
    if not cookie:
        return None
    number, _, proof = cookie.partition(":")
    return next((s for s in fetch(Student, "id = %s", int(number)) if _proof(s) == proof), None)


def sign_in_student(response: HttpResponse, student: Student, *, remember: bool = False) -> None:
    response.set_signed_cookie(
        STUDENT_COOKIE,
        f"{student.pk}:{_proof(student)}",
        max_age=REMEMBER_SECONDS if remember else None,
        secure=settings.HTTPS,
        httponly=True,
        samesite="Lax",
    )


def _proof(student: Student) -> str:
    return student.code_hash[:12]


def _member(request: HttpRequest, course_id: int, tutors: bool) -> Membership:
    members = Membership.objects.select_related("course")
    member = get_object_or_404(members, user=request.user, course_id=course_id)
    if member.role != Role.INSTRUCTOR and not tutors:
        raise PermissionDenied
    return member


def searched(request: HttpRequest, scope: TermScope) -> QuerySet[Student]:
    """The visible students who match the search box of courses/search.html."""
    students = scope.students.order_by("section", "label")
    if words := request.GET.get("q", "").replace("\0", "").strip():
        return students.filter(
            Q(name__icontains=words) | Q(label__icontains=words) | Q(section__iexact=words)
        )
    return students
