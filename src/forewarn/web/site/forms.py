"""How forms are drawn, and the fields that several apps share."""

from typing import Any

from django import forms
from django.forms.renderers import DjangoTemplates


class Renderer(DjangoTemplates):
    form_template_name = "site/form.html"
    field_template_name = "site/field.html"


class ChangesForm(forms.Form):
    """A form that carries the values that it showed, so that saving it undoes no colleague's change."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.show_hidden_initial = True

    def changes(self) -> dict[str, Any]:
        """The cleaned values of the fields that its user changed."""
        return {name: self.cleaned_data[name] for name in self.changed_data}


class NamedForm(forms.ModelForm):  # type: ignore[type-arg]
    """A model form whose `name` must differ, in more than letter case, from others with the same `owner`."""

    owner: str

    def clean_name(self) -> str:
        name, key = " ".join(self.cleaned_data["name"].split()), f"{self.owner}_id"
        others = type(self.instance).objects.filter(**{key: getattr(self.instance, key)})
        is_new = not self.instance.pk or name != self.instance.name
        if is_new and others.exclude(pk=self.instance.pk).filter(name__iexact=name).exists():
            raise forms.ValidationError(f"This {self.owner} already has one with that name.")
        return name
