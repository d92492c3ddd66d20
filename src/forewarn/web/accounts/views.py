"""Staff accounts: signing in and out, and passwords."""

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from forewarn.web.accounts import throttle
from forewarn.web.accounts.access import REMEMBER_SECONDS, signed_in_user
from forewarn.web.accounts.forms import ChangePasswordForm, SignInForm
from forewarn.web.site.pages import posted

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
            return enter(request, user, wanted if _is_ours(wanted) else settings.LOGIN_REDIRECT_URL)
        else:
            throttle.fail(*limits)
            form.add_error(None, "That email and password do not match.")
    return render(request, "accounts/sign_in.html", {"form": form}, status=status)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign-in")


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
    return render(request, "accounts/account.html", {"form": form})


def _is_ours(url: str) -> bool:
    return url.startswith("/") and url_has_allowed_host_and_scheme(url, None)


def enter(request: HttpRequest, user: User, target: str) -> HttpResponse:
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
