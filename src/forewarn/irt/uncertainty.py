"""Standard errors of item parameters, from the observed information (Louis 1982)."""

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.irt.items import D, Items
from forewarn.irt.patterns import Patterns
from forewarn.irt.posterior import Curves, densities, grid, narrowest_sd
from forewarn.irt.priors import Priors

# Posteriors are narrow and curves smooth, so a few polynomials in theta carry all of their covariance.
DEGREE = 4


def item_errors(patterns: Patterns, items: Items, priors: Priors | None) -> tuple[FloatArray, FloatArray]:
    """Of discrimination and of difficulty; infinite where the data and priors do not fix them."""
    size = len(items)
    information = _observed_information(patterns, items)
    added = np.full(2 * size, 1e-9)
    if priors is not None and size:
        added[:size] = priors.slope_precision(items.slope - np.median(items.slope))
        added[size:] = priors.intercept_sd**-2
    covariance = np.linalg.inv(information + np.diag(added))
    of_slope, of_intercept = covariance.diagonal().reshape(2, size)
    between = covariance.diagonal(size)
    of_difficulty = (
        of_intercept + 2 * items.difficulty * between + items.difficulty**2 * of_slope
    ) / items.slope**2
    known = (of_slope > 0) & (of_slope < 1e8) & (of_difficulty > 0)
    return np.sqrt(np.where(known, of_slope, np.inf)) / D, np.sqrt(np.where(known, of_difficulty, np.inf))


def _observed_information(patterns: Patterns, items: Items) -> FloatArray:
    """Slopes, then intercepts: the information if abilities were known, less the gradient's variance."""
    size = len(items)
    curves = Curves(items.slope, items.intercept, items.weight)
    nodes = grid(narrowest_sd(patterns, curves))
    expected = items.expected(nodes).T
    at_nodes = np.zeros((len(patterns.asked), len(nodes)))
    lost = np.zeros((2 * size, 2 * size))
    for block, density, _ in densities(patterns, curves, nodes):
        density = density / density.sum(axis=0, dtype=np.float64)
        students, scores = patterns.students[block], patterns.scores[:, block]
        at_nodes += (patterns.asked[:, block] * students) @ density.T
        scale = patterns.asked[patterns.group, block] * items.weight[:, None] * np.sqrt(students)
        # Stieltjes's recurrence gives polynomials that are orthonormal under each pattern's posterior.
        before, polynomial = np.zeros_like(density), np.ones_like(density)
        for _degree in range(DEGREE):
            following = nodes[:, None] * polynomial
            for earlier in (polynomial, before):
                following -= earlier * (following * earlier * density).sum(axis=0)
            following /= np.sqrt((following**2 * density).sum(axis=0))
            before, polynomial = polynomial, following
            weighted = polynomial * density
            by_slope = scores * (nodes @ weighted) - (expected * nodes) @ weighted
            gradient = np.vstack([by_slope * scale, -(expected @ weighted) * scale])
            lost += gradient @ gradient.T
    variance = at_nodes[patterns.group] * items.weight[:, None] * expected * (1 - expected)
    intercepts, between, slopes = (np.diag(variance @ nodes**power) for power in range(3))
    return np.block([[slopes, between], [between, intercepts]]) - lost
