"""Each student's posterior over a grid of abilities.

Up to a constant, the log-likelihood at theta is theta x (the weighted score) minus a sum over the
groups of items asked, so one small matrix product gives it for a whole block of students.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import asinh, ceil
from typing import Any, NamedTuple

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.irt.answers import Answers

REACH = 6.0
WIDEST_STEP, MOST_NODES = 0.5, 1201
# A fit's grid has this step, in posterior standard deviations at their narrowest.
STEP = 1.5
# Items seldom tell much about extreme abilities, so that step grows as hypot(1, ability / WIDENING).
WIDENING = 2.5
# Rounding grows with the weight of a student's answers. Up to this, single precision errs by less than
# a fit's tolerance.
MOST_SINGLE = 500
# Bytes in a block of the posterior, so that it stays in the processor's cache.
BLOCK = 600_000


class Curves(NamedTuple):
    """Items as the estimators handle them: log odds = slope * theta + intercept."""

    slope: FloatArray
    intercept: FloatArray
    weight: FloatArray


class Grid:
    """The abilities over which a posterior is summed, in the precision that the sums are to have.

    powers: 1, the nodes and their squares.
    halves: what a slope and an intercept are multiplied by, to give half of the log odds.
    log_prior: the log of the standard normal's mass at each node.
    """

    def __init__(self, nodes: FloatArray, widths: FloatArray, precision: type[np.floating[Any]]) -> None:
        self.powers: FloatArray = (nodes ** np.arange(3)[:, None]).astype(precision)
        self.nodes: FloatArray = self.powers[1]
        self.halves: FloatArray = self.powers[[1, 0]] / 2
        log_prior = np.log(widths) - nodes**2 / 2
        self.log_prior: FloatArray = (log_prior - np.log(np.exp(log_prior).sum())).astype(precision)


def even_grid(step: float, reach: float) -> Grid:
    """The nodes are equally spaced around 0, which suits a prior with any mean."""
    nodes = _around_zero(_steps(step, reach), reach)
    return Grid(nodes, np.ones_like(nodes), np.float64)


def class_grid(answers: Answers, curves: Curves, *, quick: bool = False) -> Grid:
    """The nodes are close enough for these items, and for a class with mean 0 and variance 1.

    A `quick` grid is in single precision where that is enough, which is three times as fast.
    """
    single = quick and (curves.weight.sum() <= MOST_SINGLE or answers.most(curves.weight) <= MOST_SINGLE)
    steepness = curves.slope**2
    widened = steepness + np.minimum(curves.intercept**2, steepness * REACH**2) / WIDENING**2
    step = STEP * (answers.most(curves.weight * widened) / 4 + 1) ** -0.5
    return _widening_grid(
        _steps(step, WIDENING * asinh(REACH / WIDENING)), np.float32 if single else np.float64
    )


@lru_cache(maxsize=128)
def _widening_grid(steps: int, precision: type[np.floating[Any]]) -> Grid:
    even = _around_zero(steps, asinh(REACH / WIDENING))
    return Grid(WIDENING * np.sinh(even), np.cosh(even), precision)


def _steps(step: float, reach: float) -> int:
    return min(ceil(reach / min(step, WIDEST_STEP)), MOST_NODES // 2)


def _around_zero(steps: int, reach: float) -> FloatArray:
    return np.arange(-steps, steps + 1) * (reach / steps)


class Posterior:
    """The students' posteriors, given the items.

    prior: a mean and a standard deviation per student, in place of the standard normal, on an even grid.
    expected: items x nodes, the share of the marks that each curve gives.
    """

    def __init__(
        self, answers: Answers, curves: Curves, grid: Grid, prior: tuple[FloatArray, FloatArray] | None = None
    ) -> None:
        self.answers, self.grid, self.prior = answers, grid, prior
        precision = grid.nodes.dtype
        parameters = np.array(curves, precision)
        half_logits = parameters[:2].T.dot(grid.halves)
        lead = np.tanh(half_logits)
        self.expected: FloatArray = 0.5 + 0.5 * lead
        # This is the log of the chance of a wrong answer, in a form that cannot overflow.
        wrong = np.log(0.5 + 0.5 * np.abs(lead)) - half_logits - np.abs(half_logits)
        by_group = answers.by_group(wrong * parameters[2, :, None])
        self._terms = np.concatenate([grid.nodes[None], grid.log_prior[None], by_group]).T
        self._pull = parameters[0] * parameters[2]

    def blocks(self) -> Iterator[tuple[slice, FloatArray, FloatArray]]:
        """Block by block: which students, their nodes x students posterior with peak 1, and the log peak."""
        answers, terms = self.answers, self._terms
        width = max(BLOCK // (len(terms) * terms.itemsize), 256)
        for start in range(0, answers.scores.shape[1], width):
            block = slice(start, start + width)
            asked = answers.asked[:, block]
            own = np.empty((2, asked.shape[1]), terms.dtype)
            own[0], own[1] = self._pull @ answers.scores[:, block], 1
            if self.prior is not None:
                own[1] = self.prior[1][block] ** -2
                own[0] += self.prior[0][block] * own[1]
            if isinstance(asked, np.ndarray) and len(asked) < 2 * len(terms):
                density = terms @ np.concatenate([own, asked])
            else:
                density = terms[:, :2] @ own
                density += terms[:, 2:] @ asked
            peak = density.max(axis=0)
            density -= peak
            # Numbers that underflow are slow to compute with, so the far tails are raised to e^-40.
            yield block, np.exp(density.clip(-40.0, 0.0, out=density), out=density), peak


def mean_and_sd(moments: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The moments are each student's posterior times a grid's `powers`."""
    mean, square = moments[1:] / moments[0].astype(np.float64)
    return mean, np.sqrt(np.maximum(square - mean**2, 1e-12))
