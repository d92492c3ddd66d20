"""One-time links that make or join an account."""

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from forewarn.web.accounts.access import signed_in_user
from forewarn.web.accounts.forms import AccountForm, PasswordForm
from forewarn.web.accounts.views import enter
from forewarn.web.courses import invitations
from forewarn.web.site.errors import notice
from forewarn.web.site.pages import link, posted


def welcome(request: HttpRequest, token: str) -> HttpResponse:
    """A one-time link. Opening it uses nothing up, since mail scanners open links too."""
    invitation = invitations.find(token)
    if not invitation:
        return notice(
            request, 404, "This link has been used or has expired", "Sign in, or ask for a new one."
        )
    joining = isinstance(request.user, User) and not invitation.user
    form = None if joining else (PasswordForm if invitation.user else AccountForm)(posted(request))
    if request.method != "POST" or (form and not form.is_valid()):
        return render(request, "courses/welcome.html", {"form": form, "invitation": invitation})
    if form:
        given = form.cleaned_data
        user = invitation.user or User(
            username=given["email"], email=given["email"], first_name=given["name"]
        )
        user.set_password(given["password"])
    else:
        user = signed_in_user(request)
    invitations.accept(invitation, user)
    return enter(request, user, "landing")


@login_required
@require_POST
def invite_colleague(request: HttpRequest) -> HttpResponse:
    """A link for someone who will run courses of their own."""
    user = signed_in_user(request)
    if not user.is_staff:
        raise PermissionDenied
    return render(request, "courses/invited.html", {"link": link(request, invitations.invite(author=user))})
