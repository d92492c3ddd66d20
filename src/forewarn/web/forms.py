"""What staff type in."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.forms.renderers import DjangoTemplates

from forewarn.errors import ForewarnError
from forewarn.web import bank, text
from forewarn.web.importers import Draft
from forewarn.web.models import CheckTest, Course, Role, Unit, Wording
from forewarn.web.sittings import MAX_LENGTH, fill
from forewarn.words import count

MAX_WEEKS = 60


class Renderer(DjangoTemplates):
    form_template_name = "web/form.html"
    field_template_name = "web/field.html"


def section_choices(sections: list[str]) -> list[tuple[str, str]]:
    """A form takes an empty value for no choice, so every section's value gets a prefix."""
    return [(f":{name}", name or "No section") for name in sections]


class SignInForm(forms.Form):
    email = forms.EmailField(max_length=150, widget=forms.EmailInput({"autocomplete": "username"}))
    password = forms.CharField(strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"}))


class PasswordForm(forms.Form):
    password = forms.CharField(
        label="New password",
        strip=False,
        validators=[validate_password],
        help_text="At least 10 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class ChangePasswordForm(PasswordForm):
    current = forms.CharField(
        label="Current password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )
    field_order = ["current"]


class AccountForm(PasswordForm):
    name = forms.CharField(
        label="Your name", max_length=150, widget=forms.TextInput({"autocomplete": "name"})
    )
    email = forms.EmailField(
        max_length=150,
        help_text="You sign in with it. No mail is sent.",
        widget=forms.EmailInput({"autocomplete": "username"}),
    )
    field_order = ["name", "email", "password"]

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"].lower()
        if User.objects.filter(username=email).exists():
            raise forms.ValidationError("This address has an account. Sign in, then open the link again.")
        return email


class TermForm(forms.Form):
    name = forms.CharField(label="Term", max_length=200, help_text="For example, Spring 2027.")
    weeks = forms.IntegerField(
        label="Teaching weeks", min_value=1, max_value=MAX_WEEKS, required=False, help_text="If you know."
    )


class NextTermForm(TermForm):
    copy = forms.BooleanField(label="Start with the latest term's check tests", required=False, initial=True)


class NameForm(forms.Form):
    name = forms.CharField(max_length=200)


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


class RosterForm(forms.Form):
    file = forms.FileField(
        label="Class list",
        help_text="CSV or Excel, with a student id and, if you have them, name, email and section.",
    )


class StudentForm(forms.Form):
    name = forms.CharField(max_length=200, required=False)
    email = forms.CharField(max_length=200, required=False)
    section = forms.CharField(max_length=200, required=False)
    joined_week = forms.IntegerField(label="Joined in week", min_value=0, max_value=MAX_WEEKS, required=False)
    left_week = forms.IntegerField(label="Gone from week", min_value=0, max_value=MAX_WEEKS, required=False)


class NewStudentForm(StudentForm):
    student = forms.CharField(label="Student id", max_length=200)
    field_order = ["student"]


class ExtraTimeForm(forms.Form):
    extra_time = forms.IntegerField(
        label="Extra time (%)", min_value=0, max_value=400, help_text="50 turns 10 minutes into 15."
    )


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
        self.slots = range(min(max(5, len(options) + 1), bank.MAX_OPTIONS))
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
            credits=bank.key_with([self.credits.get(slot, 0.0) for slot in used], right),
            explanation=given.get("explanation", ""),
            markup=self.markup,
            shuffle=given["shuffle"],
        )
        try:
            self.wording, given["title"] = bank.worded(draft), draft.title
        except ForewarnError as error:
            raise forms.ValidationError(str(error)) from error


class TestForm(forms.Form):
    """Edits `test`. What it asks is settled once a section has been let in."""

    name = forms.CharField(max_length=200)
    week = forms.IntegerField(min_value=1, max_value=MAX_WEEKS)
    unit = forms.ModelChoiceField(Unit.objects.none(), empty_label=None)
    length = forms.IntegerField(label="Questions", min_value=1, max_value=MAX_LENGTH)
    minutes = forms.IntegerField(min_value=1, max_value=240)
    adaptive = forms.BooleanField(
        required=False,
        help_text="Each student gets the unit's questions that tell most about them, one at a time. "
        "It pays from about 20 questions a unit.",
    )

    def __init__(self, course: Course, test: CheckTest, settled: bool, data: Any) -> None:
        initial = {name: getattr(test, name, None) for name in self.base_fields}
        super().__init__(data, initial=initial)
        self.test, self.settled = test, settled
        self.fields["unit"].queryset = course.units.all()  # type: ignore[attr-defined]
        for name in ("unit", "length", "adaptive"):
            self.fields[name].disabled = settled

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].split())
        if self.test.term.tests.exclude(pk=self.test.pk).filter(name__iexact=name).exists():
            raise forms.ValidationError("This term has a test with that name.")
        return name

    def clean(self) -> None:
        unit, length = self.cleaned_data.get("unit"), self.cleaned_data.get("length")
        if unit and length and not self.settled:
            available = Wording.objects.askable().filter(question__unit=unit).count()
            if available < length:
                self.add_error("length", f"“{unit}” has only {count(available, 'question')} to ask.")

    def save(self) -> None:
        for name, value in self.cleaned_data.items():
            setattr(self.test, name, value)
        if not self.settled:
            fill(self.test)
        self.test.save()
        self.test.term.touch()


class OpenForm(forms.Form):
    sections = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple({"class": "inline"}),
        error_messages={"required": "Tick the sections that are in the room."},
    )
    minutes = forms.IntegerField(
        label="Minutes in which to start",
        min_value=1,
        max_value=14 * 24 * 60,
        initial=15,
        help_text="Each student's own clock runs from when they start.",
    )

    def __init__(self, sections: list[str], data: Any = None) -> None:
        choices = section_choices(sections)
        super().__init__(data, initial={"sections": [choices[0][0]] if len(choices) == 1 else []})
        self.fields["sections"].choices = choices  # type: ignore[attr-defined]

    def clean_sections(self) -> list[str]:
        return [value[1:] for value in self.cleaned_data["sections"]]
