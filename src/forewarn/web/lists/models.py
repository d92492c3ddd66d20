"""Each week's list as it was issued, and the cache of analyses."""

from django.db import models
from django.utils import timezone

from forewarn.web.courses.models import CourseTerm


class IssuedList(models.Model):
    """A week's list. It follows the data until staff act on it or the week is over, and is then `issued`.

    `risks` has every enrolled student's risk, and `reasons` the reason for each one on the list. Both
    are keyed by the student's primary key, as text. The entries of those who are `yet_to_sit` the
    week's test follow the data until they have, even in an issued list.
    """

    term = models.ForeignKey(CourseTerm, models.CASCADE, related_name="lists")
    week = models.PositiveSmallIntegerField()
    made = models.DateTimeField(default=timezone.now)
    issued = models.BooleanField(default=False)
    rule = models.TextField()
    risks = models.JSONField()
    reasons = models.JSONField()
    yet_to_sit = models.JSONField(default=list)

    class Meta:
        ordering = ["week"]
        constraints = [models.UniqueConstraint(fields=["term", "week"], name="one_list_per_week")]


class Result(models.Model):
    """A cache: one part of a term's analysis, for one version of the data and of Forewarn."""

    term = models.ForeignKey(CourseTerm, models.CASCADE, related_name="results")
    part = models.TextField()
    version = models.TextField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["term", "part"], name="one_result_per_part")]
