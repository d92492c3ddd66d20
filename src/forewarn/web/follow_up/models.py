"""What staff have done about each student."""

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from forewarn.web.courses.models import CourseTerm, Membership, Student
from forewarn.web.mail.models import NOT_SENT, Message


class ContactState(models.TextChoices):
    TO_CONTACT = "to contact", "To contact"
    CONTACTED = "contacted"
    RESOLVED = "resolved"


class Outcome(models.TextChoices):
    NO_REPLY = "no reply", "No reply"
    REPLIED = "replied"
    MET = "met"
    REFERRED = "referred"
    ATTENDED = "attended"


class FollowUp(models.Model):
    """Where staff stand with a student. `week` and `risk` are those of the list when `state` was set.

    `since` is when the state or the outcome was last recorded, and `message` what was then written.
    An `owner` who `is_stand_in` was not chosen, and gives way once the student's section has a tutor.
    `before` has the fields that this message overwrote, in case it is withdrawn before it goes.
    `holds_place` is true if they had come back in `week`, and false if they were not waiting then. For a
    first contact it is None, and their risk decides whether it took one of the week's places.
    """

    student = models.OneToOneField(Student, models.CASCADE, primary_key=True, related_name="follow_up")
    owner = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=ContactState, default=ContactState.TO_CONTACT)
    week = models.PositiveSmallIntegerField(null=True)
    risk = models.FloatField(null=True)
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True, default="")
    since = models.DateTimeField(null=True)
    message = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="+")
    next_date = models.DateField(null=True)
    referred_to = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="referrals")
    before = models.JSONField(null=True, encoder=DjangoJSONEncoder)
    is_stand_in = models.BooleanField(default=False)
    holds_place = models.BooleanField(null=True)

    @property
    def is_awaited(self) -> bool:
        """Whether they have yet to reply, or to visit the support staff to whom they were referred."""
        is_expected = self.outcome == Outcome.REFERRED and self.referred_to_id is not None
        return self.state == ContactState.CONTACTED and (is_expected or self.outcome == Outcome.NO_REPLY)


class Note(models.Model):
    """A dated entry about a student: any of some text, a change of `state`, an `outcome` and a `message`."""

    student = models.ForeignKey(Student, models.CASCADE, related_name="notes")
    author = models.TextField()
    # Only this user may correct the note. `author` keeps their name even if the account goes.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    corrected = models.DateTimeField(null=True)
    written = models.DateTimeField(default=timezone.now)
    week = models.PositiveSmallIntegerField(null=True)
    state = models.CharField(max_length=10, choices=ContactState, blank=True)
    text = models.TextField(blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True, default="")
    message = models.OneToOneField(Message, models.SET_NULL, null=True, related_name="note")

    class Meta:
        ordering = ["-written", "-id"]


def contacts() -> models.QuerySet[Note]:
    """Give the notes that record a contact. A message that was not sent is none."""
    return Note.objects.filter(state=ContactState.CONTACTED).exclude(message__status__in=NOT_SENT)


class Digest(models.Model):
    """A member of staff has asked for the weekly digest. `week_of` is the Monday of the last one."""

    member = models.OneToOneField(Membership, models.CASCADE, primary_key=True, related_name="digest")
    week_of = models.DateField(null=True)


class Lottery(models.Model):
    """A term draws lots for its last places while it has this row."""

    term = models.OneToOneField(CourseTerm, models.CASCADE, primary_key=True, related_name="+")


class Draw(models.Model):
    """A student's one lot. Only `lottery.redraw_if_mistaken` and a merge take one back."""

    student = models.OneToOneField(Student, models.CASCADE, related_name="draw")
    week = models.PositiveSmallIntegerField()
    risk = models.FloatField()
    offered = models.BooleanField()
    made = models.DateTimeField(default=timezone.now)
