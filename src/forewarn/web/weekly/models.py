"""What the weekly routine stores. Its cache aside: plain rows, JSON, and files as they were uploaded."""

from django.db import models
from django.utils import timezone

from forewarn.web.models import CourseTerm, Membership, Student


class Plan(models.Model):
    """How a term's list is made. Later terms of the course learn from one that is `finished`."""

    term = models.OneToOneField(CourseTerm, models.CASCADE, primary_key=True, related_name="plan")
    capacity = models.PositiveIntegerField(null=True)
    expected_failures = models.PositiveSmallIntegerField(null=True, help_text="Per cent.")
    message = models.TextField(blank=True)
    finished = models.BooleanField(default=False)

    @classmethod
    def of(cls, term: CourseTerm) -> "Plan":
        return cls.objects.filter(term=term).first() or cls(term=term)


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


class State(models.TextChoices):
    TO_CONTACT = "to contact", "To contact"
    CONTACTED = "contacted"
    RESOLVED = "resolved"


class FollowUp(models.Model):
    """Where staff stand with a student. `week` and `risk` are those of the list when `state` was set."""

    student = models.OneToOneField(Student, models.CASCADE, primary_key=True, related_name="follow_up")
    owner = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.TO_CONTACT)
    week = models.PositiveSmallIntegerField(null=True)
    risk = models.FloatField(null=True)


class Note(models.Model):
    """A dated entry about a student: some text, a change of `state`, or both."""

    student = models.ForeignKey(Student, models.CASCADE, related_name="notes")
    author = models.TextField()
    written = models.DateTimeField(default=timezone.now)
    week = models.PositiveSmallIntegerField(null=True)
    state = models.CharField(max_length=10, choices=State, blank=True)
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["-written", "-id"]


class Result(models.Model):
    """A cache: one part of a term's analysis, for one version of the data and of Forewarn."""

    term = models.ForeignKey(CourseTerm, models.CASCADE, related_name="results")
    part = models.TextField()
    version = models.TextField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["term", "part"], name="one_result_per_part")]
