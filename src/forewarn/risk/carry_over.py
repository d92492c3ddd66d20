"""Whether this class can be compared with a past one on the same questions, and if so how it differs."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from forewarn import irt
from forewarn.arrays import BoolArray, FloatArray, IntArray, logit
from forewarn.risk.cohort import Cohort
from forewarn.risk.features import same_quizzes
from forewarn.risk.telling import at_ceiling, trust

_FEWEST_ITEMS = 3
# How far the log odds of a repeated question drift between terms, beyond the class's own shift.
_DRIFT = 0.2
# The pattern of difficulties must be this many times likelier for repeated questions than for new ones.
_CONVINCING = 100.0
# Classes seldom differ by more than this many SD.
_USUAL_SHIFT = 0.5


@dataclass(frozen=True, eq=False)
class Comparison:
    """`shift` is in SD of the past class, whose abilities are `past_ability`. Both None: not comparable.

    `repeats` has a row for each question that both classes were asked: its column in this one and in that.
    """

    why: str
    shift: float | None = None
    past_ability: FloatArray | None = None
    repeats: IntArray = field(default_factory=lambda: np.empty((0, 2), dtype=np.int64))

    def note(self, past: str) -> str:
        """The decision, in a teacher's words."""
        if self.shift is None:
            return f"This class is taken to be as able as {past}: {self.why}."
        repeated = f"The questions repeat those of {past} ({self.why})"
        if abs(self.shift) < 0.1:
            return f"{repeated}, and the two classes do about equally well."
        side, effect = ("stronger", "lower") if self.shift > 0 else ("weaker", "higher")
        return (
            f"{repeated}. This class is {abs(self.shift):.1f} "
            f"standard deviations {side} on them, so every risk is {effect}."
        )


def compare(now: Cohort, past: Cohort) -> Comparison:
    """Score this class on the past class's calibration of the questions that both were asked."""
    if now.matrix is past.matrix:
        return Comparison("they are one class", repeats=now.derived(_own_questions))
    pairs, why = _repeated(now, past)
    if pairs.height < _FEWEST_ITEMS:
        return Comparison(why if pairs.is_empty() else "too few questions are repeated to compare them")
    # Marks that have stopped measuring would pass for a stronger class.
    pairs = pairs.filter(~at_ceiling(now, [past])[pairs["quiz_index"].to_numpy()])
    if pairs.height < _FEWEST_ITEMS or trust(now, [past]) < 1:
        return Comparison("the marks on repeated questions tell too little to compare them")
    repeats = pairs.select("ours", "theirs").to_numpy().astype(np.int64)
    return replace(_measured(now, past, pairs, why), repeats=repeats)


def _own_questions(cohort: Cohort) -> IntArray:
    return np.flatnonzero(_is_question(cohort))[:, None].repeat(2, axis=1)


def _measured(now: Cohort, past: Cohort, pairs: pl.DataFrame, why: str) -> Comparison:
    fit = irt.fit(past.matrix.scores[:, pairs["theirs"].to_numpy()])
    ours = irt.score(now.matrix.scores[:, pairs["ours"].to_numpy()], fit.items)
    classes = [group.ability[~np.isnan(group.ability)] for group in (ours, fit)]
    if min(map(len, classes)) < 2:
        return Comparison("too few students answered the repeated questions")
    # An EAP ability shows only the reliable share of a shift, so the gap in means is divided by it.
    reliability = max(1 - float(np.nanmean(ours.ability_se**2)), 0.2)
    gap = (classes[0].mean() - classes[1].mean()) / reliability
    noise = (1 / reliability - 1) * sum(1 / len(abilities) for abilities in classes)
    return Comparison(why, float(gap / (1 + noise / _USUAL_SHIFT**2)), np.nan_to_num(fit.ability))


