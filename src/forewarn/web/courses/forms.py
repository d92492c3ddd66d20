"""What staff type in about a course, a term, a colleague or a student."""

from typing import Any

from django import forms

from forewarn.web.courses.enrolment import DETAILS
from forewarn.web.courses.models import Role

MAX_WEEKS = 60


def section_choices(sections: list[str]) -> list[tuple[str, str]]:
    """A form takes an empty value for no choice, so every section's value gets a prefix."""
    return [(f":{name}", name or "No section") for name in sections]


class TermForm(forms.Form):
    name = forms.CharField(label="Term", max_length=200, help_text="For example, Spring 2027.")
    weeks = forms.IntegerField(
        label="Teaching weeks", min_value=1, max_value=MAX_WEEKS, required=False, help_text="If you know."
    )


class NextTermForm(TermForm):
    copy = forms.BooleanField(label="Start with the latest term's check tests", required=False, initial=True)


class CourseForm(TermForm):
    course = forms.CharField(max_length=200, help_text="For example, Calculus I.")
    field_order = ["course"]


class RoleForm(forms.Form):
    role = forms.ChoiceField(
        choices=[(Role.TUTOR, "Tutor: sees only some sections"), (Role.INSTRUCTOR, "Instructor: everything")],
        initial=Role.TUTOR,
        widget=forms.RadioSelect,
    )
    sections = forms.MultipleChoiceField(
        label="A tutor's sections", required=False, widget=forms.CheckboxSelectMultiple({"class": "inline"})
    )

    def __init__(self, sections: list[str], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["sections"].choices = section_choices(sections)  # type: ignore[attr-defined]

    def clean_sections(self) -> list[str]:
        if self.cleaned_data.get("role") != Role.TUTOR:
            return []
        if not self.cleaned_data["sections"]:
            raise forms.ValidationError("Tick the tutor's sections. They come from the class list.")
        return [value[1:] for value in self.cleaned_data["sections"]]


class InvitationForm(RoleForm):
    note = forms.CharField(label="Who it is for", max_length=200)
    field_order = ["note"]


class StudentForm(forms.Form):
    """Once valid, `changes` has the details that its user changed, so a colleague's edit of others stays."""

    name = forms.CharField(max_length=200, required=False)
    email = forms.CharField(max_length=200, required=False)
    section = forms.CharField(max_length=200, required=False)
    joined_week = forms.IntegerField(label="Joined in week", min_value=0, max_value=MAX_WEEKS, required=False)
    left_week = forms.IntegerField(label="Gone from week", min_value=0, max_value=MAX_WEEKS, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.show_hidden_initial = not self.is_bound or f"initial-{name}" in self.data

    @property
    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data if name in DETAILS}


class NewStudentForm(StudentForm):
    student = forms.CharField(label="Student id", max_length=200)
    field_order = ["student"]
