"""The outbox."""

from django.db import models
from django.utils import timezone


class Status(models.TextChoices):
    DRAFT = "draft", "Draft, to send yourself"
    WAITING = "waiting", "Waiting to be sent"
    SENDING = "sending", "Being sent"
    SENT = "sent", "Sent"
    FAILED = "failed", "Not sent"
    UNKNOWN = "unknown", "May or may not have been sent"
    CANCELLED = "cancelled", "Cancelled"


NOT_SENT = (Status.FAILED, Status.CANCELLED)
# These have certainly not gone, and still can.
UNSENT = (Status.WAITING, Status.FAILED)


class Message(models.Model):
    """A message to one person. `batch` names those that staff confirmed together.

    A secret link is never stored. As the message goes out, the hook `link_hook` makes it from `link_key`.
    """

    student = models.ForeignKey("courses.Student", models.CASCADE, null=True, related_name="mail")
    batch = models.CharField(max_length=32, blank=True)
    to = models.TextField(blank=True)
    sender_name = models.TextField(blank=True)
    reply_to = models.TextField(blank=True)
    subject = models.TextField()
    body = models.TextField()
    link_hook = models.CharField(max_length=40, blank=True)
    link_key = models.BigIntegerField(null=True)
    made = models.DateTimeField(default=timezone.now)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    # When it is next to be tried or, once it no longer waits, when it last was.
    due = models.DateTimeField(default=timezone.now)
    failures = models.PositiveSmallIntegerField(default=0)
    problem = models.TextField(blank=True)
    # When the mail server as a whole last failed, as this message was tried.
    outage = models.DateTimeField(null=True, db_index=True)

    class Meta:
        ordering = ["id"]

    @property
    def is_in_trouble(self) -> bool:
        return bool(self.problem) and self.status in (Status.WAITING, Status.FAILED, Status.UNKNOWN)
