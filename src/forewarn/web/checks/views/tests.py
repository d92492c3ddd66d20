"""Planning a term's check tests, and their results."""

from copy import copy

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from forewarn.questions.starter import NAMES
from forewarn.web.bank.models import Wording
from forewarn.web.checks import options, papers, sittings
from forewarn.web.checks.attendance import Attendance
from forewarn.web.checks.forms import CheckTestForm
from forewarn.web.checks.models import CheckTest
from forewarn.web.checks.results import term_archive
from forewarn.web.checks.starter import add_starter
from forewarn.web.courses.access import TermScope, term_view
from forewarn.web.site import background
from forewarn.web.site.database import writing
from forewarn.web.site.pages import download, numbers, page_of, posted, reporting
from forewarn.words import count, natural_key


def test_of(scope: TermScope, test_id: int) -> CheckTest:
    return get_object_or_404(scope.term.tests.select_related("unit"), pk=test_id)


@term_view(tutors=True)
def index(request: HttpRequest, scope: TermScope) -> HttpResponse:
    students = list(scope.students.only("term", "section", "joined_week", "left_week"))
    sections = {student.section for student in students}
    attendance = Attendance(scope.term.tests.select_related("unit"))
    rows, finished = [], attendance.finished(students)
    for test in attendance.tests:
        windows = [w for s in sections if (w := attendance.windows.get((test.pk, s)))]
        rows.append(
            {
                "test": test,
                "open": any(attendance.now < window.closes for window in windows),
                "begun": bool(windows or finished[test.pk]),
                "sat": len(sections - attendance.yet_to_sit(test, students)),
                "taken": finished[test.pk],
                "shortage": papers.shortage(test),
            }
        )
    return scope.render(
        request,
        "checks/tests.html",
        rows=rows,
        sections=len(sections),
        has_questions=scope.course.units.exists(),
        starters={name: name.replace("-", " ") for name in NAMES},
        has_codes=scope.students.exclude(code_hash="").exists(),
    )


@term_view()
@require_POST
def starter(request: HttpRequest, scope: TermScope) -> HttpResponse:
    with reporting(request):
        if added := background.call(add_starter, scope.term.pk, request.POST.get("name", "")):
            messages.success(
                request, f"Added {count(added, 'adaptive test')}. Their questions are in the bank."
            )
        else:
            messages.info(request, "The questions are in the bank, and each unit already has its test.")
    return redirect("tests", scope.term.pk)


@term_view()
def edit(request: HttpRequest, scope: TermScope, test_id: int | None = None) -> HttpResponse:
    test = _next_test(scope) if test_id is None else test_of(scope, test_id)
    form = CheckTestForm(posted(request), copy(test))
    if not form.is_valid():
        return scope.render(request, "checks/test_edit.html", test=test, form=form)
    with writing():
        return redirect("test", scope.term.pk, form.save().pk)


@term_view()
def questions(request: HttpRequest, scope: TermScope, test_id: int) -> HttpResponse:
    """Let an instructor choose which of the unit's questions a fixed test asks."""
    test = test_of(scope, test_id)
    settled = papers.is_settled(test)
    if request.method == "POST":
        with reporting(request):
            papers.choose_questions(test, numbers(request, "question"))
            return redirect("test", scope.term.pk, test.pk)
    asked = papers.sections_asked(test) if settled else {}
    offered = Wording.objects.askable().filter(question__unit=test.unit)
    if settled:
        offered = Wording.objects.filter(current=True, question__in={*test.question_ids, *asked})
    rows = [(w, asked.get(w.question_id)) for w in offered.select_related("question").order_by("question")]
    varies = not test.same_questions and len(scope.term.sections()) > 1
    return scope.render(
        request, "checks/test_questions.html", test=test, rows=rows, settled=settled, varies=varies
    )


@term_view()
@require_POST
def delete(request: HttpRequest, scope: TermScope, test_id: int) -> HttpResponse:
    with reporting(request):
        sittings.delete(test_of(scope, test_id))
    return redirect("tests", scope.term.pk)


@term_view(tutors=True)
def results(request: HttpRequest, scope: TermScope, test_id: int) -> HttpResponse:
    test = test_of(scope, test_id)
    tallies = options.tally.get(scope.course, test.pk, scope.sections, patience=8)
    page = page_of(request, tallies)
    wordings = Wording.objects.select_related("question").in_bulk([tally.wording_id for tally in page])
    rows = [(wordings[tally.wording_id], tally) for tally in page]
    attendance = Attendance([test])
    yet_to_sit = attendance.yet_to_sit(test, scope.students.defer("other_columns"))
    waiting = [section or "students with no section" for section in sorted(yet_to_sit, key=natural_key)]
    return scope.render(
        request,
        "checks/test_results.html",
        test=test,
        page=page,
        rows=rows,
        waiting=waiting,
        under_way=attendance.in_progress(),
    )


@term_view()
@require_POST
def release(request: HttpRequest, scope: TermScope, test_id: int) -> HttpResponse:
    released = "hide" not in request.POST
    with reporting(request):
        sittings.release(test_of(scope, test_id), released)
        messages.success(request, f"Students can {'now' if released else 'no longer'} see their results.")
    return redirect("results", scope.term.pk, test_id)


@term_view(tutors=True)
def export(request: HttpRequest, scope: TermScope) -> HttpResponse:
    archive = background.call(term_archive, scope.term.pk, scope.sections)
    return download(archive, f"{scope.course}-{scope.term}.zip", "application/zip")


def _next_test(scope: TermScope) -> CheckTest:
    """Propose a test for the next week and the next unit, in the last test's format."""
    last = scope.term.tests.last()
    test = CheckTest(term=scope.term, week=last.week + 1 if last else 1)
    test.name = f"Week {test.week}"
    if last:
        test.length, test.minutes, test.adaptive = last.length, last.minutes, last.adaptive
        test.homework_days = last.homework_days
    if unit := scope.course.units.exclude(tests__term=scope.term).first():
        test.unit = unit
    return test
