"""What is believed about items before any answers, which keeps small classes' estimates sensible."""

from dataclasses import dataclass

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.errors import ForewarnError

# Heavy tails let a few answers pull a wrongly keyed item far from the rest.
DEGREES_OF_FREEDOM = 4
# Upwards the tail turns normal at this many spreads, or twin questions would drown out all the others.
STEEP_FROM = 3


@dataclass(frozen=True)
class Priors:
    """On the scale of log odds = slope * theta + intercept, where slope is 1.7 x discrimination.

    Slopes follow Student's t, with scale `slope_spread`, around a centre that is learned from all the
    items and is itself normal (`slope_centre`, `centre_sd`). Intercepts are normal (0, `intercept_sd`).
    """

    slope_centre: float = 1.3
    centre_sd: float = 0.3
    slope_spread: float = 0.4
    intercept_sd: float = 2.5

    def __post_init__(self) -> None:
        if not all(0 < value < np.inf for value in vars(self).values()):
            raise ForewarnError("Every setting of Priors must be above 0.\nFor no priors, pass priors=None.")

    def slope_precision(self, gap: FloatArray) -> FloatArray:
        """The precision of the normal prior that pulls as hard as the t does, this far from the centre."""
        gap = np.minimum(gap, STEEP_FROM * self.slope_spread)
        return (DEGREES_OF_FREEDOM + 1) / (DEGREES_OF_FREEDOM * self.slope_spread**2 + gap**2)

    def on_slopes(
        self, slope: FloatArray, gradient: FloatArray, information: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """What the prior adds to the gradient and the information that the data give each slope."""
        # Each item's own estimate, slope + gradient / information, votes for the centre.
        trust = 1 / (1 + information * (2 * self.slope_spread**2))
        own = self.centre_sd**-2
        votes = trust.dot(information * slope + gradient) + own * self.slope_centre
        gap = slope - votes / (trust.dot(information) + own)
        precision = self.slope_precision(gap)
        return -precision * gap, precision


DEFAULT_PRIORS = Priors()
