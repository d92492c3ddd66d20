"""The default method's inputs, as the same columns for this class and the past ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, FloatArray
from forewarn.risk.cohort import Cohort
from forewarn.risk.evidence import Evidence, evidence, reweighted
from forewarn.risk.limits import Limits

SCORES, MISSED, GAPS, PLACEMENT, MIDTERM = "scores", "missed", "gaps", "placement", "midterm"
CORE = ("level", "recent level", "missed", "recently missed")
# In a recent average, each quiz counts this much of the one after it.
_SCORE_DECAY, _MISSED_DECAY = 0.6, 0.4
# Past this many quizzes scores fade more slowly, so that "recent" stays the same share of the work so far.
_FEW_QUIZZES = 4
# One SD in every quiz is worth at least this in log odds, so even an odd past term leaves an order.
_LEAST_WORTH = 0.1
# A level is an average that also counts this many average quizzes, so that few marks say little.
_DOUBT = 1.0
# How far one quiz's weight may differ from the others', times the root of their number.
_QUIZ_SPREAD, _QUIZ_MISSED_SPREAD = 0.28, 1.2
# Only this many of the latest quizzes have weights of their own, whose cost grows as their number cubed.
_MOST_SINGLE = 60
# Until a class shows otherwise: how far missing one quiz goes with missing another, and on how many pairs.
_HABIT, _HABIT_PAIRS = 0.3, 5.0


@dataclass(frozen=True)
class Column:
    """A column is one input, with its cause and what is believed of its weight before any past term.

    That weight is `share_of_level` of the two level weights together, give or take `spread`. The
    columns of `CORE` come first and have built-in weights. `one_quiz` marks a single quiz's score.
    """

    name: str
    cause: str
    spread: float
    share_of_level: float = 0.0
    one_quiz: bool = False


@dataclass(frozen=True, eq=False)
class Features:
    """`now` and each of `past` are students x `columns`, and `limits` bound the columns' weights."""

    columns: tuple[Column, ...]
    now: FloatArray
    past: tuple[FloatArray, ...]
    limits: Limits

    def of(self, *causes: str) -> FloatArray:
        """1 for the columns of those causes, and 0 for the rest."""
        return np.array([float(column.cause in causes) for column in self.columns])

    def table(self) -> pl.DataFrame:
        """The table is `now`, under the columns' names."""
        return pl.DataFrame(self.now, [column.name for column in self.columns], orient="row")


def features(
    now: Cohort,
    past: Sequence[Cohort],
    worth: FloatArray | None = None,
    weights: Sequence[FloatArray] | None = None,
) -> Features:
    """Lay out the evidence. A past term has zeros for any quiz or test that it does not share with `now`.

    `worth` is how much of a quiz each of `now`'s counts as. `weights` are those of the single questions,
    for `now` and then for each of `past`.
    """
    if [cohort.matrix for cohort in past] == [now.matrix]:
        # A class that is its own past has the same rows in every cross-validation fold.
        alone = now.derived(_alone)
        if weights:
            seen = reweighted(now, weights[0])
            alone = replace(alone, now=_rows(now, seen, now, _habit([seen])))
        return replace(alone, past=(alone.now,))
    tests, quizzes = now.derived(evidence).placement, now.matrix.quizzes
    single = quizzes[-_MOST_SINGLE:]
    one_more_quiz, root = 1 / (len(quizzes) + _DOUBT + 1), np.sqrt(len(quizzes))
    columns = (
        *(Column(name, SCORES, 0.15) for name in ("level", "recent_level")),
        *(Column(name, MISSED, 0.45) for name in ("missed", "recently_missed")),
        *(Column(name, GAPS, 3.0) for name in ("gaps", "recent_gaps")),
        Column("midterm", MIDTERM, 0.4, one_more_quiz),
        *(Column(f"placement: {test}", PLACEMENT, 0.3, one_more_quiz / 2 / len(tests)) for test in tests),
        *(Column(f"score: {quiz.name}", SCORES, _QUIZ_SPREAD / root, one_quiz=True) for quiz in single),
        *(Column(f"missed: {quiz.name}", MISSED, _QUIZ_MISSED_SPREAD / root) for quiz in single),
    )
    classes = (now, *past)
    habit = _habit([cohort.derived(evidence) for cohort in classes])
    work = (
        list(map(reweighted, classes, weights)) if weights else [each.derived(evidence) for each in classes]
    )
    if worth is not None:
        work[0] = replace(work[0], taken=work[0].taken * worth)
    rows = [_rows(cohort, seen, now, habit) for cohort, seen in zip(classes, work, strict=True)]
    return Features(columns, rows[0], tuple(rows[1:]), _limits(now, columns, habit))


def _alone(cohort: Cohort) -> Features:
    return features(cohort, [])


