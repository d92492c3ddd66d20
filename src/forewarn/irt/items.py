"""Calibrated items and their response curves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from forewarn.arrays import BoolArray, FloatArray, logistic
from forewarn.errors import ForewarnError
from forewarn.irt.inputs import as_numbers, one_each

# The constant of Hirose (2019), eq. 1, which brings the logistic curve close to the normal one.
D = 1.7
# An item counts as calibrated once this many students have answered it.
CALIBRATED_FROM = 30


@dataclass(frozen=True, eq=False, init=False)
class Items:
    """Items whose expected share of the marks is 1 / (1 + exp(-1.7 a (theta - b))).

    discrimination, difficulty: a and b. NaN in either marks an item that nothing is known about.
    weight: how many right-or-wrong answers one mark is worth; above 1 for partial credit.
    answered: how many students the parameters rest on. Unless given, they are taken as certain.
    """

    discrimination: FloatArray
    difficulty: FloatArray
    weight: FloatArray
    answered: FloatArray

    def __init__(
        self,
        discrimination: ArrayLike,
        difficulty: ArrayLike,
        weight: ArrayLike = 1.0,
        answered: ArrayLike = np.inf,
    ) -> None:
        size = as_numbers(difficulty, "difficulty").size
        given = {
            "discrimination": discrimination,
            "difficulty": difficulty,
            "weight": weight,
            "answered": answered,
        }
        for name, values in given.items():
            object.__setattr__(self, name, one_each(values, size, name, "item"))
        if np.isinf([self.discrimination, self.difficulty, self.weight]).any() or not (self.weight > 0).all():
            raise ForewarnError(
                "Item parameters must be finite, and weights above 0.\n"
                "Use NaN as the difficulty of an item that is not calibrated yet."
            )

    @classmethod
    def from_logits(
        cls, slope: FloatArray, intercept: FloatArray, weight: ArrayLike = 1.0, answered: ArrayLike = np.inf
    ) -> "Items":
        """Items whose log odds are slope * theta + intercept."""
        slope = np.where(np.abs(slope) < 1e-9, 1e-9, slope)
        return cls(slope / D, -intercept / slope, weight, answered)

    def __len__(self) -> int:
        return len(self.difficulty)

    def __getitem__(self, columns: ArrayLike | slice) -> "Items":
        """Some of the items, by position, slice or mask."""
        kept = np.atleast_1d(np.arange(len(self))[columns])  # type: ignore[index]
        return Items(self.discrimination[kept], self.difficulty[kept], self.weight[kept], self.answered[kept])

    @property
    def slope(self) -> FloatArray:
        """The rise in log odds per unit of ability."""
        return D * self.discrimination

    @property
    def intercept(self) -> FloatArray:
        """The log odds at ability 0."""
        return -self.slope * self.difficulty

    @property
    def calibrated(self) -> BoolArray:
        """Which items have parameters that rest on enough answers to choose questions by."""
        return (self.answered >= CALIBRATED_FROM) & ~np.isnan(self.intercept)

    def expected(self, theta: ArrayLike) -> FloatArray:
        """Abilities x items: the chance of a right answer, or the expected share of the marks."""
        return logistic(as_numbers(theta, "theta")[..., None] * self.slope + self.intercept)

    def information(self, theta: ArrayLike) -> FloatArray:
        """Abilities x items: what an answer adds to the precision (1 / variance) of the ability."""
        expected = self.expected(theta)
        return self.weight * self.slope**2 * expected * (1 - expected)
