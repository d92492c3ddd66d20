"""Each pattern's posterior over a grid of abilities.

Up to a constant, the log-likelihood at theta is theta x (the weighted score) minus a sum over the
groups of items asked, so one small matrix product gives it for a whole block of patterns.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.irt.patterns import Patterns

REACH = 6.0
WIDEST_STEP, FINEST_STEP = 0.5, 0.01
# Cells in a block of the posterior, so that it stays in the processor's cache.
BLOCK = 60_000


@dataclass(frozen=True, eq=False)
class Curves:
    """Items as the estimators handle them: log odds = slope * theta + intercept."""

    slope: FloatArray
    intercept: FloatArray
    weight: FloatArray

    def logits(self, nodes: FloatArray) -> FloatArray:
        """Items x nodes."""
        return self.slope[:, None] * nodes + self.intercept[:, None]


def narrowest_sd(patterns: Patterns, curves: Curves, prior_sd: float = 1.0) -> float:
    """A lower bound on the posteriors' standard deviations, which a grid has to resolve."""
    information = patterns.by_group(curves.weight * curves.slope**2 / 4) @ patterns.asked
    return float((information.max(initial=0) + prior_sd**-2) ** -0.5)


def grid(step: float, reach: float = REACH) -> FloatArray:
    """Equally spaced abilities around 0."""
    step = min(max(step, FINEST_STEP), WIDEST_STEP)
    half = int(np.ceil(reach / step))
    return np.linspace(-reach, reach, 2 * half + 1)


def densities(
    patterns: Patterns,
    curves: Curves,
    nodes: FloatArray,
    prior: tuple[FloatArray, FloatArray] | None = None,
) -> Iterator[tuple[slice, FloatArray, FloatArray]]:
    """Block by block: which patterns, their nodes x patterns posterior with peak 1, and the log peak.

    `prior` is a mean and a standard deviation per pattern, in place of the standard normal.
    """
    logits = curves.logits(nodes)
    softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
    cost = patterns.by_group(curves.weight[:, None] * softplus)
    terms = np.vstack([nodes, -0.5 * nodes**2, -cost]).T
    pull = curves.weight * curves.slope
    width = max(BLOCK // len(nodes), 256)
    for start in range(0, len(patterns.students), width):
        block = slice(start, start + width)
        asked = patterns.asked[:, block]
        factors = np.empty((len(asked) + 2, asked.shape[1]))
        factors[0], factors[1], factors[2:] = pull @ patterns.scores[:, block], 1, asked
        if prior is not None:
            factors[1] = prior[1][block] ** -2
            factors[0] += prior[0][block] * factors[1]
        density = terms @ factors
        peak = density.max(axis=0)
        density -= peak
        np.maximum(density, -60, out=density)  # Numbers that underflow are slow to compute with.
        yield block, np.exp(density, out=density), peak


def summarise(
    patterns: Patterns,
    curves: Curves,
    nodes: FloatArray,
    prior: tuple[FloatArray, FloatArray] | None = None,
) -> tuple[FloatArray, FloatArray, float]:
    """Each pattern's posterior mean and standard deviation, and the standard prior's log-likelihood."""
    powers = nodes ** np.arange(3)[:, None]
    moments, peaks = np.empty((3, len(patterns.students))), np.empty(len(patterns.students))
    for block, density, peak in densities(patterns, curves, nodes, prior):
        moments[:, block], peaks[block] = powers @ density, peak
    mean, square = moments[1:] / moments[0]
    log_marginal = peaks + np.log(moments[0] / np.exp(-0.5 * nodes**2).sum())
    log_likelihood = log_marginal @ patterns.students + (curves.weight * curves.intercept) @ patterns.total
    return mean, np.sqrt(np.maximum(square - mean**2, 0)), float(log_likelihood)
