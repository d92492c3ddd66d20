"""A first guess at the items, from each one's covariance with the rest of a student's answers."""

import numpy as np

from forewarn.arrays import FloatArray, logit, within
from forewarn.irt.items import D
from forewarn.irt.patterns import Patterns
from forewarn.irt.posterior import Curves

USUAL_SLOPE, MOST_CORRELATION = 1.3, 0.95
# The usual slope counts for this many answers, with priors and without.
ANSWERS_WITH_PRIORS, ANSWERS_WITHOUT = 100, 4


def first_guess(patterns: Patterns, *, priors: bool) -> Curves:
    """Slopes come from biserial correlations as in the normal-ogive model (Lord and Novick 1968)."""
    mean = (patterns.total + 0.5) / (patterns.answered + 1)
    evenness = 4 * mean * (1 - mean)
    covariance, pairs = _covariance_with_ability(patterns, mean)
    # The divisor is close to the normal density at the quantile `mean`.
    correlation = within(covariance / (0.4 * evenness**0.8), MOST_CORRELATION)
    seen, usual = D * correlation / np.sqrt(1 - correlation**2), USUAL_SLOPE * patterns.assumed_weight**-0.25
    evidence = np.minimum(pairs / 4, patterns.answered) * evenness
    trust = evidence / (evidence + (ANSWERS_WITH_PRIORS if priors else ANSWERS_WITHOUT))
    slope = usual + trust * (seen - usual)
    # Averaging a logistic curve over a normal ability flattens it by about this factor.
    return Curves(slope, logit(mean) * np.sqrt(1 + 0.35 * slope**2), patterns.assumed_weight)


def _covariance_with_ability(patterns: Patterns, mean: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The result also has the number of pairs, of an answer and another by its student, behind each item's.

    Two items covary by the product of their covariances with ability.
    """
    ones = np.ones(len(mean), np.float32)
    surplus = (ones @ patterns.scores - patterns.per_pattern(mean)) * patterns.students
    own = patterns.squares - mean * (2 * patterns.total - mean * patterns.answered)
    products = patterns.scores @ surplus - mean * patterns.per_item(surplus) - own
    pairs = patterns.per_item((patterns.per_pattern(ones) - 1) * patterns.students)
    usual = max(products.sum() / max(pairs.sum(), 1), 1e-3) ** 0.5
    return products / np.maximum(pairs, 1) / usual, pairs
