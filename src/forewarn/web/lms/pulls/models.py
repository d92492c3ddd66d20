"""A term's connection to a course on a platform."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

from forewarn.web.courses.models import CourseTerm, Membership

# A pull that has shown no sign of life for this long has ended with its process.
LEASE = timedelta(minutes=2)


class Connection(models.Model):
    """One with a `past_name` fetches a past term, once. The `token` is encrypted, and is its `member`'s.

    A pull is `due` at some time, or not at all. While one runs, it has its own `run` and renews `alive`.
    `fetched` holds its file until that is kept, or for as long as it is `waiting` for the instructor.
    `afresh` asks for every attempt again, and holds until a pull has got through.
    """

    class Platform(models.TextChoices):
        MOODLE = "moodle"
        CANVAS = "canvas"

    class Every(models.IntegerChoices):
        DAY = 24, "Every day"
        SIX_HOURS = 6, "Every six hours"
        WEEK = 168, "Every week"
        NEVER = 0, "Only when I ask"

    term = models.ForeignKey(CourseTerm, models.CASCADE, related_name="connections", db_index=False)
    past_name = models.CharField(max_length=200, blank=True)
    member = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    platform = models.CharField(max_length=10, choices=Platform)
    url = models.TextField()
    course = models.PositiveBigIntegerField()
    token = models.TextField(blank=True)
    hours = models.PositiveSmallIntegerField(choices=Every, default=Every.DAY)
    due = models.DateTimeField(null=True)
    afresh = models.BooleanField(default=False)
    paused = models.BooleanField(default=False)
    run = models.UUIDField(null=True)
    alive = models.DateTimeField(null=True)
    progress = models.TextField(blank=True)
    worked = models.DateTimeField(null=True)
    problem = models.TextField(blank=True)
    notes = models.TextField(blank=True)
    waiting = models.TextField(blank=True)
    fetched = models.BinaryField(null=True)

    class Meta:
        ordering = ["past_name"]
        constraints = [models.UniqueConstraint(fields=["term", "past_name"], name="one_connection")]

    @classmethod
    def in_use(cls, term: CourseTerm) -> "models.QuerySet[Connection]":
        """The term's connections, its own first, without those that have been disconnected or are done."""
        return term.connections.exclude(token="", problem="", waiting="").defer("fetched")

    def superseded(self) -> "models.QuerySet[Connection]":
        """Earlier terms' connections to the same course, which would now pull this term's class."""
        same = Connection.objects.filter(url=self.url, course=self.course, past_name="").exclude(token="")
        return same.filter(term__course=self.term.course_id, term__start__lt=self.term.start)

    @property
    def is_behind(self) -> bool:
        return not self.past_name and bool(self.problem or self.waiting or self.paused)

    @property
    def is_running(self) -> bool:
        """Whether a pull is under way, or about to be."""
        return bool(self.run or (self.due and self.due <= timezone.now()))
