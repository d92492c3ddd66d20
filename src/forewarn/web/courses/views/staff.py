"""A course's instructors and tutors."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from forewarn.web.courses import invitations
from forewarn.web.courses.access import CourseScope, course_view
from forewarn.web.courses.forms import InvitationForm, RoleForm
from forewarn.web.courses.models import Role, Student
from forewarn.web.site.database import writing
from forewarn.web.site.pages import link, posted
from forewarn.words import natural_key


@course_view()
def index(request: HttpRequest, scope: CourseScope) -> HttpResponse:
    form = InvitationForm(_sections(scope), posted(request))
    if form.is_valid():
        path = invitations.invite(course=scope.course, author=scope.member.user, **form.cleaned_data)
        return scope.render(
            request, "courses/invited.html", link=link(request, path), note=form.cleaned_data["note"]
        )
    return scope.render(
        request,
        "courses/staff.html",
        members=scope.course.staff.select_related("user").order_by("role", "user__first_name"),
        waiting=scope.course.invitations.filter(expires__gt=timezone.now()),
        form=form,
    )


@course_view()
def member(request: HttpRequest, scope: CourseScope, member_id: int) -> HttpResponse:
    """Nobody changes their own role, so a course always keeps an instructor."""
    colleague = get_object_or_404(scope.course.staff.exclude(pk=scope.member.pk), pk=member_id)
    initial = {"role": colleague.role, "sections": [f":{section}" for section in colleague.sections]}
    form = RoleForm(_sections(scope, *colleague.sections), posted(request), initial=initial)
    removing = "remove" in request.POST
    if not removing and not form.is_valid():
        return scope.render(request, "courses/member.html", colleague=colleague, form=form)
    with writing():
        if removing or form.cleaned_data["role"] != Role.INSTRUCTOR:
            scope.course.invitations.filter(author=colleague.user).delete()
        if removing:
            colleague.delete()
        else:
            scope.course.staff.filter(pk=member_id).update(**form.cleaned_data)
    messages.success(request, f"{colleague} no longer has access." if removing else "Saved.")
    return redirect("staff", scope.course.pk)


@course_view()
@require_POST
def withdraw(request: HttpRequest, scope: CourseScope, invitation_id: int) -> HttpResponse:
    get_object_or_404(scope.course.invitations, pk=invitation_id).delete()
    return redirect("staff", scope.course.pk)


def _sections(scope: CourseScope, *others: str) -> list[str]:
    sections = Student.objects.filter(term__course=scope.course).values_list("section", flat=True).distinct()
    return sorted({*sections, *others}, key=natural_key)
