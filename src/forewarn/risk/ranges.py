"""How many of some students will fail: a range that allows for luck, and for change between terms."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from forewarn.arrays import FloatArray, logistic, logit
from forewarn.risk.cohort import Cohort

COVERAGE = 0.8
# In log odds: how far a course may be from the usual fail rate, and from one that its teacher expects.
COURSE_SPREAD, _GUESS_SPREAD = 1.25, 0.2
# The variance of the step from one term to the next is this, plus `_SMALL_CLASS` over the class's size, up
# to 1. A small class has one teacher and one exam paper, so less of what changes averages out.
_STEP, _SMALL_CLASS = 0.2**2, 50.0
# That variance counts as this many steps beside those between the course's own past terms.
_STEPS_SEEN = 3
_SHIFTS = np.array([NormalDist().inv_cdf((place + 0.5) / 101) for place in range(101)])
# Up to this many students the number of failures is worked out exactly, and beyond it is nearly normal.
_EXACT = 200


def step_variance(students: int) -> float:
    """The usual variance of the change in log odds of failing between two classes of that size."""
    return _STEP + min(_SMALL_CLASS / students, 1.0)


def drift(now: Cohort, past: Sequence[Cohort], expect_fail_rate: float | None = None) -> float:
    """The SD, in log odds, by which the whole class may do better or worse than its risks say."""
    step = step_variance(now.size)
    known = np.array([cohort.known.sum() for cohort in past])
    rates = (np.array([np.nansum(cohort.failed) for cohort in past]) + 0.5) / (known + 1)
    information = (known + 1) * rates * (1 - rates)
    if len(past) > 1:
        seen = 2 * max(np.var(logit(rates), ddof=1) - np.mean(1 / information), 0)
        step = float(np.average([step, seen], weights=[_STEPS_SEEN, len(past) - 1]))
    spread = _GUESS_SPREAD if expect_fail_rate and not past else COURSE_SPREAD
    return float(np.sqrt(step + 1 / (information.sum() + spread**-2)))


def failure_range(risks: ArrayLike, drift: float) -> tuple[int, int]:
    """The 80% range of the number who fail, among students with these risks.

    >>> failure_range([0.5] * 100, 0.0), failure_range([0.5] * 100, 0.4)
    ((44, 56), (36, 64))
    """
    risks = np.asarray(risks, dtype=np.float64)
    chances = logistic(logit(np.clip(risks, 1e-6, 1 - 1e-6)) + drift * _SHIFTS[:, None])
    at_most = (_exact(chances) if len(risks) <= _EXACT else _nearly_normal(chances)).mean(axis=0).cumsum()
    low, high = np.searchsorted(at_most, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2])
    # A range that left out the expected number would contradict it.
    expected = round(float(risks.sum()))
    return min(int(low), expected), max(int(high), expected)


def _exact(chances: FloatArray) -> FloatArray:
    """For each row of chances, the chance of each number of failures."""
    counts = np.zeros((len(chances), chances.shape[1] + 1))
    counts[:, 0] = 1
    for chance in chances.T:
        moved = counts[:, :-1] * chance[:, None]
        counts[:, :-1] -= moved
        counts[:, 1:] += moved
    return counts


def _nearly_normal(chances: FloatArray) -> FloatArray:
    mean = chances.sum(axis=1, keepdims=True)
    variance = np.maximum((chances * (1 - chances)).sum(axis=1, keepdims=True), 0.1)
    density = np.exp(-((np.arange(chances.shape[1] + 1) - mean) ** 2) / (2 * variance))
    return np.asarray(density / density.sum(axis=1, keepdims=True))
