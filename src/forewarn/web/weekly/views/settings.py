"""The plan of a term's list, and exporting or deleting what is held."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from forewarn.web import background
from forewarn.web.access import CourseScope, TermScope, term_view
from forewarn.web.views.helpers import download, numbers, posted
from forewarn.web.weekly import downloads, erasure, plans, records
from forewarn.web.weekly.forms import PlanForm
from forewarn.web.weekly.models import Plan


@term_view()
def plan(request: HttpRequest, scope: TermScope) -> HttpResponse:
    stored = Plan.of(scope.term)
    form = PlanForm(posted(request), initial=vars(stored) | {"message": downloads.template_of(stored).text})
    if not form.is_valid():
        return scope.render(request, "weekly/plan.html", form=form)
    plans.change(scope.term, **form.cleaned_data)
    messages.success(request, "Saved.")
    return redirect("weekly:front", scope.term.pk)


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
        background.forget()
        return _deleted(request, scope, "The student", backups)
    return scope.render(
        request,
        "weekly/student_data.html",
        label=label,
        student=student,
        others=others,
        same=records.surely_the_same(student, others),
        mistyped="delete" in request.POST,
    )


@term_view()
def delete_term(request: HttpRequest, scope: TermScope) -> HttpResponse:
    if request.POST.get("confirm", "").strip() != scope.term.name:
        return scope.render(request, "weekly/delete_term.html", mistyped=request.method == "POST")
    backups = background.call(erasure.erase_term, scope.term.pk)
    background.forget()
    return _deleted(request, scope, "The term", backups)


def _deleted(request: HttpRequest, scope: TermScope, what: str, backups: list[str]) -> HttpResponse:
    return CourseScope(scope.member).render(request, "weekly/deleted.html", what=what, backups=backups)
