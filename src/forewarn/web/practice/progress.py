"""Students' practice, as staff and their messages need it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial

from django.db.models import Max, QuerySet
from django.urls import reverse

from forewarn.web.courses.models import CourseTerm, Student
from forewarn.web.mail import outbox
from forewarn.web.practice import queries, secrecy
from forewarn.web.practice.choosing import Learner
from forewarn.web.practice.models import BEHIND, Exercise, Outcome, Recheck, Result, TopicState
from forewarn.web.practice.stock import items_of
from forewarn.web.practice.topics import state_after, topics_of_each, tries_since
from forewarn.web.site.mail_server import is_address

# A message has the links of at most this many topics.
LINKED_TOPICS = 3


@dataclass(frozen=True)
class Progress:
    """Of the topics in which a student fell `behind`, some are `caught_up`. They `last` answered then."""

    behind: int
    caught_up: int
    last: datetime | None
    contact: datetime | None

    @property
    def is_active(self) -> bool:
        return self.last is not None and (self.contact is None or self.last > self.contact)

    @property
    def is_done(self) -> bool:
        return 0 < self.caught_up == self.behind

    def __str__(self) -> str:
        if self.is_done or (self.caught_up and self.is_active):
            return f"caught up on {self.caught_up} of {self.behind}"
        return (
            "practising" if self.is_active else "nothing since contact" if self.contact else "no practice yet"
        )


def open_units(term: CourseTerm) -> set[int]:
    """Give the units that are open for practice, to some students at least."""
    access = dict(term.practice_access.values_list("unit", "is_open"))
    released = term.tests.filter(was_released=True).values_list("unit", flat=True)
    matched = term.matches.exclude(unit=None).values_list("unit", flat=True)
    return {unit for unit in {*access, *released, *matched} if access.get(unit, True)}


def since(contacts: Mapping[int, datetime | None]) -> dict[int, Progress]:
    """Say how students, by id, have practised since they were contacted, or at all if that time is None."""
    answers = Exercise.objects.filter(student__in=contacts).values_list("student")
    last, states = dict(answers.annotate(Max("answered"))), defaultdict(list)
    for student, _, state in catching_up(contacts):
        states[student].append(state)
    return {
        student: Progress(
            len(states[student]), states[student].count(TopicState.CAUGHT_UP), last.get(student), at
        )
        for student, at in contacts.items()
    }


def catching_up(students: Iterable[int]) -> Iterable[tuple[int, int, str]]:
    """Yield the student, the unit and today's state, for each topic that a test showed shaky or missed."""
    passes = defaultdict(list)
    for each in Recheck.objects.filter(student__in=students, outcome=Outcome.PASSED):
        passes[each.student_id, each.unit_id].append(each)
    results = Result.objects.filter(student__in=students, state__in=BEHIND)
    for student, unit, state, dated in results.values_list("student", "unit", "state", "dated"):
        passed = passes.get((student, unit))
        yield student, unit, state_after(state, tries_since(dated, passed)) if passed else state


def without_sign_in(term: CourseTerm, students: QuerySet[Student]) -> set[int]:
    """Give the ids of the students who have no code, no learning platform and no way to be mailed a link."""
    codeless = students.filter(code_hash="", term__lti_links=None).only("term", "label", "email")
    can_mail = outbox.is_on() and not term.simulated
    return {student.pk for student in codeless if not (can_mail and is_address(student.address))}


def for_messages(term: CourseTerm, students: Iterable[Student], site: str) -> dict[int, dict[str, str]]:
    """Fill in {next_step} and {links} for each student, by id. `site` is the server's address.

    The address of a step holds no sign-in code. One who has no way to sign in gets none.
    """
    students, found = list(students), {}
    topics = topics_of_each(term.pk, [student.pk for student in students])
    shut_out = without_sign_in(term, term.students.filter(pk__in=topics))
    items, links = cache(partial(items_of, holds=secrecy.Holds(term.pk))), cache(queries.links)
    together = queries.Together(list(topics))
    for student in students:
        learner = Learner(student, topics[student.pk], items, together)
        step = learner.next_step() if student.pk not in shut_out else None
        units = [step.topic.unit] if step else []
        units += [topic.unit for topic in learner.topics if topic.is_behind and topic.unit not in units]
        lines = (f"{title}: {url}" for unit in units[:LINKED_TOPICS] for title, url in links(unit))
        found[student.pk] = {
            "next_step": site.rstrip("/") + reverse("practise", args=[step.topic.unit]) if step else "",
            "links": "\n".join(dict.fromkeys(lines)),
        }
    return found
