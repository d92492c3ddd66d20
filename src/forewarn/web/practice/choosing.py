"""What one student can be asked, what they are asked next, and what they should do now."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from typing import Literal, NamedTuple

from forewarn.irt import practice as rules
from forewarn.web.courses.models import Student
from forewarn.web.practice import queries, secrecy
from forewarn.web.practice.models import TopicState
from forewarn.web.practice.queries import Asked
from forewarn.web.practice.stock import Item, guess_of, items_of
from forewarn.web.practice.topics import Topic, topics_of

Items = Callable[[int], dict[int, Item]]
_random = random.SystemRandom()


class Draw(NamedTuple):
    unit: int
    item: Item
    seed: int


class Offer(NamedTuple):
    """This is a re-check that needs `bar` right answers, and what stands in its way, if anything."""

    bar: int
    obstacle: Literal["", "too few", "wait", "practise"]
    is_ready: bool
    opens: datetime | None
    right_to_go: int


class Step(NamedTuple):
    action: Literal["finish", "recheck", "practise", "refresh"]
    topic: Topic


class Learner:
    """This reads what a request needs to know of a student's practice, each part once and only if needed."""

    def __init__(
        self,
        student: Student,
        topics: list[Topic] | None = None,
        items: Items | None = None,
        together: queries.Together | None = None,
    ) -> None:
        """A caller with many students can read their `topics` and answers together, and share `items`."""
        self._together = together
        self.student, self.topics = student, topics_of(student) if topics is None else topics
        self._items = items or partial(items_of, holds=secrecy.Holds(student.term_id))
        self.open = {topic.unit: topic for topic in self.topics if topic.is_open}
        self._pools: dict[int, Pool] = {}

    def pool(self, unit: int) -> "Pool":
        if unit not in self._pools:
            self._pools[unit] = Pool(self.student, self.open[unit], self._items(unit), self._together)
        return self._pools[unit]

    @property
    def rechecking(self) -> Topic | None:
        """While a re-check is under way, no other question or worked answer is shown."""
        return next((topic for topic in self.open.values() if topic.under_way), None)

    def item(self, asked: Asked) -> Item | None:
        """Give an exercise's item, unless it has since been closed, edited, withdrawn or held back."""
        item = self.pool(asked.unit).items.get(asked.question) if asked.unit in self.open else None
        return item if item and item.wording == asked.wording and asked.seed in item.seeds else None

    def draw(self, unit: int, recent: Sequence[Asked]) -> Draw | None:
        """Choose what follows the `recent` answers in the practice of a unit, if it has anything to ask."""
        if not self.pool(unit).items:
            return None
        source = unit
        if rules.to_repeat([(each.question, each.credit or 0) for each in recent]):
            source = recent[-1].unit
        elif rules.is_review_due([each.unit != unit for each in recent]):
            before = list(self.open)[: list(self.open).index(unit)]
            met = [u for u in before if self.open[u].state not in (TopicState.MISSED, TopicState.NEW)]
            source = _random.choice(met or [unit])
        return self.pool(source if source in self.open and self.pool(source).items else unit).draw()

    def next_step(self) -> Step | None:
        """Take the earliest topic that is behind, since later ones build on it, unless it can only wait."""
        if topic := self.rechecking:
            return Step("finish", topic)
        topics = list(self.open.values())
        for topic in sorted(
            (each for each in topics if each.wants_recheck), key=lambda each: not each.is_behind
        ):
            if self.pool(topic.unit).items and (offer := self.pool(topic.unit).offer()):
                if not offer.is_ready:
                    return Step("practise", topic)
                if not offer.obstacle:
                    return Step("recheck", topic)
        for topic in [*(each for each in topics if each.wants_recheck), *reversed(topics)]:
            if self.pool(topic.unit).items:
                return Step("practise" if topic.wants_recheck else "refresh", topic)
        return None


@dataclass
class Pool:
    """These are one unit's questions, and what the student has seen of them."""

    student: Student
    topic: Topic
    items: dict[int, Item]
    together: queries.Together | None

    @cached_property
    def history(self) -> list[Asked]:
        return (self.together or queries).history(self.student.pk, self.topic.unit)

    @cached_property
    def unseen(self) -> dict[int, list[int]]:
        """These are the seeds that the student has not met, for each question that has any."""
        seen = {(each.question, each.seed) for each in self.history}
        has_shared = any(item.shared for item in self.items.values())
        tested = (
            set((self.together or queries).tested(self.student.pk, self.topic.unit)) if has_shared else ()
        )
        left = {
            question: [
                s for s in (item.own if (question,) in tested else item.seeds) if (question, s) not in seen
            ]
            for question, item in self.items.items()
        }
        return {question: seeds for question, seeds in left.items() if seeds}

    @property
    def bar(self) -> int:
        return rules.bar_after(len(self.topic.failed), guess_of(self.items.values()))

    @property
    def spare(self) -> int:
        """This counts the unseen variants beyond those that the longest re-check would take."""
        return sum(map(len, self.unseen.values())) - self.bar - rules.MISSES

    def offer(self) -> Offer | None:
        if not self.topic.wants_recheck:
            return None
        failed, opens = {each.pk for each in self.topic.failed}, self.topic.next_try
        right = 0
        for each in self.history:
            if each.recheck in failed:
                right = 0
            elif not each.recheck and rules.is_right(each.credit or 0):
                right += 1
        offer = Offer(self.bar, "", right >= rules.READY, opens, rules.READY - right)
        if self.spare < 0 or len(self.unseen) < rules.FEWEST_QUESTIONS:
            return offer._replace(obstacle="too few")
        if opens and not offer.is_ready:
            return offer._replace(obstacle="practise")
        return offer._replace(obstacle="wait") if self.topic.must_wait else offer

    def draw(self) -> Draw:
        """Everyone takes a question's variants in the same order, so that few have to be kept prepared."""
        curves, unseen = self._curves(), self.unseen
        met = {question: curves[question] for question in curves if question not in unseen}
        # In a small unit, practice repeats itself before it uses up what a re-check needs.
        if self.topic.wants_recheck and self.spare == 0 and len(met) >= rules.READY:
            curves, unseen = met, {}
        answers = [(each.question, each.credit) for each in self.history if each.credit is not None]
        ability = rules.UNKNOWN_ABILITY if self.student.ability is None else self.student.ability
        question = rules.choose(curves, ability, answers, unseen, _random)
        item = self.items[question]
        return Draw(
            self.topic.unit, item, unseen[question][0] if question in unseen else _random.choice(item.seeds)
        )

    def draw_for_recheck(self, asked: Sequence[Asked]) -> Draw | None:
        if not self.unseen:
            return None
        question = rules.choose_for_recheck(
            self._curves(), [each.question for each in asked], self.unseen, _random
        )
        return Draw(self.topic.unit, self.items[question], _random.choice(self.unseen[question]))

    def _curves(self) -> dict[int, rules.Curve]:
        return {question: item.curve for question, item in self.items.items()}
