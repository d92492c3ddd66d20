"""Planning and opening a check test."""

from typing import Any

from django import forms

from forewarn.web.bank.coverage import ENOUGH_PER_UNIT
from forewarn.web.bank.models import Unit, Wording
from forewarn.web.checks.models import CheckTest, Timetable
from forewarn.web.checks.papers import MAX_LENGTH, fill, is_settled
from forewarn.web.courses.forms import MAX_WEEKS, section_choices
from forewarn.web.site.forms import NamedForm
from forewarn.words import count

MAX_DAYS = 14


class ExtraTimeForm(forms.Form):
    extra_time = forms.IntegerField(
        label="Extra time (%)", min_value=0, max_value=400, help_text="50 turns 10 minutes into 15."
    )


class CheckTestForm(NamedForm):
    """What a test asks is `settled`, and cannot be edited, once a section has been let in."""

    owner = "term"
    week = forms.IntegerField(min_value=1, max_value=MAX_WEEKS)
    unit = forms.ModelChoiceField(Unit.objects.none(), empty_label=None)
    length = forms.IntegerField(label="Questions", min_value=1, max_value=MAX_LENGTH)
    minutes = forms.IntegerField(min_value=1, max_value=240)
    homework_days = forms.IntegerField(
        label="Days open as homework",
        min_value=1,
        max_value=MAX_DAYS,
        required=False,
        help_text="Homework needs no room code. Leave this empty for a test in class.",
    )

    class Meta:
        model = CheckTest
        fields = [
            "name",
            "week",
            "unit",
            "length",
            "minutes",
            "homework_days",
            "adaptive",
            "same_questions",
            "by_hand",
        ]
        labels = {
            "same_questions": "Ask the same questions of sections that sit on different days",
            "by_hand": "Leave this test out of the timetable",
        }
        help_texts = {
            "adaptive": "Each student gets the unit's questions that tell most about them, one at a time. "
            f"A unit needs {ENOUGH_PER_UNIT} questions or more for that."
        }

    def __init__(self, data: Any, test: CheckTest) -> None:
        super().__init__(data, instance=test)
        self.settled = bool(test.pk) and is_settled(test)
        self.fields["unit"].queryset = test.term.course.units.all()  # type: ignore[attr-defined]
        for name in ("unit", "length", "adaptive"):
            self.fields[name].disabled = self.settled
        if len(test.term.sections()) < 2:
            del self.fields["same_questions"]
        if not Timetable.objects.filter(term=test.term).exists():
            del self.fields["by_hand"]

    def clean(self) -> None:
        unit, length = self.cleaned_data.get("unit"), self.cleaned_data.get("length")
        if unit and length and not self.settled:
            available = Wording.objects.askable().filter(question__unit=unit).count()
            if available < length:
                self.add_error("length", f"“{unit}” has only {count(available, 'question')} to ask.")

    def save(self, commit: bool = True) -> Any:
        if not self.settled:
            fill(self.instance)
        return super().save(commit)


class OpenForm(forms.Form):
    sections = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple({"class": "inline"}),
        error_messages={"required": "Tick the sections that are in the room."},
    )
    minutes = forms.IntegerField(
        label="Minutes in which to start",
        min_value=1,
        max_value=MAX_DAYS * 24 * 60,
        initial=15,
        help_text="Each student's own clock runs from when they start.",
    )
    days = forms.IntegerField(label="Days in which to start", min_value=1, max_value=MAX_DAYS)

    def __init__(self, test: CheckTest, sections: list[str], data: Any = None) -> None:
        choices = section_choices(sections)
        ticked = [value for value, _ in choices] if len(choices) == 1 or test.homework_days else []
        super().__init__(data, initial={"sections": ticked, "days": test.homework_days})
        self.fields["sections"].choices = choices  # type: ignore[attr-defined]
        if sections == [""]:
            self.fields["sections"].widget = forms.MultipleHiddenInput()
        del self.fields["minutes" if test.homework_days else "days"]

    def window(self) -> int:
        """Give the minutes in which to start."""
        return int(self.cleaned_data.get("minutes") or self.cleaned_data["days"] * 24 * 60)

    def clean_sections(self) -> list[str]:
        return [value[1:] for value in self.cleaned_data["sections"]]
