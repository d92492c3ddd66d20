"""A preview holds students' data that nobody has chosen to keep, so it does not stay long."""

import logging
import time
from datetime import timedelta

from django.db import DatabaseError, connection
from django.utils import timezone

from forewarn.web.site.database import writing
from forewarn.web.uploads.models import Upload

LIFETIME = timedelta(hours=1)
SWEEP_SECONDS = 120


def discard_abandoned() -> None:
    abandoned = Upload.objects.filter(state=Upload.State.PREVIEW, changed__lt=timezone.now() - LIFETIME)
    if abandoned.exists():
        with writing():
            abandoned.delete()


def sweep_for_ever() -> None:
    while True:
        try:
            discard_abandoned()
        except DatabaseError:
            logging.getLogger("django").exception("Abandoned previews could not be discarded.")
        connection.close()
        time.sleep(SWEEP_SECONDS)
