"""How forms are drawn, and the fields that several apps share."""

from typing import Any

from django import forms
from django.forms.renderers import DjangoTemplates


class Renderer(DjangoTemplates):
    form_template_name = "site/form.html"
    field_template_name = "site/field.html"


class NameForm(forms.Form):
    name = forms.CharField(max_length=200)


class ChangesForm(forms.Form):
    """A form that carries the values that it showed, so that saving it undoes no colleague's change."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.show_hidden_initial = True

    def changes(self) -> dict[str, Any]:
        """The cleaned values of the fields that its user changed."""
        return {name: self.cleaned_data[name] for name in self.changed_data}
