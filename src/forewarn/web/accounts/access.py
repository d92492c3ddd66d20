"""Who is signed in."""

from django.contrib.auth.models import User
from django.http import HttpRequest

REMEMBER_SECONDS = 180 * 24 * 3600


def signed_in_user(request: HttpRequest) -> User:
    """The member of staff, in a view that requires one."""
    assert isinstance(request.user, User)
    return request.user
