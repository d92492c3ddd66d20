"""Files as they were uploaded, and what they say of each student."""

from django.db import models
from django.utils import timezone

from forewarn.web.courses.models import CourseTerm, Student


class Upload(models.Model):
    """Files and answers that were given together. Only those that are kept count as the term's data.

    `answers` holds the changes that it made to the readers' settings, where null takes a setting away.
    A preview with a `past_name` is of a past term, to which it moves when it is kept.
    """

    class Status(models.TextChoices):
        PREVIEW = "preview"
        KEPT = "kept"
        UNDONE = "undone"

    term = models.ForeignKey(CourseTerm, models.CASCADE, related_name="uploads")
    author = models.TextField()
    changed = models.DateTimeField(default=timezone.now)
    status = models.CharField(max_length=10, choices=Status, default=Status.PREVIEW)
    past_name = models.CharField(max_length=200, blank=True)
    answers = models.JSONField(default=dict)
    # What the preview shows, as JSON. It names students, so it goes when the upload is kept.
    findings = models.TextField(blank=True)
    summary = models.TextField(blank=True)

    class Meta:
        ordering = ["changed", "id"]


class Contents(models.TextChoices):
    """What a file holds. Each value is its name in a term folder."""

    QUIZZES = "quizzes", "Quiz results or a gradebook"
    ROSTER = "roster", "Class list"
    OUTCOMES = "outcomes", "Exam results"
    PLACEMENT = "placement", "Placement tests"
    LOTTERY = "lottery", "The record of a lottery"


class UploadedFile(models.Model):
    """The readers and their settings know a file by its `path`. One that `holds` nothing is left out.

    `replaces` has the ids of the files that do not count while this one is kept, the newest first. It is
    null until a preview has proposed some. `digest` is of the file as it was uploaded.
    """

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files")
    name = models.TextField()
    path = models.TextField(default="")
    holds = models.CharField(max_length=10, choices=Contents)
    replaces = models.JSONField(null=True)
    digest = models.CharField(max_length=64)
    content = models.BinaryField()

    class Meta:
        ordering = ["upload__changed", "upload_id", "id"]


class ImportedStudent(models.Model):
    """What uploads did to a student. Someone who is `only_in_files` counts while a file names them.

    `upload` added them, if one did. `history` has, for each field of the student, its `students.Edit`s,
    and under `students.LATE` the week of joining that was accepted with an upload.
    """

    student = models.OneToOneField(Student, models.CASCADE, primary_key=True, related_name="imported")
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")
    only_in_files = models.BooleanField()
    history = models.JSONField(default=dict)


class RemovedStudent(models.Model):
    """A student who went when the `upload` that added them was undone.

    Lists know them by their `key`, and staff may have corrected their `details`, so both wait here.
    """

    key = models.BigIntegerField(primary_key=True)
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="+")
    label = models.TextField()
    details = models.JSONField()
    history = models.JSONField()
