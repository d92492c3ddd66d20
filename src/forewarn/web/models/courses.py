"""Courses, their terms, and who is enrolled."""

from django.db import models
from django.db.models import F
from django.utils import timezone

from forewarn.words import natural_key


class Course(models.Model):
    name = models.CharField(max_length=200)

    def __str__(self) -> str:
        return self.name

    def touch(self) -> None:
        """Record a change, such as a corrected key, that reaches the results of every term."""
        self.terms.update(revision=F("revision") + 1)


class CourseTerm(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="terms")
    name = models.CharField(max_length=200)
    weeks = models.PositiveSmallIntegerField(null=True, blank=True)
    simulated = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)
    revision = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["-created", "-id"]

    def __str__(self) -> str:
        return self.name

    def touch(self) -> None:
        """Record that staff changed what the analysis reads. See `results.data_version`."""
        CourseTerm.objects.filter(pk=self.pk).update(revision=F("revision") + 1)

    def sections(self) -> list[str]:
        """The sections on the roster; "" stands for students who have none."""
        return sorted(self.students.order_by().values_list("section", flat=True).distinct(), key=natural_key)


class Student(models.Model):
    """One student in one term. `label` is their id on the roster."""

    term = models.ForeignKey(CourseTerm, models.CASCADE, related_name="students")
    label = models.TextField()
    name = models.TextField(blank=True)
    email = models.TextField(blank=True)
    section = models.TextField(blank=True)
    joined_week = models.PositiveSmallIntegerField(null=True, blank=True)
    left_week = models.PositiveSmallIntegerField(null=True, blank=True)
    other_columns = models.JSONField(default=dict)
    added = models.DateTimeField(default=timezone.now)
    extra_time = models.PositiveSmallIntegerField(default=0, help_text="Per cent.")
    code_start = models.CharField(max_length=4, blank=True, db_index=True)
    code_hash = models.CharField(max_length=64, blank=True)
    # From the latest calibration; null until they have finished a test.
    ability = models.FloatField(null=True)
    ability_se = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["term", "label"], name="one_student_per_id")]

    def __str__(self) -> str:
        return self.name or self.label

    def enrolled_in(self, week: int) -> bool:
        return (self.joined_week or 0) <= week and (self.left_week is None or week < self.left_week)
