"""Which questions a teacher should look at, and the answers that show why."""

from enum import StrEnum

import numpy as np
import polars as pl

from forewarn import irt
from forewarn.arrays import BoolArray, FloatArray
from forewarn.irt.problems import ENOUGH, FEWEST, MOST_OF_CLASS
from forewarn.words import count

# With fewer answers to a question than this, many wrong keys look like hard questions.
SMALL_CLASS = 60
# A half of the class with fewer students than this shows nothing, and could show who they are.
_SMALLEST_HALF = 3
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


def judge(scores: FloatArray, fit: irt.Fit, totals: BoolArray) -> pl.DataFrame:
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


def _halves(scores: FloatArray, items: irt.Items) -> FloatArray:
    """The four rows hold the size and the mean score of each item's weaker half, then of its stronger.

    Students are ranked on their other answers, so that a right answer does not itself make them stronger.
    The rank is one scoring step from the class average, which allows for who got harder questions.
    """
    expected, information = items.expected(0.0), items.information(0.0)
    pull = items.weight * items.slope
    evidence, precision = np.zeros(len(scores)), np.ones(len(scores))
    takers = [np.flatnonzero(~np.isnan(column)) for column in scores.T]
    for item, rows in enumerate(takers):
        evidence[rows] += pull[item] * (scores[rows, item] - expected[item])
        precision[rows] += information[item]
    halves = np.full((4, len(items)), np.nan)
    for item, rows in enumerate(takers):
        if len(rows) < 2 * _SMALLEST_HALF:
            continue
        marks = scores[rows, item].astype(np.float64)
        own = pull[item] * (marks - expected[item])
        ability = ((evidence[rows] - own) / (precision[rows] - information[item])).round(5)
        # Students of equal ability stay together, on the side that leaves the halves more even.
        middle = np.median(ability)
        above = (
            ability > middle if (ability > middle).sum() >= (ability < middle).sum() else ability >= middle
        )
        if min(above.sum(), (~above).sum()) >= _SMALLEST_HALF:
            halves[:, item] = (~above).sum(), marks[~above].mean(), above.sum(), marks[above].mean()
    return halves
