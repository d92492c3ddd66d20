"""Abilities on items that are already calibrated."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from forewarn.arrays import FloatArray
from forewarn.errors import ForewarnError
from forewarn.irt.inputs import as_numbers, as_shares, one_each
from forewarn.irt.items import Items
from forewarn.irt.patterns import Patterns
from forewarn.irt.posterior import REACH, Curves, grid, narrowest_sd, summarise


@dataclass(frozen=True, eq=False)
class Abilities:
    """Per student, the posterior mean (EAP) and standard deviation; NaN for one with no answers."""

    ability: FloatArray
    ability_se: FloatArray


def score(
    scores: ArrayLike,
    items: Items,
    *,
    prior_mean: ArrayLike = 0.0,
    prior_sd: ArrayLike = 1.0,
    max_scores: ArrayLike | None = None,
) -> Abilities:
    """Abilities on the scale of `items`, for students x items or for one student's row.

    The normal prior may differ by student; where it is NaN, the standard one is used.
    """
    marks = as_numbers(scores, "scores")
    shares = as_shares(np.atleast_2d(marks), max_scores)
    if shares.shape[1] != len(items):
        raise ForewarnError(
            f"`scores` has {shares.shape[1]} columns for {len(items)} items.\n"
            "Give a column per item, with NaN for those not asked, or pass items[columns]."
        )
    mean = np.nan_to_num(one_each(prior_mean, len(shares), "prior_mean", "student"), nan=0)
    sd = np.nan_to_num(one_each(prior_sd, len(shares), "prior_sd", "student"), nan=1)
    if not np.all((sd > 0) & (sd < 100) & (np.abs(mean) < 100)):
        raise ForewarnError("The prior is off the ability scale.\nGive a mean near 0 and an SD above 0.")
    used = ~np.isnan(items.intercept) & ~np.isnan(shares).all(axis=0)
    patterns = Patterns.of(shares[:, used])
    curves = Curves(items.slope[used], items.intercept[used], items.weight[used])
    nodes = grid(
        0.7 * narrowest_sd(patterns, curves, sd.min(initial=1)),
        (np.abs(mean) + REACH * sd).max(initial=REACH),
    )
    own = patterns.of_student
    each = replace(
        patterns,
        scores=patterns.scores[:, own],
        asked=patterns.asked[:, own],
        students=np.ones(len(own)),
        of_student=np.arange(len(own)),
    )
    ability, se, _ = summarise(each, curves, nodes, (mean, sd))
    return Abilities(*(each.per_student(values).reshape(marks.shape[:-1]) for values in (ability, se)))
