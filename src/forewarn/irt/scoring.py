"""Abilities on items that are already calibrated."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from forewarn.arrays import FloatArray
from forewarn.errors import ForewarnError
from forewarn.irt.answers import lay_out
from forewarn.irt.inputs import as_numbers, as_scores, one_each
from forewarn.irt.items import Items
from forewarn.irt.posterior import REACH, Curves, Posterior, even_grid, mean_and_sd
from forewarn.irt.threads import one_thread
from forewarn.sparse import Scores, Sparse, answered

# Grid step, in posterior standard deviations: so fine that who else is scored makes no difference.
STEP = 0.7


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
    marks = scores if isinstance(scores, Sparse) else as_numbers(scores, "scores")
    alone = len(marks.shape) < 2
    shares = as_scores(np.atleast_2d(marks) if alone else marks, max_scores)
    mean, sd = posterior(shares, items, prior_mean, prior_sd)
    known = np.flatnonzero(~np.isnan(items.intercept))
    measured = answered(shares if len(known) == len(items) else shares[:, known], axis=1) > 0
    # Rounding gives equal answers equal abilities, wherever in a block their rows fell.
    ability, se = np.where(measured, [mean, sd], np.nan).round(9)
    return Abilities(ability[0], se[0]) if alone else Abilities(ability, se)


def posterior(
    shares: Scores, items: Items, prior_mean: ArrayLike, prior_sd: ArrayLike
) -> tuple[FloatArray, FloatArray]:
    """Each student's mean and standard deviation, which with no answers are those of the prior."""
    if shares.shape[1] != len(items):
        raise ForewarnError(
            f"`scores` has {shares.shape[1]} columns for {len(items)} items.\n"
            "Give a column per item, with NaN for those not asked, or pass items[columns]."
        )
    mean = one_each(prior_mean, len(shares), "prior_mean", "student")
    sd = one_each(prior_sd, len(shares), "prior_sd", "student")
    mean, sd = np.where(np.isnan(mean), 0, mean), np.where(np.isnan(sd), 1, sd)
    if not np.all((sd > 0) & (sd <= 10) & (np.abs(mean) <= 20)):
        raise ForewarnError(
            "The prior is off the ability scale.\nGive a mean from -20 to 20, and an SD above 0 and up to 10."
        )
    used = np.flatnonzero(~np.isnan(items.intercept) & (answered(shares, axis=0) > 0))
    answers = lay_out(shares if len(used) == len(items) else shares[:, used])
    curves = Curves(items.slope[used], items.intercept[used], items.weight[used])
    with one_thread():
        step = STEP * (answers.most(curves.weight * curves.slope**2) / 4 + sd.min(initial=1) ** -2) ** -0.5
        grid = even_grid(step, (np.abs(mean) + REACH * sd).max(initial=REACH))
        moments = np.empty((3, len(mean)))
        for block, density, _ in Posterior(answers, curves, grid, (mean, sd)).blocks():
            moments[:, block] = grid.powers @ density
    return mean_and_sd(moments)
