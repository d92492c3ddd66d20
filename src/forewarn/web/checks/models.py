"""Check tests, their sittings, and what each student was asked and answered."""

from datetime import datetime, timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone

from forewarn.web.bank.models import Unit, Wording
from forewarn.web.courses.models import CourseTerm, Student

# An answer given in the last second still has to cross a crowded network.
GRACE = timedelta(seconds=5)


class CheckTest(models.Model):
    """A fixed test asks everyone `question_ids`; an adaptive one draws `length` questions from `unit`."""

    term = models.ForeignKey(CourseTerm, models.CASCADE, related_name="tests")
    name = models.CharField(max_length=200)
    week = models.PositiveSmallIntegerField()
    unit = models.ForeignKey(Unit, models.RESTRICT, related_name="tests")
    length = models.PositiveSmallIntegerField(default=5)
    minutes = models.PositiveSmallIntegerField(default=10)
    adaptive = models.BooleanField(default=False)
    question_ids = models.JSONField(default=list)
    released = models.BooleanField(default=False)

    class Meta:
        ordering = ["week", "id"]
        constraints = [models.UniqueConstraint(fields=["term", "name"], name="one_test_per_name")]

    def __str__(self) -> str:
        return self.name


class Sitting(models.Model):
    """A section may start the test, with the room code, until `closes`."""

    test = models.ForeignKey(CheckTest, models.CASCADE, related_name="sittings")
    section = models.TextField(blank=True)
    room_code = models.CharField(max_length=8)
    closes = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["test", "section"], name="one_sitting_per_section")]

    @property
    def is_open(self) -> bool:
        return timezone.now() < self.closes


class Arrangement(models.Model):
    """An exception for one student: excused, or free to start without a room code until a given time."""

    test = models.ForeignKey(CheckTest, models.CASCADE, related_name="arrangements")
    student = models.ForeignKey(Student, models.CASCADE, related_name="arrangements")
    excused = models.BooleanField(default=False)
    reopened_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["student", "test"], name="one_arrangement")]


def running(now: datetime) -> Q:
    """Select the attempts that still take answers."""
    return Q(submitted=False, deadline__gte=now - GRACE)


class Attempt(models.Model):
    test = models.ForeignKey(CheckTest, models.CASCADE, related_name="attempts")
    student = models.ForeignKey(Student, models.CASCADE, related_name="attempts", db_index=False)
    started = models.DateTimeField()
    deadline = models.DateTimeField()
    submitted = models.BooleanField(default=False)
    # What earlier weeks said when it began, so that a calibration in mid-test counts no answer twice.
    prior_ability = models.FloatField(null=True)
    prior_se = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["student", "test"], name="one_attempt")]

    def is_running(self, now: datetime) -> bool:
        return not self.submitted and self.deadline >= now - GRACE


class Answer(models.Model):
    """A question put to a student. `order` lists the options as shown; `choice` indexes the wording's."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="answers", db_index=False)
    position = models.PositiveSmallIntegerField()
    wording = models.ForeignKey(Wording, models.RESTRICT, related_name="answers")
    order = models.JSONField()
    choice = models.PositiveSmallIntegerField(null=True)
    # When it was chosen, in milliseconds of the server's clock: a delayed retry cannot undo a later choice.
    chosen_at = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["attempt", "position"], name="one_answer")]
