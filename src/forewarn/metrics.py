"""How good a forecast was: counts, ranking and probability scores, with closed-form 95% intervals."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from math import nan, sqrt

import numpy as np

from forewarn.arrays import BoolArray, FloatArray, IntArray, logistic, logit

Z = 1.959964
# Scores are compared to this many decimals, so that rounding error breaks no tie.
_DECIMALS = 9


@dataclass(frozen=True)
class Interval:
    """A figure and its 95% interval. NaN where the data cannot give one."""

    value: float = nan
    low: float = nan
    high: float = nan


@dataclass(frozen=True)
class Share:
    """A proportion that is as certain as if it had been counted in `trials` independent cases."""

    value: float = nan
    trials: float = 0

    @classmethod
    def of(cls, count: float, trials: float) -> "Share":
        return cls(count / trials, trials) if trials > 0 else cls()

    @classmethod
    def mean(cls, shares: Sequence["Share"]) -> "Share":
        """Several independent shares as one, each weighted by its trials."""
        counted = [share for share in shares if share.trials > 0]
        return cls.of(sum(s.value * s.trials for s in counted), sum(s.trials for s in counted))

    @property
    def low(self) -> float:
        return self._wilson(-1)

    @property
    def high(self) -> float:
        return self._wilson(1)

    def _wilson(self, side: int) -> float:
        """One end of Wilson's score interval, which holds up near 0 and 1 and in small groups."""
        if self.trials <= 0:
            return nan
        pull = Z**2 / self.trials
        half = sqrt(max(pull * self.value * (1 - self.value), 0) + pull**2 / 4)
        return round((self.value + pull / 2 + side * half) / (1 + pull), 12)


@dataclass(frozen=True)
class Confusion:
    """A list against what happened. Counts are fractional where tied students share the last places.

    >>> round(Confusion(caught=69, false_alarms=104, missed=137, cleared=817).precision.value, 2)
    0.4
    """

    caught: float = 0
    false_alarms: float = 0
    missed: float = 0
    cleared: float = 0

    @classmethod
    def of(cls, flagged: BoolArray | FloatArray, failed: BoolArray) -> "Confusion":
        """`flagged` may hold each student's share of a place on the list."""
        caught, alarms = (round(float(flagged[group].sum()), _DECIMALS) for group in (failed, ~failed))
        return cls(caught, alarms, int(failed.sum()) - caught, int((~failed).sum()) - alarms)

    @classmethod
    def total(cls, lists: Sequence["Confusion"]) -> "Confusion":
        """Several classes' lists as one."""
        return cls(*(sum(counts) for counts in zip(*map(astuple, lists), strict=True)))

    @property
    def flagged(self) -> int:
        return round(self.caught + self.false_alarms)

    @property
    def failed(self) -> int:
        return round(self.caught + self.missed)

    @property
    def passed(self) -> int:
        return round(self.false_alarms + self.cleared)

    @property
    def precision(self) -> Share:
        """The share of the list who failed: the paper's hitting ratio."""
        return Share.of(self.caught, self.caught + self.false_alarms)

    @property
    def recall(self) -> Share:
        """The share of the failures who were on the list."""
        return Share.of(self.caught, self.failed)

    @property
    def miss_rate(self) -> Share:
        """The share of the failures who were not on the list."""
        return Share.of(self.missed, self.failed)

    @property
    def false_alarm_rate(self) -> Share:
        """The share of those who passed who were on the list."""
        return Share.of(self.false_alarms, self.passed)

    @property
    def misclassification(self) -> Share:
        return Share.of(self.false_alarms + self.missed, self.failed + self.passed)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The distinct scores from highest risk to lowest, with how many students failed and passed at each."""

    levels: FloatArray
    failed: FloatArray
    passed: FloatArray

    @classmethod
    def of(cls, score: FloatArray, failed: BoolArray) -> "Ranking":
        levels, level = np.unique(_rounded(score), return_inverse=True)
        failures, passes = (
            np.bincount(level[group], minlength=len(levels))[::-1].astype(np.float64)
            for group in (failed, ~failed)
        )
        return cls(levels[::-1], failures, passes)

    @property
    def auc(self) -> Share:
        """The chance that a student who failed is ranked above one who passed. A tie counts half.

        Its variance is Hanley and McNeil's in Newcombe's symmetric form, which does not collapse
        when a small class happens to be ranked perfectly.
        """
        failures, passes = float(self.failed.sum()), float(self.passed.sum())
        if not failures or not passes:
            return Share()
        area = float(self.passed @ (self.failed.cumsum() - self.failed / 2)) / (failures * passes)
        shared = ((failures + passes) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        return Share(area, failures * passes / (1 + shared))

    @property
    def average_precision(self) -> Share:
        """The mean, over those who failed, of the precision of the shortest list that holds them."""
        precision = self.failed.cumsum() / (self.failed + self.passed).cumsum()
        return Share.of(float(self.failed @ precision), float(self.failed.sum()))

    def caught(self, sizes: FloatArray) -> FloatArray:
        """The failures on lists of these sizes. Students tied for the last places share them."""
        listed = np.concatenate([[0], (self.failed + self.passed).cumsum()])
        return np.asarray(np.interp(sizes, listed, np.concatenate([[0], self.failed.cumsum()])))

    def gini_cut(self) -> float:
        """The score above which a one-split decision tree flags, or infinity if all scores are equal."""
        if len(self.levels) < 2:
            return np.inf
        failed, passed = self.failed.cumsum()[:-1], self.passed.cumsum()[:-1]
        other_failed, other_passed = self.failed.sum() - failed, self.passed.sum() - passed
        impurity = failed * passed / (failed + passed)
        impurity += other_failed * other_passed / (other_failed + other_passed)
        best = int(impurity.argmin())
        return float(self.levels[best : best + 2].mean())


def places(score: FloatArray, size: int) -> FloatArray:
    """Each student's share of a place on the list of the `size` highest scores: 1, 0, or less in a tie."""
    _, level, tied = np.unique(-_rounded(score), return_inverse=True, return_counts=True)
    shares: FloatArray = np.clip((size - (tied.cumsum() - tied)) / tied, 0, 1)[level]
    return shares


