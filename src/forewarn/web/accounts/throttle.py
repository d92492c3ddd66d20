"""Limits on guessing. They are counted in the database, so they hold across processes and restarts."""

from datetime import timedelta

from django.conf import settings
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone

from forewarn.web.accounts.codes import digest
from forewarn.web.accounts.models import Failures
from forewarn.web.site import prepared
from forewarn.web.site.database import writing

TRIES = 10
WINDOW = timedelta(minutes=10)

_recent = prepared.query(lambda key, since: Failures.objects.filter(key=key, since__gt=since))


def blocked(key: str, tries: int = TRIES) -> bool:
    """Say whether `key` has had that many failures within the window."""
    recent = _recent(digest(key), timezone.now() - WINDOW)
    return any(failures.count >= tries for failures in recent)


def fail(*keys: str) -> None:
    """Count a wrong guess against each key."""
    now, hashes = timezone.now(), sorted(map(digest, keys))
    with writing():
        Failures.objects.filter(since__lte=now - WINDOW).delete()
        Failures.objects.bulk_create([Failures(key, 0, now) for key in hashes], ignore_conflicts=True)
        Failures.objects.filter(key__in=hashes).update(count=F("count") + 1)


def address(request: HttpRequest) -> str:
    """Give the sender's address. Of a forwarded list, only the proxy's own entry can be trusted."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_PROXY else ""
    return forwarded.rpartition(",")[2].strip() or str(request.META["REMOTE_ADDR"])
