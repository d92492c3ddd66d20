"""The class list that is uploaded on the Students page."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from forewarn.errors import ForewarnError
from forewarn.web.courses.access import TermScope, term_view
from forewarn.web.courses.enrolment import Entry, enrol
from forewarn.web.courses.models import CourseTerm
from forewarn.web.site import background
from forewarn.web.site.database import writing
from forewarn.web.site.pages import posted
from forewarn.web.uploads.models import ImportedStudent
from forewarn.words import count, listing


class RosterForm(forms.Form):
    file = forms.FileField(
        label="Class list",
        help_text="CSV or Excel, with a student id and, if you have them, name, email and section.",
    )


def enrol_file(term_id: int, name: str, data: bytes) -> str:
    """A background job: enrol the students of an uploaded class list, and say what changed."""
    from forewarn.readers import read_roster

    term, entries = (
        CourseTerm.objects.get(pk=term_id),
        [*map(Entry.of_row, read_roster(name, data).to_dicts())],
    )
    with writing():
        enrolled = enrol(term, entries)
        named = {student.pk for student in enrolled.students}
        ImportedStudent.objects.filter(student__in=named).update(only_in_files=False)
    summary = f"Added {count(len(enrolled.added), 'student')} and updated {len(enrolled.changed):,}."
    if missing := listing([str(student) for student in term.students.all() if student.pk not in named]):
        summary += (
            f" Not in this file, and kept: {missing}. If someone has left, give the week on their page."
        )
    return summary


@term_view()
def upload(request: HttpRequest, scope: TermScope) -> HttpResponse:
    form = RosterForm(posted(request), request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            change = background.call(enrol_file, scope.term.pk, file.name, file.read())
        except ForewarnError as error:
            form.add_error("file", str(error))
        else:
            messages.success(request, str(change))
            return redirect("students", scope.term.pk)
    return scope.render(request, "uploads/upload_roster.html", form=form)
