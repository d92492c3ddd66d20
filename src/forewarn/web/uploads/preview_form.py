"""The form of a preview: the questions, each file's and column's role, and what holds for the whole term."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import capfirst

from forewarn.readers.tables.limits import MAX_WEEK
from forewarn.web.courses.enrolment import LAST_WEEK
from forewarn.web.uploads.edits import Edits
from forewarn.web.uploads.forms import DropForm
from forewarn.web.uploads.models import Contents

COLUMNS_ON_A_PAGE = 400
JOINERS_SHOWN = 100
ROLES = {
    "id": "Student id",
    "name": "Name",
    "email": "Email",
    "section": "Section",
    "quiz": "Quiz",
    "question": "Question of a quiz",
    "midterm": "Midterm",
    "practice": "Practice",
    "exam": "Final exam",
    "total": "A total",
    "ignored": "Leave out",
}
_WORK = ("quiz", "midterm", "practice")
_TYPED = {"week": "Week", "pass_mark": "Pass mark", "not_students": "Ids of the staff", "id": "Heading"}
_ATTEMPTS = {"first": "The first", "best": "The best", "last": "The last"}
# The settings for the whole term, each with its label and either its choices or a line of help.
_SETTINGS: dict[str, tuple[str, dict[str, str] | str]] = {
    "pass_mark": ("Pass mark of the exam", "Such as 50, or 40%."),
    "pass_grade": ("Lowest passing grade", "If the results are letters."),
    "exam_out_of": ("The exam is out of", ""),
    "outcome": ("The results are about", {"exam": "The final exam", "course": "The course"}),
    "no_result": ("Students with no result", {"stayed away": "Stayed away", "unknown": "Are unknown"}),
    "attempt": ("The attempt at a quiz that counts", _ATTEMPTS),
    "start": ("First day of teaching", "Such as 2026-09-14. It puts dated quizzes in their weeks."),
    "encoding": ("The files' encoding", "Only if names look garbled: utf-8, cp1252, cp932."),
}


def _text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value or "")


class _Plain(forms.Widget):
    """A select or an input that is drawn without a template, which is too slow for hundreds of columns."""

    choices: list[tuple[str, str]] | None = None

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        about = format_html('name="{}" aria-label="{}"', name, self.attrs["aria-label"])
        if self.choices is None:
            return format_html('<input {} value="{}">', about, _text(value))
        options = ((key, " selected" * (key == value), label) for key, label in self.choices)
        return format_html(
            "<select {}>{}</select>", about, format_html_join("", '<option value="{}"{}>{}', options)
        )


class PreviewForm(DropForm):
    """Only the fields that the teacher has changed become edits."""

    holds = forms.ChoiceField(label="What they hold", choices=Contents.choices, required=False)

    def __init__(self, found: Mapping[str, Any], page: str | None, *args: Any) -> None:
        super().__init__(*args)
        self.fields["dropped"].required, self.found = False, found
        self.fields["holds"].initial = found.get("faulty", {}).get("holds")
        if quiz := found.get("full_marks_of"):
            self._add("marks", forms.FloatField(label=f"Or give the full marks of {quiz}"))
        self.questions = [(each, self._question(f"q{n}", each)) for n, each in enumerate(found["questions"])]
        self.answered = [
            (each, self._add(f"again{n}", forms.BooleanField(label="Ask me again")))
            for n, each in enumerate(found["answered"])
        ]
        joiners = found.get("joiners", [])
        self.joiners = {each["id"]: self._joiner(n, each) for n, each in enumerate(joiners[:JOINERS_SHOWN])}
        self.more_joiners = len(joiners) - len(self.joiners)
        self.uploaded = [(file, self._file(file)) for file in found["files"]]
        self.settings = [self._setting(key, *about) for key, about in _SETTINGS.items()]
        self.past = self._past(found["past"]) if "past" in found else []
        every = [(n, column) for n, sheet in enumerate(found["sheets"]) for column in sheet["columns"]]
        self.page = Paginator(every, COLUMNS_ON_A_PAGE).get_page(page)
        self.sheets: list[tuple[Any, list[Any]]] = [(sheet, []) for sheet in found["sheets"]]
        for n, column in self.page:
            self.sheets[n][1].append((column, self._column(f"c{n}-{column['place']}", column)))

    def edits(self) -> Edits:
        new = {name: self.cleaned_data[name] for name in self.changed_data if name in self.data}
        settings = {key: new[key] or None for key in _SETTINGS if key in new}
        if new.get("marks"):
            settings["quiz"] = {self.found["full_marks_of"]: {"max_score": new["marks"]}}
        again = [each["undo"] for each, field in reversed(self.answered) if field.name in new]
        # A typed answer comes after the choices, and so wins.
        replies = {q["key"]: new[f.name] for q, fields in self.questions for f in fields if new.get(f.name)}
        columns = [
            (sheet["key"], column["place"], values)
            for sheet, shown in self.sheets
            for column, fields in shown
            if (values := {key: new[field.name] for key, field in fields.items() if field.name in new})
        ]
        holds, replaces = (
            {file["id"]: new[name] for file in self.found["files"] if (name := f"{key}{file['id']}") in new}
            for key in ("holds", "replaces")
        )
        return replace(
            super().edits(),
            holds=holds,
            replaces={key: older or 0 for key, older in replaces.items()},
            replies=replies,
            columns=columns,
            joined={label: new[f.name] or 1 for label, f in self.joiners.items() if f.name in new},
            settings=[*again, settings],
            forget="forget" in self.data,
            start=new.get("first_day"),
            corrects=(new["corrects"] or 0) if "corrects" in new else None,
        )

    def _add(self, name: str, field: forms.Field, initial: object = None) -> forms.BoundField:
        field.required, field.initial, self.fields[name] = False, initial, field
        return self[name]

    def _question(self, name: str, question: Mapping[str, Any]) -> list[forms.BoundField]:
        # An option goes by its number, as a browser may change the line breaks in a value.
        options = [option for option, _ in question["options"]]
        choices = [(n, capfirst(label)) for n, (_, label) in enumerate(question["options"])]
        fields, typed = [], question["typed"]
        if choices:
            field = forms.TypedChoiceField(choices=choices, coerce=lambda n: options[int(n)])
            field.label, field.widget = question["wording"], forms.RadioSelect(choices=choices)
            fields.append(self._add(name, field, question["default"] and options.index(question["default"])))
        if typed:
            label = _TYPED.get(typed[0], "Answer") + "s, with commas between" * (len(typed) > 1)
            label = f"Or type the {label.lower()}" if choices else label
            fields.append(self._add(f"{name}-typed", forms.CharField(label=label, max_length=5000)))
        return fields

    def _joiner(self, number: int, joiner: Mapping[str, Any]) -> forms.BoundField:
        field = forms.IntegerField(label=f"{joiner['name']} joined in week", min_value=1, max_value=LAST_WEEK)
        return self._add(f"joined{number}", field, self.found["joined"].get(joiner["id"], joiner["week"]))

    def _file(self, file: Mapping[str, Any]) -> list[forms.BoundField]:
        holds = forms.ChoiceField(label="Holds", choices=[*Contents.choices, ("", "Leave this file out")])
        fields = [self._add(f"holds{file['id']}", holds, file["holds"])]
        older = [(key, name) for key, kind, name in self.found["older"] if kind == file["holds"]]
        if older and file["holds"] in (Contents.QUIZZES, Contents.OUTCOMES):
            choices = [(0, "Only an older download of the same marks"), *older]
            field = forms.TypedChoiceField(label="Takes the place of", choices=choices, coerce=int)
            fields.append(self._add(f"replaces{file['id']}", field, file["chosen"]))
        return fields

    def _column(self, name: str, column: Mapping[str, Any]) -> dict[str, forms.BoundField]:
        roles = ROLES if column["cells"] else {role: ROLES[role] for role in (*_WORK, "ignored")}
        fields: dict[str, forms.Field] = {
            "role": forms.ChoiceField(label="Role", choices=roles, widget=_Plain)
        }
        if column["role"] in _WORK:
            fields["week"] = forms.IntegerField(label="Week", min_value=1, max_value=MAX_WEEK, widget=_Plain)
        if column["role"] in (*_WORK, "question", "exam") and column["cells"]:
            fields["maximum"] = forms.FloatField(label="Out of", widget=_Plain)
        if column["role"] in _WORK:
            fields["topic"] = forms.CharField(label="Topic", max_length=2000, widget=_Plain)
        for field in fields.values():
            field.widget.attrs["aria-label"] = f"{column['heading']}: {str(field.label).lower()}"
        return {key: self._add(f"{name}-{key}", field, column[key]) for key, field in fields.items()}

    def _setting(self, key: str, label: str, about: dict[str, str] | str) -> forms.BoundField:
        if isinstance(about, str):
            field: forms.Field = forms.CharField(label=label, help_text=about, max_length=200)
        else:
            field = forms.ChoiceField(label=label, choices={"": "As the files say"} | about)
        return self._add(key, field, _text(self.found["settings"].get(key)))

    def _past(self, proposed: Mapping[str, Any]) -> list[forms.BoundField]:
        day = forms.DateField(label="Its first day", help_text="It puts the terms in order.")
        day.widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
        fields = [self._add("first_day", day, proposed["start"])]
        if proposed["terms"]:
            choices = [
                (0, "A further term"),
                *((key, f"A correction of {name}") for key, name in proposed["terms"]),
            ]
            field = forms.TypedChoiceField(label="This is", choices=choices, coerce=int)
            fields.insert(0, self._add("corrects", field, proposed["corrects"]))
        return fields
