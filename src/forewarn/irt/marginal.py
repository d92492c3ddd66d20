"""The two-parameter logistic model, fitted by marginal maximum likelihood."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from forewarn.arrays import FloatArray
from forewarn.irt.em import calibrate, unbounded
from forewarn.irt.inputs import as_scores
from forewarn.irt.items import Items
from forewarn.irt.patterns import Patterns, patterns_of
from forewarn.irt.posterior import mean_and_sd
from forewarn.irt.priors import DEFAULT_PRIORS, Priors
from forewarn.irt.problems import Problem, item_problems
from forewarn.irt.threads import one_thread
from forewarn.irt.uncertainty import ItemErrors, item_errors, scale_variance
from forewarn.words import count, listing


@dataclass(frozen=True, eq=False, repr=False)
class Estimates:
    """Calibrated items and each student's ability, which is NaN for a student with no answers."""

    items: Items
    ability: FloatArray
    ability_se: FloatArray
    log_likelihood: float

    @property
    def discrimination(self) -> FloatArray:
        """The paper's a, with its 1.7."""
        return self.items.discrimination

    @property
    def difficulty(self) -> FloatArray:
        """The paper's b: the ability at which half the marks are expected."""
        return self.items.difficulty

    def __repr__(self) -> str:
        students, items = (
            count(int(np.isfinite(self.ability).sum()), "student"),
            count(len(self.items), "item"),
        )
        return f"<{type(self).__name__}: {students}, {items}, log-likelihood {self.log_likelihood:,.2f}>"


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Estimates):
    """Abilities are posterior means (EAP). The items' errors and problems are worked out on first use.

    `converged` is False if the fit ran out of steps, or an item has no finite estimate.
    """

    priors: Priors | None
    converged: bool
    _patterns: Patterns

    @property
    def discrimination_se(self) -> FloatArray:
        return self._errors.discrimination_se

    @property
    def difficulty_se(self) -> FloatArray:
        return self._errors.difficulty_se

    @property
    def mean_score(self) -> FloatArray:
        """Per item, the mean share of the marks among those who answered it."""
        answered = self.items.answered
        return self._patterns.total / np.where(answered > 0, answered, np.nan)

    @property
    def problems(self) -> tuple[Problem | None, ...]:
        """Per item, what the answers show to be wrong with it, if anything."""
        return item_problems(self.items, self.mean_score, self._errors)

    @cached_property
    def _errors(self) -> ItemErrors:
        return item_errors(self._patterns, self.items, self.priors)


@one_thread()
def fit(
    scores: ArrayLike, *, priors: Priors | None = DEFAULT_PRIORS, max_scores: ArrayLike | None = None
) -> Fit:
    """Calibrate the items and measure the students (Hirose 2019, eq. 1 and 2).

    scores: students x items, as shares from 0 to 1 or as marks out of `max_scores`; NaN for no answer.
    priors: None gives plain marginal maximum likelihood, which needs some hundreds of students, and warns
        where it finds no maximum.
    """
    return fit_patterns(patterns_of(as_scores(scores, max_scores)), priors)


def fit_patterns(patterns: Patterns, priors: Priors | None) -> Fit:
    found, settled = calibrate(patterns, priors)
    curves = found.curves
    endless = [] if priors else [str(column) for column in np.flatnonzero(unbounded(patterns, curves))]
    converged = settled and not endless
    if priors is None and not converged:
        cause = (
            f"there is no finite estimate for column {listing(endless)}"
            if endless
            else "the fit did not settle"
        )
        warnings.warn(
            f"Without priors, {cause}. Keep the default priors, or fit more students.", stacklevel=4
        )
    # The likelihood cannot tell up from down, so most answers decide it.
    up = -1 if np.tanh(2 * curves.slope) @ patterns.answered < 0 else 1
    items = Items.from_logits(up * curves.slope, curves.intercept, curves.weight, patterns.answered)
    mean, sd = mean_and_sd(found.moments)
    mean *= up
    if priors is not None:
        sd = np.sqrt(sd**2 + scale_variance(patterns, items, mean))
    log_marginal = found.peaks + np.log(found.moments[0], dtype=np.float64)
    log_likelihood = log_marginal @ patterns.students + (curves.weight * curves.intercept) @ patterns.total
    return Fit(
        items,
        patterns.per_student(mean),
        patterns.per_student(sd),
        float(log_likelihood),
        priors,
        converged,
        patterns,
    )
