"""Everything that a student sees.

The page's script sends the same forms as a browser without it, but asks for JSON. It then gets the next
sheet in the reply, which spares a redirect and a whole page.
"""

from functools import cache

from django.http import Http404, HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.template.loader import get_template
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from forewarn.language import gettext
from forewarn.web.bank.reading import form_of
from forewarn.web.checks import queries, taking
from forewarn.web.checks.attendance import Attendance, Standing
from forewarn.web.checks.models import Attempt, CheckTest
from forewarn.web.checks.review import reviews, topics_to_revisit
from forewarn.web.courses.models import Student
from forewarn.web.courses.student_access import student_view
from forewarn.web.site import hooks
from forewarn.web.site.pages import json_reply, numbers

_template = cache(get_template)


@student_view
def home(request: HttpRequest, student: Student) -> HttpResponse:
    return _home(request, student)


def _home(request: HttpRequest, student: Student, problem: str = "") -> HttpResponse:
    attendance = Attendance(queries.tests(student.term_id), student)
    now, earlier = [], []
    for test in attendance.tests:
        standing = attendance.standing(test, student)
        reopened = attendance.reopened(test, student)
        if reopened or standing == Standing.WORKING or attendance.may_start(test, student):
            now.append(_offer(attendance, test, student))
        elif standing in (Standing.FINISHED, Standing.ABSENT, Standing.EXCUSED):
            earlier.append((test, standing, test.released and (test.pk, student.pk) in attendance.working))
    # A link to one test offers that one alone.
    now = [offer for offer in now if offer["key"] == request.GET.get("test")] or now
    has_results = any(is_marked for *_, is_marked in earlier)
    shared = {"student": student, "token": get_token(request)}
    topics = "" if now else "".join(hooks.call("student_home", student))
    shared |= {"topics": topics, "has_tests": bool(attendance.tests)}
    context = shared | {
        "course": queries.course(student.term_id)[0],
        "tests": _part("tests", now=now, earlier=earlier[::-1], has_results=has_results, **shared),
        "may_start": bool(now),
        "problem": problem,
    }
    return render(request, "checks/home.html", context, status=409 if problem else 200)


def _offer(attendance: Attendance, test: CheckTest, student: Student) -> dict[str, object]:
    """Say what a student needs to know of a test before they start or continue it."""
    reopened, is_begun = attendance.reopened(test, student), (test.pk, student.pk) in attendance.working
    minutes = round(taking.time_allowed(test, student).total_seconds() / 60, 2)
    return {
        "test": test,
        "key": str(test.pk),
        "length": None if is_begun else taking.length_for(student, test, reopened=reopened),
        "minutes": int(minutes) if minutes.is_integer() else minutes,
        "working": is_begun and not reopened,
        "reopened": reopened,
        "needs_code": attendance.needs_code(test, student),
        "last_start": attendance.last_start(test, student),
        "excused": attendance.standing(test, student) == Standing.EXCUSED,
    }


@student_view
def start(request: HttpRequest, student: Student, test_id: int) -> HttpResponse:
    test = _test(request, student, test_id)
    # A phone that restores a tab asks for a form's address by GET.
    if request.method != "POST":
        return redirect("attempt", test_id)
    try:
        sheet = taking.start(student, test, request.POST.get("room", "")[:20])
    except taking.Refused as refusal:
        return _refused(refusal) if _is_script(request) else _home(request, student, str(refusal))
    return _onward(request, test, sheet)


@student_view
def attempt(request: HttpRequest, student: Student, test_id: int) -> HttpResponse:
    return _attempt(request, student, _test(request, student, test_id))


@student_view
@require_POST
def answer(request: HttpRequest, student: Student, test_id: int) -> HttpResponse:
    """The page's script saves an answer here."""
    test = _test(request, student, test_id)
    try:
        (position,), (at,) = numbers(request, "position"), numbers(request, "at")
    except ValueError:
        return json_reply({"refused": gettext("That answer could not be read. Reload the page.")}, status=400)
    try:
        mine, stands = taking.save(student, test, position, form_of(request), at)
    except taking.Refused as refusal:
        return _refused(refusal)
    return json_reply({"stands": stands} | _clock(mine))


