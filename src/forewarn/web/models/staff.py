"""Who teaches a course, and how they get in. Accounts are Django's, with the email as user name."""

from django.conf import settings
from django.db import models

from forewarn.web.models.courses import Course


class Role(models.TextChoices):
    INSTRUCTOR = "instructor"
    TUTOR = "tutor"


class Membership(models.Model):
    """An instructor sees the whole course; a tutor sees the students of `sections`, in any term."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="staff")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)
    sections = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "user"], name="one_role_per_course")]

    def __str__(self) -> str:
        return self.user.first_name or self.user.username


class Invitation(models.Model):
    """A one-time link: to join `course`, to reset the password of `user`, or else to start own courses."""

    token_hash = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()
    note = models.CharField(max_length=200, blank=True)
    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role, default=Role.INSTRUCTOR)
    sections = models.JSONField(default=list)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")


class Failures(models.Model):
    """Recent wrong guesses at one secret, or from one place."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    since = models.DateTimeField(db_index=True)
