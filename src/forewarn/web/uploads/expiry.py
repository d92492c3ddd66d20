"""A preview holds students' data that nobody has chosen to keep, so it does not stay long."""

from datetime import timedelta

from django.utils import timezone

from forewarn.web.site.database import writing
from forewarn.web.uploads.models import Upload

LIFETIME = timedelta(hours=1)


def discard_abandoned() -> None:
    abandoned = Upload.objects.filter(status=Upload.Status.PREVIEW, changed__lt=timezone.now() - LIFETIME)
    if abandoned.exists():
        with writing():
            abandoned.delete()
