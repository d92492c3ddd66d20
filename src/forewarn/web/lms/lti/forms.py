"""What staff type in to register a platform, and to link one of its courses."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils import timezone

from forewarn.errors import ForewarnError
from forewarn.web.courses.forms import MAX_WEEKS
from forewarn.web.courses.models import Course, CourseTerm, Role
from forewarn.web.courses.staff import admit
from forewarn.web.courses.terms import start_term
from forewarn.web.lms import platforms
from forewarn.web.lms.lti import keys
from forewarn.web.lms.lti.claims import Message
from forewarn.web.lms.lti.models import Credit, Platform


class WordsField(forms.CharField):
    """Its value is a list of words, which are typed with spaces or commas between them."""

    def prepare_value(self, value: Any) -> Any:
        return " ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return str(super().clean(value)).replace(",", " ").split()


class PlatformForm(forms.ModelForm):  # type: ignore[type-arg]
    deployments = WordsField(label="Deployment IDs", help_text="With spaces between them, if several.")

    class Meta:
        model = Platform
        fields = ["kind", "client_id", "deployments", "issuer", "login_url", "token_url", "keys_url"]
        labels = {
            "kind": "Platform",
            "client_id": "Client ID",
            "login_url": "Authorisation address",
            "token_url": "Token address",
            "keys_url": "Address of its keys",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # People's accounts are tied to these, so they must not come to mean another platform.
        for name in ("kind", "issuer", "client_id", "keys_url") if self.instance.pk else ():
            self.fields[name].disabled = True

    def clean(self) -> dict[str, Any]:
        super().clean()
        if not self.errors:
            try:
                for name in ("login_url", "token_url"):
                    platforms.check_allowed(self.cleaned_data[name])
                self.instance.keys = keys.fetch(self.cleaned_data["keys_url"])
            except ForewarnError as error:
                raise forms.ValidationError(str(error)) from None
        return self.cleaned_data


class LinkForm(forms.Form):
    """This asks which term a platform's course is. A copied course is proposed as its original's next."""

    target = forms.ChoiceField(label="In Forewarn, this is", widget=forms.RadioSelect)
    course_name = forms.CharField(label="Name of a new course", max_length=200, required=False)
    name = forms.CharField(label="Name of a new term", max_length=200, required=False)
    start = forms.DateField(
        label="Its first day", required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )
    weeks = forms.IntegerField(label="Its teaching weeks", min_value=1, max_value=MAX_WEEKS, required=False)
    finish_previous = forms.BooleanField(
        label="The term before it is over",
        required=False,
        help_text="A next term starts with that term's check tests, and learns from it once it is over.",
    )

    def __init__(self, data: Any, user: User, message: Message, original: Course | None) -> None:
        self.user = user
        courses = Course.objects.filter(staff__user=user, staff__role=Role.INSTRUCTOR).order_by("name")
        terms = CourseTerm.objects.filter(course__in=courses, simulated=False).exclude(plan__finished=True)
        targets: list[Course | CourseTerm] = [*terms, *courses]
        self.targets = {f"{type(each).__name__}-{each.pk}": each for each in targets}
        # Someone who has courses must choose, unless the platform says that this one is a copy.
        proposed = "" if self.targets else "new"
        if original and original in courses:
            ready = terms.filter(pk__in=original.terms.values("pk")[:1], lti_links=None).first()
            # A term that has students may be this one, or the one before the course was reset.
            if not (ready and ready.students.exists()):
                proposed = f"CourseTerm-{ready.pk}" if ready else f"Course-{original.pk}"
        context, start = message.context, message.start or timezone.localdate()
        initial = {"course_name": str(context), "name": context.label or str(context), "start": start}
        super().__init__(data, initial=initial | {"target": proposed})
        choices = [(key, _describe(each)) for key, each in self.targets.items()]
        self.fields["target"].choices = [*choices, ("new", "A new course")]  # type: ignore[attr-defined]
        if not courses:
            self.fields["target"].widget = forms.HiddenInput()
            del self.fields["finish_previous"]

    def clean(self) -> dict[str, Any]:
        target = self.targets.get(self.cleaned_data.get("target", ""))
        if "target" in self.cleaned_data and not isinstance(target, CourseTerm):
            for name in ("name", "start") if target else ("course_name", "name", "start"):
                if not self.cleaned_data.get(name) and name not in self.errors:
                    self.add_error(name, "Fill this in.")
            if target and target.terms.filter(name__iexact=self.cleaned_data.get("name", "")).exists():
                self.add_error("name", "This course already has a term with that name.")
        return self.cleaned_data

    def term(self) -> CourseTerm:
        """Give the chosen term, which is made if need be."""
        given = self.cleaned_data
        if isinstance(target := self.targets.get(given["target"]), CourseTerm):
            return target
        if not target:
            target = Course.objects.create(name=given["course_name"])
            admit(target, self.user, Role.INSTRUCTOR)
        finishes = given.get("finish_previous", False)
        return start_term(
            target, given["name"], given["start"], given["weeks"], finish_previous=finishes, copy_tests=True
        )


class CreditForm(forms.Form):
    credit = forms.ChoiceField(label="Released marks", choices=Credit.choices, widget=forms.RadioSelect)


def _describe(target: Course | CourseTerm) -> str:
    if isinstance(target, Course):
        return f"The next term of {target}"
    others = ", ".join(link.title for link in target.lti_links.all())
    return f"{target.course}, {target}" + (f", together with {others}" if others else "")
