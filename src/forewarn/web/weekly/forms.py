"""What staff type in during the week."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from forewarn.errors import ForewarnError, InputError
from forewarn.readers.config import Config
from forewarn.readers.limits import MAX_WEEK
from forewarn.report import Template
from forewarn.report.wording import PLACEHOLDERS
from forewarn.web.models import Membership
from forewarn.web.roster import MAX_STUDENTS
from forewarn.web.weekly.answers import Answers, label, nested, overlaid, spoken
from forewarn.web.weekly.models import Contents, State
from forewarn.web.weekly.uploads import Edits


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class DropForm(forms.Form):
    dropped = forms.Field(
        widget=SeveralFiles({"class": "drop"}),
        label="Choose files, or drop them here",
        help_text="As they were downloaded: CSV, Excel or a zip. Several at once is fine.",
        error_messages={"required": "Choose a file first."},
    )
    holds = forms.ChoiceField(
        label="What they hold", choices=Contents.choices, initial=Contents.QUIZZES, widget=forms.RadioSelect
    )
    field_order = ["holds"]

    def edits(self) -> Edits:
        files = self.cleaned_data["dropped"] or []
        dropped = [(file.name or "upload", file.read()) for file in files]
        return Edits(dropped, self.cleaned_data["holds"] or Contents.QUIZZES)


class PastTermForm(DropForm):
    name = forms.CharField(label="The term's name", max_length=200, initial="Last year")
    holds = forms.ChoiceField(choices=Contents.choices, required=False, widget=forms.HiddenInput)
    field_order = ["name"]


class PreviewForm(DropForm):
    """The questions that the readers raised, and whatever else can be said about the files."""

    KINDS = [("check", "Quiz"), ("midterm", "Midterm"), ("practice", "Practice: leave out")]
    holds = forms.ChoiceField(label="What they hold", choices=Contents.choices, required=False)

    def __init__(self, findings: Mapping[str, Any], *args: Any) -> None:
        super().__init__(*args)
        self.findings = findings
        self.fields["dropped"].required = False
        self.paths: dict[str, Sequence[str]] = {}
        self.questions = [self._question(place, each) for place, each in enumerate(findings["questions"])]
        self.uploaded = [(file, self._holds(file)) for file in findings["files"]]
        self.quizzes = [self._quiz(place, quiz) for place, quiz in enumerate(findings.get("quizzes", ()))]
        self.given = [self._given(place, answer) for place, answer in enumerate(findings["answers"])]

    def clean(self) -> None:
        for name, answer in list(self._answers()):
            try:
                Config.of(answer)
            except InputError as error:
                self.add_error(name, error.remedy)

    def edits(self) -> Edits:
        answers: Answers = {}
        for _, answer in self._answers():
            answers = overlaid(answers, answer)
        sent = [(file["id"], field.name) for file, field in self.uploaded if field.name in self.data]
        holds = {key: self.cleaned_data[name] for key, name in sent if name in self.changed_data}
        dropped = super().edits()
        return Edits(dropped.dropped, dropped.dropped_hold, holds, answers)

    def _answers(self) -> list[tuple[str, Answers]]:
        changed = [name for name in self.changed_data if name in self.data and name in self.cleaned_data]
        values = {name: self.cleaned_data[name] for name in changed if name in self.paths}
        return [(name, nested(self.paths[name], None if v == "" else v)) for name, v in values.items()]

    def _add(self, name: str, path: Sequence[str], field: forms.Field) -> forms.BoundField:
        self.fields[name], self.paths[name] = field, path
        return self[name]

    def _question(
        self, place: int, question: Mapping[str, Any]
    ) -> tuple[Mapping[str, Any], forms.BoundField]:
        options = {"label": label(question["path"]), "required": False}
        if candidates := question["candidates"]:
            field: forms.Field = forms.TypedChoiceField(
                choices=[("", "Choose…"), *((str(at), spoken(each)) for at, each in enumerate(candidates))],
                coerce=lambda at: candidates[int(at)],
                **options,  # type: ignore[arg-type]
            )
        else:
            field = forms.CharField(max_length=200, **options)  # type: ignore[arg-type]
        return question, self._add(f"question-{place}", question["path"], field)

    def _holds(self, file: Mapping[str, Any]) -> forms.BoundField:
        name = f"file-{file['id']}"
        self.fields[name] = forms.ChoiceField(
            choices=[*Contents.choices, ("", "Leave this file out")],
            initial=file["holds"],
            required=False,
            widget=forms.Select({"aria-label": f"What {file['name']} holds"}),
        )
        return self[name]

    def _quiz(self, place: int, quiz: Mapping[str, Any]) -> tuple[Mapping[str, Any], list[forms.BoundField]]:
        fields = {
            "week": forms.IntegerField(min_value=1, max_value=MAX_WEEK, required=False),
            "kind": forms.ChoiceField(choices=self.KINDS, required=False),
            "topic": forms.CharField(max_length=200, required=False),
        }
        for key, field in fields.items():
            field.initial, field.widget.attrs["aria-label"] = quiz[key], f"{quiz['name']}: {key}"
        return quiz, [self._add(f"quiz-{place}-{k}", ("quiz", quiz["name"], k), f) for k, f in fields.items()]

    def _given(self, place: int, answer: Mapping[str, Any]) -> forms.BoundField:
        field = forms.CharField(
            label=answer["label"], initial=answer["value"], required=False, max_length=2000
        )
        return self._add(f"given-{place}", answer["path"], field)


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
        widget=forms.Textarea({"rows": 14}),
        help_text=f"Filled in for each student: {', '.join(f'{{{name}}}' for name in PLACEHOLDERS)}. "
        "Empty it to get the standard wording back.",
    )
    finished = forms.BooleanField(label="This term is over, and later terms learn from it", required=False)

    def clean_message(self) -> str:
        try:
            return Template.parse(text, "The draft").text if (text := self.cleaned_data["message"]) else ""
        except ForewarnError as error:
            raise forms.ValidationError(str(error)) from error
