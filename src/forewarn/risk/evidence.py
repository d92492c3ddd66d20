"""What the default method sees of a class: a comparable score for each quiz, and missed work."""

from dataclasses import dataclass, replace

import numpy as np

from forewarn import irt
from forewarn.arrays import BoolArray, FloatArray
from forewarn.matrix import NO_ROW, Matrix, Presence
from forewarn.risk.cohort import Cohort
from forewarn.risk.standing import standing, standing_by_version

# Marks up to this share of the total show how many true zeros to expect.
_LOW_MARKS = 0.35
# A paper is full if it has as many rows as the student at this quantile has.
_FULL_PAPER = 0.9
# A correlation is clear at this many standard errors.
_CLEARLY = 3.0


@dataclass(frozen=True, eq=False)
class Evidence:
    """Arrays of students x quizzes, except `placement`.

    standing: the score in SD of those who took the quiz, whatever its version; 0 where there is none.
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
    scores, marks = comparable_scores(cohort), cohort.derived(quiz_marks)
    taken = np.asfortranarray(~np.isnan(scores), dtype=np.float64)
    missed = np.asfortranarray(matrix.presence == Presence.ABSENT, dtype=np.float64)
    standings, gaps = np.zeros_like(taken), np.zeros_like(taken)
    for quiz in range(len(matrix.quizzes)):
        cells = matrix.cells[:, matrix.slots(quiz)]
        rows = np.count_nonzero(cells != NO_ROW, axis=1)
        for own in _takers_by_version(matrix, quiz, taken[:, quiz] > 0):
            full = np.quantile(rows[own], _FULL_PAPER, method="higher")
            if not matrix.drawn[quiz]:
                doubt = (marks[own, quiz] == 0) * _share_not_handed_in(marks[own, quiz], cells.shape[1])
                taken[own, quiz] -= doubt
                missed[own, quiz] += doubt
            gaps[own, quiz] = np.maximum(1 - rows[own] / full, 0) * taken[own, quiz]
        standings[:, quiz] = standing(scores[:, quiz], taken[:, quiz])
    placement = _placement(cohort, (standings * taken).sum(axis=1))
    if matrix.versioned.any():
        shared = _on_shared_work(standings[:, ~matrix.versioned], taken[:, ~matrix.versioned], placement)
        for quiz in np.flatnonzero(matrix.versioned).tolist():
            standings[:, quiz] = standing_by_version(
                scores[:, quiz], taken[:, quiz], matrix.versions[:, quiz], shared
            )
    return Evidence(standings, taken, missed, 1.0 * (matrix.presence >= Presence.ABSENT), gaps, placement)


def reweighted(cohort: Cohort, weights: FloatArray) -> Evidence:
    """The evidence, with each item's marks counting that many times in its quiz."""
    seen, matrix = cohort.derived(evidence), cohort.matrix
    standings, worth = seen.standing.copy(order="F"), matrix.items["max_score"].to_numpy() * weights
    for quiz in np.unique(matrix.item_quiz[weights != 1]).tolist():
        share = _mean(*cohort.derived(centred_marks)[quiz], worth[matrix.columns(quiz)])
        standings[:, quiz] = standing(share, seen.taken[:, quiz])
    return replace(seen, standing=standings)


def centred_marks(cohort: Cohort) -> dict[int, tuple[FloatArray, BoolArray]]:
    """For each quiz whose questions were not drawn, its item marks less the class's, and which are there."""
    fixed = np.flatnonzero(~cohort.matrix.drawn).tolist()
    return {quiz: _item_marks(cohort.matrix, quiz, centred=True) for quiz in fixed}


def _takers_by_version(matrix: Matrix, quiz: int, took: BoolArray) -> list[BoolArray]:
    if not matrix.versioned[quiz]:
        return [took] if took.any() else []
    versions = matrix.versions[:, quiz]
    return [took & (versions == version) for version in np.unique(versions[took])]


def _placement(cohort: Cohort, level: FloatArray) -> dict[str, FloatArray]:
    """A column that runs clearly against the quizzes is a rank or a grade of which 1 is the best."""
    found = {}
    for name, marks in sorted({test.name.casefold(): test.to_numpy() for test in cohort.placement}.items()):
        if (own := standing(marks, 1.0 * ~np.isnan(marks))).any():
            backwards = own @ level < -_CLEARLY * np.linalg.norm(own * level)
            found[name] = -own if backwards else own
    return found


def _on_shared_work(standings: FloatArray, taken: FloatArray, placement: dict[str, FloatArray]) -> FloatArray:
    """Each student's mean standing on the quizzes without versions and the placement tests, or NaN."""
    total = (standings * taken).sum(axis=1) + sum(placement.values())
    counted = taken.sum(axis=1) + sum(1.0 * (test != 0) for test in placement.values())
    return np.asarray(total / np.where(counted > 0, counted, np.nan))


def comparable_scores(cohort: Cohort) -> FloatArray:
    """Students x quizzes: a score that compares between those who took the quiz, and NaN for the rest.

    Where all got the same questions it is the marks, less the class's marks on the same items, so
    that an excused or unmarked item moves nothing. Otherwise it is ability on items calibrated on
    all the quizzes together.
    """
    matrix, scores = cohort.matrix, cohort.derived(quiz_marks).copy(order="F")
    for quiz in np.flatnonzero(~matrix.drawn).tolist():
        block = matrix.marks[:, matrix.slots(quiz)]
        if np.count_nonzero(~np.isnan(block)) < np.count_nonzero(~np.isnan(scores[:, quiz])) * block.shape[1]:
            scores[:, quiz] = _share(matrix, quiz, matrix.items["max_score"].to_numpy(), centred=True)
    if matrix.drawn.any():
        items = irt.fit(matrix.answers).items
        for quiz in np.flatnonzero(matrix.drawn).tolist():
            columns = matrix.columns(quiz)
            scores[:, quiz] = irt.score(matrix.answers[:, columns], items[columns]).ability
    return scores


def quiz_marks(cohort: Cohort) -> FloatArray:
    """Students x quizzes: the share of the marks earned, and NaN where there are none."""
    matrix, worth = cohort.matrix, cohort.matrix.items["max_score"].to_numpy()
    return np.transpose([_share(matrix, quiz, worth, centred=False) for quiz in range(len(matrix.quizzes))])


def _item_marks(matrix: Matrix, quiz: int, *, centred: bool) -> tuple[FloatArray, BoolArray]:
    """Students x one quiz's slots: each share of the marks, or that less the class's, and which are there."""
    slots = matrix.slots(quiz)
    block = matrix.marks[:, slots].astype(np.float64)
    # An item left out of a quiz that was handed in earns nothing.
    block[(matrix.cells[:, slots] == Presence.ABSENT) & (matrix.presence[:, [quiz]] == Presence.TAKEN)] = 0
    marked = ~np.isnan(block)
    block[~marked] = 0
    if centred:
        block -= marked * (block.sum(axis=0) / np.maximum(marked.sum(axis=0), 1))
    return block, marked


def _share(matrix: Matrix, quiz: int, worth: FloatArray, *, centred: bool) -> FloatArray:
    return _mean(*_item_marks(matrix, quiz, centred=centred), matrix.in_slots(quiz, worth))


def _mean(block: FloatArray, marked: BoolArray, worth: FloatArray) -> FloatArray:
    possible = np.vecdot(marked, worth)
    return np.asarray(np.vecdot(block, worth) / np.where(possible > 0, possible, np.nan))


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
