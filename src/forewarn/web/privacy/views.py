"""The pages that export or delete what is held."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from forewarn.web.courses.access import CourseScope, TermScope, term_view
from forewarn.web.privacy import erasure, records
from forewarn.web.site import background
from forewarn.web.site.pages import download, numbers


@term_view()
def student_data(request: HttpRequest, scope: TermScope) -> HttpResponse:
    """By id, since a file can hold someone who is on no class list."""
    label = request.GET.get("id", "").replace("\0", "").strip()
    if not label:
        return redirect("term-settings", scope.term.pk)
    student = records.find(scope.term, label)
    label = student.label if student else label
    others = records.elsewhere(scope.term, label)
    ticked = others.filter(term__in=numbers(request, "term")).values_list("term", flat=True)
    if "export" in request.POST:
        content = background.call(records.export, [scope.term.pk, *ticked], label)
        return download(content, f"student-{label}.json", "application/json")
    if "delete" in request.POST and request.POST.get("confirm", "").strip() == label:
        backups = background.call(erasure.erase_student, [scope.term.pk, *ticked], label)
        return _deleted(request, scope, "The student", backups)
    return scope.render(
        request,
        "privacy/student_data.html",
        label=label,
        student=student,
        others=others,
        same=records.surely_the_same(student, others),
        mistyped="delete" in request.POST,
    )


@term_view()
def delete_term(request: HttpRequest, scope: TermScope) -> HttpResponse:
    if request.POST.get("confirm", "").strip() != scope.term.name:
        return scope.render(request, "privacy/delete_term.html", mistyped=request.method == "POST")
    backups = background.call(erasure.erase_term, scope.term.pk)
    return _deleted(request, scope, "The term", backups)


def _deleted(request: HttpRequest, scope: TermScope, what: str, backups: list[str]) -> HttpResponse:
    return CourseScope(scope.member).render(request, "privacy/deleted.html", what=what, backups=backups)
