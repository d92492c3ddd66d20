"""Putting messages in the outbox, and what a person can do about them there."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from forewarn.web.mail import delivery
from forewarn.web.mail.models import UNSENT, Message, Status
from forewarn.web.site import background
from forewarn.web.site.database import writing
from forewarn.web.site.mail_server import is_address

LINKS_A_DAY = 3


def is_on() -> bool:
    return settings.MAIL_SERVER is not None


def add(to: str, subject: str, body: str, *, send: bool = True, **fields: Any) -> Message:
    """Store a message. With no mail server or no usable address, or unless `send`, it stays a draft.

    Call `flush` after the last of them.
    """
    status = Status.WAITING if send and is_on() and is_address(to) else Status.DRAFT
    fields |= dict.fromkeys(["made", "due"], timezone.now())
    with writing():
        return Message.objects.create(to=to, subject=subject, body=body, status=status, **fields)


def flush() -> None:
    """Have what is waiting sent, once the caller's transaction commits."""
    background.queue(delivery.deliver)


def add_link(to: str, subject: str, body: str, hook: str, key: int, **fields: Any) -> None:
    """Store a message that anybody may ask for, unless its link has been sent a minute ago or often today.

    The caller holds the row that `key` names.
    """
    now = timezone.now()
    recent = Message.objects.filter(link_hook=hook, link_key=key, made__gt=now - timedelta(days=1))
    if recent.count() < LINKS_A_DAY and not recent.filter(made__gt=now - timedelta(minutes=1)):
        add(to, subject, body, link_hook=hook, link_key=key, **fields)


def retry(messages: QuerySet[Message], **fields: Any) -> int:
    """Have those that are in trouble sent again, and count them."""
    stuck = messages.filter(status__in=[Status.WAITING, Status.FAILED, Status.UNKNOWN]).exclude(problem="")
    with writing():
        return stuck.update(
            status=Status.WAITING, due=timezone.now(), failures=0, problem="", outage=None, **fields
        )


def cancel(messages: QuerySet[Message], why: str = "") -> int:
    """Give up those that have certainly not been sent, and count them."""
    with writing():
        return messages.filter(status__in=UNSENT).update(status=Status.CANCELLED, problem=why)


def erase_mentions(term_id: int, names_them: Callable[[str], bool]) -> None:
    """Empty the term's messages that name an erased student. Those that have not gone never will."""
    written = Message.objects.filter(student__term=term_id).values_list("pk", "subject", "body")
    found = Message.objects.filter(pk__in=[key for key, *texts in written if any(map(names_them, texts))])
    cancel(found)
    found.update(subject="Erased, as it named another student", body="", problem="")


def after_restore() -> None:
    """What was waiting when a backup was made has probably been sent since."""
    if Message._meta.db_table in connection.introspection.table_names():
        Message.objects.filter(status=Status.WAITING).update(status=Status.UNKNOWN, problem=delivery.RESTORED)
    connection.close()
