"""How each student's ability and correct answer rate move from week to week."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from forewarn.arrays import FloatArray, IntArray
from forewarn.errors import ForewarnError
from forewarn.irt.inputs import as_numbers, as_scores
from forewarn.irt.items import Items
from forewarn.irt.joint import fit_patterns_jointly
from forewarn.irt.marginal import fit_patterns
from forewarn.irt.patterns import patterns_of, prefix_patterns
from forewarn.irt.priors import DEFAULT_PRIORS, Priors
from forewarn.irt.threads import one_thread
from forewarn.sparse import Scores, answered, total

Estimator = Literal["marginal", "joint"]


@dataclass(frozen=True, eq=False)
class Trend:
    """One fit per week. `ability` and `ability_se` are students x weeks, NaN where there is no answer.

    `items` holds each fit's items, in order of week and then of column.
    """

    weeks: IntArray
    ability: FloatArray
    ability_se: FloatArray
    log_likelihood: FloatArray
    items: tuple[Items, ...]


@one_thread()
def trend(
    scores: ArrayLike,
    weeks: ArrayLike,
    *,
    cumulative: bool = True,
    priors: Priors | None = DEFAULT_PRIORS,
    estimator: Estimator = "marginal",
    max_scores: ArrayLike | None = None,
) -> Trend:
    """Abilities from all answers up to each week (the paper's theta 1), or from it alone (theta 0).

    `weeks` gives each column's week. No week's result depends on a later one. The joint estimator
    uses bounds in place of `priors`.
    """
    if estimator not in ("marginal", "joint"):
        raise ForewarnError(f"There is no estimator {estimator!r}.\nChoose 'marginal' or 'joint'.")
    shares, distinct, ends = _in_week_order(as_scores(scores, max_scores), weeks)
    each_week = prefix_patterns(shares, ends) if cumulative else map(patterns_of, _blocks(shares, ends))
    ability, se = np.empty((2, len(ends), len(shares)))
    log_likelihood, items = np.empty(len(ends)), []
    for week, patterns in enumerate(each_week):
        fit = fit_patterns(patterns, priors) if estimator == "marginal" else fit_patterns_jointly(patterns)
        ability[week], se[week], log_likelihood[week] = fit.ability, fit.ability_se, fit.log_likelihood
        items.append(fit.items)
    return Trend(distinct, ability.T, se.T, log_likelihood, tuple(items))


def correct_rate(
    scores: ArrayLike, weeks: ArrayLike, *, cumulative: bool = True, max_scores: ArrayLike | None = None
) -> FloatArray:
    """Students x weeks: the mean share of the marks over the items answered, and NaN with none."""
    shares, _, ends = _in_week_order(as_scores(scores, max_scores), weeks)
    sums = np.empty((2, len(ends), len(shares)))
    for week, block in enumerate(_blocks(shares, ends)):
        sums[:, week] = total(block, axis=1), answered(block, axis=1)
    right, answers = sums.cumsum(axis=1) if cumulative else sums
    rate: FloatArray = right / np.where(answers > 0, answers, np.nan)
    return rate.T


def _in_week_order(shares: Scores, weeks: ArrayLike) -> tuple[Scores, IntArray, list[int]]:
    """The columns sorted by week, the distinct weeks, and where each one's columns end."""
    of_column = as_numbers(weeks, "weeks")
    if of_column.shape != shares.shape[1:] or not np.all(
        np.isfinite(of_column) & (of_column == of_column.round())
    ):
        raise ForewarnError(
            f"`weeks` does not fit the {shares.shape[1]} columns of `scores`.\n"
            "Give each column's week as a whole number, such as [1, 1, 2, 2]."
        )
    if (np.diff(of_column) < 0).any():
        shares = shares[:, np.argsort(of_column, kind="stable")]
    distinct, widths = np.unique(of_column.astype(np.int64), return_counts=True)
    return shares, distinct, widths.cumsum().tolist()


def _blocks(shares: Scores, ends: list[int]) -> Iterator[Scores]:
    return (shares[:, start:end] for start, end in zip([0, *ends], ends, strict=False))
