"""One-time links for staff."""

import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from forewarn.errors import ForewarnError
from forewarn.web.accounts.codes import digest
from forewarn.web.courses.models import Invitation, Role
from forewarn.web.courses.staff import admit
from forewarn.web.site.database import writing

LIFETIME = timedelta(days=7)


def invite(token: str = "", **fields: Any) -> str:
    """Store an `Invitation` with these fields, and give the path of its link. Only a hash is kept."""
    token = token or secrets.token_urlsafe(24)
    with writing():
        Invitation.objects.create(token_hash=digest(token), expires=timezone.now() + LIFETIME, **fields)
    return reverse("welcome", args=[token])


def first_instructor() -> str | None:
    """Make a set-up link in place of any earlier one, unless someone already has an account."""
    if User.objects.exists():
        return None
    Invitation.objects.all().delete()
    return invite()


def find(token: str) -> Invitation | None:
    return Invitation.objects.filter(token_hash=digest(token), expires__gt=timezone.now()).first()


def accept(invitation: Invitation, user: User) -> None:
    """Use the link up, and save `user` with what it grants. `is_staff` lets them start courses."""
    with writing():
        used, _ = Invitation.objects.filter(pk=invitation.pk).delete()
        if not used:
            raise ForewarnError("This link has just been used.\nAsk for a new one.")
        if invitation.role == Role.INSTRUCTOR:
            user.is_staff = True
        user.save()
        if invitation.course:
            admit(invitation.course, user, invitation.role, invitation.sections)
