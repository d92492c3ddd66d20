"""An invented course, which either stand-in platform can serve, and which a test can change."""

import random
import time
from dataclasses import dataclass, field
from itertools import count

DAY, WEEK = 86_400, 7 * 86_400
TOKEN = "5ec2e7f00dfeedc0ffee5ec2e7f00d11"
_ids = count(1000)


@dataclass
class Person:
    id: int
    number: str
    email: str
    first: str = "Student"
    last: str = ""
    groups: tuple = ("Group A",)
    role: str = "student"
    active: bool = True


@dataclass
class Attempt:
    """A score of None awaits marking. `changed` stands for the time of the last change."""

    user: int
    scores: list
    time: int
    number: int = 1
    state: str = "finished"
    ends: int | None = None
    changed: int = 0
    id: int = field(default_factory=lambda: next(_ids))

    @property
    def total(self):
        return None if None in self.scores or self.state != "finished" else sum(self.scores)


@dataclass
class Item:
    """A quiz has `maxima`. `grades` are an assignment's, or the gradebook's overrides of a quiz's."""

    id: int
    name: str
    out_of: float
    due: int = 0
    kind: str = "quiz"
    maxima: tuple = ()
    attempts: list = field(default_factory=list)
    grades: dict = field(default_factory=dict)
    submitted: set = field(default_factory=set)
    excused: set = field(default_factory=set)
    extended: dict = field(default_factory=dict)
    is_sent: bool = False

    def by_user(self):
        found = {}
        for attempt in self.attempts:
            found.setdefault(attempt.user, []).append(attempt)
        return found

    def totals(self):
        scale = self.out_of / (sum(self.maxima) or 1)
        marked = sorted((a for a in self.attempts if a.total is not None), key=lambda a: a.total)
        return {attempt.user: attempt.total * scale for attempt in marked} | self.grades


@dataclass
class School:
    """`fault` may give a response of its own to a call, by the call's name."""

    people: list
    items: list
    start: int
    course: int = 7
    token: str = TOKEN
    fault: object = None
    reviewed: int = 0
    drops_lowest: bool = False
    lists_overrides: bool = False

    @classmethod
    def of(cls, students=12, quizzes=3, questions=4):
        """Each quiz has closed, a week after the last. Student 1 is weakest, and the last does nothing."""
        draw, now = random.Random(1), int(time.time())
        start = now - (now - 4 * DAY) % WEEK - quizzes * WEEK
        people = [
            Person(
                n, f"00{4100 + n}", f"s{n}@example.org", last=f"Number{n}", groups=(f"Group {'BA'[n % 2]}",)
            )
            for n in range(1, students + 1)
        ]
        items = []
        for week in range(1, quizzes + 1):
            due = start + week * WEEK - 60
            quiz = Item(
                week, f"Topic {'ABCDEFGHIJKLMNOP'[week - 1]}", 2 * questions, due, maxima=(2,) * questions
            )
            for n in range(1, students):
                scores = [2 * (draw.random() < 0.2 + 0.8 * n / students) for _ in range(questions)]
                quiz.attempts.append(Attempt(n, scores, due - 3 * DAY + n))
            items.append(quiz)
        teacher = Person(9001, "T1", "teacher@example.org", last="Teacher", role="editingteacher")
        return cls([*people, teacher], items, start)

    @property
    def students(self):
        return [person for person in self.people if person.role == "student"]

    def item(self, key):
        return next(item for item in self.items if item.id == int(key))

    def add(self, name, kind, out_of, week, **more):
        self.items.append(Item(next(_ids), name, out_of, self.start + week * WEEK - 2 * DAY, kind, **more))
        return self.items[-1]
