"""The two-part model: a student fails by staying away from the exam, or by sitting and failing it.

Each part is a logistic regression with a Gaussian prior on its weights, which past terms update.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forewarn.arrays import FloatArray, IntArray, logistic
from forewarn.risk.limits import Limits

# The SD of the normal distribution that is closest to the logistic one.
LOGISTIC_SD = 1.75
# A first guess at the share of the exam marks' SD that quizzes leave unexplained.
UNEXPLAINED = 0.8
# Marks speak of failing only roughly: this much doubt is added to the overall scale, and to the intercept.
_SCALE_SLACK, _INTERCEPT_SLACK = 0.2, 0.3
# Steps shrink so fast that after one of this size the weights are right to several more figures.
_MOST_STEPS, _SETTLED = 60, 3e-3


@dataclass(frozen=True, eq=False)
class Gaussian:
    """A prior or a posterior on the weights is a mean and a covariance. Column 0 is the intercept."""

    mean: FloatArray
    covariance: FloatArray

    def damping(self, rows: FloatArray, unseen: float = 0.0) -> float:
        """What doubt about the weights multiplies the rows' log odds by (MacKay 1992).

        `unseen` is the variance of differences between the students that the rows do not show. Doubt
        about the level of the whole class is left out: it would understate how students differ. One
        factor serves the whole class, so that it changes nobody's place.
        """
        rows = rows - rows.mean(axis=0)
        variance = np.sum(rows.T @ rows * self.covariance) / len(rows) + unseen
        return float(1 / np.sqrt(1 + np.pi / 8 * variance))


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """One past term's students with a known outcome.

    `marks` is NaN for a no-show. It is None for a term without exam marks, which cannot tell the two
    ways of failing apart. A term of `sitters_only` says nothing about staying away. `places` gives
    each column's place among the weights, since the rows leave out the other terms' offsets.
    """

    rows: FloatArray
    places: IntArray
    failed: FloatArray
    marks: FloatArray | None
    pass_mark: float | None
    sitters_only: bool = False

    @cached_property
    def shortfalls(self) -> tuple[FloatArray, FloatArray] | None:
        """The rows of those with a mark, and how far each mark is on the failing side of the pass mark."""
        if self.marks is None:
            return None
        sat = ~np.isnan(self.marks)
        marks, failed = self.marks[sat], self.failed[sat]
        if len(marks) < 5 or np.ptp(marks) == 0:
            return None
        # On some scales the best grade is 1 and a fail is 5.
        sign = -1 if 0 < failed.mean() < 1 and marks[failed == 1].mean() > marks[failed == 0].mean() else 1
        cut = np.quantile(sign * marks, failed.mean()) if self.pass_mark is None else sign * self.pass_mark
        short = cut - sign * marks
        return self.rows[sat], np.clip(short, short.mean() - 3 * short.std(), short.mean() + 3 * short.std())


def either(sitting: FloatArray, no_show: FloatArray) -> FloatArray:
    """The risk of failing in one way or the other, from the log odds of each."""
    return 1 - logistic(-sitting) * logistic(-no_show)


def learn(
    sitting: Gaussian, no_show: Gaussian, training: Sequence[TrainingSet], limits: Limits
) -> tuple[Gaussian, Gaussian]:
    """Update both parts, each within `limits`: first on exam marks, which say more, then on who failed."""
    if not training:
        return sitting, no_show
    return _learn_outcomes(_learn_marks(sitting, training), no_show, training, limits.twice())


def regress(rows: FloatArray, failed: FloatArray, prior: Gaussian, limits: Limits | None = None) -> Gaussian:
    """Plain logistic regression under a Gaussian prior."""
    weights, precision = prior.mean, np.linalg.inv(prior.covariance)
    for _ in range(_MOST_STEPS):
        risk = logistic(rows @ weights)
        curvature = _gram(rows, risk * (1 - risk)) + precision
        step = np.linalg.solve(curvature, rows.T @ (failed - risk) - precision @ (weights - prior.mean))
        step = limits.nearest(weights + step, curvature) - weights if limits else step
        weights = weights + _short(step)
        if np.abs(step).max() < _SETTLED:
            break
    return Gaussian(weights, np.linalg.inv(curvature))


def _learn_marks(prior: Gaussian, training: Sequence[TrainingSet]) -> Gaussian:
    """Linear regression of the marks short of a pass, in units that make them log odds of failing."""
    terms = [(*term, data.places) for data in training if (term := data.shortfalls)]
    if not terms:
        return prior
    precision = np.linalg.inv(prior.covariance)
    gram, moments = np.zeros_like(precision), np.zeros((len(terms), len(precision)))
    for (rows, short, places), moment in zip(terms, moments, strict=True):
        gram[np.ix_(places, places)] += rows.T @ rows
        moment[places] = rows.T @ short
    covariance = np.linalg.inv(precision + gram / LOGISTIC_SD**2)
    spreads = np.array([short.std() for _, short, _ in terms])
    noise = UNEXPLAINED * spreads
    for _ in range(4):
        weights = covariance @ (1 / noise @ moments / LOGISTIC_SD + precision @ prior.mean)
        left = [
            (short - rows @ weights[places] * sd / LOGISTIC_SD).std()
            for (rows, short, places), sd in zip(terms, noise, strict=True)
        ]
        noise = np.maximum(left, 0.1 * spreads)
    slopes = np.concatenate([[0], weights[1:]])
    covariance += _SCALE_SLACK**2 * np.outer(slopes, slopes)
    covariance[0, 0] += _INTERCEPT_SLACK**2
    return Gaussian(weights, covariance)


def _learn_outcomes(
    sitting: Gaussian, no_show: Gaussian, training: Sequence[TrainingSet], limits: Limits
) -> tuple[Gaussian, Gaussian]:
    """Fisher scoring on both parts at once, since a term without marks sees only their union."""
    size = len(sitting.mean)
    first, second = slice(size), slice(size, None)
    start = np.concatenate([sitting.mean, no_show.mean])
    precision = np.zeros((2 * size, 2 * size))
    precision[first, first], precision[second, second] = map(
        np.linalg.inv, (sitting.covariance, no_show.covariance)
    )
    weights = start
    for _ in range(_MOST_STEPS):
        curvature, slope = precision.copy(), precision @ (start - weights)
        for data in training:
            rows, failed, parts = data.rows, data.failed, (data.places, size + data.places)
            fails, stays_away = (logistic(rows @ weights[part]) for part in parts)
            if data.sitters_only:
                sat = 1 if data.marks is None else 1 - failed * np.isnan(data.marks)
                errors = sat * (failed - fails), np.zeros(len(rows))
                variances = sat * fails * (1 - fails), np.zeros(len(rows))
            elif data.marks is None:
                risk = np.maximum(1 - (1 - fails) * (1 - stays_away), 1e-12)
                errors = fails * (failed / risk - 1), stays_away * (failed / risk - 1)
                odds = 1 / risk - 1
                variances = odds * fails**2, odds * stays_away**2
                across = _gram(rows, odds * fails * stays_away)
                curvature[np.ix_(*parts)] += across
                curvature[np.ix_(*parts[::-1])] += across
            else:
                away = failed * np.isnan(data.marks)
                errors = (1 - away) * (failed - fails), away - stays_away
                variances = (1 - away) * fails * (1 - fails), stays_away * (1 - stays_away)
            for part, error, variance in zip(parts, errors, variances, strict=True):
                slope[part] += rows.T @ error
                curvature[np.ix_(part, part)] += _gram(rows, variance)
        step = limits.nearest(weights + np.linalg.solve(curvature, slope), curvature) - weights
        weights = weights + _short(step)
        if np.abs(step).max() < _SETTLED:
            break
    covariance = np.linalg.inv(curvature)
    return Gaussian(weights[first], covariance[first, first]), Gaussian(
        weights[second], covariance[second, second]
    )


def _gram(rows: FloatArray, weights: FloatArray) -> FloatArray:
    scaled = rows * np.sqrt(weights)[:, None]
    return scaled.T @ scaled


def _short(step: FloatArray) -> FloatArray:
    """A step that cannot overshoot into a region where the curvature means nothing."""
    return step / max(1.0, float(np.abs(step).max()))
