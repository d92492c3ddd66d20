"""A course's questions, which all of its terms share."""

from django.db import models
from django.utils import timezone

from forewarn.web.courses.models import Course


class Unit(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="units")
    name = models.CharField(max_length=200)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["course", "name"], name="one_unit_per_name")]

    def __str__(self) -> str:
        return self.name


class Question(models.Model):
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="questions")
    title = models.CharField(max_length=200)
    retired = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.title

    @property
    def wording(self) -> "Wording":
        """What a student would be asked now."""
        return self.wordings.get(current=True)


class WordingSet(models.QuerySet["Wording"]):
    def askable(self) -> "WordingSet":
        return self.filter(current=True, voided=False, question__retired=False)


class Wording(models.Model):
    """A question as students saw it. Its text and options never change: an edit makes a new wording.

    `credits` is the key: each option's share of the mark. Answers hold no marks, so a change to it,
    or to `voided`, rescores them all.
    """

    question = models.ForeignKey(Question, models.CASCADE, related_name="wordings")
    current = models.BooleanField(default=True)
    created = models.DateTimeField(default=timezone.now)
    markup = models.CharField(max_length=10, default="markdown")
    text = models.TextField()
    options = models.JSONField()
    explanation = models.TextField(blank=True)
    text_html = models.TextField()
    options_html = models.JSONField()
    explanation_html = models.TextField(blank=True)
    shuffle = models.BooleanField(default=True)
    credits = models.JSONField()
    voided = models.BooleanField(default=False)
    # From the latest calibration, on `answered` answers.
    discrimination = models.FloatField(null=True)
    difficulty = models.FloatField(null=True)
    answered = models.PositiveIntegerField(default=0)

    objects = WordingSet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["question"], condition=models.Q(current=True), name="one_current_wording"
            )
        ]

    @property
    def is_calibrated(self) -> bool:
        from forewarn.irt.items import CALIBRATED_FROM

        return self.answered >= CALIBRATED_FROM

    def keyed_options(self) -> list[tuple[str, bool]]:
        """List each option's HTML, and whether it earns the full mark."""
        return [(html, credit == 1) for html, credit in zip(self.options_html, self.credits, strict=True)]

    @property
    def question_label(self) -> str:
        """The analysis and the reteach page know the question by this id, in every term of the course."""
        return f"Q{self.question_id}"

    def credit(self, choice: int | None) -> float:
        """Give the mark for an option, from 0 to 1. A question left blank earns nothing."""
        return 0.0 if choice is None else float(self.credits[choice])
