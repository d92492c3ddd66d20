"""Writing and importing questions."""

from typing import Any

from django import forms
from django.http import QueryDict
from msgspec.structs import replace

from forewarn import questions
from forewarn.errors import ForewarnError
from forewarn.questions import model, text
from forewarn.questions.checking import MAX_PARTS, check_meaning
from forewarn.questions.formats.plain import read_question, write_question
from forewarn.web.bank.models import LEVELS, Unit
from forewarn.web.bank.part_form import USUAL_FORM, PartForm, initial_of, unix
from forewarn.web.site.forms import NamedForm

_NEW_PART = {"kind": "choice", "shuffle": "on", "form": USUAL_FORM}


class UnitForm(NamedForm):
    owner = "course"

    class Meta:
        model = Unit
        fields = ["name"]


class ImportForm(forms.Form):
    file = forms.FileField(
        label="Question file",
        help_text="Moodle XML, GIFT, a Canvas QTI zip, a spreadsheet, or Forewarn's own text.",
    )
    unit = forms.CharField(
        max_length=200,
        required=False,
        help_text="Leave it empty to make a unit of each category in the file.",
    )


class QuestionForm(forms.Form):
    """Once valid, `question` has been tried on every seed. `parts` has a form for each of its answers."""

    unit = forms.CharField(max_length=200, widget=forms.TextInput({"list": "units"}))
    title = forms.CharField(max_length=200, required=False, help_text="Only staff see it.")
    text = forms.CharField(label="Question", widget=forms.Textarea({"rows": 4}))
    numbers = forms.CharField(
        label="Parameters and conditions",
        required=False,
        widget=forms.Textarea({"rows": 4, "class": "code", "spellcheck": "false"}),
    )
    explanation = forms.CharField(
        label="Worked answer",
        required=False,
        help_text="Students see it once you release the results.",
        widget=forms.Textarea({"rows": 3}),
    )
    level = forms.TypedChoiceField(
        label="How hard is it?",
        choices=[("", "Not sure"), *LEVELS.items()],
        coerce=int,
        empty_value=None,
        required=False,
        help_text="Adaptive tests go by your guess until 30 students have answered.",
    )
    retired = forms.BooleanField(label="Retire: do not ask it again", required=False)

    def __init__(self, old: model.Question | None, data: QueryDict | None, initial: dict[str, Any]) -> None:
        self.before, self.old = old, old.parts if old else ()
        self.markup = old.markup if old else "markdown"
        if old:
            initial = initial | {"text": old.text, "explanation": old.explanation, "numbers": _numbers(old)}
        values = [initial_of(part) for part in self.old] or [_NEW_PART]
        more = data.get("more") if data else None
        if data:
            count = 1 + sum(f"p{n}-kind" in data for n in range(2, MAX_PARTS + 1))
            values = [{}] * count
            if more == "part" and count < MAX_PARTS:
                data, values = data.copy(), [*values, {}]
                data.update({f"p{count + 1}-{name}": value for name, value in _NEW_PART.items()})
        super().__init__(data, initial=initial)
        self.parts = [
            PartForm(data, each, place, 3 if more == "rows" else 1) for place, each in enumerate(values)
        ]

    def clean(self) -> None:
        given = self.cleaned_data
        if not all(form.is_valid() for form in self.parts):
            raise forms.ValidationError("One of the answer's fields needs mending.")
        if "text" not in given or "numbers" not in given:
            return
        try:
            made = (
                form.part(self.old[n] if n < len(self.old) else None) for n, form in enumerate(self.parts)
            )
            self.question = replace(
                _with_numbers(given["numbers"]),
                text=unix(given["text"]),
                parts=tuple(part for part in made if part),
                explanation=unix(given.get("explanation", "")),
                markup=self.markup,
            )
            check_meaning(self.question, self.before)
            questions.check(self.question)
        except ForewarnError as error:
            raise forms.ValidationError(str(error)) from error
        given["title"] = given.get("title") or text.plain(given["text"][:1000], self.markup)[:60]


def _numbers(question: model.Question) -> str:
    """Write a question's parameters as the text format does."""
    return write_question(replace(question, text="", parts=(), explanation="", markup="markdown")).strip()


def _with_numbers(lines: str) -> model.Question:
    """Read such lines, as those of a question whose text is one term."""
    question = read_question(f"{lines}\n@{{0}}\nnumber: 0")
    if question.text != "@{0}" or len(question.parts) > 1:
        raise ForewarnError(
            f"“{question.text.splitlines()[0][:60]}” is not understood among the parameters.\n"
            "Write lines such as “let a = 2..9” and “where a != b”."
        )
    return question
