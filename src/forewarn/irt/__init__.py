"""Item response theory on arrays of students by items, with NaN for no answer."""

from forewarn.irt.adaptive import DRIFT, next_item
from forewarn.irt.items import Items
from forewarn.irt.joint import fit_joint
from forewarn.irt.marginal import Estimates, Fit, fit
from forewarn.irt.priors import Priors
from forewarn.irt.problems import Problem
from forewarn.irt.scoring import Abilities, score
from forewarn.irt.trends import Trend, correct_rate, trend

__all__ = [
    "DRIFT",
    "Abilities",
    "Estimates",
    "Fit",
    "Items",
    "Priors",
    "Problem",
    "Trend",
    "correct_rate",
    "fit",
    "fit_joint",
    "next_item",
    "score",
    "trend",
]
