"""What every way of connecting to a platform shares."""

from django.db import models

from forewarn.web.courses.models import Course


class ErasedId(models.Model):
    """A keyed digest of one id of someone who was erased from the course.

    Digests that an earlier version made of a launch's id depend on the number of their link, and cannot be
    made again. Those have `link`, and the `kind` of its platform.
    """

    course = models.ForeignKey(Course, models.CASCADE, related_name="erased_ids", db_index=False)
    digest = models.CharField(max_length=64)
    link = models.PositiveBigIntegerField(null=True)
    kind = models.CharField(max_length=20, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "digest"], name="one_erased_id")]
