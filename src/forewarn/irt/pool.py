"""The rule of `next_item` for a server, which draws from the same items for one student after another.

With the curves tabulated once, a draw takes a tenth of the time.
"""

import math
from collections.abc import Iterable, Set
from functools import lru_cache
from itertools import islice
from random import Random

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.irt.adaptive import AMONG, LEAST_NEW_SHARE
from forewarn.irt.items import D, Items

STEP, REACH = 0.05, 10
_NODES = np.linspace(-REACH, REACH, round(2 * REACH / STEP) + 1)
_POWERS = _NODES ** np.arange(3)[:, None]


class Pool:
    """Items from which to draw."""

    def __init__(self, items: Items) -> None:
        known = np.flatnonzero(items.calibrated)
        self.known, self.new = known.tolist(), np.flatnonzero(~items.calibrated).tolist()
        information = np.where(items.discrimination > 0, items.information(_NODES), 0)
        self.information = information[:, known]

    def candidates(self, mean: float, sd: float, barred: Set[int], rng: Random) -> list[int]:
        """Give the positions among which to draw evenly, for a student whose ability is about `mean`."""
        new = [place for place in self.new if place not in barred]
        free = len(self.known) + len(self.new) - len(barred)
        if new and rng.random() < max(len(new) / free, LEAST_NEW_SHARE):
            return new
        low, middle, high = (self.information[_node(mean + gap * sd)] for gap in (-(3**0.5), 0, 3**0.5))
        merit = low + 4 * middle + high
        useful = (self.known[rank] for rank in merit.argsort()[::-1].tolist() if merit[rank] > 0)
        best = list(islice((place for place in useful if place not in barred), AMONG))
        return best or [place for place in self.known if place not in barred]


def ability(answers: Iterable[tuple[float, float, float]], mean: float, sd: float) -> tuple[float, float]:
    """Update a normal prior by answers, each a discrimination, a difficulty and a share of the mark."""
    likelihoods = [_log_likelihood(*answer) for answer in answers]
    if not likelihoods:
        return mean, sd
    density = sum(likelihoods, np.dot((0, mean / sd**2, -0.5 / sd**2), _POWERS))
    total, first, second = _POWERS.dot(np.exp(density - density.max())).tolist()
    return first / total, math.sqrt(max(second / total - (first / total) ** 2, 0))


@lru_cache(maxsize=2048)
def _log_likelihood(discrimination: float, difficulty: float, share: float) -> FloatArray:
    logits = D * discrimination * (_NODES - difficulty)
    curve: FloatArray = share * logits - np.logaddexp(0, logits)
    return curve


def _node(theta: float) -> int:
    return min(max(round((theta + REACH) / STEP), 0), len(_NODES) - 1)