def _repeated(now: Cohort, past: Cohort) -> tuple[pl.DataFrame, str]:
    """The columns, `ours` and `theirs`, that hold the same question, and why they are or are not that."""
    ours, theirs = _questions(now, "ours"), _questions(past, "theirs")
    stated = now.term.settings.same_questions
    if ours.is_empty() or theirs.is_empty():
        return pl.DataFrame(), "quiz totals cannot tell a weaker class from harder questions"
    if stated is False:
        return pl.DataFrame(), "the settings say that the questions are new"
    if set(ours["attempt"]).isdisjoint(theirs["attempt"]):
        return pl.DataFrame(), "the two terms count different attempts, so their marks do not compare"
    if not stated and ours["question"].is_not_null().any() and theirs["question"].is_not_null().any():
        firsts = [side.drop_nulls("question").unique("question", keep="first") for side in (ours, theirs)]
        pairs = firsts[0].join(firsts[1], on=["question", "attempt"]).sort("ours")
        return pairs, "no question ids match" if pairs.is_empty() else "their ids match"
    quizzes = pl.DataFrame(same_quizzes(now, past), {"quiz_index": pl.Int32, "other": pl.Int32}, orient="row")
    pairs = ours.join(quizzes, on="quiz_index").join(
        theirs, left_on=["other", "item", "attempt"], right_on=["quiz_index", "item", "attempt"]
    )
    if stated:
        return pairs.sort(
            "ours"
        ), "no quizzes and item labels match" if pairs.is_empty() else "the settings say so"
    quiz_pairs = pairs.sort("ours").partition_by("quiz_index")
    support = [_support(now, past, quiz) for quiz in quiz_pairs]
    if sum(support) < np.log(_CONVINCING):
        return pl.DataFrame(), "nothing shows that the questions are the same"
    alike = [quiz for quiz, log_odds in zip(quiz_pairs, support, strict=True) if log_odds > -2]
    return pl.concat(alike), "the same ones are easy and hard"


def _questions(cohort: Cohort, name: str) -> pl.DataFrame:
    attempts = pl.Series([quiz.attempt for quiz in cohort.matrix.quizzes]).gather(cohort.matrix.item_quiz)
    items = cohort.matrix.items.with_row_index(name).with_columns(attempt=attempts)
    return items.filter(_is_question(cohort))


def _is_question(cohort: Cohort) -> BoolArray:
    """Per column, whether it is a single question. A quiz of one or two items holds totals."""
    matrix, quiz = cohort.matrix, cohort.matrix.item_quiz
    # In a quiz with versions, one label may stand for several questions.
    named = matrix.items["question"].is_not_null().to_numpy() | ~matrix.versioned[quiz]
    return np.asarray(named & (np.bincount(quiz)[quiz] >= _FEWEST_ITEMS))


def _support(now: Cohort, past: Cohort, pairs: pl.DataFrame) -> float:
    """The log likelihood ratio of one quiz's difficulties: repeated questions against unrelated ones."""
    ours, our_noise = _easiness(now.matrix.scores[:, pairs["ours"].to_numpy()])
    theirs, their_noise = _easiness(past.matrix.scores[:, pairs["theirs"].to_numpy()])
    free = pairs.height - 1
    if free < _FEWEST_ITEMS - 1:
        return 0.0
    squares = float(np.sum((ours - theirs) ** 2))
    repeated = our_noise + their_noise + _DRIFT**2
    unrelated = max(float(ours @ ours + theirs @ theirs) / free, repeated)
    return float(free * np.log(unrelated / repeated) - squares / repeated + squares / unrelated) / 2


def _easiness(scores: FloatArray) -> tuple[FloatArray, float]:
    """Each item's log odds of a right answer against the quiz's mean, and their sampling variance."""
    answers = np.count_nonzero(~np.isnan(scores), axis=0) + 1
    right = (np.nansum(scores, axis=0, dtype=np.float64) + 0.5) / answers
    return logit(right) - logit(right).mean(), float(np.mean(1 / (answers * right * (1 - right))))
