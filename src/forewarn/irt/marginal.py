"""The two-parameter logistic model, fitted by marginal maximum likelihood."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from forewarn.arrays import FloatArray
from forewarn.irt.em import calibrate
from forewarn.irt.inputs import as_shares
from forewarn.irt.items import Items
from forewarn.irt.patterns import Patterns
from forewarn.irt.posterior import summarise
from forewarn.irt.priors import DEFAULT_PRIORS, Priors
from forewarn.irt.uncertainty import item_errors
from forewarn.words import count


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Calibrated items, and each student's posterior mean (EAP) and standard deviation.

    A student with no answers has NaN. The items' standard errors are worked out on first use.
    """

    items: Items
    ability: FloatArray
    ability_se: FloatArray
    log_likelihood: float
    priors: Priors | None
    _patterns: Patterns = field(repr=False)

    @property
    def discrimination(self) -> FloatArray:
        """The paper's a, with its 1.7."""
        return self.items.discrimination

    @property
    def difficulty(self) -> FloatArray:
        """The paper's b: the ability at which half the marks are expected."""
        return self.items.difficulty

    @property
    def discrimination_se(self) -> FloatArray:
        return self._errors[0]

    @property
    def difficulty_se(self) -> FloatArray:
        return self._errors[1]

    @cached_property
    def _errors(self) -> tuple[FloatArray, FloatArray]:
        return item_errors(self._patterns, self.items, self.priors)

    def __repr__(self) -> str:
        students = count(int(np.isfinite(self.ability).sum()), "student")
        return (
            f"<Fit: {students}, {count(len(self.items), 'item')}, log-likelihood {self.log_likelihood:,.2f}>"
        )


def fit(
    scores: ArrayLike, *, priors: Priors | None = DEFAULT_PRIORS, max_scores: ArrayLike | None = None
) -> Fit:
    """Calibrate the items and measure the students (Hirose 2019, eq. 1 and 2).

    scores: students x items, as shares from 0 to 1 or as marks out of `max_scores`; NaN for no answer.
    priors: None gives plain marginal maximum likelihood, which needs some hundreds of students.
    """
    return fit_patterns(Patterns.of(as_shares(scores, max_scores)), priors)


def fit_patterns(patterns: Patterns, priors: Priors | None) -> Fit:
    curves, nodes = calibrate(patterns, priors)
    mean, sd, log_likelihood = summarise(patterns, curves, nodes)
    items = Items.from_logits(curves.slope, curves.intercept, curves.weight, patterns.answered)
    return Fit(items, patterns.per_student(mean), patterns.per_student(sd), log_likelihood, priors, patterns)
