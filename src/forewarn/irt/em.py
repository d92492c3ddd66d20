"""Marginal maximum likelihood by EM (Bock and Aitkin 1981), with ability re-standardised at each step."""

from typing import NamedTuple

import numpy as np

from forewarn.arrays import BoolArray, FloatArray, within
from forewarn.irt.accelerate import settle
from forewarn.irt.partial import settled_weight
from forewarn.irt.patterns import Patterns
from forewarn.irt.posterior import Curves, Grid, Posterior, class_grid
from forewarn.irt.priors import Priors
from forewarn.irt.start import first_guess

# A parameter has settled within this distance, or within this share of its standard error.
TOLERANCE, SHARE_OF_ERROR = 1e-4, 1e-3
# Without priors, an item that separates the class perfectly has no finite estimate.
MOST_SLOPE, MOST_INTERCEPT = 12.0, 25.0
# The grid is chosen again once a parameter has moved this far.
REGRID_AFTER = 0.2
# At most this share of a slope's information is taken to be lost to the doubt about abilities.
MOST_LOST = 0.6


class Expectation(NamedTuple):
    """What the posteriors expect, given `curves`.

    expected: items x nodes, the share of the marks that each curve gives.
    right: items x nodes, that share times the students at each node who answered.
    moment: per item, the sum of score x ability.
    marks: partial-credit items x nodes, the sum of the scores at each node.
    moments, peaks: per pattern, its posterior times the grid's powers, and the log of its peak.
    of_class: the class's mean ability, its mean square, and the mean square of the posterior means.
    """

    curves: Curves
    grid: Grid
    expected: FloatArray
    right: FloatArray
    moment: FloatArray
    marks: FloatArray
    moments: FloatArray
    peaks: FloatArray
    of_class: FloatArray


def calibrate(patterns: Patterns, priors: Priors | None) -> tuple[Expectation, bool]:
    """The last E step, which holds the items' curves and the posteriors, and whether the curves settled."""
    size, partial = len(patterns.group), patterns.partial
    start = first_guess(patterns, priors=priors is not None)
    # Without priors a unanimous item has no estimate, so it is held at the bound.
    held = np.flatnonzero(_unanimous(patterns) & (priors is None))
    start.intercept[held] = np.sign(start.intercept[held]) * MOST_INTERCEPT
    grid = class_grid(patterns, start, quick=True)
    if not patterns.answered.any():
        return _expect(patterns, start, grid), True
    items_each = _items_each(patterns) if len(partial) else None
    gridded = np.concatenate([start.slope, start.intercept, np.log(start.weight[partial])])
    last: Expectation

    def step(guess: FloatArray) -> tuple[FloatArray, FloatArray]:
        nonlocal grid, gridded, last
        curves = Curves(guess[:size], guess[size : 2 * size], start.weight.copy())
        if items_each is not None:
            curves.weight[partial] = np.exp(guess[2 * size :])
        if np.abs(guess - gridded).max() > REGRID_AFTER:
            grid, gridded = class_grid(patterns, curves, quick=True), guess
        last = _expect(patterns, curves, grid)
        values, information = _maximise(patterns, last, priors)
        if len(held):
            values[0][held], values[1][held] = start.slope[held], start.intercept[held]
        if items_each is not None:
            values.append(np.log(_reweigh(patterns, last, items_each)))
            information.append(patterns.answered[partial])
        tolerance = np.maximum(SHARE_OF_ERROR / np.sqrt(np.concatenate(information)), TOLERANCE)
        return np.concatenate(values), tolerance

    settled = settle(step, gridded)
    return last, settled


def unbounded(patterns: Patterns, curves: Curves) -> BoolArray:
    """Which items have no finite estimate without priors: the unanimous, and those that ran to a bound."""
    reach = np.maximum(np.abs(curves.slope) / MOST_SLOPE, np.abs(curves.intercept) / MOST_INTERCEPT)
    return np.asarray((patterns.answered > 0) & (_unanimous(patterns) | (reach > 0.99)))


def _unanimous(patterns: Patterns) -> BoolArray:
    return np.asarray((patterns.total == 0) | (patterns.total == patterns.answered))


def _items_each(patterns: Patterns) -> FloatArray:
    """Per partial-credit item, how many items its takers answered on average."""
    answers = patterns.per_pattern(np.ones(len(patterns.group))) * patterns.students
    return patterns.per_item(answers)[patterns.partial] / patterns.answered[patterns.partial]


