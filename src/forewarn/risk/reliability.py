"""Whether this term's quizzes still tell students apart, as they stop doing when they go unsupervised."""

from collections.abc import Sequence

import numpy as np

from forewarn.arrays import BoolArray, FloatArray
from forewarn.risk.cohort import Cohort
from forewarn.risk.evidence import evidence, quiz_marks
from forewarn.risk.features import same_quizzes
from forewarn.words import listing

# A quiz has hit its ceiling where this share has full marks, and that is this much more than in past terms.
_MOST, _MORE = 0.7, 0.25
# Half of the class is enough where it is this much more.
_HALF, _FAR_MORE = 0.5, 0.4
# The correlation between two quizzes' standings in an ordinary course.
_USUAL_AGREEMENT = 0.3
# Marks are trusted in full down to this share of the past agreement, and never less than this.
_ENOUGH, _LEAST_TRUST = 0.5, 0.1
_WORTH_SAYING = 0.75
_FEWEST_TAKERS = 5


def at_ceiling(now: Cohort, past: Sequence[Cohort]) -> BoolArray:
    """Per quiz, whether most students have full marks, where that was not usual in past terms."""
    full = now.derived(_full_marks)
    if not past or full.max() < _HALF:
        return full >= _MOST
    rise = full - np.mean([_usually_full(now, cohort) for cohort in past], axis=0)
    return np.asarray((full >= _MOST) & (rise >= _MORE) | (full >= _HALF) & (rise >= _FAR_MORE))


def worth(now: Cohort, past: Sequence[Cohort]) -> FloatArray:
    """Per quiz, how much of a quiz it counts as. One at the ceiling counts as far as it agrees with the rest.

    Otherwise a few weeks of copied marks would drown the sound ones before them.
    """
    full = at_ceiling(now, past)
    sound = ~full & now.matrix.sat
    if not full.any() or not sound.any():
        return np.ones(len(full))
    across, _ = _agreement(now, np.outer(full, sound))
    within = _agreement(now, np.outer(sound, sound))[0] if sound.sum() > 1 else _usual_agreement(past)
    return np.where(full, np.clip(across / within, _LEAST_TRUST, 1) if within > 0 else 1, 1.0)


def trust(now: Cohort, past: Sequence[Cohort], quizzes: BoolArray | None = None) -> float:
    """How much of their usual weight the marks deserve, from 0 to 1, going by all quizzes or by some.

    Marks that measure anything agree from one quiz to the next. Sampling error counts in their favour.
    """
    if quizzes is None or quizzes.all():
        agreement, error = now.derived(_agreement)
    else:
        agreement, error = _agreement(now, np.outer(quizzes, quizzes))
    enough = _ENOUGH * _usual_agreement(past)
    return (
        max((agreement + 2 * error) / enough, _LEAST_TRUST) if enough > max(agreement + 2 * error, 0) else 1.0
    )


def warnings(now: Cohort, past: Sequence[Cohort]) -> tuple[str, ...]:
    """Say so where half of the quizzes, or the last two, have stopped telling students apart."""
    full = at_ceiling(now, past)[now.matrix.sat]
    longer = "no longer" if past else "do not"
    if full.any() and (full.mean() >= 0.5 or full[-2:].all()):
        names = [
            quiz.name for quiz, hit in zip(now.matrix.quizzes, at_ceiling(now, past), strict=True) if hit
        ]
        cause = f"Most students have full marks in {listing(names, most=4)}"
    elif trust(now, past) < _WORTH_SAYING:
        cause = "A student's mark in one quiz says almost nothing about their mark in another"
    else:
        return ()
    return (
        f"{cause}, so the quizzes {longer} tell students apart. The risks stay nearer to the "
        f"{'past' if past else 'expected'} fail rate, and the list will miss more of those who fail. "
        "A short supervised quiz would mend that.",
    )


def _usual_agreement(past: Sequence[Cohort]) -> float:
    before = [mean - doubt for mean, doubt in (cohort.derived(_agreement) for cohort in past)]
    return float(np.mean(before)) if past else _USUAL_AGREEMENT


def _usually_full(now: Cohort, past: Cohort) -> FloatArray:
    """Per quiz of `now`, the past share with full marks: in that quiz or on average, whichever is more."""
    full = past.derived(_full_marks)
    usual = np.full(len(now.matrix.quizzes), full.mean())
    for ours, theirs in same_quizzes(now, past):
        usual[ours] = max(usual[ours], full[theirs])
    return usual


def _full_marks(cohort: Cohort) -> FloatArray:
    """Per quiz, the share of its takers who have full marks; 0 where they are too few to tell."""
    takers = cohort.derived(evidence).taken.sum(axis=0)
    full = np.count_nonzero(cohort.derived(quiz_marks) > 1 - 1e-6, axis=0)
    return np.where(takers >= _FEWEST_TAKERS, full / np.maximum(takers, 1), 0)


def _agreement(cohort: Cohort, pairs: BoolArray | bool = True) -> tuple[float, float]:
    """The mean correlation between two quizzes' standings, over these pairs, and its standard error."""
    seen = cohort.derived(evidence)
    scored = seen.standing * seen.taken
    products, squares = scored.T @ scored, (scored**2).T @ seen.taken
    apart = ~np.eye(len(products), dtype=np.bool_) & pairs
    possible = np.sqrt(squares * squares.T)[apart].sum()
    if possible < 1e-9:
        return 0.0, np.inf
    chance = (squares * squares.T / np.maximum(seen.taken.T @ seen.taken, 1))[apart].sum()
    return float(products[apart].sum() / possible), float(np.sqrt(2 * chance) / possible)
