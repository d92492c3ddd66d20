"""A preview holds students' data that nobody has chosen to keep, so it does not stay long."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from forewarn.web.courses.locks import course_locked
from forewarn.web.site import background
from forewarn.web.site.database import writing
from forewarn.web.uploads.models import Upload

LIFETIME = timedelta(hours=1)


def discard_abandoned() -> None:
    for course in set(_abandoned().values_list("term__course", flat=True)):
        background.queue(_discard, course)


def _discard(course_id: int) -> None:
    with course_locked(course_id), writing():
        _abandoned().filter(term__course=course_id).delete()


def _abandoned() -> QuerySet[Upload]:
    return Upload.objects.filter(status=Upload.Status.PREVIEW, changed__lt=timezone.now() - LIFETIME)
