"""The two steps of a launch, and every reason to refuse one. Nothing here uses the network.

The nonce is the hash of a secret in a cookie, so a launch works only in the browser that began it.
"""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlencode

import msgspec
from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.urls import reverse
from django.utils import timezone
from joserfc import jws
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey

from forewarn.errors import ForewarnError
from forewarn.language import gettext_noop
from forewarn.web.accounts.codes import digest
from forewarn.web.lms.lti.claims import Message
from forewarn.web.lms.lti.models import Launch, Platform
from forewarn.web.lms.platforms import check_allowed
from forewarn.web.site import prepared
from forewarn.web.site.database import durably, writing
from forewarn.web.site.pages import link

LIFETIME = timedelta(minutes=30)
CLOCK_SLACK_SECONDS = 60
AGAIN = gettext_noop("Go back to your course, reload the page, and open the link again.")
_ADMINISTRATOR = gettext_noop("Tell your teacher, or whoever runs Forewarn.")
_USED = gettext_noop("This launch has been used already.") + f"\n{AGAIN}"
_EXPIRED = gettext_noop("This launch has expired.") + f"\n{AGAIN}"
_BAD_SIGNATURE = gettext_noop("The launch does not carry the platform's signature.") + f"\n{_ADMINISTRATOR}"
_RS256 = jws.JWSRegistry(algorithms=["RS256"], strict_check_header=False)
_platform = prepared.query(lambda key: Platform.objects.filter(pk=key))
_kept = prepared.query(
    lambda nonce, since: Launch.objects.filter(pk=nonce, made__gt=since).exclude(message="")
)
_end = prepared.update(lambda nonce: (Launch.objects.filter(pk=nonce), {"message": ""}))


class UnknownKey(ForewarnError):
    """The launch may be good once the platform's keys have been fetched again."""

    def __init__(self, platform: Platform) -> None:
        super().__init__(_BAD_SIGNATURE)
        self.platform = platform


@dataclass(frozen=True)
class Launched:
    platform: Platform
    message: Message


def platform_of(asked: QueryDict) -> Platform:
    """Find the registration that a login names."""
    found = Platform.objects.filter(issuer=asked.get("iss", "").replace("\0", ""))
    fitting = [each for each in found if asked.get("client_id") in (None, each.client_id)]
    if len(fitting) != 1:
        raise ForewarnError(
            gettext_noop("The platform that sent you is not registered here.") + f"\n{_ADMINISTRATOR}"
        )
    check_allowed(fitting[0].keys_url)
    return fitting[0]


def begin(request: HttpRequest, platform: Platform, asked: QueryDict, *, choosing: bool) -> HttpResponse:
    """Send the browser back to the platform. `choosing` is for deep linking, which signs nobody in."""
    secret = secrets.token_urlsafe(24)
    nonce = digest(secret)
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        **{name: asked[name] for name in ("login_hint", "lti_message_hint") if name in asked},
        "client_id": platform.client_id,
        "redirect_uri": link(request, reverse("lti-choose" if choosing else "lti-launch")),
        "state": signing.dumps([platform.pk, nonce], salt=f"lti {choosing}"),
        "nonce": nonce,
    }
    joint = "&" if "?" in platform.login_url else "?"
    response = HttpResponseRedirect(platform.login_url + joint + urlencode(query))
    if not choosing:
        _set_cookie(response, nonce, secret, LIFETIME)
    return response


def verify(request: HttpRequest, *, choosing: bool = False) -> Launched:
    """Check what the platform has posted, all but whether it has been used."""
    if "error" in request.POST:
        raise ForewarnError(gettext_noop("The platform did not sign you in.") + f"\n{AGAIN}")
    try:
        key, nonce = signing.loads(request.POST.get("state", ""), salt=f"lti {choosing}", max_age=LIFETIME)
        platform = _platform(key)[0]
    except signing.SignatureExpired:
        raise ForewarnError(_EXPIRED) from None
    except (signing.BadSignature, IndexError):
        raise ForewarnError(
            gettext_noop("This launch did not begin at this server.") + f"\n{AGAIN}"
        ) from None
    message = _signed_message(platform, request.POST.get("id_token", ""))
    _check(platform, message, nonce, "LtiDeepLinkingRequest" if choosing else "LtiResourceLinkRequest")
    if not choosing and not _began_here(request, nonce):
        if Launch.objects.filter(pk=nonce).exists():
            raise ForewarnError(_USED)
        raise ForewarnError(
            gettext_noop("This launch did not begin in this browser, or cookies are off.") + f"\n{AGAIN}"
        )
    return Launched(platform, message)


