"""What staff type in about a student, and about the list and its message."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from django import forms
from django.utils import timezone

from forewarn.errors import ForewarnError
from forewarn.report import Template
from forewarn.report.wording import Reason
from forewarn.web.courses.forms import ListSizeForm
from forewarn.web.courses.models import Membership
from forewarn.web.follow_up.models import ContactState, Outcome
from forewarn.web.site.forms import ChangesForm

LONGEST_NOTE = 5000


class FollowUpForm(ChangesForm):
    state = forms.ChoiceField(
        choices=ContactState.choices, required=False, widget=forms.RadioSelect({"class": "inline"})
    )
    outcome = forms.ChoiceField(
        label="What came of it", choices=[("", "Nothing new"), *Outcome.choices], required=False
    )
    next_date = forms.DateField(
        required=False,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        help_text="They come back to the list on that day.",
    )
    referred_to = forms.TypedChoiceField(
        label="Refer to",
        coerce=int,
        empty_value=None,
        required=False,
        help_text="They see the student's name and address, but no risk, marks or notes.",
    )
    owner = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)
    note = forms.CharField(
        label="Add a note",
        required=False,
        max_length=LONGEST_NOTE,
        widget=forms.Textarea({"rows": 3}),
        help_text="The student can ask to see it.",
    )

    def __init__(self, staff: Sequence[Membership], support: Sequence[Membership], **kwargs: Any) -> None:
        """A lecturer who works alone is asked for no owner and no referral."""
        super().__init__(**kwargs)
        centres = [("", "Nobody"), *((member.pk, str(member)) for member in support)]
        self.fields["referred_to"].choices = centres  # type: ignore[attr-defined]
        owners = [("", "The section's tutor, if it has one"), *((member.pk, str(member)) for member in staff)]
        self.fields["owner"].choices = owners  # type: ignore[attr-defined]
        for name, is_needed in (("owner", len(staff) > 1), ("referred_to", support)):
            if not is_needed:
                del self.fields[name]


class NoteForm(forms.Form):
    text = forms.CharField(required=False, max_length=LONGEST_NOTE)


class WordingField(forms.CharField):
    def __init__(self, label: str) -> None:
        super().__init__(label=label, max_length=10_000, required=False, widget=forms.Textarea({"rows": 17}))

    def clean(self, value: Any) -> str:
        try:
            return Template.parse(text, "The draft").text if (text := super().clean(value)) else ""
        except ForewarnError as error:
            raise forms.ValidationError(str(error)) from error


class PlanForm(ChangesForm, ListSizeForm):
    message = WordingField("To a student who is struggling")
    absent_message = WordingField("To a student who was absent")
    no_work_message = WordingField("To a student with no work at all")
    improved_message = WordingField("To a student who has improved")
    reminder_message = WordingField("To a student who was contacted before")
    finished = forms.BooleanField(label="This term is over, and later terms learn from it", required=False)


class LetterForm(forms.Form):
    """One message of a batch. `seen` stands for what its page showed of the student.

    It was drafted from the list of `week`, which gave the student this `risk` and rested on these `uploads`.
    """

    include = forms.BooleanField(required=False)
    subject = forms.CharField(max_length=500)
    body = forms.CharField(max_length=20_000)
    reason = forms.ChoiceField(choices=[(reason, reason) for reason in Reason])
    seen = forms.CharField()
    week = forms.IntegerField()
    risk = forms.FloatField()
    uploads = forms.CharField(required=False)


class VisitForm(forms.Form):
    day = forms.DateField(label="Day of the visit", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))

    def clean_day(self) -> date:
        day: date = self.cleaned_data["day"]
        # East of the server's time zone it may be tomorrow already.
        if not -1 <= (timezone.localdate() - day).days <= 366:
            raise forms.ValidationError("Choose a day within the past year.")
        return day


class LotteryForm(forms.Form):
    approved = forms.BooleanField(label="My institution has approved this, or does not need to")
