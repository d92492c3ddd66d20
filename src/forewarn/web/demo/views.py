"""The link that signs a visitor in as the demo's teacher."""

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import constant_time_compare, salted_hmac

EMAIL = "teacher@example.edu"


def token_of(teacher: User) -> str:
    """Give the link's secret, which only the demo prints. A new password ends it."""
    return salted_hmac(__name__, teacher.password, algorithm="sha256").hexdigest()[:32]


def enter(request: HttpRequest, token: str) -> HttpResponse:
    """A link from an earlier demo leads to the usual sign-in page."""
    teacher = User.objects.filter(username=EMAIL, is_active=True).first()
    if teacher and constant_time_compare(token, token_of(teacher)):
        login(request, teacher)
    return redirect("landing")
