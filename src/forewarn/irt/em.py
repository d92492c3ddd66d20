"""Marginal maximum likelihood by EM (Bock and Aitkin 1981), with ability re-standardised at each step."""

from dataclasses import dataclass

import numpy as np

from forewarn.arrays import FloatArray, logistic, logit
from forewarn.irt.accelerate import fixed_point
from forewarn.irt.partial import MOST_WEIGHT, trust_in_residuals
from forewarn.irt.patterns import Patterns
from forewarn.irt.posterior import Curves, densities, grid, narrowest_sd
from forewarn.irt.priors import Priors

TOLERANCE = 1e-4
# Without priors, an item that separates the class perfectly has no finite estimate.
MOST_SLOPE, MOST_INTERCEPT = 12.0, 25.0
# Grid step, in posterior standard deviations at their narrowest.
STEP = 1.5


@dataclass(frozen=True, eq=False)
class _Counts:
    """What the posterior expects.

    nodes: the grid, shifted and scaled so that the class has mean 0 and variance 1 on it.
    asked: items x nodes, the students at each node who answered.
    moment: per item, the sum of score x ability.
    marks: partial-credit items x nodes, the sum of the scores at each node.
    """

    mean: float
    sd: float
    nodes: FloatArray
    asked: FloatArray
    moment: FloatArray
    marks: FloatArray


def calibrate(patterns: Patterns, priors: Priors | None) -> tuple[Curves, FloatArray]:
    """The items' curves, and a grid that is fine enough for them."""
    size, partial = len(patterns.group), patterns.partial
    answers = np.bincount(patterns.group) @ patterns.asked
    items_each = (patterns.asked @ (answers * patterns.students))[patterns.group] / patterns.answered.clip(1)
    trust = trust_in_residuals(patterns.answered, items_each)[partial]

    def unpack(vector: FloatArray) -> Curves:
        weight = np.ones(size)
        weight[partial] = np.exp(vector[2 * size :])
        return Curves(vector[:size], vector[size : 2 * size], weight)

    def pack(curves: Curves) -> FloatArray:
        return np.concatenate([curves.slope, curves.intercept, np.log(curves.weight[partial])])

    def step(vector: FloatArray) -> FloatArray:
        nonlocal nodes
        curves = unpack(vector)
        needed = STEP * narrowest_sd(patterns, curves)
        if needed < 0.9 * (nodes[1] - nodes[0]):
            nodes = grid(needed)
        return pack(_maximise(patterns, curves, _expect(patterns, curves, nodes), priors, trust))

    start = _start(patterns)
    nodes = grid(STEP * narrowest_sd(patterns, start))
    if not patterns.answered.any():
        return start, nodes
    curves = unpack(fixed_point(step, pack(start), TOLERANCE))
    if np.tanh(2 * curves.slope) @ patterns.answered < 0:
        curves = Curves(-curves.slope, curves.intercept, curves.weight)
    return curves, nodes


def _start(patterns: Patterns) -> Curves:
    mean = (patterns.total + 0.5) / (patterns.answered + 1)
    slope = 1.3 * patterns.assumed_weight**-0.25
    return Curves(slope, logit(mean) * np.sqrt(1 + 0.35 * slope**2), patterns.assumed_weight)


def _expect(patterns: Patterns, curves: Curves, nodes: FloatArray) -> _Counts:
    powers = nodes ** np.arange(2)[:, None]
    partial = np.flatnonzero(patterns.partial)
    students = patterns.students * patterns.asked.any(axis=0)
    everyone, moment = np.zeros(len(nodes)), np.zeros(len(patterns.group))
    asked, marks = np.zeros((len(patterns.asked), len(nodes))), np.zeros((len(partial), len(nodes)))
    for block, density, _ in densities(patterns, curves, nodes):
        mass, first = powers @ density
        scale = students[block] / mass
        everyone += density @ scale
        asked += (patterns.asked[:, block] * scale) @ density.T
        moment += patterns.scores[:, block] @ (first * scale)
        if len(partial):
            marks += (patterns.scores[partial, block] * scale) @ density.T
    everyone /= everyone.sum()
    mean = everyone @ nodes
    sd = np.sqrt(everyone @ (nodes - mean) ** 2)
    return _Counts(
        mean, sd, (nodes - mean) / sd, asked[patterns.group], (moment - mean * patterns.total) / sd, marks
    )


def _maximise(
    patterns: Patterns, curves: Curves, counts: _Counts, priors: Priors | None, trust: FloatArray
) -> Curves:
    """One Newton step for every item's slope and intercept, and new weights from the residuals."""
    nodes, slope, intercept, weight = counts.nodes, curves.slope, curves.intercept, curves.weight
    # The same curves on the re-standardised grid.
    slope, intercept = slope * counts.sd, intercept + slope * counts.mean
    powers = nodes[:, None] ** np.arange(3)
    expected = logistic(slope[:, None] * nodes + intercept[:, None])
    right = counts.asked * expected
    total, moment, _ = (right @ powers).T
    variance, cross, spread = ((right - right * expected) @ powers).T
    by_slope, by_intercept = weight * (counts.moment - moment), weight * (patterns.total - total)
    intercept_info, cross_info, slope_info = weight * variance + 1e-9, weight * cross, weight * spread + 1e-9
    if priors is not None:
        by_intercept -= intercept / priors.intercept_sd**2
        intercept_info += priors.intercept_sd**-2
    # With the intercept profiled out, each slope is a problem in one unknown.
    by_slope -= cross_info / intercept_info * by_intercept
    slope_info -= cross_info**2 / intercept_info
    if priors is not None:
        pull, precision = priors.on_slopes(slope, by_slope, slope_info)
        by_slope, slope_info = by_slope + pull, slope_info + precision
    slope_step = np.clip(by_slope / slope_info, -1, 1)
    slope_step = np.clip(slope + slope_step, -MOST_SLOPE, MOST_SLOPE) - slope
    intercept_step = np.clip((by_intercept - cross_info * slope_step) / intercept_info, -2, 2)
    if len(trust):
        partial, weight = patterns.partial, weight.copy()
        squares = patterns.squares[partial] + ((right[partial] - 2 * counts.marks) * expected[partial]).sum(
            axis=1
        )
        noise = trust * squares / (variance[partial] + 1e-9) + (1 - trust) / patterns.assumed_weight[partial]
        weight[partial] = 1 / np.clip(noise, 1 / MOST_WEIGHT, 1)
    return Curves(
        slope + slope_step, np.clip(intercept + intercept_step, -MOST_INTERCEPT, MOST_INTERCEPT), weight
    )
