"""The question bank."""

from copy import copy
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from forewarn import questions
from forewarn.errors import ForewarnError
from forewarn.questions import model
from forewarn.web.bank import editing, files, keys
from forewarn.web.bank.forms import ImportForm, QuestionForm, UnitForm
from forewarn.web.bank.marked import Marked
from forewarn.web.bank.models import LEVELS, Question, Wording
from forewarn.web.courses.access import CourseScope, course_view
from forewarn.web.site import background, hooks
from forewarn.web.site.database import writing
from forewarn.web.site.pages import download, numbers, page_of, posted, reporting

SHOWN_VARIANTS = 3


@course_view()
def index(request: HttpRequest, scope: CourseScope) -> HttpResponse:
    findings = hooks.call("question_findings", scope.course)[0]
    units = scope.course.units.annotate(size=Count("questions", filter=Q(questions__retired=False)))
    rows = [(unit, findings and findings.units.get(unit.pk)) for unit in units.order_by("id")]
    return scope.render(
        request,
        "bank/bank.html",
        rows=rows,
        findings=findings,
        adapts=_adapts(scope),
        term=scope.course.terms.first(),
    )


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
        adapts=_adapts(scope),
        rows=[
            (wording, findings and findings.wordings.get(wording.pk), LEVELS.get(wording.level))
            for wording in page
        ],
        form=form,
    )


@course_view()
def import_file(request: HttpRequest, scope: CourseScope) -> HttpResponse:
    form, imported = ImportForm(posted(request), request.FILES or None), None
    if form.is_valid():
        file, unit_name = form.cleaned_data["file"], form.cleaned_data["unit"]
        try:
            imported = background.call(
                files.import_questions, scope.course.pk, file.name, file.read(), unit_name
            )
        except ForewarnError as error:
            form.add_error("file", str(error))
    return scope.render(request, "bank/import.html", form=form, imported=imported)


@course_view()
def export(request: HttpRequest, scope: CourseScope) -> HttpResponse:
    """Download the bank. Questions that Moodle's format cannot hold are listed first."""
    as_xml = "xml" in request.GET
    content, skipped = background.call(files.export, scope.course.pk, as_xml)
    if skipped and "anyway" not in request.GET:
        return scope.render(request, "bank/export.html", skipped=skipped)
    return download(content, f"{scope.course}-questions.{'xml' if as_xml else 'txt'}")


@course_view()
def edit(
    request: HttpRequest, scope: CourseScope, question_id: int | None = None, wording_id: int | None = None
) -> HttpResponse:
    """Write or edit a question, or correct the key of one of its wordings."""
    question, old = Question(), None
    initial: dict[str, Any] = {"unit": request.GET.get("unit", "")}
    if wording_id is not None:
        old = _wording(scope, wording_id)
        question = old.question
    elif question_id is not None:
        question = get_object_or_404(Question, unit__course=scope.course, pk=question_id)
        if "delete" in request.POST:
            with reporting(request):
                editing.delete(question)
            return redirect("unit", scope.course.pk, question.unit_id)
        old = question.wording
    if old:
        initial = {**vars(question), "level": old.level, "unit": question.unit.name}
    source = old.source if old else None
    form = QuestionForm(source, posted(request), initial)
    shown = form.question if form.is_valid() else None if form.is_bound else source
    context: dict[str, Any] = {"form": form, "variants": _some_variants(shown) if shown else []}
    if "preview" in request.headers:
        return scope.render(request, "bank/preview.html", **context)
    is_saving = not {"preview", "more"} & set(request.POST)
    if form.is_valid() and is_saving:
        try:
            return _save(request, scope, form, question, old, only_key=wording_id is not None)
        except ForewarnError as error:
            form.add_error(None, str(error))
    asked = Wording.objects.filter(Q(answers__isnull=False) | Q(voided=True)).distinct()
    return scope.render(
        request,
        "bank/question.html",
        question=question,
        only_key=wording_id is not None,
        is_saving=is_saving,
        asked=asked.filter(question=question).order_by("-id") if old else [],
        **context,
    )


def _save(
    request: HttpRequest,
    scope: CourseScope,
    form: QuestionForm,
    question: Question,
    old: Wording | None,
    *,
    only_key: bool,
) -> HttpResponse:
    if old and only_key:
        editing.correct(old, form.question)
        messages.success(request, f"Every answer to “{question}” in that wording is rescored.")
        return _go_back(request.GET.get("back", ""), scope, question.pk)
    given = form.cleaned_data
    new = editing.wording_of(form.question, given["level"])
    with writing():
        question.unit = editing.unit_named(scope.course.pk, given["unit"])
        question.title, question.retired = given["title"], given["retired"]
        editing.save_question(question, new)
    if old and new.pk and old.answers.exists():
        messages.info(request, "Saved as a new wording. Past answers keep the old one and its key, below.")
        return redirect("question", scope.course.pk, question.pk)
    is_answered = old is not None and old.answers.exists()
    messages.success(request, f"Saved “{question}”." + " Past answers are marked by this key." * is_answered)
    return redirect("unit", scope.course.pk, question.unit_id)


def _some_variants(question: model.Question) -> list[Marked]:
    """Give a few variants that differ, with their options in the author's order."""
    found: dict[str, Marked] = {}
    for seed in questions.TEST_SEEDS if question.parameters else [0]:
        drawn = questions.prepare(question, seed)
        found.setdefault(
            drawn.identity, Marked(questions.prepare(question, seed, [*map(sorted, drawn.orders)]))
        )
        if len(found) == SHOWN_VARIANTS:
            break
    return list(found.values())


def _adapts(scope: CourseScope) -> bool:
    return scope.course.units.filter(tests__adaptive=True).exists()


def _wording(scope: CourseScope, wording_id: int) -> Wording:
    return get_object_or_404(Wording, question__unit__course=scope.course, pk=wording_id)


@course_view()
def wrong_answers(request: HttpRequest, scope: CourseScope, wording_id: int) -> HttpResponse:
    wording = _wording(scope, wording_id)
    wrong = background.call(keys.wrong_answers, wording)
    return scope.render(request, "bank/wrong_answers.html", wording=wording, wrong=wrong)


@course_view()
@require_POST
def key(request: HttpRequest, scope: CourseScope, wording_id: int) -> HttpResponse:
    wording = _wording(scope, wording_id)
    with reporting(request):
        if "accept" in request.POST:
            keys.accept(wording, request.POST["accept"])
        elif "withdraw" in request.POST:
            keys.withdraw(wording, request.POST["withdraw"])
        else:
            keys.correct_key(wording, numbers(request, "right"), voided="voided" in request.POST)
        effect = "is left out of the marks" if wording.voided else "is rescored"
        messages.success(request, f"Every answer to “{wording.question}” in that wording {effect}.")
    return _go_back(request.POST.get("back", ""), scope, wording.question_id)


def _go_back(back: str, scope: CourseScope, question_id: int) -> HttpResponse:
    if back.startswith("/") and url_has_allowed_host_and_scheme(back, None):
        return redirect(back)
    return redirect("question", scope.course.pk, question_id)
