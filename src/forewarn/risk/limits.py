"""What no past term may teach: linear limits on a regression's weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forewarn.arrays import FloatArray

_TOLERANCE = 1e-10
# Each limit gives by this share, so that there is a solution even where one follows from the others.
_GIVE = 1e-10


@dataclass(frozen=True, eq=False)
class Limits:
    """Weights are allowed where `rows @ weights <= most`."""

    rows: FloatArray
    most: FloatArray

    def padded(self, before: int, after: int) -> "Limits":
        """The same limits, with that many free weights before and after."""
        return Limits(np.pad(self.rows, ((0, 0), (before, after))), self.most)

    def twice(self) -> "Limits":
        """The same limits on each of two sets of weights that stand end to end."""
        return Limits(np.kron(np.eye(2), self.rows), np.tile(self.most, 2))

    def nearest(self, weights: FloatArray, precision: FloatArray) -> FloatArray:
        """The likeliest allowed weights, under a Gaussian with that mean and precision."""
        excess = self.rows @ weights - self.most
        if (excess <= _TOLERANCE).all():
            return weights
        directions = np.linalg.solve(precision, self.rows.T)
        coupling = self.rows @ directions
        coupling[np.diag_indices_from(coupling)] *= 1 + _GIVE
        self._last_push[:] = _pushes(coupling, excess, self._last_push)
        return weights - directions @ self._last_push

    @cached_property
    def _last_push(self) -> FloatArray:
        """Where the next search starts, since the same limits tend to bind at every step of a fit."""
        return np.zeros(len(self.most))


def _pushes(coupling: FloatArray, excess: FloatArray, guess: FloatArray) -> FloatArray:
    """How hard each limit pushes back, by Lawson and Hanson's method for non-negative least squares."""
    push, binding = guess.copy(), guess > 0
    for _ in range(10 * len(excess)):
        wanted, held = np.zeros(len(excess)), np.flatnonzero(binding)
        wanted[held] = np.linalg.solve(coupling[held][:, held], excess[held])
        if (pulling := np.flatnonzero(wanted < 0)).size:
            shares = push[pulling] / (push[pulling] - wanted[pulling])
            push += shares.min() * (wanted - push)
            binding[pulling[shares.argmin()]] = False
            continue
        push, left = wanted, np.where(binding, 0, excess - coupling @ wanted)
        if left.max() <= _TOLERANCE:
            break
        binding[left.argmax()] = True
    return push
