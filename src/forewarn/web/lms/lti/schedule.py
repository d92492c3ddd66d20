"""The work that falls due by itself. A finished term's list and gradebook are left as they are."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from forewarn.web.lms.lti import class_list, delivery, keys, launching
from forewarn.web.lms.lti.models import Credit, Link, Platform
from forewarn.web.site import background
from forewarn.web.uploads.models import Upload

HOUR = timedelta(hours=1)
RETRY_FAILED = timedelta(minutes=5)


def every_minute() -> None:
    now, running = timezone.now(), Link.objects.exclude(term__plan__finished=True)
    launching.forget_old()
    for platform in Platform.objects.exclude(keys_asked__gt=now - HOUR):
        background.queue(keys.refresh, platform, priority=background.LOW)
    for link in running.exclude(Q(members_url="") | Q(members_asked__gt=now - HOUR)):
        background.queue(class_list.follow, link, False, priority=background.LOW)
    for link in running.exclude(Q(credit=Credit.NONE) | Q(marks_failed__gt=now - RETRY_FAILED)):
        background.queue(delivery.deliver, link, priority=background.LOW)


def after_keep(upload: Upload) -> None:
    """A file or a pull may have brought the people who were waiting to join the class list."""
    for link in upload.term.lti_links.filter(doubt="").exclude(term__plan__finished=True):
        if link.undecided().exists():
            background.queue(class_list.settle, link)
