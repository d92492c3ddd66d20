"""Writing and importing questions."""

from typing import Any

from django import forms

from forewarn.errors import ForewarnError
from forewarn.questions import text
from forewarn.questions.formats import Draft
from forewarn.web.bank import editing
from forewarn.web.bank.models import Unit, Wording
from forewarn.web.site.forms import NamedForm


class UnitForm(NamedForm):
    owner = "course"

    class Meta:
        model = Unit
        fields = ["name"]


class ImportForm(forms.Form):
    file = forms.FileField(label="Question file", help_text="GIFT or Moodle XML.")
    unit = forms.CharField(
        max_length=200,
        required=False,
        help_text="Leave it empty to make a unit of each category in the file.",
    )


class QuestionForm(forms.Form):
    """Once valid, `wording` is the question as students would see it."""

    unit = forms.CharField(max_length=200, widget=forms.TextInput({"list": "units"}))
    title = forms.CharField(max_length=200, required=False, help_text="Only staff see it.")
    text = forms.CharField(label="Question", widget=forms.Textarea({"rows": 4}))
    explanation = forms.CharField(
        label="Worked answer",
        required=False,
        help_text="Students see it once you release the results.",
        widget=forms.Textarea({"rows": 3}),
    )
    shuffle = forms.BooleanField(label="Shuffle the options", required=False, initial=True)
    retired = forms.BooleanField(label="Retire: do not ask it again", required=False)

    def __init__(self, old: Wording | None, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.markup: text.Markup = "html" if old and old.markup == "html" else "markdown"
        options, credits = (old.options, old.credits) if old else ([], [])
        self.credits = dict(enumerate(credits))
        self.slots = range(min(max(5, len(options) + 1), editing.MAX_OPTIONS))
        for slot in self.slots:
            self.fields[f"option{slot}"] = forms.CharField(
                label=f"Option {slot + 1}",
                required=False,
                initial=options[slot] if slot < len(options) else "",
                widget=forms.Textarea({"rows": 1}),
            )
            right = self.credits.get(slot) == 1
            self.fields[f"right{slot}"] = forms.BooleanField(label="Right", required=False, initial=right)

    def options(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"option{slot}"], self[f"right{slot}"]) for slot in self.slots]

    def clean(self) -> None:
        given = self.cleaned_data
        if "text" not in given:
            return
        used = [slot for slot in self.slots if given.get(f"option{slot}")]
        right = [place for place, slot in enumerate(used) if given[f"right{slot}"]]
        draft = Draft(
            title=given.get("title") or text.plain(given["text"][:1000], self.markup)[:60],
            text=given["text"],
            options=[given[f"option{slot}"] for slot in used],
            credits=editing.key_with([self.credits.get(slot, 0.0) for slot in used], right),
            explanation=given.get("explanation", ""),
            markup=self.markup,
            shuffle=given["shuffle"],
        )
        try:
            self.wording, given["title"] = editing.wording_of(draft), draft.title
        except ForewarnError as error:
            raise forms.ValidationError(str(error)) from error
