"""What staff type in about a student, and about the list and its message."""

from collections.abc import Sequence
from typing import Any

from django import forms

from forewarn.errors import ForewarnError
from forewarn.report import Template
from forewarn.report.wording import PLACEHOLDERS
from forewarn.web.courses.enrolment import MAX_STUDENTS
from forewarn.web.courses.models import Membership
from forewarn.web.follow_up.models import State


class FollowUpForm(forms.Form):
    state = forms.ChoiceField(choices=State.choices, widget=forms.RadioSelect({"class": "inline"}))
    owner = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)
    note = forms.CharField(
        label="Add a note",
        required=False,
        max_length=5000,
        widget=forms.Textarea({"rows": 3}),
        help_text="The student can ask to see it.",
    )

    def __init__(self, staff: Sequence[Membership], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        owners = [("", "The section's tutor, if it has one"), *((member.pk, str(member)) for member in staff)]
        self.fields["owner"].choices = owners  # type: ignore[attr-defined]


class PlanForm(forms.Form):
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
    message = forms.CharField(
        label="The message draft",
        max_length=10_000,
        required=False,
        widget=forms.Textarea({"rows": 17}),
        help_text=f"Filled in for each student: {', '.join(f'{{{name}}}' for name in PLACEHOLDERS)}. "
        "Empty it to get the standard wording back.",
    )
    finished = forms.BooleanField(label="This term is over, and later terms learn from it", required=False)

    def clean_message(self) -> str:
        try:
            return Template.parse(text, "The draft").text if (text := self.cleaned_data["message"]) else ""
        except ForewarnError as error:
            raise forms.ValidationError(str(error)) from error
