"""Signing in, and choosing a password."""

from django import forms
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password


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