def _limits(now: Cohort, columns: Sequence[Column], habit: float) -> Limits:
    """A higher mark never raises a risk, and an absence never lowers one, whatever past terms show.

    The inputs are linear in the marks and the absences, so the row of a student who differs from the
    average in one quiz alone shows what that quiz is worth. It is worth least to one who has all the others.
    Of the quizzes without weights of their own, the first of a kind is worth least, and stands for the rest.
    """
    kinds = [quiz.kind for quiz in now.matrix.quizzes]
    quizzes, single = len(kinds), range(len(kinds))[-_MOST_SINGLE:]
    one = 1.0 * np.equal.outer(sorted({*map(kinds.index, set(kinds)), *single}), range(quizzes))
    none, every = np.zeros_like(one), np.ones_like(one)
    better = _rows(now, Evidence(one, every, none, every, none, {}), now, habit)
    absent = _rows(now, Evidence(none, every - one, one, every, none, {}), now, habit)
    sign = {SCORES: 1, MIDTERM: 1, PLACEMENT: 1, MISSED: -1, GAPS: 0}
    overall = np.diag([sign[column.cause] for column in columns])[: -2 * len(single)]
    rows = np.vstack([better, -absent, overall[overall.any(axis=1)]])
    return Limits(rows, np.pad(np.full(len(one), -_LEAST_WORTH / quizzes), (0, len(rows) - len(one))))


def same_quizzes(now: Cohort, past: Cohort) -> list[tuple[int, int]]:
    """Pairs of positions of the quizzes that have the same name, or else the same place in both terms."""
    ours, theirs = now.matrix.quizzes, past.matrix.quizzes
    places = {quiz.name: place for place, quiz in enumerate(theirs)}
    named = [(place, places[quiz.name]) for place, quiz in enumerate(ours) if quiz.name in places]
    if len(named) < len(ours) and [quiz.kind for quiz in ours] == [quiz.kind for quiz in theirs]:
        return [(place, place) for place in range(len(ours))]
    return named


def shared_quizzes(now: Cohort, past: Cohort) -> list[tuple[int, int]]:
    """These `same_quizzes` share a column. In a term of another length, a quiz plays another part."""
    return same_quizzes(now, past) if past is now or past.replay.pace(now) == 1 else []


def _rows(cohort: Cohort, seen: Evidence, now: Cohort, habit: float) -> FloatArray:
    size, width = seen.taken.shape
    scored = seen.standing * seen.taken
    lately = _recency(seen.taken + seen.missed > 0, _SCORE_DECAY ** min(_FEW_QUIZZES / width, 1))
    level, recent, gaps, recent_gaps = (
        _average(values, seen.taken, weights, _DOUBT)
        for values in (scored, seen.gaps)
        for weights in (1, lately)
    )
    # The posterior chance of missing a quiz: one absence says little where absences are scattered.
    doubt, decay = (1 - habit) / habit, _MISSED_DECAY ** np.arange(width)
    missed = _average(seen.missed, seen.due, 1, doubt)
    recently_missed = _average(
        seen.missed, seen.due, _recency(seen.due > 0, _MISSED_DECAY), doubt * (decay @ decay) / decay.sum()
    )
    midterms = np.array([float(quiz.kind == "midterm") for quiz in cohort.matrix.quizzes])
    common = [level, recent, missed, recently_missed, gaps, recent_gaps]
    common.append(scored @ midterms / max(midterms.sum(), 1))
    common += [seen.placement.get(test, np.zeros(size)) for test in now.derived(evidence).placement]

    single = range(len(now.matrix.quizzes))[-_MOST_SINGLE:]
    rows = np.zeros((size, len(common) + 2 * len(single)), order="F")
    rows[:, : len(common)] = np.transpose(common)
    usually_scored = scored.sum(axis=1) / (width + _DOUBT)
    usually_missed = seen.missed.sum(axis=1) / np.maximum(seen.due.sum(axis=1), 1)
    shrinkage = seen.due * width / (width + doubt)
    for ours, theirs in shared_quizzes(now, cohort):
        if ours in single:
            column = len(common) + single.index(ours)
            rows[:, column] = scored[:, theirs] - usually_scored
            rows[:, column + len(single)] = (seen.missed[:, theirs] - usually_missed) * shrinkage[:, theirs]
    return rows


def _recency(counted: BoolArray, decay: float) -> FloatArray:
    """Students x quizzes: `decay` for each later quiz that counted, so an excuse ages no earlier work."""
    later = counted.sum(axis=1, keepdims=True) - counted.cumsum(axis=1)
    return np.asarray((decay ** np.arange(counted.shape[1]))[later], order="F")


def _average(values: FloatArray, counts: FloatArray, weights: FloatArray | int, doubt: float) -> FloatArray:
    """Each student's weighted mean, with `doubt` more quizzes of value 0."""
    return np.asarray((values * weights).sum(axis=1) / ((counts * weights).sum(axis=1) + doubt))


def _habit(classes: Sequence[Evidence]) -> float:
    """The mean correlation between missing one quiz and missing another."""
    shared, possible = _HABIT * _HABIT_PAIRS, _HABIT_PAIRS
    for seen in classes:
        centred = (seen.missed - seen.missed.sum(axis=0) / np.maximum(seen.due.sum(axis=0), 1)) * seen.due
        products = centred.T @ centred
        shared += products.sum() - products.trace()
        possible += np.sqrt(products.diagonal()).sum() ** 2 - products.trace()
    return float(np.clip(shared / possible, 0.02, 0.95))
