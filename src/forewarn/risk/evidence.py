"""What the default method sees of a class: a comparable score for each quiz, and missed work."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from forewarn import irt
from forewarn.arrays import FloatArray
from forewarn.matrix import NO_ROW, Matrix, Presence
from forewarn.risk.cohort import Cohort

# Marks up to this share of the total show how many true zeros to expect.
_LOW_MARKS = 0.35
# A paper is full if it has as many rows as the student at this quantile has.
_FULL_PAPER = 0.9
# A z-score counts up to this many SD, and the rank makes up this share of a standing.
_FURTHEST, _RANKED = 2.5, 0.25
_NORMAL_SCORES = np.linspace(-4.5, 4.5, 901)
_NORMAL_SHARES = np.array([NormalDist().cdf(score) for score in _NORMAL_SCORES])


@dataclass(frozen=True, eq=False)
class Evidence:
    """Arrays of students x quizzes, except `placement`.

    standing: the score in SD of those who took the quiz; 0 where there is none.
    taken, missed: 1 or 0. A zero that may mean "not handed in" is part one and part the other.
    due: 1 where the student was expected. Excused and unmarked work is due, and not missed.
    gaps: how far a taken quiz's rows fall short of the number that the fullest papers have, as a share.
    placement: per earlier test, each student's standing; 0 for those who did not sit it.
    """

    standing: FloatArray
    taken: FloatArray
    missed: FloatArray
    due: FloatArray
    gaps: FloatArray
    placement: dict[str, FloatArray]


def evidence(cohort: Cohort) -> Evidence:
    """Read a class's work. Everything is relative to the class, so a hard quiz counts against nobody."""
    matrix = cohort.matrix
    scores, marks = comparable_scores(matrix), cohort.derived(quiz_marks)
    taken = np.asfortranarray(~np.isnan(scores), dtype=np.float64)
    missed = np.asfortranarray(matrix.presence == Presence.ABSENT, dtype=np.float64)
    standing, gaps = np.zeros_like(taken), np.zeros_like(taken)
    for quiz in range(len(matrix.quizzes)):
        if taken[:, quiz].any():
            cells = matrix.cells[:, matrix.columns(quiz)]
            rows = np.count_nonzero(cells != NO_ROW, axis=1)
            full = np.quantile(rows[taken[:, quiz] > 0], _FULL_PAPER, method="higher")
            if not matrix.drawn[quiz]:
                doubt = (marks[:, quiz] == 0) * _share_not_handed_in(marks[:, quiz], cells.shape[1])
                taken[:, quiz] -= doubt
                missed[:, quiz] += doubt
            gaps[:, quiz] = np.maximum(1 - rows / full, 0) * taken[:, quiz]
        standing[:, quiz] = _standing(scores[:, quiz], taken[:, quiz])
    tests = {test.name.casefold(): test.to_numpy() for test in cohort.placement}
    placement = {name: _standing(mark, 1.0 * ~np.isnan(mark)) for name, mark in sorted(tests.items())}
    due = 1.0 * (matrix.presence >= Presence.ABSENT)
    return Evidence(standing, taken, missed, due, gaps, {name: z for name, z in placement.items() if z.any()})


def comparable_scores(matrix: Matrix) -> FloatArray:
    """Students x quizzes: a score that compares between those who took the quiz, and NaN for the rest.

    Where all got the same questions it is the marks, less the class's marks on the same items, so
    that an excused or unmarked item moves nothing. Otherwise it is ability on items calibrated on
    all the quizzes together.
    """
    scores = _shares(matrix, centred=True)
    if matrix.drawn.any():
        items = irt.fit(matrix.scores).items
        for quiz in np.flatnonzero(matrix.drawn):
            columns = matrix.columns(int(quiz))
            scores[:, quiz] = irt.score(matrix.scores[:, columns], items[columns]).ability
    return scores


def quiz_marks(cohort: Cohort) -> FloatArray:
    """Students x quizzes: the share of the marks earned, and NaN where there are none."""
    return _shares(cohort.matrix, centred=False)


def _shares(matrix: Matrix, *, centred: bool) -> FloatArray:
    shares = np.full(matrix.presence.shape, np.nan, order="F")
    worth = matrix.items["max_score"].to_numpy()
    for quiz in range(len(matrix.quizzes)):
        columns = matrix.columns(quiz)
        block = matrix.scores[:, columns].astype(np.float64)
        # An item left out of a quiz that was handed in earns nothing.
        block[
            (matrix.cells[:, columns] == Presence.ABSENT) & (matrix.presence[:, [quiz]] == Presence.TAKEN)
        ] = 0
        marked = ~np.isnan(block)
        block[~marked] = 0
        if centred:
            block -= marked * (block.sum(axis=0) / np.maximum(marked.sum(axis=0), 1))
        np.divide(
            block @ worth[columns], marked @ worth[columns], out=shares[:, quiz], where=marked.any(axis=1)
        )
    return shares


def _share_not_handed_in(marks: FloatArray, items: int) -> float:
    """How many of a quiz's zeros are no attempt: those beyond the number of other low marks."""
    above = marks[marks > 0]
    zeros = np.count_nonzero(marks == 0)
    if not zeros or not len(above):
        return 0.0
    # On a scale of only one or two steps, the first step is the low mark.
    low = _LOW_MARKS if len(np.unique(above.round(6))) > 2 else above.min() + 1e-6
    others = int(np.count_nonzero(above <= low))
    # Where single answers are on record, a zero is an attempt unless there are more than chance explains.
    chance = np.sqrt(zeros + others) if items > 1 else 0
    return max(0.0, float(1 - (others + chance) / zeros))


def _standing(scores: FloatArray, weights: FloatArray) -> FloatArray:
    """A blend of the z-score, which keeps gaps, and the normal score of the rank, which no scale distorts."""
    standing, present = np.zeros(len(scores)), weights > 0
    order = np.argsort(scores[present])
    values, weight = scores[present][order], weights[present][order]
    # Equal marks can differ in their last bits, as sums of different items.
    group = np.cumsum(np.diff(values, prepend=values[:1]) > 1e-6)
    if not group.any():
        return standing
    sizes = np.bincount(group, weights=weight) / weight.sum()
    means = np.bincount(group, weights=weight * values) / weight.sum() / sizes
    ranked = np.interp(sizes.cumsum() - sizes / 2, _NORMAL_SHARES, _NORMAL_SCORES)
    centred = means - sizes @ means
    blend = _RANKED * ranked + (1 - _RANKED) * np.clip(
        centred / np.sqrt(sizes @ centred**2), -_FURTHEST, _FURTHEST
    )
    standing[np.flatnonzero(present)[order]] = blend[group]
    return standing