def _expect(patterns: Patterns, curves: Curves, grid: Grid) -> Expectation:
    posterior = Posterior(patterns, curves, grid)
    partial, students, nodes = patterns.partial, patterns.students, len(grid.nodes)
    moments, peaks = np.empty((3, len(students)), grid.nodes.dtype), np.empty(len(students))
    of_class, moment = np.zeros(3), np.zeros(len(patterns.group))
    asked, marks = np.zeros((patterns.asked.shape[0], nodes)), np.zeros((len(partial), nodes))
    for block, density, peak in posterior.blocks():
        moments[:, block] = own = grid.powers.dot(density)
        peaks[block] = peak
        scale = students[block] / own[0]
        ability = own[1] * scale
        of_class += own[1].dot(scale), own[2].dot(scale), ability.dot(own[1] / own[0])
        moment += patterns.scores[:, block] @ ability
        density *= scale
        asked += patterns.asked[:, block] @ density.T
        if len(partial):
            marks += patterns.scores[:, block][partial] @ density.T
    expected = posterior.expected.astype(np.float64)
    right = asked.take(patterns.group, axis=0) * expected
    of_class /= patterns.class_size
    return Expectation(curves, grid, expected, right, moment, marks, moments, peaks, of_class)


def _maximise(
    patterns: Patterns, found: Expectation, priors: Priors | None
) -> tuple[list[FloatArray], list[FloatArray]]:
    """One Newton step, of limited length: the new slopes and intercepts, and the information on each.

    They are on the scale where the class has mean 0 and variance 1.
    """
    (mean, square, square_of_means), (slope, intercept, weight) = found.of_class.tolist(), found.curves
    sd = max(square - mean**2, 1e-6) ** 0.5
    slope, intercept = slope * sd, intercept + slope * mean
    to_standard = np.array([[1, 0, 0], [-mean / sd, 1 / sd, 0], [mean**2 / sd**2, -2 * mean / sd**2, sd**-2]])
    powers = to_standard.dot(found.grid.powers)
    observed = to_standard[:2, :2].dot([patterns.total, found.moment])
    gradient = weight * (observed - powers[:2].dot(found.right.T))
    information = weight * powers.dot((found.right - found.right * found.expected).T)
    by_intercept, cross_info = gradient[0], information[1]
    intercept_info = information[0] + (1e-3 if priors is None else priors.intercept_sd**-2)
    if priors is not None:
        by_intercept -= intercept / priors.intercept_sd**2
    # With the intercept profiled out, each slope is a problem in one unknown.
    lean = cross_info / intercept_info
    by_slope, slope_info = gradient[1] - lean * by_intercept, information[2] - lean * cross_info + 1e-3
    if priors is not None:
        pull, precision = priors.on_slopes(slope, by_slope, slope_info)
        by_slope, slope_info = by_slope + pull, slope_info + precision
    # EM takes the posteriors' own spread for information on a slope, and so steps short (Louis 1982).
    lost = np.minimum((square - square_of_means) * information[0], MOST_LOST * slope_info)
    slope_info -= lost
    if priors is not None:
        # Here a settled step undoes the re-standardising. Both grow alike, so that they still cancel.
        by_slope += lost * (slope - found.curves.slope)
    longest = np.maximum(np.abs(slope) / 2, 1)
    new_slope = within(slope + within(by_slope / slope_info, longest), MOST_SLOPE)
    intercept += within(by_intercept / intercept_info, 2) - lean * (new_slope - slope)
    if np.abs(intercept).max() > MOST_INTERCEPT:
        # Where an intercept stops at its bound, the slope makes up for it.
        beyond = intercept - within(intercept, MOST_INTERCEPT)
        new_slope = within(new_slope + beyond * cross_info / (slope_info + lean * cross_info), MOST_SLOPE)
        intercept -= beyond
    return [new_slope, intercept], [slope_info, intercept_info]


def _reweigh(patterns: Patterns, found: Expectation, items_each: FloatArray) -> FloatArray:
    """Each partial-credit item's weight: the variance of right-or-wrong answers, over that of its marks."""
    partial = patterns.partial
    expected, right = found.expected[partial], found.right[partial]
    residual = patterns.squares[partial] + ((right - 2 * found.marks) * expected).sum(axis=1)
    binary = (right - right * expected).sum(axis=1) + 1e-9
    measured = binary / np.maximum(residual, 1e-9)
    return settled_weight(measured, patterns.assumed_weight[partial], patterns.answered[partial], items_each)
