"""Everything that a student sees."""

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from forewarn.web.checks import queries, taking
from forewarn.web.checks.attendance import Attendance, Standing
from forewarn.web.checks.models import CheckTest
from forewarn.web.checks.review import reviews, topics_to_revisit
from forewarn.web.courses.models import Student
from forewarn.web.courses.student_access import student_view
from forewarn.web.site.pages import numbers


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
            minutes = round(taking.time_allowed(test, student).total_seconds() / 60, 2)
            minutes = int(minutes) if minutes.is_integer() else minutes
            working = standing == Standing.WORKING and not reopened
            entry = {"test": test, "minutes": minutes, "working": working, "reopened": reopened}
            needs_code, closes = attendance.needs_code(test, student), attendance.closes(test, student)
            now.append(entry | {"needs_code": needs_code, "closes": closes})
        elif standing in (Standing.FINISHED, Standing.ABSENT, Standing.EXCUSED):
            earlier.append((test, standing))
    context = {
        "student": student,
        "course": queries.course(student.term_id)[0],
        "now": now,
        "earlier": earlier[::-1],
        "has_results": any(test.released and standing == Standing.FINISHED for test, standing in earlier),
        "problem": problem,
    }
    return render(request, "checks/home.html", context, status=409 if problem else 200)


@student_view
def start(request: HttpRequest, student: Student, test_id: int) -> HttpResponse:
    test = _test(student, test_id)
    # A phone that restores a tab asks for a form's address by GET.
    if request.method != "POST":
        return redirect("attempt", test_id)
    try:
        taking.start(student, test, request.POST.get("room", "")[:20])
    except taking.Refused as refusal:
        return _home(request, student, str(refusal))
    return redirect("attempt", test_id)


@student_view
def attempt(request: HttpRequest, student: Student, test_id: int) -> HttpResponse:
    return _attempt(request, student, _test(student, test_id))


@student_view
@require_POST
def answer(request: HttpRequest, student: Student, test_id: int) -> HttpResponse:
    """The page's script saves each answer here, as it is given."""
    test = _test(student, test_id)
    try:
        (position,), (shown,), (at,) = (numbers(request, name) for name in ("position", "option", "at"))
    except ValueError:
        return JsonResponse({"refused": "That answer could not be read. Reload the page."}, status=400)
    try:
        stands = taking.save(student, test, position, shown, at)
    except taking.Refused as refusal:
        return JsonResponse({"refused": str(refusal)}, status=409)
    return JsonResponse({"option": stands, "now": taking.milliseconds(timezone.now())})


@student_view
def proceed(request: HttpRequest, student: Student, test_id: int) -> HttpResponse:
    """Hand in, or go to the next adaptive question. Without the page's script, the answers come too."""
    test = _test(student, test_id)
    if request.method != "POST":
        return redirect("attempt", test_id)
    try:
        for position in range(1, test.length + 1):
            for shown in numbers(request, f"q{position}")[:1]:
                taking.save(student, test, position, shown, taking.milliseconds(timezone.now()))
        if test.adaptive:
            taking.move_on(student, test, max(numbers(request, "position"), default=0))
        elif "save" not in request.POST:
            taking.hand_in(student, test)
    except taking.Refused as refusal:
        return _attempt(request, student, test, str(refusal))
    return redirect("attempt", test_id)


@student_view
def results(request: HttpRequest, student: Student) -> HttpResponse:
    released = reviews(
        student, CheckTest.objects.filter(term=student.term_id).select_related("unit"), for_student=True
    )
    context = {"student": student, "reviews": released, "topics": topics_to_revisit(released)}
    return render(request, "checks/my_results.html", context)


def _test(student: Student, test_id: int) -> CheckTest:
    if test_id < 2**63 and (found := queries.test(student.term_id, test_id)):
        return found[0]
    raise Http404


def _attempt(request: HttpRequest, student: Student, test: CheckTest, problem: str = "") -> HttpResponse:
    mine, now = taking.attempt_of(student, test), timezone.now()
    if not mine:
        return redirect("home")
    context: dict[str, object] = {"student": student, "test": test, "attempt": mine, "problem": problem}
    if mine.is_running(now):
        template, questions = "checks/attempt.html", taking.shown(mine)
        context["questions"] = questions[-1:] if test.adaptive else questions
        context |= {"now": taking.milliseconds(now), "deadline": taking.milliseconds(mine.deadline)}
    elif test.released and (review := reviews(student, [test], for_student=True)):
        template, context["review"] = "checks/my_test.html", review[0]
    else:
        saved = sum(chosen for question in taking.shown(mine) for _, chosen in question.options)
        template, context["saved"] = "checks/finished.html", saved
    return render(request, template, context, status=409 if problem else 200)
