"""Registered platforms, their courses and people, and the marks that they have been sent."""

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property

from forewarn.web.checks.models import CheckTest
from forewarn.web.courses.models import CourseTerm, Student


class ToolKey(models.Model):
    """The latest key signs what Forewarn sends. `private` is encrypted."""

    public = models.JSONField()
    private = models.TextField()
    retired = models.DateTimeField(null=True)


class Kind(models.TextChoices):
    CANVAS = "canvas"
    MOODLE = "moodle"
    OTHER = "lti", "Another platform"


class Platform(models.Model):
    """One registration of Forewarn. `invitation` names the link that made it, which works once."""

    kind = models.CharField(max_length=20, choices=Kind, default=Kind.CANVAS)
    issuer = models.CharField(max_length=500)
    client_id = models.CharField(max_length=500)
    deployments = models.JSONField(default=list)
    login_url = models.CharField(max_length=500)
    token_url = models.CharField(max_length=500)
    keys_url = models.CharField(max_length=500)
    keys = models.JSONField(default=dict)
    keys_asked = models.DateTimeField(null=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    invitation = models.CharField(max_length=64, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "client_id"], name="one_registration")]

    def __str__(self) -> str:
        return "the platform" if self.kind == Kind.OTHER else self.get_kind_display()

    def can_be_removed(self) -> bool:
        """Staff who have no password would lose their courses with it."""
        unusable = self.accounts.filter(user__password__startswith=UNUSABLE_PASSWORD_PREFIX)
        return not unusable.exclude(user__memberships=None).exists()


class Launch(models.Model):
    """A nonce that has been used. `message` is kept only while the launch has a further step to take."""

    nonce = models.CharField(max_length=64, primary_key=True)
    platform = models.ForeignKey(Platform, models.CASCADE, related_name="+", db_index=False)
    made = models.DateTimeField(default=timezone.now)
    message = models.TextField(blank=True)


class Account(models.Model):
    """The member of staff whom a platform knows as `sub`."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="accounts", db_index=False)
    sub = models.CharField(max_length=255)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="lti_accounts")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["platform", "sub"], name="one_lti_account")]


class Credit(models.TextChoices):
    NONE = "none", "Send no marks"
    SCORE = "score", "By score"
    PARTICIPATION = "participation", "By participation: full marks for sitting the test"


class Doubt(models.TextChoices):
    MOVED = "moved", "Its first day has moved to a later date."
    EMPTIED = "emptied", "Most of the class is no longer on its list."
    LATE = "late", "New students have arrived after the term's planned end."


class Link(models.Model):
    """A platform's course stands for a term. `sent_version` is the data that the gradebook has been sent."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="links", db_index=False)
    context = models.CharField(max_length=255)
    term = models.ForeignKey(CourseTerm, models.CASCADE, related_name="lti_links")
    title = models.TextField()
    members_url = models.TextField(blank=True)
    members_asked = models.DateTimeField(null=True)
    members_read = models.DateTimeField(null=True)
    members_problem = models.TextField(blank=True)
    # The course's first day on the platform, any sign that it is being used for a new term, and when an
    # instructor last said that it is this one.
    start = models.DateField(null=True)
    doubt = models.CharField(max_length=20, choices=Doubt, blank=True)
    confirmed = models.DateField(default=timezone.localdate)
    credit = models.CharField(max_length=20, choices=Credit, default=Credit.NONE)
    columns_url = models.TextField(blank=True)
    sent_version = models.CharField(max_length=64, blank=True)
    marks_failed = models.DateTimeField(null=True)
    marks_problem = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["platform", "context"], name="one_lti_link")]

    def undecided(self) -> "models.QuerySet[Member]":
        """The people whom the platform lists as learners, and who wait for an instructor's word."""
        return self.members.filter(student=None, is_staff=False, is_gone=False)

    def refused(self) -> "models.QuerySet[Delivery]":
        present = Delivery.objects.filter(column__link=self, member__is_gone=False, member__is_staff=False)
        return present.exclude(problem__in=["", Delivery.RESEND])

    def resend(self, members: "models.QuerySet[Member]") -> None:
        """Have these members' marks sent again, once they are in the course."""
        sent = Delivery.objects.filter(member__in=members, problem="").exclude(share=None)
        if sent.update(problem=Delivery.RESEND):
            Link.objects.filter(pk=self.pk).update(sent_version="")

    @cached_property
    def need(self) -> str:
        """What an instructor should look at, if anything."""
        if self.doubt:
            return "it may have been reset for a new term, so nobody new can join."
        if self.credit != Credit.NONE and (self.marks_problem or self.refused().exists()):
            return "some marks did not reach the gradebook."
        if self.undecided().exists():
            return "some people are waiting to join the class list."
        return "the class list could not be updated." if self.members_problem else ""


class Member(models.Model):
    """One person in a platform's course. They sign in as `student`, and may be the same as `proposed`."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="members", db_index=False)
    sub = models.CharField(max_length=255)
    ids = models.JSONField(default=list)
    details = models.JSONField(default=dict)
    student = models.ForeignKey(Student, models.CASCADE, null=True, related_name="lti_members")
    proposed = models.ForeignKey(Student, models.CASCADE, null=True, related_name="lti_proposals")
    is_staff = models.BooleanField(default=False)
    # Moodle lists non-editing teachers as learners, so its list alone does not set this.
    is_student = models.BooleanField(default=False)
    is_gone = models.BooleanField(default=False)
    # Staff are let into the course once, so that they stay out if an instructor removes them.
    was_admitted = models.BooleanField(default=False)
    # The week from which the student was marked as gone on the platform's word.
    left_week = models.PositiveSmallIntegerField(null=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["link", "sub"], name="one_lti_member")]

    def __str__(self) -> str:
        return str(self.details.get("name") or next(iter(self.ids[1:] or self.ids), self.sub))

    def is_likely(self) -> bool:
        """Whether the proposed student has the same name, and is nobody else on the platform."""
        student = self.proposed
        is_namesake = student and student.name.casefold() in ("", self.details.get("name", "").casefold())
        return bool(student and is_namesake and not student.lti_members.filter(is_gone=False).exists())


class Column(models.Model):
    """A test's column in the platform's gradebook."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="columns", db_index=False)
    test = models.ForeignKey(CheckTest, models.CASCADE, related_name="+")
    url = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["link", "test"], name="one_lti_column")]


class Delivery(models.Model):
    """The latest mark sent for one student, from 0 to 1 or None to clear it. `problem` is a refusal."""

    # This stands in place of a refusal where the gradebook may have lost the mark.
    RESEND = "This is to be sent again."

    column = models.ForeignKey(Column, models.CASCADE, related_name="deliveries", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="deliveries")
    share = models.FloatField(null=True)
    tried = models.DateTimeField()
    problem = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["column", "member"], name="one_lti_delivery")]
