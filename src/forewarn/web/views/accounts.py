"""Staff accounts: signing in, one-time links and passwords."""

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from forewarn.web import invitations, throttle
from forewarn.web.access import REMEMBER_SECONDS, signed_in_user
from forewarn.web.forms import AccountForm, ChangePasswordForm, PasswordForm, SignInForm
from forewarn.web.models import CourseTerm
from forewarn.web.views.errors import notice
from forewarn.web.views.helpers import link, posted

KNOWN_BROWSER = "known"
TRIES_PER_ADDRESS = 50
TOO_MANY = "Too many wrong passwords. Wait ten minutes, then try again."


def sign_in(request: HttpRequest) -> HttpResponse:
    form, status = SignInForm(posted(request)), 200
    if form.is_valid():
        email = form.cleaned_data["email"].lower()
        # A browser that has signed in before has its own allowance, so nobody can lock a teacher out.
        if request.get_signed_cookie(KNOWN_BROWSER, default=None) == email:
            limits = {f"known browser of {email}": throttle.TRIES}
        else:
            limits = {
                f"password of {email}": throttle.TRIES,
                f"passwords from {throttle.address(request)}": TRIES_PER_ADDRESS,
            }
        if any(throttle.blocked(key, tries) for key, tries in limits.items()):
            form.add_error(None, TOO_MANY)
            status = 429
        elif user := auth.authenticate(username=email, password=form.cleaned_data["password"]):
            wanted = request.GET.get("next", "")
            return _enter(request, user, wanted if _is_ours(wanted) else _landing(user))
        else:
            throttle.fail(*limits)
            form.add_error(None, "That email and password do not match.")
    return render(request, "web/sign_in.html", {"form": form}, status=status)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign-in")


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
        return render(request, "web/welcome.html", {"form": form, "invitation": invitation})
    if form:
        given = form.cleaned_data
        user = invitation.user or User(
            username=given["email"], email=given["email"], first_name=given["name"]
        )
        user.set_password(given["password"])
    else:
        user = signed_in_user(request)
    invitations.accept(invitation, user)
    return _enter(request, user, _landing(user))


@login_required
def account(request: HttpRequest) -> HttpResponse:
    user, form = signed_in_user(request), ChangePasswordForm(posted(request))
    guesses = f"current password of {user.username}"
    if form.is_valid():
        if throttle.blocked(guesses):
            form.add_error("current", TOO_MANY)
        elif user.check_password(form.cleaned_data["current"]):
            user.set_password(form.cleaned_data["password"])
            user.save(update_fields=["password"])
            auth.update_session_auth_hash(request, user)
            messages.success(request, "Your password is changed, and other browsers are signed out.")
            return redirect("account")
        else:
            throttle.fail(guesses)
            form.add_error("current", "That is not your password.")
    return render(request, "web/account.html", {"form": form})


@login_required
@require_POST
def invite_colleague(request: HttpRequest) -> HttpResponse:
    """A link for someone who will run courses of their own."""
    user = signed_in_user(request)
    if not user.is_staff:
        raise PermissionDenied
    return render(request, "web/invited.html", {"link": link(request, invitations.invite(author=user))})


def _is_ours(url: str) -> bool:
    return url.startswith("/") and url_has_allowed_host_and_scheme(url, None)


def _landing(user: User) -> str:
    """Staff of one course go straight to its latest term."""
    latest = CourseTerm.objects.filter(course__staff__user=user).first()
    return (
        reverse("weekly:front", args=[latest.pk]) if latest and user.memberships.count() == 1 else "courses"
    )


def _enter(request: HttpRequest, user: User, target: str) -> HttpResponse:
    auth.login(request, user)
    response = redirect(target)
    response.set_signed_cookie(
        KNOWN_BROWSER,
        user.username,
        max_age=REMEMBER_SECONDS,
        secure=settings.HTTPS,
        httponly=True,
        samesite="Lax",
    )
    return response
