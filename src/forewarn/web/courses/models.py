"""Courses, their terms, and who is enrolled."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from forewarn.words import natural_key


class Course(models.Model):
    name = models.CharField(max_length=200)
    # Where this is empty, pages follow each student's browser, and messages are in English.
    language = models.CharField(max_length=20, blank=True, default="", db_default="")

    def __str__(self) -> str:
        return self.name


class CourseTerm(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="terms")
    name = models.CharField(max_length=200)
    start = models.DateField(default=timezone.localdate)
    weeks = models.PositiveSmallIntegerField(null=True, blank=True)
    simulated = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-start", "-id"]

    def __str__(self) -> str:
        return self.name

    def earlier(self) -> "models.QuerySet[CourseTerm]":
        """The course's terms before this one, latest first."""
        before = models.Q(start__lt=self.start) | models.Q(start=self.start, pk__lt=self.pk)
        return CourseTerm.objects.filter(before, course=self.course_id)

    def sections(self) -> list[str]:
        """The sections on the roster; "" stands for students who have none."""
        return sorted(self.students.order_by().values_list("section", flat=True).distinct(), key=natural_key)


class Student(models.Model):
    """One student in one term. `label` is the id that is shown, and `outside_ids` has their others."""

    term = models.ForeignKey(CourseTerm, models.CASCADE, related_name="students")
    label = models.TextField()
    name = models.TextField(blank=True)
    # The parts of the name, where a file gave them apart.
    first_name = models.TextField(blank=True, default="")
    last_name = models.TextField(blank=True, default="")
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

    @property
    def address(self) -> str:
        """Where mail to them would go. Some classes have the address as the id."""
        return (self.email or self.label).strip()

    def enrolled_in(self, week: int) -> bool:
        return (self.joined_week or 0) <= week and (self.left_week is None or week < self.left_week)


class OutsideId(models.Model):
    """A further id under which a file or a platform knows a student. `source` says what brought it."""

    MERGE = "merge"

    student = models.ForeignKey(Student, models.CASCADE, related_name="outside_ids", db_index=False)
    value = models.TextField()
    source = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["student", "value"], name="one_outside_id")]


class Role(models.TextChoices):
    INSTRUCTOR = "instructor"
    TUTOR = "tutor"
    SUPPORT = "support"


class Membership(models.Model):
    """An instructor sees the whole course. A tutor sees only their `tutored` sections, each in its term.

    Support staff can open no term, and see only the students who are referred to them.
    `sections` is not stored: `access` fills it in for the term at hand.
    """

    course = models.ForeignKey(Course, models.CASCADE, related_name="staff")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)
    sections: tuple[str, ...] = ()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "user"], name="one_role_per_course")]

    def __str__(self) -> str:
        return self.user.first_name or self.user.username


class TutorSection(models.Model):
    """A tutor may see one section of one term."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="tutored", db_index=False)
    term = models.ForeignKey(CourseTerm, models.CASCADE, related_name="tutored")
    section = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["member", "term", "section"], name="one_tutor_section")
        ]


class Invitation(models.Model):
    """A one-time link to join `course` or, where there is none, to start courses of one's own."""

    token_hash = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()
    note = models.CharField(max_length=200, blank=True)
    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role, default=Role.INSTRUCTOR)
    # A tutor's sections, as pairs of a term's id and a section.
    sections = models.JSONField(default=list)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")


class Plan(models.Model):
    """How a term's list is made. Later terms of the course learn from one that is `finished`."""

    term = models.OneToOneField(CourseTerm, models.CASCADE, primary_key=True, related_name="plan")
    capacity = models.PositiveIntegerField(null=True)
    expected_failures = models.PositiveSmallIntegerField(null=True, help_text="Per cent.")
    # The wording for students who struggle, and for the other reasons. An empty one is the standard one.
    message = models.TextField(blank=True)
    absent_message = models.TextField(blank=True, default="")
    no_work_message = models.TextField(blank=True, default="")
    improved_message = models.TextField(blank=True, default="")
    reminder_message = models.TextField(blank=True, default="")
    finished = models.BooleanField(default=False)

    MESSAGES = ("message", "absent_message", "no_work_message", "improved_message", "reminder_message")

    @classmethod
    def of(cls, term: CourseTerm) -> "Plan":
        return cls.objects.filter(term=term).first() or cls(term=term)
