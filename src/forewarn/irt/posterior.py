"""Each student's posterior over a grid of abilities.

Up to a constant, the log-likelihood at theta is theta x (the weighted score) minus a sum over the
groups of items asked, so one small matrix product gives it for a whole block of students.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.irt.patterns import Answers

REACH = 6.0
WIDEST_STEP, MOST_NODES = 0.5, 1201
# Bytes in a block of the posterior, so that it stays in the processor's cache.
BLOCK = 500_000


@dataclass(frozen=True, eq=False)
class Curves:
    """Items as the estimators handle them: log odds = slope * theta + intercept."""

    slope: FloatArray
    intercept: FloatArray
    weight: FloatArray


def narrowest_sd(answers: Answers, curves: Curves, prior_sd: float = 1.0) -> float:
    """A lower bound on the posteriors' standard deviations, which a grid has to resolve."""
    information = answers.by_group(curves.weight * curves.slope**2 / 4).astype(np.float32) @ answers.asked
    return float((float(information.max(initial=0)) + prior_sd**-2) ** -0.5)


def grid(step: float, reach: float = REACH) -> FloatArray:
    """Equally spaced abilities around 0."""
    half = min(int(np.ceil(reach / min(step, WIDEST_STEP))), MOST_NODES // 2)
    return np.arange(-half, half + 1) * (reach / half)


def densities(
    answers: Answers,
    curves: Curves,
    nodes: FloatArray,
    prior: tuple[FloatArray, FloatArray] | None = None,
    precision: type[np.floating[Any]] = np.float64,
) -> Iterator[tuple[slice, FloatArray, FloatArray]]:
    """Block by block: which students, their nodes x students posterior with peak 1, and the log peak.

    `prior` is a mean and a standard deviation per student, in place of the standard normal.
    """
    logits = curves.slope[:, None] * nodes + curves.intercept[:, None]
    softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
    cost = answers.by_group(curves.weight[:, None] * softplus)
    terms = np.concatenate([[nodes, -0.5 * nodes**2], -cost], dtype=precision).T
    pull = (curves.weight * curves.slope).astype(precision)
    width = max(BLOCK // (len(nodes) * terms.itemsize), 256)
    for start in range(0, answers.scores.shape[1], width):
        block = slice(start, start + width)
        asked = answers.asked[:, block]
        factors = np.empty((len(asked) + 2, asked.shape[1]), dtype=precision)
        factors[0] = pull @ answers.scores[:, block].astype(precision, copy=False)
        factors[1], factors[2:] = 1, asked
        if prior is not None:
            factors[1] = prior[1][block] ** -2
            factors[0] += prior[0][block] * factors[1]
        density = terms @ factors
        peak = density.max(axis=0)
        # Numbers that underflow are slow to compute with, so the far tails are raised to e^-40.
        np.maximum(density, peak - 40, out=density)
        density -= peak
        yield block, np.exp(density, out=density), peak


def summarise(
    answers: Answers, curves: Curves, nodes: FloatArray, prior: tuple[FloatArray, FloatArray] | None = None
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Per student: the posterior mean, its standard deviation, and the log of its sum over the grid."""
    powers = nodes ** np.arange(3)[:, None]
    moments, peaks = np.empty((3, answers.scores.shape[1])), np.empty(answers.scores.shape[1])
    for block, density, peak in densities(answers, curves, nodes, prior):
        moments[:, block], peaks[block] = powers @ density, peak
    mean, square = moments[1:] / moments[0]
    return mean, np.sqrt(np.maximum(square - mean**2, 1e-12)), peaks + np.log(moments[0])
