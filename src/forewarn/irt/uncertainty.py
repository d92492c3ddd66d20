"""How far to trust a fit: the items' standard errors, and the error of the ability scale itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.irt.answers import as_dense
from forewarn.irt.items import D, Items
from forewarn.irt.patterns import Patterns
from forewarn.irt.posterior import Curves, Posterior, class_grid
from forewarn.irt.priors import Priors
from forewarn.irt.threads import one_thread

# Without priors, the whole information matrix is inverted for up to this many items.
MOST_COUPLED = 1000
_LEVELS = (np.arange(50) + 0.5) / 50
_NORMAL_QUANTILES = np.array([NormalDist().inv_cdf(level) for level in _LEVELS])


@dataclass(frozen=True, eq=False)
class ItemErrors:
    """Standard errors, infinite where nothing fixes the parameter.

    `own` is the discrimination that an item's answers suggest without the priors, and `own_se` its error.
    """

    discrimination_se: FloatArray
    difficulty_se: FloatArray
    own: FloatArray
    own_se: FloatArray


def scale_variance(patterns: Patterns, items: Items, ability: FloatArray) -> FloatArray:
    """What a posterior leaves out of each pattern's error, by taking the items as known.

    The class's mean and SD fix the scale, and are a sample's. Partial credit need not rise along a
    logistic curve; where it does not, abilities bend away from a normal distribution by as much.
    """
    variance = (1 + ability**2 / 2) / patterns.class_size
    if len(patterns.partial):
        quantiles = np.quantile(np.sort(np.repeat(ability, patterns.students.astype(int))), _LEVELS)
        bend = np.var(quantiles - _NORMAL_QUANTILES * quantiles.std() / _NORMAL_QUANTILES.std())
        evidence = items.weight * items.answered
        variance += bend * (evidence - items.answered).sum() / evidence.sum()
    return variance


@one_thread()
def item_errors(patterns: Patterns, items: Items, priors: Priors | None) -> ItemErrors:
    """From the observed information: that with abilities known, less the gradient's variance (Louis 1982).

    Priors hold the items apart, so with them each item is taken alone, and the scale's error is added.
    """
    size, slope, difficulty = len(items), items.slope, items.difficulty
    coupled = priors is None and size <= MOST_COUPLED
    gradient, own_blocks, between_items = _information(patterns, items, coupled)
    on_slope, cross, on_intercept = own_blocks
    on_intercept = np.maximum(on_intercept, 0) + (1e-9 if priors is None else priors.intercept_sd**-2)
    lean = cross / on_intercept
    on_slope = np.maximum(on_slope - lean * cross, 0) + 1e-12
    own, own_se = (slope + gradient / on_slope) / D, on_slope**-0.5 / D

    if between_items is not None:
        slopes, both, intercepts = map(np.diag, own_blocks)
        information = np.block([[slopes, both], [both, intercepts]]) + between_items
        covariance = np.linalg.inv(information + 1e-9 * np.eye(2 * size))
        of_slope, of_intercept = covariance.diagonal().reshape(2, size)
        of_gap = of_intercept + 2 * difficulty * covariance.diagonal(size) + difficulty**2 * of_slope
    else:
        if priors is not None and size:
            on_slope += priors.slope_precision(slope - np.median(slope))
        students = patterns.class_size
        of_slope = 1 / on_slope + slope**2 / (2 * students)
        of_gap = (
            1 / on_intercept
            + (difficulty - lean) ** 2 / on_slope
            + slope**2 * (1 + difficulty**2 / 2) / students
        )
    known = (of_slope > 0) & (of_slope < 1e8) & (of_gap > 0)
    slope_se, gap_se = np.sqrt(np.where(known, [of_slope, of_gap], np.inf))
    return ItemErrors(slope_se / D, gap_se / np.abs(slope), own, own_se)


def _information(
    patterns: Patterns, items: Items, coupled: bool
) -> tuple[FloatArray, FloatArray, FloatArray | None]:
    """The slopes' gradient; each item's slope, cross and intercept information; and that between items.

    The last is a matrix of all slopes and then all intercepts, and is made only if `coupled`.
    """
    size, weight = len(items), items.weight
    curves = Curves(items.slope, items.intercept, weight)
    posterior = Posterior(patterns, curves, class_grid(patterns, curves))
    nodes, expected = posterior.grid.nodes, posterior.expected
    at_nodes, moment = np.zeros((patterns.asked.shape[0], len(nodes))), np.zeros(size)
    lost, between = np.zeros((3, size)), np.zeros((2 * size, 2 * size)) if coupled else None
    # Few items leave wide posteriors, over which the curves are far from straight.
    degree = (16 if size <= 50 else 4) if coupled else 2
    for block, density, _ in posterior.blocks():
        density /= density.sum(axis=0)
        students, scores = patterns.students[block].astype(np.float64), patterns.scores[:, block]
        at_nodes += patterns.asked[:, block] @ (density * students).T
        moment += scores @ (nodes @ density * students)
        for component in _components(density, nodes, degree):
            component *= np.sqrt(students)
            by_slope = scores * (nodes @ component) - patterns.where_asked(block, expected * nodes, component)
            by_intercept = patterns.where_asked(block, -expected, component)
            pairs = (by_slope, by_slope), (by_slope, by_intercept), (by_intercept, by_intercept)
            lost += [weight**2 * (one * other).sum(axis=1) for one, other in pairs]
            if between is not None:
                both = np.vstack([as_dense(by_slope), as_dense(by_intercept)]) * np.tile(weight, 2)[:, None]
                between -= both @ both.T
    if between is not None:
        between[np.tile(np.eye(size, dtype=np.bool_), (2, 2))] = 0
    right = at_nodes[patterns.group] * expected
    known = weight * (nodes ** np.array([[2], [1], [0]]) @ (right - right * expected).T)
    return weight * (moment - right @ nodes), known - lost, between


def _components(density: FloatArray, nodes: FloatArray, degree: int) -> Iterator[FloatArray]:
    """Each posterior times its own orthonormal polynomials, from degree 1 (Stieltjes's recurrence).

    A smooth function's products with the first few, squared and summed, give its posterior variance.
    """
    before, polynomial = np.zeros_like(density), np.ones_like(density)
    for _ in range(degree):
        following = nodes[:, None] * polynomial
        for earlier in (polynomial, before):
            following -= earlier * np.einsum("qn,qn,qn->n", following, earlier, density)
        following /= np.sqrt(np.einsum("qn,qn,qn->n", following, following, density))
        before, polynomial = polynomial, following
        yield polynomial * density
