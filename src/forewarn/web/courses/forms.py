"""What staff type in about a course, a term, a colleague or a student."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import get_language_info

from forewarn.language import LANGUAGES
from forewarn.web.courses.enrolment import MAX_STUDENTS
from forewarn.web.courses.models import CourseTerm, Membership, Role
from forewarn.web.site.forms import ChangesForm, NamedForm
from forewarn.words import natural_key

MAX_WEEKS = 60


def section_choices(sections: list[str], prefix: object = "") -> list[tuple[str, str]]:
    """A form takes an empty value for no choice, so every section's value gets a prefix."""
    return [(f"{prefix}:{name}", name or "No section") for name in sections]


class TermForm(NamedForm):
    owner = "course"
    weeks = forms.IntegerField(
        label="Teaching weeks", min_value=1, max_value=MAX_WEEKS, required=False, help_text="If you know."
    )

    class Meta:
        model = CourseTerm
        fields = ["name", "start", "weeks"]
        labels = {"name": "Term", "start": "First day"}
        help_texts = {"name": "For example, Spring 2027.", "start": "A term learns from those before it."}
        widgets = {"start": forms.DateInput({"type": "date"}, "%Y-%m-%d")}


class TermSettingsForm(ChangesForm, TermForm):
    pass


class NextTermForm(TermForm):
    finish_previous = forms.BooleanField(
        label="The term before it is over",
        required=False,
        help_text="The new term then learns from its exam results. You can also finish it later.",
    )
    copy_tests = forms.BooleanField(
        label="Copy the check tests of the term before", required=False, initial=True
    )


class ListSizeForm(forms.Form):
    capacity = forms.IntegerField(
        label="Students whom your staff can contact in a week",
        min_value=1,
        max_value=MAX_STUDENTS,
        required=False,
        help_text="The list is this long. Left empty, it holds as many as are expected to fail.",
    )
    expected_failures = forms.IntegerField(
        label="Per cent of the class who usually fail",
        min_value=1,
        max_value=99,
        required=False,
        help_text="It matters most when there is no past term. Left empty, 20 is assumed.",
    )


class CourseForm(TermForm, ListSizeForm):
    course_name = forms.CharField(label="Course", max_length=200, help_text="For example, Calculus I.")
    field_order = ["course_name"]


class LanguageForm(forms.Form):
    language = forms.ChoiceField(
        required=False,
        choices=[("", "Each student's browser decides")]
        + [(code, get_language_info(code)["name"]) for code in LANGUAGES],
        help_text="For students' pages and the standard messages. Your questions stay as you wrote them.",
    )


class RoleForm(forms.Form):
    """Once valid, `sections` holds pairs of a term's id and a section."""

    role = forms.ChoiceField(
        choices=[
            (Role.TUTOR, "Tutor: sees only some sections"),
            (Role.INSTRUCTOR, "Instructor: everything"),
            (Role.SUPPORT, "Support, such as a mathematics centre: sees only students referred to it"),
        ],
        initial=Role.TUTOR,
        widget=forms.RadioSelect,
    )
    sections = forms.MultipleChoiceField(
        label="A tutor's sections", required=False, widget=forms.CheckboxSelectMultiple({"class": "by-term"})
    )

    def __init__(self, terms: Iterable[CourseTerm], data: Any, member: Membership | None = None) -> None:
        held = list(member.tutored.values_list("term", "section")) if member else []
        initial = {"role": member.role, "sections": [f"{t}:{name}" for t, name in held]} if member else {}
        super().__init__(data, initial=initial)
        self.fields["sections"].show_hidden_initial, groups = True, []
        for term in terms:
            if names := {*term.sections(), *(name for t, name in held if t == term.pk)}:
                groups.append((term.name, section_choices(sorted(names, key=natural_key), term.pk)))
        self.fields["sections"].choices = groups  # type: ignore[attr-defined]

    def clean_sections(self) -> list[tuple[int, str]]:
        if self.cleaned_data.get("role") != Role.TUTOR:
            return []
        field: Any = self.fields["sections"]
        # A colleague's change since the page was shown stays.
        shown, ticked = (
            set(field.hidden_widget().value_from_datadict(self.data, {}, "initial-sections")),
            set(self.cleaned_data["sections"]),
        )
        if not (chosen := set(self.initial.get("sections", ())) - (shown - ticked) | (ticked - shown)):
            raise forms.ValidationError("Tick the tutor's sections. They come from the term's class list.")
        return [(int(term), name) for term, name in (value.split(":", 1) for value in sorted(chosen))]


class InvitationForm(RoleForm):
    note = forms.CharField(label="Who it is for", max_length=200)
    field_order = ["note"]


class StudentForm(ChangesForm):
    name = forms.CharField(max_length=200, required=False)
    email = forms.CharField(max_length=200, required=False)
    section = forms.CharField(max_length=200, required=False)
    joined_week = forms.IntegerField(
        label="Joined in week",
        min_value=0,
        max_value=MAX_WEEKS,
        required=False,
        help_text="Quizzes before that week are not absences.",
    )
    left_week = forms.IntegerField(label="Gone from week", min_value=0, max_value=MAX_WEEKS, required=False)


class RenameSectionForm(forms.Form):
    section = forms.ChoiceField()
    name = forms.CharField(label="New name", max_length=200)

    def __init__(self, term: CourseTerm, data: Any = None) -> None:
        super().__init__(data)
        self.sections = term.sections()
        self.fields["section"].choices = section_choices(self.sections)  # type: ignore[attr-defined]

    def clean_section(self) -> str:
        return str(self.cleaned_data["section"][1:])

    def clean_name(self) -> str:
        if self.cleaned_data["name"] in self.sections:
            raise forms.ValidationError("The term already has a section with that name.")
        return str(self.cleaned_data["name"])


class NewStudentForm(StudentForm):
    student = forms.CharField(label="Student id", max_length=200)
    field_order = ["student"]