@durably
def use_up(launched: Launched, *, goes_on: bool = False) -> None:
    """Refuse a second use. A launch that `goes_on` can be taken up again with `pending`."""
    kept = msgspec.json.encode(launched.message).decode() if goes_on else ""
    fields = {"platform": launched.platform, "message": kept}
    if not Launch.objects.get_or_create(pk=launched.message.nonce, defaults=fields)[1]:
        raise ForewarnError(_USED)


def pending(request: HttpRequest, nonce: str) -> Launched:
    kept = _kept(nonce, timezone.now() - LIFETIME)
    if not _began_here(request, nonce) or not kept:
        raise ForewarnError(gettext_noop("This launch has been used, or has expired.") + f"\n{AGAIN}")
    return Launched(_platform(kept[0].platform_id)[0], msgspec.json.decode(kept[0].message, type=Message))


def finish(response: HttpResponse, launched: Launched) -> HttpResponse:
    """End a pending launch, so that the Back button signs nobody in again."""
    with writing():
        _end(launched.message.nonce)
    return drop_cookie(response, launched)


def drop_cookie(response: HttpResponse, launched: Launched) -> HttpResponse:
    _set_cookie(response, launched.message.nonce, "", timedelta())
    return response


def forget_old() -> None:
    """A nonce is kept for longer than its state is accepted."""
    if (old := Launch.objects.filter(made__lt=timezone.now() - LIFETIME - timedelta(minutes=5))).exists():
        with writing():
            old.delete()


def _signed_message(platform: Platform, token: str) -> Message:
    try:
        signed = jws.extract_compact(token.encode(), registry=_RS256)
        if (key := platform.keys.get(signed.headers().get("kid", ""))) is None:
            raise UnknownKey(platform)
        if not jws.validate_compact(signed, RSAKey.import_key(key), registry=_RS256):
            raise UnknownKey(platform)
        return msgspec.json.decode(signed.payload, type=Message)
    except msgspec.DecodeError as error:
        raise ForewarnError(
            f"Forewarn must be opened from within a course, by someone who is signed in ({error}).\n{AGAIN}"
        ) from None
    except (JoseError, ValueError, TypeError):
        raise ForewarnError(_BAD_SIGNATURE) from None


def _check(platform: Platform, message: Message, nonce: str, kind: str) -> None:
    audience, now = [message.aud] if isinstance(message.aud, str) else message.aud, timezone.now().timestamp()
    party = message.azp or (audience[0] if len(audience) == 1 else None)
    faults = {
        "names another platform as its issuer": message.iss != platform.issuer,
        "is meant for another tool (its audience)": party != platform.client_id or party not in audience,
        f"comes from deployment {message.deployment}, which is not registered here": (
            message.deployment not in platform.deployments
        ),
        "does not answer this sign-in (its nonce)": message.nonce != nonce,
        "is dated in the future, so a server's clock is wrong": message.iat > now + CLOCK_SLACK_SECONDS,
        "is not of the kind that this address takes": (message.type, message.version) != (kind, "1.3.0"),
    }
    for fault, is_so in faults.items():
        if is_so:
            raise ForewarnError(f"The launch {fault}.\n{_ADMINISTRATOR}")
    if message.exp < now - CLOCK_SLACK_SECONDS:
        raise ForewarnError(_EXPIRED)


def _began_here(request: HttpRequest, nonce: str) -> bool:
    return secrets.compare_digest(digest(request.COOKIES.get(_cookie(nonce), "")), nonce)


def _cookie(nonce: str) -> str:
    """Each tab has its own. The prefix keeps the campus's other sites from setting one."""
    return f"{'__Host-' if settings.HTTPS else ''}lti_{nonce[:12]}"


def _set_cookie(response: HttpResponse, nonce: str, value: str, age: timedelta) -> None:
    """The platform's post is cross-site, and must carry this cookie."""
    https = settings.HTTPS
    response.set_cookie(
        _cookie(nonce), value, age, secure=https, httponly=True, samesite="None" if https else None
    )