def ranks(score: FloatArray) -> IntArray:
    """The highest score has rank 1, and tied students all have the first of their ranks."""
    falling = -_rounded(score)
    return np.searchsorted(np.sort(falling), falling) + 1


def brier_skill(risk: FloatArray, failed: BoolArray, base_rate: FloatArray | float) -> Interval:
    """1 - mean((risk - failed)^2) / mean((base_rate - failed)^2): 0 is no better than the base rate.

    The interval is the delta method's, on the logarithm of that ratio.
    """
    loss, reference = (risk - failed) ** 2, (base_rate - failed.astype(np.float64)) ** 2
    if len(failed) < 2 or not reference.any():
        return Interval()
    if not loss.any():
        return Interval(1.0)
    ratio = float(loss.mean() / reference.mean())
    error = float(np.std(loss / loss.mean() - reference / reference.mean(), ddof=1)) / sqrt(len(failed))
    return Interval(1 - ratio, 1 - ratio * float(np.exp(Z * error)), 1 - ratio * float(np.exp(-Z * error)))


def calibration_slope(risk: FloatArray, failed: BoolArray) -> Interval:
    """The slope of a logistic regression of failing on logit(risk), with risks kept within 1% and 99%.

    1 is right, less means risks that are too bold, and more means risks that are too timid.
    """
    odds = logit(np.clip(_rounded(risk), 0.01, 0.99))
    fails, passes = odds[failed], odds[~failed]
    if not len(fails) or not len(passes) or fails.min() >= passes.max() or passes.min() >= fails.max():
        return Interval()
    design = np.column_stack([np.ones(len(odds)), (odds - odds.mean()) / odds.std()])
    weights = np.zeros(2)
    for _ in range(50):
        fitted = logistic(design @ weights)
        covariance = np.linalg.pinv((design.T * (fitted * (1 - fitted))) @ design)
        step = covariance @ (design.T @ (failed - fitted))
        weights += step
        if np.abs(step).max() < 1e-8:
            slope, error = float(weights[1] / odds.std()), float(sqrt(covariance[1, 1]) / odds.std())
            return Interval(slope, slope - Z * error, slope + Z * error)
    return Interval()


def calibration_bins(risk: FloatArray, failed: BoolArray, bins: int) -> list[tuple[float, Share]]:
    """The mean risk and the share who failed, in up to `bins` equal groups. Equal risks stay together."""
    _, level, tied = np.unique(_rounded(risk), return_inverse=True, return_counts=True)
    group = ((tied.cumsum() - tied / 2) * bins // len(risk)).astype(np.int64)[level]
    sizes, risks, failures = (np.bincount(group, weights) for weights in (None, risk, failed))
    return [
        (float(risks[place] / sizes[place]), Share.of(float(failures[place]), float(sizes[place])))
        for place in np.flatnonzero(sizes)
    ]


def _rounded(score: FloatArray) -> FloatArray:
    return score.astype(np.float64).round(_DECIMALS)
