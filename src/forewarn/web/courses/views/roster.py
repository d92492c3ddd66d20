"""The class list, personal codes, and the page about one student."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from forewarn.web.accounts import codes
from forewarn.web.courses import enrolment, merging, student_codes
from forewarn.web.courses.access import TermScope, searched, term_view
from forewarn.web.courses.forms import NewStudentForm, RenameSectionForm, StudentForm
from forewarn.web.courses.locks import holding
from forewarn.web.site.database import writing
from forewarn.web.site.pages import link, numbers, page_of, posted, reporting


@term_view(tutors=True)
def index(request: HttpRequest, scope: TermScope) -> HttpResponse:
    return scope.render(
        request,
        "courses/students.html",
        page=page_of(request, searched(request, scope)),
        total=scope.students.count(),
        without_code=scope.students.filter(code_hash="").count(),
    )


@term_view()
def add(request: HttpRequest, scope: TermScope) -> HttpResponse:
    form = NewStudentForm(posted(request))
    if form.is_valid():
        entries = [enrolment.Entry.of_row(form.changes())]
        if not (known := enrolment.match(scope.students, entries)[0]):
            return redirect("student", scope.term.pk, enrolment.enrol(scope.term, entries).students[0].pk)
        form.add_error("student", f"That id or email belongs to {known} ({known.label}).")
    return scope.render(request, "courses/new_student.html", form=form)


@term_view()
def rename_section(request: HttpRequest, scope: TermScope) -> HttpResponse:
    form = RenameSectionForm(scope.term, posted(request))
    if not form.is_valid():
        return scope.render(request, "courses/rename_section.html", form=form)
    labels = scope.students.filter(section=form.cleaned_data["section"]).values_list("label", flat=True)
    details = {"section": form.cleaned_data["name"]}
    with holding(scope.term):
        enrolment.enrol(scope.term, [enrolment.Entry(label, details=details) for label in labels])
    messages.success(request, "Renamed.")
    return redirect("students", scope.term.pk)


@term_view(tutors=True)
@require_POST
def issue(request: HttpRequest, scope: TermScope) -> HttpResponse:
    """Issue new codes for one student, for everyone, or for those who have none."""
    students, batch = scope.students.select_for_update().only("term"), codes.new_batch()
    if "student" in request.POST:
        students = students.filter(pk__in=numbers(request, "student"))
    elif "everyone" not in request.POST:
        students = students.filter(code_hash="")
    with writing():
        if student_codes.issue_codes(list(students.order_by("pk")), codes.seed_of(request, batch)):
            return redirect("slips", scope.term.pk, batch)
    messages.info(request, "Nobody needs a code. If the codes are lost, you can replace them.")
    return redirect("students", scope.term.pk)


@term_view(tutors=True)
def slips(request: HttpRequest, scope: TermScope, batch: str) -> HttpResponse:
    """Show a batch of codes, to print or to download for a mail merge."""
    import polars as pl

    from forewarn.output import table_bytes

    address, students = link(request, reverse("enter")), scope.students.order_by("section", "label")
    rows = [
        {"student": s.label, "name": s.name, "email": s.email, "section": s.section}
        | {"code": code, "link": f"{address}join/{code}/"}
        for s, code in student_codes.issued_from(codes.seed_of(request, batch), students)
    ]
    table = table_bytes(pl.DataFrame(rows), "csv").decode() if rows else ""
    return scope.render(request, "courses/codes.html", slips=rows, table=table, address=address)


@term_view(tutors=True)
def student(request: HttpRequest, scope: TermScope, student_id: int) -> HttpResponse:
    person = get_object_or_404(scope.students, pk=student_id)
    if request.method == "POST" and not scope.is_instructor:
        raise PermissionDenied
    details = StudentForm(request.POST if "details" in request.POST else None, initial=vars(person))
    if not details.is_valid():
        return scope.render(request, "courses/student.html", student=person, details=details)
    with holding(scope.term, person):
        enrolment.enrol(scope.term, [enrolment.Entry(person.label, details=details.changes())])
    messages.success(request, "Saved.")
    return redirect("student", scope.term.pk, person.pk)


@term_view()
def merge(request: HttpRequest, scope: TermScope, student_id: int) -> HttpResponse:
    """Show the two records side by side, and merge them once staff confirm."""
    kept, typed = (
        get_object_or_404(scope.students, pk=student_id),
        request.GET.get("id", "").replace("\0", "").strip(),
    )
    duplicate = enrolment.find(scope.term, typed)
    if duplicate is None or duplicate == kept:
        messages.error(request, f"No other student of this term has the id or email “{typed}”.")
    elif request.method != "POST":
        return scope.render(request, "courses/merge.html", kept=kept, records=[kept, duplicate])
    else:
        with reporting(request):
            merging.merge(kept, duplicate)
            messages.success(request, f"The record of {duplicate.label} is now part of this one.")
    return redirect("student", scope.term.pk, kept.pk)
