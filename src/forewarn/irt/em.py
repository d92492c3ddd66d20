"""Marginal maximum likelihood by EM (Bock and Aitkin 1981), with ability re-standardised at each step."""

from dataclasses import dataclass, replace

import numpy as np

from forewarn.arrays import BoolArray, FloatArray, logistic, logit
from forewarn.irt.accelerate import fixed_point
from forewarn.irt.partial import settled_weight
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
    """What the posterior expects, on a scale where the class has mean 0 and variance 1.

    curves, nodes: the items and the grid on that scale.
    asked: items x nodes, the students at each node who answered.
    moment: per item, the sum of score x ability.
    marks: partial-credit items x nodes, the sum of the scores at each node.
    """

    curves: Curves
    nodes: FloatArray
    asked: FloatArray
    moment: FloatArray
    marks: FloatArray


def calibrate(patterns: Patterns, priors: Priors | None) -> tuple[Curves, FloatArray, bool]:
    """The items' curves, a grid that is fine enough for them, and whether they settled."""
    size, partial = len(patterns.group), patterns.partial
    start = _start(patterns, priors)
    nodes = grid(STEP * narrowest_sd(patterns, start))
    if not patterns.answered.any():
        return start, nodes, True
    items_each = _items_each(patterns) if partial.any() else None

    def pack(curves: Curves) -> FloatArray:
        return np.concatenate([curves.slope, curves.intercept, np.log(curves.weight[partial])])

    def unpack(vector: FloatArray) -> Curves:
        weight = np.ones(size)
        weight[partial] = np.exp(vector[2 * size :])
        return Curves(vector[:size], vector[size : 2 * size], weight)

    def step(vector: FloatArray) -> FloatArray:
        nonlocal nodes
        curves = unpack(vector)
        needed = STEP * narrowest_sd(patterns, curves)
        if needed < 0.9 * (nodes[1] - nodes[0]):
            nodes = grid(needed)
        counts = _expect(patterns, curves, nodes)
        expected = logistic(counts.curves.slope[:, None] * counts.nodes + counts.curves.intercept[:, None])
        curves = _maximise(patterns, counts, expected, priors)
        if items_each is not None:
            curves = replace(curves, weight=_reweigh(patterns, counts, expected, items_each))
        return pack(curves)

    found, settled = fixed_point(step, pack(start), TOLERANCE)
    curves = unpack(found)
    # The likelihood cannot tell up from down, so most answers decide it.
    if np.tanh(2 * curves.slope) @ patterns.answered < 0:
        curves = replace(curves, slope=-curves.slope)
    return curves, nodes, settled


def unbounded(patterns: Patterns, curves: Curves) -> BoolArray:
    """Which items have no finite estimate without priors: the unanimous, and those that ran to a bound."""
    reach = np.maximum(np.abs(curves.slope) / MOST_SLOPE, np.abs(curves.intercept) / MOST_INTERCEPT)
    return np.asarray((patterns.answered > 0) & (_unanimous(patterns) | (reach > 0.99)))


def _unanimous(patterns: Patterns) -> BoolArray:
    return np.asarray((patterns.total == 0) | (patterns.total == patterns.answered))


def _start(patterns: Patterns, priors: Priors | None) -> Curves:
    mean = (patterns.total + 0.5) / (patterns.answered + 1)
    slope = 1.3 * patterns.assumed_weight**-0.25
    # Averaging a logistic curve over a normal ability flattens it by about this factor.
    intercept = logit(mean) * np.sqrt(1 + 0.35 * slope**2)
    if priors is None:
        unanimous = _unanimous(patterns)
        intercept[unanimous] = np.sign(intercept[unanimous]) * MOST_INTERCEPT
    return Curves(slope, intercept, patterns.assumed_weight)


def _items_each(patterns: Patterns) -> FloatArray:
    """Per partial-credit item, how many items its takers answered on average."""
    answers = np.bincount(patterns.group) @ patterns.asked
    alongside = (patterns.asked @ (answers * patterns.students))[patterns.group]
    return alongside[patterns.partial] / patterns.answered[patterns.partial]


def _expect(patterns: Patterns, curves: Curves, nodes: FloatArray) -> _Counts:
    """Each block is worked in single precision, which is twice as fast, and summed in double."""
    powers = np.array([np.ones_like(nodes), nodes, nodes**2], dtype=np.float32)
    partial, students = np.flatnonzero(patterns.partial), patterns.students.astype(np.float32)
    of_class, moment = np.zeros(3), np.zeros(len(patterns.group))
    asked, marks = np.zeros((len(patterns.asked), len(nodes))), np.zeros((len(partial), len(nodes)))
    for block, density, _ in densities(patterns, curves, nodes, precision=np.float32):
        moments = powers @ density
        scale = students[block] / moments[0]
        moments *= scale
        of_class += moments.sum(axis=1)
        asked += (patterns.asked[:, block] * scale) @ density.T
        moment += patterns.scores[:, block] @ moments[1]
        if len(partial):
            marks += (patterns.scores[partial, block] * scale) @ density.T
    mean, square = of_class[1:] / of_class[0]
    sd = np.sqrt(max(square - mean**2, 1e-6))
    return _Counts(
        Curves(curves.slope * sd, curves.intercept + curves.slope * mean, curves.weight),
        (nodes - mean) / sd,
        asked[patterns.group],
        (moment - mean * patterns.total) / sd,
        marks,
    )


def _maximise(patterns: Patterns, counts: _Counts, expected: FloatArray, priors: Priors | None) -> Curves:
    """One Newton step, of limited length, for every item's slope and intercept."""
    slope, intercept, weight = counts.curves.slope, counts.curves.intercept, counts.curves.weight
    powers = counts.nodes ** np.arange(3)[:, None]
    right = counts.asked * expected
    total, moment = powers[:2] @ right.T
    by_slope, by_intercept = weight * (counts.moment - moment), weight * (patterns.total - total)
    intercept_info, cross_info, slope_info = weight * (powers @ (right - right * expected).T)
    intercept_info += 1e-3 if priors is None else priors.intercept_sd**-2
    if priors is not None:
        by_intercept -= intercept / priors.intercept_sd**2
    # With the intercept profiled out, each slope is a problem in one unknown.
    lean = cross_info / intercept_info
    by_slope -= lean * by_intercept
    slope_info += 1e-3 - lean * cross_info
    if priors is not None:
        pull, precision = priors.on_slopes(slope, by_slope, slope_info)
        by_slope, slope_info = by_slope + pull, slope_info + precision
    new_slope = _within(slope + _within(by_slope / slope_info, 1), MOST_SLOPE)
    intercept_step = _within(by_intercept / intercept_info - lean * (new_slope - slope), 2)
    return Curves(new_slope, _within(intercept + intercept_step, MOST_INTERCEPT), weight)


def _reweigh(patterns: Patterns, counts: _Counts, expected: FloatArray, items_each: FloatArray) -> FloatArray:
    """Each item's weight: the variance that right-or-wrong answers would have, over that of its marks."""
    partial = patterns.partial
    expected = expected[partial]
    right = counts.asked[partial] * expected
    residual = patterns.squares[partial] + ((right - 2 * counts.marks) * expected).sum(axis=1)
    binary = (right - right * expected).sum(axis=1) + 1e-9
    measured = binary / np.maximum(residual, 1e-9)
    weight = np.ones(len(partial))
    weight[partial] = settled_weight(
        measured, patterns.assumed_weight[partial], patterns.answered[partial], items_each
    )
    return weight


def _within(values: FloatArray, limit: float) -> FloatArray:
    return np.minimum(np.maximum(values, -limit), limit)
