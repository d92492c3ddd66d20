"""How a student's typing is read, which `typing.js` asks while they type."""

from functools import lru_cache

import msgspec
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from forewarn.language import current
from forewarn.questions import Response, Variant
from forewarn.web.bank.models import Wording
from forewarn.web.bank.variants import variant
from forewarn.web.courses.models import Student
from forewarn.web.courses.student_access import student_view
from forewarn.web.site.pages import json_reply
from forewarn.web.site.prepared import query

Form = dict[str, list[str]]

_revision = query(lambda wording: Wording.objects.filter(pk=wording).values_list("revision"))


def form_of(request: HttpRequest) -> Form:
    """Give a form's fields for `Variant.read`. PostgreSQL cannot store the null character."""
    return {name: [value.replace("\0", "") for value in values] for name, values in request.POST.lists()}


@lru_cache(maxsize=4096)
def address(wording: int, seed: int) -> str:
    """Give the value of a question's `data-read`. It is signed, so nobody learns of a question unasked."""
    return reverse("read") + "?" + signing.Signer(salt=__name__).sign(f"{wording}-{seed}")


def readings(asked: Variant, response: Response | None) -> list[tuple[str, str]]:
    """Give each part's reading and problem. They are remembered, since moving on asks for them again."""
    return _readings(asked, msgspec.json.encode(response), current())


@lru_cache(maxsize=4096)
def _readings(asked: Variant, response: bytes, _language: str) -> list[tuple[str, str]]:
    return [(each.html, str(each.problem or "")) for each in asked.readings(msgspec.json.decode(response))]


@student_view
@require_POST
def read(request: HttpRequest, _student: Student) -> HttpResponse:
    """Say how a form's typing is read, and store nothing."""
    wording, seed = _unsigned(request.META.get("QUERY_STRING", "")[:100])
    for (revision,) in _revision(wording):
        asked = variant(wording, revision, seed)
        form = form_of(request)
        response = asked.read(form, form.get("name", [""])[-1])
        return json_reply({"parts": readings(asked, response)})
    return json_reply({"parts": None}, status=400)


@lru_cache(maxsize=4096)
def _unsigned(shown: str) -> list[int]:
    """Give the wording and the seed. No wording has the id 0."""
    try:
        return [*map(int, signing.Signer(salt=__name__).unsign(shown).split("-"))]
    except signing.BadSignature:
        return [0, 0]