@student_view
@require_POST
def clock(request: HttpRequest, student: Student, test_id: int) -> HttpResponse:
    """The page's script asks here whether the student has been given more time."""
    if mine := taking.attempt_of(student, _test(request, student, test_id)):
        return json_reply(_clock(mine))
    raise Http404


@student_view
def proceed(request: HttpRequest, student: Student, test_id: int) -> HttpResponse:
    """Record the answers that come with the form. Then hand in, or go to the next adaptive question."""
    test = _test(request, student, test_id)
    if request.method != "POST":
        return redirect("attempt", test_id)
    try:
        if test.adaptive:
            position = max(numbers(request, "position"), default=0)
            sheet = taking.move_on(student, test, position, form_of(request))
        else:
            sheet = taking.send(student, test, form_of(request))
    except taking.Refused as refusal:
        return _refused(refusal) if _is_script(request) else _attempt(request, student, test, str(refusal))
    if sheet.held_up and not _is_script(request):
        return _page(request, student, test, sheet)
    return _onward(request, test, sheet)


@student_view
def results(request: HttpRequest, student: Student) -> HttpResponse:
    released = reviews(
        student, CheckTest.objects.filter(term=student.term_id).select_related("unit"), for_student=True
    )
    secure = set[int]().union(*hooks.call("secure_units", student))
    topics = topics_to_revisit(review for review in released if review.test.unit_id not in secure)
    context = {"student": student, "reviews": released, "topics": topics}
    return render(request, "checks/my_results.html", context)


def _test(request: HttpRequest, student: Student, test_id: int) -> CheckTest:
    """Find the test. A form says whose it is, since another tab may have signed in as someone else."""
    is_theirs = request.POST.get("student") in (None, str(student.pk))
    if is_theirs and test_id < 2**63 and (found := queries.test(student.term_id, test_id)):
        return found[0]
    raise Http404


def _is_script(request: HttpRequest) -> bool:
    return request.META.get("HTTP_ACCEPT") == "application/json"


def _refused(refusal: taking.Refused) -> HttpResponse:
    return json_reply({"refused": str(refusal)}, status=409)


def _clock(mine: Attempt) -> dict[str, int]:
    return {"now": taking.milliseconds(timezone.now()), "deadline": taking.milliseconds(mine.deadline)}


def _onward(request: HttpRequest, test: CheckTest, sheet: taking.Sheet) -> HttpResponse:
    if not _is_script(request):
        return redirect("attempt", test.pk)
    return json_reply({"sheet": _html(test, sheet, is_page=False)} | _clock(sheet.attempt))


def _html(test: CheckTest, sheet: taking.Sheet, *, is_page: bool) -> str:
    return _part("sheet" if sheet.questions else "finished", test=test, sheet=sheet, is_page=is_page)


def _part(name: str, **context: object) -> str:
    return _template(f"checks/{name}.html", "jinja2").render(context)


def _attempt(request: HttpRequest, student: Student, test: CheckTest, problem: str = "") -> HttpResponse:
    if not (mine := taking.attempt_of(student, test)):
        return redirect(f"{reverse('home')}?test={test.pk}")
    return _page(request, student, test, taking.sheet_of(test, mine), problem)


def _page(
    request: HttpRequest, student: Student, test: CheckTest, sheet: taking.Sheet, problem: str = ""
) -> HttpResponse:
    mine = sheet.attempt
    context: dict[str, object] = {"student": student, "test": test, "attempt": mine, "problem": problem}
    if not sheet.questions and test.released and (review := reviews(student, [test], for_student=True)):
        template, context["review"] = "checks/my_test.html", review[0]
        context["is_rechecked"] = any(test.unit_id in each for each in hooks.call("rechecked_units", student))
    else:
        template = "checks/attempt.html"
        context |= {
            "sheet": _html(test, sheet, is_page=True),
            "is_running": bool(sheet.questions),
            **_clock(mine),
        }
    return render(request, template, context, status=409 if problem else 200)
