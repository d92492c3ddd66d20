"""The question bank."""

from copy import copy

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from forewarn.errors import ForewarnError
from forewarn.web.bank import editing
from forewarn.web.bank.forms import ImportForm, QuestionForm, UnitForm
from forewarn.web.bank.models import Question, Wording
from forewarn.web.courses.access import CourseScope, course_view
from forewarn.web.site import background, hooks
from forewarn.web.site.database import writing
from forewarn.web.site.pages import numbers, page_of, posted, reporting


@course_view()
def index(request: HttpRequest, scope: CourseScope) -> HttpResponse:
    findings = hooks.call("question_findings", scope.course)[0]
    units = scope.course.units.annotate(size=Count("questions", filter=Q(questions__retired=False)))
    rows = [(unit, findings and findings.units.get(unit.pk)) for unit in units.order_by("id")]
    return scope.render(request, "bank/bank.html", rows=rows, findings=findings)


@course_view()
def unit(request: HttpRequest, scope: CourseScope, unit_id: int) -> HttpResponse:
    shown = get_object_or_404(scope.course.units, pk=unit_id)
    if "delete" in request.POST:
        with reporting(request):
            editing.delete(shown)
        return redirect("bank", scope.course.pk)
    form = UnitForm(posted(request), instance=copy(shown))
    if form.is_valid():
        with writing():
            form.save()
        return redirect("unit", scope.course.pk, unit_id)
    findings = hooks.call("question_findings", scope.course)[0]
    wordings = Wording.objects.filter(question__unit=shown, current=True).select_related("question")
    page = page_of(request, wordings.order_by("question__retired", "question"))
    return scope.render(
        request,
        "bank/unit.html",
        unit=shown,
        coverage=findings and findings.units.get(unit_id),
        findings=findings,
        page=page,
        rows=[(wording, findings and findings.wordings.get(wording.pk)) for wording in page],
        form=form,
    )


@course_view()
def import_file(request: HttpRequest, scope: CourseScope) -> HttpResponse:
    form, imported = ImportForm(posted(request), request.FILES or None), None
    if form.is_valid():
        file, unit_name = form.cleaned_data["file"], form.cleaned_data["unit"]
        try:
            imported = background.call(
                editing.import_questions, scope.course.pk, file.name, file.read(), unit_name
            )
        except ForewarnError as error:
            form.add_error("file", str(error))
    return scope.render(request, "bank/import.html", form=form, imported=imported)


@course_view()
def edit(request: HttpRequest, scope: CourseScope, question_id: int | None = None) -> HttpResponse:
    question, old, initial = Question(), None, {"unit": request.GET.get("unit", "")}
    if question_id is not None:
        question = get_object_or_404(Question, unit__course=scope.course, pk=question_id)
        if "delete" in request.POST:
            with reporting(request):
                editing.delete(question)
            return redirect("unit", scope.course.pk, question.unit_id)
        old = question.wording
        initial = {**vars(old), **vars(question), "unit": question.unit.name}
    form = QuestionForm(old, posted(request), initial=initial)
    preview = form.wording if form.is_valid() else None if form.is_bound else old
    if "preview" in request.headers:
        return scope.render(request, "bank/preview.html", preview=preview, form=form)
    if form.is_valid() and "preview" not in request.POST:
        with writing():
            question.unit = editing.unit_named(scope.course.pk, form.cleaned_data["unit"])
            question.title, question.retired = form.cleaned_data["title"], form.cleaned_data["retired"]
            editing.save_question(question, form.wording)
        if old and form.wording.pk and old.answers.exists():
            messages.info(
                request, "Saved as a new wording. Past answers keep the old one and its key, below."
            )
            return redirect("question", scope.course.pk, question.pk)
        messages.success(request, f"Saved “{question}”.")
        return redirect("unit", scope.course.pk, question.unit_id)
    asked = Wording.objects.filter(Q(answers__isnull=False) | Q(voided=True)).distinct()
    return scope.render(
        request,
        "bank/question.html",
        question=question,
        form=form,
        preview=preview,
        asked=asked.filter(question=question).order_by("-id") if old else [],
    )


@course_view()
@require_POST
def key(request: HttpRequest, scope: CourseScope, wording_id: int) -> HttpResponse:
    wording = get_object_or_404(Wording, question__unit__course=scope.course, pk=wording_id)
    with reporting(request):
        editing.correct_key(wording, numbers(request, "right"), voided="voided" in request.POST)
        effect = "is left out of the marks" if wording.voided else "is rescored"
        messages.success(request, f"Every answer to “{wording.question}” in that wording {effect}.")
    back = request.POST.get("back", "")
    if back.startswith("/") and url_has_allowed_host_and_scheme(back, None):
        return redirect(back)
    return redirect("question", scope.course.pk, wording.question_id)
