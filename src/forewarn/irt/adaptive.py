"""Which question to ask next."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.errors import ForewarnError
from forewarn.irt.inputs import as_numbers, as_shares
from forewarn.irt.items import Items
from forewarn.irt.scoring import posterior

NONE_LEFT = -1
# The draw is among this many of the most informative questions, so that neighbours get different ones.
AMONG = 6
# While any question is uncalibrated, at least this share of draws goes to such questions.
LEAST_NEW_SHARE = 0.1
# How far ability may have moved since earlier weeks measured it, in SD: widen `prior_sd` by this.
DRIFT = 0.3

Seed = int | Sequence[int] | np.random.Generator


def next_item(
    items: Items,
    scores: ArrayLike,
    *,
    seed: Seed,
    prior_mean: ArrayLike = 0.0,
    prior_sd: ArrayLike = 1.0,
    allowed: ArrayLike | None = None,
    among: int = AMONG,
) -> IntArray:
    """The position in `items` of each student's next question, or -1 where none is left.

    scores: the answers so far, NaN elsewhere. One student's row gives one position.
    seed: the same seed and answers give the same question. Give each call for one student a seed of
        that student's own; it can stay the same throughout the test.
    prior_mean, prior_sd: what earlier weeks say of each student; NaN where they say nothing.
    allowed: True for the questions that may be asked, per item or per student and item.
    among: 1 always asks the most informative question, and more spreads the questions more widely.
    """
    marks = as_numbers(scores, "scores")
    shares = as_shares(np.atleast_2d(marks))
    if among < 1:
        raise ForewarnError(f"`among` is {among}.\nDraw among 1 or more questions.")
    mean, sd = posterior(shares, items, prior_mean, prior_sd)
    unanswered = np.isnan(shares)
    free = unanswered & _mask(allowed, shares.shape)
    new, known = free & ~items.calibrated, free & items.calibrated
    new_count, known_count = new.sum(axis=1), known.sum(axis=1)

    answered = len(items) - unanswered.sum(axis=1)
    draws = np.random.default_rng(seed).random((answered.max(initial=0) + 1, len(shares), 2))
    for_kind, for_place = draws[answered, np.arange(len(shares))].T
    new_share = new_count / np.maximum(new_count + known_count, 1)
    explores = (new_count > 0) & (for_kind < np.maximum(new_share, LEAST_NEW_SHARE))

    information = _information(items, mean, sd)
    useful_count = (known & (information > 0)).sum(axis=1)
    merit = np.where(explores[:, None], new, np.where(known, information, -1))
    choices = np.where(explores, new_count, np.where(useful_count, useful_count.clip(max=among), known_count))
    chosen = np.full(len(shares), NONE_LEFT)
    left = np.flatnonzero(choices)
    chosen[left] = np.argsort(-merit, axis=1, kind="stable")[left, (for_place * choices).astype(int)[left]]
    return chosen[0] if marks.ndim < 2 else chosen


def _information(items: Items, mean: FloatArray, sd: FloatArray) -> FloatArray:
    """Students x items, averaged over a normal posterior by the three-point Gauss-Hermite rule.

    A question that better students get wrong is probably miskeyed, and counts as telling nothing.
    """
    low, middle, high = (items.information(mean + gap * sd) for gap in (-(3**0.5), 0, 3**0.5))
    return np.where(items.discrimination > 0, (low + 4 * middle + high) / 6, 0)


def _mask(allowed: ArrayLike | None, shape: tuple[int, ...]) -> BoolArray:
    mask = np.asarray(True if allowed is None else allowed)
    if mask.dtype != np.bool_ or mask.shape not in ((), shape[1:], shape):
        raise ForewarnError(
            f"`allowed` does not fit {shape[1]} items.\n"
            "Give True or False for each item, or for each student and item."
        )
    return mask
