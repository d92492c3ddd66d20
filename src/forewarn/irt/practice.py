"""The rules of practice: what to ask next, when a topic is secure, and when a re-check is passed.

Nothing here is used by a forecast or a calibration.
"""

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from random import Random
from typing import NamedTuple, TypeVar

from forewarn.irt import pool
from forewarn.irt.items import D

Key = TypeVar("Key", bound=Hashable)

# Practice aims at this share of right answers.
TARGET = 0.75
# A whole miss would move the aim by TARGET times the step, which shrinks from the first to the last.
FIRST_STEP, LAST_STEP = 1.2, 0.5
# The aim may fall this far below the easiest question, or one lucky answer would bring a harder one.
UNDER_EASIEST = 1.0
# The next question is none of this many that came last. Gaps in ability of about JITTER are left to chance.
RESTED, JITTER = 2, 0.15
# Every so many questions, one comes from an earlier topic.
REVIEW_EVERY = 6
# A topic is secure from this share of a test's marks.
SECURE = 0.7
# An average student has about this chance on a re-check's questions.
STANDARD = 0.85
# A re-check needs this many right answers at first, this many more after each failed try, and at most this.
FIRST_BAR, RISE, HIGHEST_BAR = 6, 2, 14
# Questions that can be guessed need more: three more with four options.
FOR_GUESSING = 12
MISSES = 2
# Variants of fewer questions than this say too little about a topic.
FEWEST_QUESTIONS = 3
# A re-check is suggested after this many right answers in practice. After a failed one they are required,
# and so is a wait of this many hours.
READY, WAIT_HOURS = 5, 20
# Those who come to practise are mostly below the average, and an easy start does no harm.
UNKNOWN_ABILITY = -0.5


class Curve(NamedTuple):
    """These are a question's item parameters."""

    discrimination: float
    difficulty: float

    def ability_for(self, chance: float) -> float:
        """Give the ability at which a student has that chance. A flat or falling curve counts as gentle."""
        return self.difficulty + math.log(chance / (1 - chance)) / (D * max(self.discrimination, 0.3))


def bar_after(failures: int, guess: float = 0.0) -> int:
    """Give the right answers that pass a re-check, if a blind guess gets the share `guess` of its questions.

    Each failed try raises the bar, so that the chances of passing by luck add up to little.
    """
    return min(FIRST_BAR + RISE * failures, HIGHEST_BAR) + round(FOR_GUESSING * guess)


def verdict(bar: int, credits: Sequence[float]) -> bool | None:
    """Say whether these marks pass a re-check, or give None if another question is needed."""
    right = sum(map(is_right, credits))
    return True if right >= bar else False if len(credits) - right > MISSES else None


def is_right(credit: float) -> bool:
    """Part marks move the aim, but only a whole mark counts as right."""
    return credit > 0.999


def aim(ability: float, credits: Sequence[float], curves: Collection[Curve]) -> float:
    """Give the ability for which to choose, after these marks in a unit, oldest first.

    This is a weighted staircase: its steps balance when the share of marks is `TARGET`, even if the
    curves are wrong. It stays near the unit's range, so that it turns as soon as the student does.
    """
    levels = [curve.ability_for(TARGET) for curve in curves]
    low, high = min(levels) - UNDER_EASIEST, max(levels)
    ability = min(max(ability, low), high)
    for count, credit in enumerate(credits):
        step = max(FIRST_STEP * 4 / (4 + count), LAST_STEP)
        ability = min(max(ability + step * (credit - TARGET), low), high)
    return ability


def choose(
    curves: Mapping[Key, Curve],
    ability: float,
    history: Sequence[tuple[Key, float]],
    unseen: Collection[Key],
    rng: Random,
) -> Key:
    """Choose a question, given the `history` of questions and marks and those with `unseen` variants.

    A miss is followed by another variant of the same question, but only once: a second miss moves on.
    """
    if (again := to_repeat(history)) is not None and again in unseen:
        return again
    wanted = aim(ability, [credit for _, credit in history], curves.values())
    resting = min(RESTED, len(curves) - 1)
    rested = {key for key, _ in history[max(len(history) - resting, 0) :]}
    free = [key for key in curves if key not in rested]
    fresh = [key for key in free if key in unseen] or free
    return min(
        fresh, key=lambda key: abs(curves[key].ability_for(TARGET) - wanted) + 2 * JITTER * rng.random()
    )


def to_repeat(history: Sequence[tuple[Key, float]]) -> Key | None:
    """Give the question that was just missed, unless that was already its second variant in a row."""
    if not history or is_right(history[-1][1]):
        return None
    return None if len(history) > 1 and history[-2][0] == history[-1][0] else history[-1][0]


def is_review_due(topics: Sequence[bool]) -> bool:
    """Say whether an earlier topic is due. `topics` says of each question so far whether it was one."""
    own = REVIEW_EVERY - 1
    return len(topics) >= own and not any(topics[-own:])


def choose_for_recheck(
    curves: Mapping[Key, Curve], asked: Sequence[Key], unseen: Collection[Key], rng: Random
) -> Key:
    """Choose a question with an `unseen` variant, to the same standard for every student.

    An easier question is made up for by a harder one, and one that has been asked is avoided.
    """
    gaps = {key: curve.ability_for(STANDARD) for key, curve in curves.items()}
    owed = sum(gaps.get(key, 0) for key in asked)
    return min(
        (key for key in curves if key in unseen),
        key=lambda key: abs(owed + gaps[key]) + asked.count(key) + 4 * JITTER * rng.random(),
    )


def is_secure(share: float) -> bool:
    """Judge a test that asked everyone alike."""
    return share >= SECURE - 1e-9


def is_secure_adaptive(answers: Sequence[tuple[Curve, float]]) -> bool:
    """Judge an adaptive test, in which everyone gets about half right, by what its answers show.

    The student must be expected to earn the `SECURE` share on a re-check's kind of question.
    """
    ability, _ = pool.ability([(*curve, credit) for curve, credit in answers], 0.0, 1.0)
    typical = Curve(0.8, 0.0)
    return ability >= typical.ability_for(SECURE) - typical.ability_for(STANDARD)
