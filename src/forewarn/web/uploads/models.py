"""Files as they were uploaded, and what they say of each student."""

from django.db import models
from django.utils import timezone

from forewarn.web.courses.models import CourseTerm, Student


class Upload(models.Model):
    """Files and answers that arrived together. Only those that are kept count as the term's data.

    `answers` holds keys of term.toml, laid over those of earlier uploads; null takes a key away.
    A preview with a `past_name` becomes a term of its own when it is kept.
    """

    class State(models.TextChoices):
        PREVIEW = "preview"
        KEPT = "kept"
        UNDONE = "undone"

    term = models.ForeignKey(CourseTerm, models.CASCADE, related_name="uploads")
    author = models.TextField()
    changed = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.PREVIEW)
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


class UploadedFile(models.Model):
    """`digest` is of the file as it arrived. One that stands `apart` replaces no file of the same name."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files")
    name = models.TextField()
    holds = models.CharField(max_length=10, choices=Contents)
    apart = models.BooleanField(default=False)
    digest = models.CharField(max_length=64)
    content = models.BinaryField()

    class Meta:
        ordering = ["upload__changed", "upload_id", "id"]


class Appearance(models.Model):
    """What the uploads say of a student.

    `details` maps a field of the student to what the files gave, and what it held before they did.
    Someone who is `only_in_files` is part of the term for as long as a file names them.
    """

    student = models.OneToOneField(Student, models.CASCADE, primary_key=True, related_name="appearance")
    only_in_files = models.BooleanField()
    aliases = models.JSONField(default=list)
    details = models.JSONField(default=dict)
