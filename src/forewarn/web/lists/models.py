"""Each week's list as it was issued."""

from django.db import models
from django.utils import timezone

from forewarn.web.courses.models import CourseTerm


class IssuedList(models.Model):
    """One edition of a week's list. It never changes: a change to the week's list is a further edition.

    `risks` has every enrolled student's risk, and `reasons` the reason for each one on the list. Both
    are keyed by the student's primary key, as text.
    """

    term = models.ForeignKey(CourseTerm, models.CASCADE, related_name="lists")
    week = models.PositiveSmallIntegerField()
    made = models.DateTimeField(default=timezone.now)
    rule = models.TextField()
    risks = models.JSONField()
    reasons = models.JSONField()
    # The report's `drift`, which sets the range of the number expected to fail. Version 0.1.0 kept none.
    drift = models.FloatField(null=True)
    after_exam = models.BooleanField(default=False)
    # The ids of the uploads that it was made from.
    uploads = models.JSONField(default=list)
    # It is withdrawn while the first of these uploads is undone, and while the second is kept.
    withdrawn_with = models.BigIntegerField(null=True)
    made_without = models.BigIntegerField(null=True)

    class Meta:
        ordering = ["week", "id"]


class Basis(models.Model):
    """The kept `uploads` and the `week` of a term's last analysis, from which the next sees what changed."""

    term = models.OneToOneField(CourseTerm, models.CASCADE, primary_key=True, related_name="+")
    uploads = models.JSONField()
    week = models.PositiveSmallIntegerField(null=True)
