"""A platform's services: its class list, and Forewarn's own columns in its gradebook."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import httpx
import msgspec
from django.utils import timezone

from forewarn.connectors.client import Client, PlatformError, Reply, Unavailable
from forewarn.web.courses.enrolment import check_size
from forewarn.web.lms import platforms
from forewarn.web.lms.lti import keys
from forewarn.web.lms.lti.claims import Person
from forewarn.web.lms.lti.models import Platform

T = TypeVar("T")
NAMES = ["https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"]
GRADES = [f"https://purl.imsglobal.org/spec/lti-ags/scope/{name}" for name in ("lineitem", "score")]
# Jobs take turns, so a call that hangs is given up soon, and its job is queued again later.
PATIENCE_SECONDS = 10
_TYPE = "application/vnd.ims.{}+json".format


class ColumnGone(PlatformError):
    """The column has been deleted from the gradebook."""


class LineItem(msgspec.Struct, rename="camel"):
    id: str
    label: str | None = None
    resource_id: str | None = None


class _Token(msgspec.Struct):
    access_token: str


class _Members(msgspec.Struct):
    members: list[Person]


@contextmanager
def session(platform: Platform, url: str, scopes: list[str]) -> Iterator[Client]:
    """Give a client for the service at `url`, with a new access token. No token is stored."""
    platforms.check_allowed(url)
    form = {
        "grant_type": "client_credentials",
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": keys.sign(platform, {"sub": platform.client_id, "aud": platform.token_url}),
        "scope": " ".join(scopes),
    }
    with platforms.client(platform.token_url, seconds=PATIENCE_SECONDS, retry=False) as client:
        reply = client.request("POST", platform.token_url, data=form)
    if reply.status != 200:
        raise PlatformError(
            f"{reply.url.host} did not let Forewarn in (HTTP {reply.status}).\nAsk its administrator whether "
            "the tool is active, has the services switched on, and can fetch Forewarn's keys."
        )
    headers = {"Authorization": f"Bearer {parsed(reply, _Token).access_token}"}
    with platforms.client(url, headers=headers, seconds=PATIENCE_SECONDS, retry=False) as client:
        yield client


def members(platform: Platform, url: str, role: str = "") -> list[Person]:
    """List the course's active members. The platform may ignore `role`, so the caller must check it."""
    found: list[Person] = []
    with session(platform, url, NAMES) as client:
        first = str(httpx.URL(url).copy_merge_params({"role": role} if role else {}))
        for reply in client.pages(first, headers={"Accept": _TYPE("lti-nrps.v2.membershipcontainer")}):
            found += (person for person in parsed(reply, _Members).members if person.status == "Active")
            check_size(len(found))
    return found


def columns(client: Client, url: str) -> list[LineItem]:
    pages = client.pages(url, headers={"Accept": _TYPE("lis.v2.lineitemcontainer")})
    return [item for reply in pages for item in parsed(reply, list[LineItem])]


def add_column(client: Client, url: str, item: dict[str, Any]) -> LineItem:
    return parsed(_post(client, url, "lis.v2.lineitem", item), LineItem)


def send_score(
    client: Client, column_url: str, sub: str, points: float | None, out_of: int, comment: str
) -> str:
    """Set one mark, or clear it if `points` is None. Gives the reason if this student's mark is refused."""
    score = {
        "userId": sub,
        "timestamp": timezone.now().isoformat(timespec="milliseconds"),
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded",
        "scoreMaximum": out_of,
        **({} if points is None else {"scoreGiven": points}),
        **({"comment": comment} if comment else {}),
    }
    path, mark, query = column_url.partition("?")
    try:
        reply = _post(client, f"{path.rstrip('/')}/scores{mark}{query}", "lis.v1.score", score)
    except Unavailable as error:
        # Moodle answers for a locked mark with a 500 and an empty list. A server that is down sends a page.
        if error.body.strip() == b"[]":
            return "The mark or its column may be locked in the gradebook (HTTP 500)."
        raise
    if reply.status == 404:
        raise ColumnGone("A column has been deleted from the gradebook.\nForewarn will add it again.")
    if reply.status == 409:
        return "The gradebook has a mark that is as new, or newer (HTTP 409)."
    if reply.status in (400, 422):
        return f"They may not be a student there, or the column is not published (HTTP {reply.status})."
    _check(reply)
    return ""


def parsed(reply: Reply, kind: type[T]) -> T:
    _check(reply)
    try:
        return msgspec.convert(reply.json(), kind)
    except msgspec.ValidationError as error:
        raise PlatformError(
            f"{reply.url.host} sent a reply that LTI does not allow ({error}).\nTry again later."
        ) from None


def _post(client: Client, url: str, kind: str, content: dict[str, Any]) -> Reply:
    return client.request("POST", url, json=content, headers={"Content-Type": _TYPE(kind)})


def _check(reply: Reply) -> None:
    if reply.status >= 300:
        raise PlatformError(
            f"{reply.url.host} refused Forewarn's request (HTTP {reply.status}).\n"
            "Check that the course still exists there, and that the tool is switched on for it."
        )
