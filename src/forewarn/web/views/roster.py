"""The class list, sign-in codes, and the page about one student."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from forewarn.errors import ForewarnError
from forewarn.web import background, roster, sittings, slips
from forewarn.web.access import TermScope, term_view
from forewarn.web.database import writing
from forewarn.web.forms import ExtraTimeForm, NewStudentForm, RosterForm, StudentForm
from forewarn.web.models import Student
from forewarn.web.results import Register
from forewarn.web.review import reviews
from forewarn.web.views.helpers import link, numbers, page_of, posted, searched


@term_view(tutors=True)
def index(request: HttpRequest, scope: TermScope) -> HttpResponse:
    return scope.render(
        request,
        "web/students.html",
        page=page_of(request, searched(request, scope)),
        total=scope.students.count(),
        without_code=scope.students.filter(code_hash="").count(),
    )


@term_view()
def upload(request: HttpRequest, scope: TermScope) -> HttpResponse:
    form = RosterForm(posted(request), request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            change = background.call(roster.enrol_file, scope.term.pk, file.name, file.read())
        except ForewarnError as error:
            form.add_error("file", str(error))
        else:
            messages.success(request, str(change))
            return redirect("students", scope.term.pk)
    return scope.render(request, "web/upload_roster.html", form=form)


@term_view()
def add(request: HttpRequest, scope: TermScope) -> HttpResponse:
    form = NewStudentForm(posted(request))
    if form.is_valid():
        same_id = scope.term.students.filter(label=form.cleaned_data["student"])
        if not same_id.exists():
            roster.enrol(scope.term, [form.cleaned_data])
            return redirect("student", scope.term.pk, same_id.get().pk)
        form.add_error("student", f"That id belongs to {same_id.get()}.")
    return scope.render(request, "web/new_student.html", form=form)


@term_view(tutors=True)
@require_POST
def issue(request: HttpRequest, scope: TermScope) -> HttpResponse:
    """New codes for one student, for everyone, or for those who have none."""
    students = scope.students
    if "student" in request.POST:
        students = students.filter(pk__in=numbers(request, "student"))
    elif "everyone" not in request.POST:
        students = students.filter(code_hash="")
    chosen = list(students.order_by("section", "label").values_list("pk", flat=True))
    if not chosen:
        messages.info(request, "Nobody needs a code. Codes cannot be shown twice, but you can replace them.")
        return redirect("students", scope.term.pk)
    address = link(request, reverse("enter"))
    issued = background.call(slips.issue, chosen, address)
    return scope.render(request, "web/codes.html", issued=issued, address=address)


@term_view(tutors=True)
def student(request: HttpRequest, scope: TermScope, student_id: int) -> HttpResponse:
    person = get_object_or_404(scope.students, pk=student_id)
    editing = "details" in request.POST
    if editing and not scope.is_instructor:
        raise PermissionDenied
    details = StudentForm(request.POST if editing else None, initial=vars(person))
    time = ExtraTimeForm(None if editing else posted(request), initial=vars(person))
    if (form := details if editing else time).is_valid():
        with writing():
            if not editing:
                sittings.extend(person, form.cleaned_data["extra_time"])
            Student.objects.filter(pk=person.pk).update(**form.cleaned_data)
            scope.term.touch()
        messages.success(request, "Saved.")
        return redirect("student", scope.term.pk, person.pk)
    register = Register(scope.term.tests.all(), person)
    marked = {review.test.pk: review for review in reviews(person, register.tests)}
    rows = [(test, register.standing(test, person), marked.get(test.pk)) for test in register.tests]
    return scope.render(request, "web/student.html", student=person, rows=rows, details=details, time=time)
