"""Which questions a teacher should look at, and the answers that show why."""

from enum import StrEnum

import numpy as np
import polars as pl

from forewarn import irt
from forewarn.arrays import BoolArray, FloatArray
from forewarn.irt.problems import ENOUGH, FEWEST, MOST_OF_CLASS
from forewarn.sparse import Scores, Sparse, as_sparse
from forewarn.words import count

# With fewer answers to a question than this, many wrong keys look like hard questions.
SMALL_CLASS = 60
# A half of the class with fewer students than this shows nothing, and could show who they are.
_SMALLEST_HALF = 3
# Questions are judged together, with about this many answers at a time.
_AT_A_TIME = 100_000
# A question falls if the stronger half earns this much less, and by this many standard errors.
_FALL, _FALL_ERRORS = 0.1, 1.64
# A question is very low up to this share of the marks, unless it rises by this many standard errors.
_LOW, _RISE_ERRORS = 0.2, 1.64


class Fault(StrEnum):
    """The values of the `problem` column run from the most urgent to the least."""

    WRONG_KEY = irt.Problem.WRONG_KEY.value
    EVERYONE_WRONG = irt.Problem.EVERYONE_WRONG.value
    FALLING = "possible wrong key"
    VERY_LOW = "very few right"
    NO_DISCRIMINATION = irt.Problem.NO_DISCRIMINATION.value
    EVERYONE_RIGHT = irt.Problem.EVERYONE_RIGHT.value


KEY_FAULTS = (Fault.WRONG_KEY, Fault.EVERYONE_WRONG, Fault.FALLING, Fault.VERY_LOW)
ADVICE: dict[str, str] = {
    Fault.WRONG_KEY: "Stronger students do worse on it, so its answer key is probably wrong.",
    Fault.EVERYONE_WRONG: "Nobody earned a mark. Check the answer key before you reteach it.",
    Fault.FALLING: "Stronger students did worse on it. That may be chance, but check the answer key.",
    Fault.VERY_LOW: "Even the stronger students earned little. Check the answer key before you reteach it.",
    Fault.NO_DISCRIMINATION: "Stronger students do no better on it than weaker ones. Check its wording.",
    Fault.EVERYONE_RIGHT: "Everyone got it right. That is harmless, but tells nothing about who needs help.",
}
URGENCY = pl.col("problem").cast(pl.Enum([fault.value for fault in Fault]))


def judge(scores: Scores, fit: irt.Fit, totals: BoolArray) -> pl.DataFrame:
    """The result has a row per column of `scores`: each half's answers and mean score, and any `problem`.

    The fit names the faults that the answers prove. A small class proves few, so a question that only
    falls or is very low is named as well. `totals` marks whole quizzes, which have no key to check.
    """
    weaker, weaker_score, stronger, stronger_score = _halves(scores, fit.items)
    mean, answered = fit.mean_score, fit.items.answered
    rise = stronger_score - weaker_score
    error = np.sqrt(mean * (1 - mean) * (1 / weaker + 1 / stronger) / fit.items.weight)
    judged = ~totals & (answered >= np.clip(MOST_OF_CLASS * answered.max(initial=0), FEWEST, ENOUGH))
    proven = np.array([problem or "" for problem in fit.problems], dtype=np.str_)
    hinted = {
        Fault.FALLING: judged & (rise <= -_FALL) & (rise <= -_FALL_ERRORS * error),
        Fault.VERY_LOW: judged & (mean <= _LOW) & ~(rise >= _RISE_ERRORS * error),
    }
    found = [hinted.get(fault, proven == fault.value) for fault in Fault]
    return pl.DataFrame(
        {
            "problem": pl.Series(np.select(found, [fault.value for fault in Fault], "")).replace("", None),
            "weaker_answered": pl.Series(weaker, nan_to_null=True).cast(pl.Int64),
            "weaker_score": pl.Series(weaker_score, nan_to_null=True),
            "stronger_answered": pl.Series(stronger, nan_to_null=True).cast(pl.Int64),
            "stronger_score": pl.Series(stronger_score, nan_to_null=True),
        }
    )


def small_class_note(items: pl.DataFrame) -> str | None:
    """The note says where a table of `items` rests on too few answers to clear any question."""
    questions = items.filter(pl.col("item").n_unique().over("quiz") > 1)["answered"].to_numpy()
    if not len(questions) or (usual := round(float(np.median(questions)))) >= SMALL_CLASS:
        return None
    return (
        f"With about {count(usual, 'answer')} to each question, the class is too small "
        "to tell a wrong key from a hard question. One that is named may be sound, and one that is not may "
        "still be wrongly keyed."
    )


def _halves(scores: Scores, items: irt.Items) -> FloatArray:
    """The four rows hold the size and the mean score of each item's weaker half, then of its stronger.

    Students are ranked on their other answers, so that a right answer does not itself make them stronger.
    The rank is one scoring step from the class average, which allows for who got harder questions.
    """
    expected, information, pull = items.expected(0.0), items.information(0.0), items.weight * items.slope
    step = max(int(_AT_A_TIME / max(items.answered.sum(), 1) * len(items)), 1)
    parts = {first: as_sparse(scores[:, first : first + step]) for first in range(0, len(items), step)}

    def own(first: int, part: Sparse) -> tuple[FloatArray, FloatArray]:
        item = first + part.column
        return pull[item] * (part.share - expected[item]), information[item]

    totals = np.array([np.zeros(len(scores)), np.ones(len(scores))])
    for first, part in parts.items():
        totals += [np.bincount(part.row, values, len(scores)) for values in own(first, part)]
    halves = np.empty((4, len(items)))
    for first, part in parts.items():
        evidence, precision = totals.take(part.row, axis=1) - own(first, part)
        halves[:, first : first + step] = _split(part, evidence / precision)
    return halves


def _split(answers: Sparse, ability: FloatArray) -> FloatArray:
    """The result is that of `_halves`, given an ability for each answer."""
    item, size = answers.column, answers.shape[1]
    # One sort of whole numbers orders the answers by item, and then by ability to five places.
    key = (item.astype(np.int64) << 40) + np.rint(ability * 1e5).astype(np.int64)
    ranked, ends = np.append(np.sort(key), 0), item.searchsorted(np.arange(size + 1))
    twice_median = ranked[(ends[:-1] + ends[1:] - 1) // 2] + ranked[(ends[:-1] + ends[1:]) // 2]
    side = np.sign(2 * key - twice_median[item])
    # Students of equal ability stay together, on the side that leaves the halves more even.
    above = np.where(side == 0, (np.bincount(item, side, size) < 0)[item], side > 0)
    sizes, sums = (
        np.bincount(2 * item + above, marks, 2 * size).reshape(size, 2).T for marks in (None, answers.share)
    )
    sizes = np.where(sizes.min(axis=0) >= _SMALLEST_HALF, sizes, np.nan)
    return np.array([sizes[0], sums[0] / sizes[0], sizes[1], sums[1] / sizes[1]])
