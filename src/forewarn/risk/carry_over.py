"""Whether this class can be compared with a past one on the same questions, and if so how it differs."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby

import numpy as np

from forewarn import irt, sparse
from forewarn.arrays import BoolArray, FloatArray, IntArray, logit
from forewarn.risk.cohort import Cohort
from forewarn.risk.features import same_quizzes
from forewarn.risk.reliability import at_ceiling, trust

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
    if len(pairs) < _FEWEST_ITEMS:
        return Comparison("too few questions are repeated to compare them" if pairs else why)
    # Marks that have stopped measuring would pass for a stronger class.
    repeats = np.array(pairs)
    repeats = repeats[~at_ceiling(now, [past])[now.matrix.item_quiz[repeats[:, 0]]]]
    if len(repeats) < _FEWEST_ITEMS or trust(now, [past]) < 1:
        return Comparison("the marks on repeated questions tell too little to compare them")
    return replace(_measured(now, past, repeats, why), repeats=repeats)


def _own_questions(cohort: Cohort) -> IntArray:
    return np.flatnonzero(_is_question(cohort))[:, None].repeat(2, axis=1)


def _measured(now: Cohort, past: Cohort, repeats: IntArray, why: str) -> Comparison:
    items, past_ability = past.derived(_calibrator)(tuple(repeats[:, 1].tolist()))
    ours = irt.score(now.matrix.answers[:, repeats[:, 0]], items)
    classes = [ability[~np.isnan(ability)] for ability in (ours.ability, past_ability)]
    if min(map(len, classes)) < 2:
        return Comparison("too few students answered the repeated questions")
    # An EAP ability shows only the reliable share of a shift, so the gap in means is divided by it.
    reliability = max(1 - float(np.nanmean(ours.ability_se**2)), 0.2)
    gap = (classes[0].mean() - classes[1].mean()) / reliability
    noise = (1 / reliability - 1) * sum(1 / len(abilities) for abilities in classes)
    return Comparison(why, float(gap / (1 + noise / _USUAL_SHIFT**2)), np.nan_to_num(past_ability))


def _calibrator(cohort: Cohort) -> Callable[[tuple[int, ...]], tuple[irt.Items, FloatArray]]:
    """The function fits some of the class's columns, once for all the later terms that repeat them."""
    matrix = cohort.matrix

    @cache
    def calibrated(columns: tuple[int, ...]) -> tuple[irt.Items, FloatArray]:
        fit = irt.fit(matrix.answers[:, np.array(columns)])
        return fit.items, fit.ability

    return calibrated


def _repeated(now: Cohort, past: Cohort) -> tuple[list[tuple[int, int]], str]:
    """The pairs of columns that hold the same question, and why they are or are not that."""
    ours, theirs = now.derived(_questions), past.derived(_questions)
    stated = now.term.settings.same_questions
    if not ours.by_label or not theirs.by_label:
        return [], "quiz totals cannot tell a weaker class from harder questions"
    if stated is False:
        return [], "the settings say that the questions are new"
    if ours.attempts.isdisjoint(theirs.attempts):
        return [], "the two terms count different attempts, so their marks do not compare"
    if not stated and ours.by_id and theirs.by_id:
        pairs = [(column, theirs.by_id[key]) for key, column in ours.by_id.items() if key in theirs.by_id]
        return pairs, "their ids match" if pairs else "no question ids match"
    other = dict(same_quizzes(now, past))
    pairs = [
        (column, theirs.by_label[label])
        for (quiz, item, attempt), column in ours.by_label.items()
        if (label := (other.get(quiz, -1), item, attempt)) in theirs.by_label
    ]
    if stated:
        return pairs, "the settings say so" if pairs else "no quizzes and item labels match"
    quizzes = [list(quiz) for _, quiz in groupby(pairs, lambda pair: now.matrix.item_quiz[pair[0]])]
    support = [_support(now, past, np.array(quiz)) for quiz in quizzes]
    if sum(support) < np.log(_CONVINCING):
        return [], "nothing shows that the questions are the same"
    alike = [quiz for quiz, log_odds in zip(quizzes, support, strict=True) if log_odds > -2]
    return [pair for quiz in alike for pair in quiz], "the same ones are easy and hard"


@dataclass(frozen=True)
class _Questions:
    """A question's column is found by its quiz's position and its label, or by its id, with the attempt."""

    by_label: dict[tuple[int, str, str], int]
    by_id: dict[tuple[str, str], int]
    attempts: set[str]


def _questions(cohort: Cohort) -> _Questions:
    found, seen = _Questions({}, {}, set()), {None}
    items = cohort.matrix.items.select("quiz_index", "item", "question").with_row_index()
    for column, quiz, item, question in items.filter(_is_question(cohort)).iter_rows():
        attempt = cohort.matrix.quizzes[quiz].attempt
        found.attempts.add(attempt)
        found.by_label[quiz, item, attempt] = column
        if question not in seen:
            seen.add(question)
            found.by_id[question, attempt] = column
    return found


def _is_question(cohort: Cohort) -> BoolArray:
    """Per column, whether it is a single question. A quiz of one or two items holds totals."""
    matrix, quiz = cohort.matrix, cohort.matrix.item_quiz
    # In a quiz with versions, one label may stand for several questions.
    named = matrix.items["question"].is_not_null().to_numpy() | ~matrix.versioned[quiz]
    return np.asarray(named & (np.bincount(quiz)[quiz] >= _FEWEST_ITEMS))


def _support(now: Cohort, past: Cohort, pairs: IntArray) -> float:
    """The log likelihood ratio of one quiz's difficulties: repeated questions against unrelated ones."""
    if len(pairs) < _FEWEST_ITEMS:
        return 0.0
    ours, our_noise = now.derived(_easiness)[:, pairs[:, 0]]
    theirs, their_noise = past.derived(_easiness)[:, pairs[:, 1]]
    ours, theirs, free = ours - ours.mean(), theirs - theirs.mean(), len(pairs) - 1
    squares = (ours - theirs) @ (ours - theirs)
    repeated = (our_noise + their_noise).mean() + _DRIFT**2
    unrelated = max((ours @ ours + theirs @ theirs) / free, repeated)
    return float(free * np.log(unrelated / repeated) - squares / repeated + squares / unrelated) / 2


def _easiness(cohort: Cohort) -> FloatArray:
    """The two rows hold each item's log odds of a right answer, and their sampling variance."""
    scores = cohort.matrix.answers
    answers = sparse.answered(scores, axis=0) + 1
    right = (sparse.total(scores, axis=0) + 0.5) / answers
    return np.array([logit(right), 1 / (answers * right * (1 - right))])
