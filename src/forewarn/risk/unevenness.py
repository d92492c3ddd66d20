"""How much a course's quizzes differ in what they say about the exam.

In most courses they hardly do, and a weight for each quiz would only add noise. Where some weeks were
copied, or run against the exam, those weights must be free to move. The past terms decide, by the
marginal likelihood of a linear approximation.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from forewarn.arrays import BoolArray, FloatArray
from forewarn.risk.model import LOGISTIC_SD, UNEXPLAINED, TrainingSet

_FACTORS = np.array([0.5, 1.0, 2.0, 4.0])
_CHANCES = np.array([0.25, 0.5, 0.15, 0.1])
VAGUE_SPREAD = 3.0


def unevenness(training: Sequence[TrainingSet], per_quiz: BoolArray, spread: float) -> float:
    """What to multiply `spread` by, the usual SD of the weights of the `per_quiz` columns."""
    gram, pull, _ = normal_equations(training, len(per_quiz))
    support = np.log(_CHANCES)
    for place, factor in enumerate(_FACTORS):
        spreads = np.where(per_quiz, factor * spread, VAGUE_SPREAD)
        inner = np.eye(len(spreads)) + gram * np.outer(spreads, spreads)
        fit = (spreads * pull) @ np.linalg.solve(inner, spreads * pull)
        support[place] += (fit - np.linalg.slogdet(inner).logabsdet) / 2
    return float(np.exp(np.average(np.log(_FACTORS), weights=np.exp(support - support.max()))))


def normal_equations(training: Iterable[TrainingSet], size: int) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The results are X'X, X'y and the sums of y'y, 1'1 and the students, for `size` weights.

    Each term's rows X and target y are divided by the SD of its noise, as are the ones.
    """
    gram, pull, sums = np.zeros((size, size)), np.zeros(size), np.zeros(3)
    for data in training:
        rows, target, noise = _linear(data)
        gram[np.ix_(data.places, data.places)] += rows.T @ rows / noise
        pull[data.places] += rows.T @ target / noise
        sums += np.array([target @ target / noise, len(target) / noise, len(target)])
    return gram, pull, sums


def _linear(data: TrainingSet) -> tuple[FloatArray, FloatArray, float]:
    """Rows, a target in log odds of failing, and its noise variance."""
    if marked := data.shortfalls:
        rows, short = marked
        return rows, short * LOGISTIC_SD / (UNEXPLAINED * short.std()), LOGISTIC_SD**2
    rate = (float(data.failed.sum()) + 1) / (len(data.failed) + 2)
    noise = 1 / (rate * (1 - rate))
    return data.rows, (data.failed - rate) * noise, noise
