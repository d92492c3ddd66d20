"""A form that staff send twice, by a double click or a reload, is done once.

Django masks the CSRF token afresh on every page. So two requests with the same token and contents are
one form sent twice. The second waits for the first and, if that led to another page, follows it there.
A view needs nothing for this, except to redirect once it has changed something.
"""

import hashlib
import time
from collections.abc import Callable
from datetime import timedelta

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone
from django.utils.crypto import salted_hmac

from forewarn.web.accounts.models import Submission
from forewarn.web.site.database import writing
from forewarn.web.site.errors import notice

REMEMBERED_FOR = timedelta(days=1)
PATIENCE_SECONDS = 30
_CLAIMED = "forewarn.submission"


class Once:
    """This middleware comes before that of messages, so that a repeat finds the first one's message."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if key := request.META.get(_CLAIMED):
            with writing():
                if isinstance(response, HttpResponseRedirect):
                    if request.session.modified and not request.session.is_empty():
                        request.session.save()
                    # A query may name a student, so it is not stored.
                    Submission.objects.filter(key=key).update(target=response.url.partition("?")[0])
                else:
                    Submission.objects.filter(key=key).delete()
        return response

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        if request.method != "POST" or not request.user.is_authenticated:
            return None
        if len(request.POST.get("csrfmiddlewaretoken", "")) != CSRF_TOKEN_LENGTH:
            return None
        key, deadline = _fingerprint(request), time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with writing():
                Submission.objects.filter(sent__lt=timezone.now() - REMEMBERED_FOR).delete()
                first, is_new = Submission.objects.get_or_create(key=key, defaults={"sent": timezone.now()})
            if is_new:
                request.META[_CLAIMED] = key
                return None
            if first.target:
                return HttpResponseRedirect(f"{first.target}?{request.GET.urlencode()}".removesuffix("?"))
            time.sleep(0.1)
        text = "It is not done a second time. Go back and reload the page to see what became of it."
        return notice(request, 409, "That form has been sent already", text)


def _fingerprint(request: HttpRequest) -> str:
    files = hashlib.sha256()
    for file in (file for _, sent in request.FILES.lists() for file in sent):
        for chunk in file.chunks():
            files.update(chunk)
        file.seek(0)
    whole = (request.user.pk, request.get_full_path(), request.POST.urlencode(), files.hexdigest())
    return salted_hmac(__name__, repr(whole), algorithm="sha256").hexdigest()
