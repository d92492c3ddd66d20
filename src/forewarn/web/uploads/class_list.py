"""The class list that is uploaded on the Students page."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from forewarn.errors import ForewarnError
from forewarn.web.courses.access import TermScope, term_view
from forewarn.web.courses.models import CourseTerm
from forewarn.web.courses.roster import RosterChange, check_size, enrol
from forewarn.web.site import background
from forewarn.web.site.database import writing
from forewarn.web.site.pages import posted
from forewarn.web.uploads.models import Appearance


class RosterForm(forms.Form):
    file = forms.FileField(
        label="Class list",
        help_text="CSV or Excel, with a student id and, if you have them, name, email and section.",
    )


def enrol_file(term_id: int, name: str, data: bytes) -> RosterChange:
    """A background job: `enrol` the students of an uploaded class list."""
    from forewarn.readers import read_roster

    table = read_roster(name, data)
    check_size(table.height)
    named = Appearance.objects.filter(student__term=term_id, student__label__in=table["student"].to_list())
    with writing():
        named.update(only_in_files=False)
        return enrol(CourseTerm.objects.get(pk=term_id), table.to_dicts())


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
