"""The pages that export or delete what is held."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from forewarn.web.courses.access import CourseScope, TermScope, course_view, term_view
from forewarn.web.courses.models import Student
from forewarn.web.privacy import erasure, finding, records
from forewarn.web.site import background
from forewarn.web.site.pages import download, numbers


@term_view()
def student_data(request: HttpRequest, scope: TermScope) -> HttpResponse:
    """By id, since a file can hold someone who is on no class list."""
    label = request.GET.get("id", "").replace("\0", "").strip()
    if not label:
        return redirect("term-settings", scope.term.pk)
    student = finding.find(scope.term, label)
    label = student.label if student else label
    others = finding.other_records(scope.term, student or Student(label=label))
    keys = [other.pk for other in others if other.pk in numbers(request, "also")] + (
        [student.pk] if student else []
    )
    if "export" in request.POST:
        content = background.call(records.export, scope.term.pk, label, keys)
        return download(content, f"student-{label}.json", "application/json")
    if "delete" in request.POST and request.POST.get("confirm", "").strip() == label:
        return _deleted(
            request, scope, "The student", background.call(erasure.erase_student, scope.term.pk, label, keys)
        )
    return scope.render(
        request,
        "privacy/student_data.html",
        label=label,
        student=student,
        others=others,
        mistyped="delete" in request.POST,
    )


@term_view()
def delete_term(request: HttpRequest, scope: TermScope) -> HttpResponse:
    if request.POST.get("confirm", "").strip() != scope.term.name:
        return scope.render(request, "privacy/delete_term.html", mistyped=request.method == "POST")
    return _deleted(request, scope, "The term", background.call(erasure.erase_term, scope.term.pk))


@course_view()
def delete_course(request: HttpRequest, scope: CourseScope) -> HttpResponse:
    if request.POST.get("confirm", "").strip() != scope.course.name:
        return scope.render(request, "privacy/delete_course.html", mistyped=request.method == "POST")
    erased = background.call(erasure.erase_course, scope.course.pk)
    return render(
        request, "privacy/deleted.html", {"what": "The course", "erased": erased, "backups": erased.backups}
    )


def _deleted(request: HttpRequest, scope: TermScope, what: str, erased: erasure.Erased) -> HttpResponse:
    return CourseScope(scope.member).render(
        request, "privacy/deleted.html", what=what, erased=erased, backups=erased.backups
    )
