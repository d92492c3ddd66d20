"""The form under a preview: the readers' questions, and whatever else can be said about the files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django import forms

from forewarn.errors import ForewarnError, InputError
from forewarn.readers import Notice, Question
from forewarn.readers.config import Config
from forewarn.readers.tables.limits import MAX_WEEK
from forewarn.web.uploads.answers import Answers, label, nested, overlaid
from forewarn.web.uploads.forms import DropForm
from forewarn.web.uploads.jobs import Edits
from forewarn.web.uploads.models import Contents

Found = Mapping[str, Any]
_KINDS = [("check", "Quiz"), ("midterm", "Midterm"), ("practice", "Leave out")]
_OUTCOMES = [("", "As the files say"), ("exam", "The final exam"), ("course", "The course")]
_OTHER_HELP = {
    "pass_mark": "Such as 50, or 40%.",
    "exam": "Its heading in the gradebook.",
    "start": "Such as 2026-09-14. It puts dated quizzes in their weeks.",
    "encoding": "Only if names look garbled: utf-8, cp1252, cp932.",
}


class PreviewForm(DropForm):
    """Each field that sets something has its keys of term.toml in `paths`."""

    holds = forms.ChoiceField(label="What they hold", choices=Contents.choices, required=False)
    marks_of = forms.CharField(label="Set the full marks of", help_text="A quiz's name.", required=False)
    marks = forms.FloatField(label="Its full marks", required=False)

    def __init__(self, findings: Found, *args: Any) -> None:
        super().__init__(*args)
        self.fields["dropped"].required = False
        self.paths: dict[str, Sequence[str]] = {}
        self.asked: dict[str, Question] = {}
        self.questions = [self._question(place, each) for place, each in enumerate(findings["questions"])]
        self.uploaded = [(file, self._holds(file) if file["is_new"] else None) for file in findings["files"]]
        self.quizzes = [self._quiz(place, quiz) for place, quiz in enumerate(findings.get("quizzes", ()))]
        self.given = [self._given(place, answer) for place, answer in enumerate(findings["answers"])]
        self.others = [*self._others(), self["marks_of"], self["marks"]]

    def clean(self) -> None:
        for name, answer in list(self._answers()):
            try:
                Config.of(answer)
            except InputError as error:
                self.add_error(name, error.remedy)

    def has_changed(self) -> bool:
        return self.is_bound and (not self.is_valid() or bool(self.files) or any(self._answers()))

    def edits(self) -> Edits:
        answers: Answers = {}
        for _, answer in self._answers():
            answers = overlaid(answers, answer)
        changed = [(file, field) for file, field in self.uploaded if field and field.name in self._changed()]
        holds = {file["id"]: self.cleaned_data[field.name] for file, field in changed}
        return replace(super().edits(), holds=holds, answers=answers)

    def _changed(self) -> list[str]:
        return [name for name in self.changed_data if name in self.data and name in self.cleaned_data]

    def _answers(self) -> Iterator[tuple[str, Answers]]:
        for name in self._changed():
            value = self.cleaned_data[name]
            if name in self.asked:
                with suppress(ForewarnError, KeyError):
                    yield name, dict(self.asked[name].changes(value))
            elif name in self.paths:
                yield name, nested(self.paths[name], None if value == "" else value)
            elif name == "marks" and (quiz := self.cleaned_data.get("marks_of")):
                yield name, nested(("quiz", quiz.strip('"'), "max_score"), value)

    def _add(self, name: str, path: Sequence[str], field: forms.Field) -> forms.BoundField:
        field.required, field.label = False, label(path)
        self.fields[name], self.paths[name] = field, path
        return self[name]

    def _question(self, place: int, question: Found) -> tuple[Found, forms.BoundField]:
        name, typed = f"question-{place}", [tuple(setting) for setting in question["typed"]]
        self.asked[name] = Question("", Notice(""), question["options"], None, (*typed,), question["base"])
        choices = [("", "Choose…"), *((option, option) for option in question["options"])]
        field = forms.CharField(max_length=200) if typed else forms.ChoiceField(choices=choices)
        return question, self._add(name, typed[0] if len(typed) == 1 else ("answer",), field)

    def _holds(self, file: Found) -> forms.BoundField:
        name = f"file-{file['id']}"
        self.fields[name] = forms.ChoiceField(
            choices=[*Contents.choices, ("", "Leave this file out")],
            initial=file["holds"],
            required=False,
            widget=forms.Select({"aria-label": f"What {file['name']} holds"}),
        )
        return self[name]

    def _quiz(self, place: int, quiz: Found) -> tuple[Found, list[forms.BoundField]]:
        fields = {
            "week": forms.IntegerField(min_value=1, max_value=MAX_WEEK),
            "kind": forms.ChoiceField(choices=_KINDS),
            "topic": forms.CharField(max_length=200),
        }
        for key, field in fields.items():
            field.initial, field.widget.attrs["aria-label"] = quiz[key], f"{quiz['name']}: {key}"
        return quiz, [self._add(f"quiz-{place}-{k}", ("quiz", quiz["name"], k), f) for k, f in fields.items()]

    def _given(self, place: int, answer: Found) -> forms.BoundField:
        field = forms.CharField(initial=answer["value"], max_length=2000)
        return self._add(f"given-{place}", answer["path"], field)

    def _others(self) -> list[forms.BoundField]:
        fields: dict[str, forms.Field] = {
            key: forms.CharField(max_length=200, help_text=text) for key, text in _OTHER_HELP.items()
        }
        fields["outcome"] = forms.ChoiceField(choices=_OUTCOMES)
        taken = {tuple(path) for path in self.paths.values()}
        return [self._add(key, (key,), field) for key, field in fields.items() if (key,) not in taken]
