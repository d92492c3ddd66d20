"""How forms are drawn, and the fields that several apps share."""

from django import forms
from django.forms.renderers import DjangoTemplates


class Renderer(DjangoTemplates):
    form_template_name = "site/form.html"
    field_template_name = "site/field.html"


class NameForm(forms.Form):
    name = forms.CharField(max_length=200)
