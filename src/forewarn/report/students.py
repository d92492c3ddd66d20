"""What the report and the drafts say about each student: their quizzes, and their trend among past ones."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.matrix import Presence
from forewarn.risk import Forecast
from forewarn.risk.cohort import Cohort
from forewarn.risk.evidence import evidence, quiz_marks
from forewarn.risk.reasons import class_marks, doubtful_zeros, marks_beside, placement_marks
from forewarn.words import points

WEAKEST = 3
# A result is weak from this many percentage points below the class's.
WEAK_GAP = 10
# Someone who taught a smaller past class could put names to its trends, so none are shown.
FEWEST_PAST = 30
# Past trends are shown in steps of this many SD, and no further out than this.
PAST_STEP, PAST_FURTHEST = 0.2, 3.0


class QuizState(IntEnum):
    """What the records say of one student and one quiz. A `ZERO` may or may not have been handed in."""

    NOT_DUE = 0
    MARKED = 1
    ZERO = 2
    MISSED = 3
    EXCUSED = 4
    UNMARKED = 5


@dataclass(frozen=True)
class QuizFacts:
    """Where questions were `drawn`, marks do not compare, and there is no `class_mark`."""

    name: str
    week: int
    topic: str | None
    drawn: bool
    class_mark: int | None


@dataclass(frozen=True)
class PlacementFacts:
    """A test from before the term has no known maximum, so its marks stay as they were given."""

    name: str
    class_mark: float


@dataclass(frozen=True)
class PastTrend:
    """A coarse trend, shared by all the past students who had it and ended the same way."""

    ability: tuple[float, ...]
    failed: bool


def quiz_facts(cohort: Cohort) -> tuple[QuizFacts, ...]:
    """The quizzes so far. The class's mark is that of the students who handed the quiz in."""
    matrix = cohort.matrix
    return tuple(
        QuizFacts(quiz.name, quiz.week, quiz.topic, drawn, None if drawn or np.isnan(mark) else points(mark))
        for quiz, drawn, mark in zip(
            matrix.quizzes, matrix.drawn.tolist(), class_marks(cohort).tolist(), strict=True
        )
    )


def placement_facts(cohort: Cohort) -> tuple[PlacementFacts, ...]:
    """These are the earlier tests that anyone in the class took."""
    return tuple(PlacementFacts(test.name, mean) for test, mean in placement_marks(cohort))


def student_rows(forecast: Forecast) -> pl.DataFrame:
    """The forecast's table with `email`, `first_name`, `last_name` and five lists.

    states: a `QuizState` per quiz.
    marks: per quiz the percentage, or where it was drawn, the percentage of takers who did worse.
    version_marks: per quiz the class's percentage on the student's version; null if no quiz has versions.
    weakest: the positions of the results furthest below the class, worst first.
    placement: the mark in each test of `placement_facts`.
    """
    cohort = forecast.cohort
    marks, standing = cohort.derived(quiz_marks), cohort.derived(evidence).standing
    states = _states(cohort, marks)
    shown = np.floor(100 * marks + 0.5)
    for quiz in np.flatnonzero(cohort.matrix.drawn):
        took = ~np.isnan(marks[:, quiz])
        below = np.searchsorted(np.sort(standing[took, quiz]), standing[took, quiz])
        shown[took, quiz] = 100 * below // max(took.sum(), 1)
    usual = np.where(cohort.matrix.drawn, np.nan, np.floor(100 * marks_beside(cohort) + 0.5))
    gaps = shown - np.nan_to_num(usual, nan=50)
    gaps[(gaps > -WEAK_GAP) | (marks == 1)] = np.nan
    weakest = np.argsort(gaps, axis=1, kind="stable")[:, :WEAKEST]
    weakest = np.where(np.isnan(np.take_along_axis(gaps, weakest, axis=1)), np.nan, weakest)
    tests = [test for test, _ in placement_marks(cohort)]
    details = cohort.matrix.students.select("student", "email", "first_name", "last_name").with_columns(
        placement=pl.concat_list(tests) if tests else pl.lit([], pl.List(pl.Float64)),
        states=_lists(states, pl.Int8),
        marks=_lists(shown, pl.Int8),
        version_marks=_lists(usual, pl.Int8) if cohort.matrix.versioned.any() else pl.lit(None, pl.Int8),
        weakest=_lists(weakest, pl.Int32).list.drop_nulls(),
    )
    return forecast.table.join(details, on="student", maintain_order="left")


def with_trends(
    rows: pl.DataFrame, forecast: Forecast
) -> tuple[pl.DataFrame, tuple[int, ...], tuple[PastTrend, ...]]:
    """The rows with `trend`, `trend_se` and `similar`; the trends' weeks; and what `similar` points into."""
    found = forecast.similar(rows["student"])
    if len(found.past_failed) >= FEWEST_PAST:
        past, place = _disguised(found.past_ability, found.past_failed)
        similar = np.sort(np.where(found.nearest >= 0, place[found.nearest], np.nan), axis=1)
    else:
        past, similar = (), np.full((rows.height, 1), np.nan)
        rows = rows.with_columns(evidence=pl.lit(None, pl.String))
    # Before a late joiner's first quiz, the forecast's trend holds a stand-in with no error.
    trend = np.where(np.isnan(found.ability_se), np.nan, found.ability)
    rows = rows.with_columns(
        trend=_lists(trend.astype(np.float64).round(2), pl.Float64),
        trend_se=_lists(found.ability_se.astype(np.float64).round(2), pl.Float64),
        similar=_lists(similar, pl.Int32).list.drop_nulls(),
    )
    return rows, tuple(found.weeks.tolist()), past


def _states(cohort: Cohort, marks: FloatArray) -> IntArray:
    presence = cohort.matrix.presence
    cases = {
        QuizState.ZERO: doubtful_zeros(cohort),
        QuizState.MARKED: ~np.isnan(marks),
        QuizState.MISSED: presence == Presence.ABSENT,
        QuizState.EXCUSED: presence == Presence.EXCUSED,
        QuizState.UNMARKED: presence >= Presence.UNMARKED,
    }
    return np.select(list(cases.values()), list(cases), QuizState.NOT_DUE)


def _disguised(ability: FloatArray, failed: BoolArray) -> tuple[tuple[PastTrend, ...], IntArray]:
    """The distinct coarse trends, ordered by value to leave no trace of the ids, and who has which."""
    steps = np.rint(ability.clip(-PAST_FURTHEST, PAST_FURTHEST) / PAST_STEP).astype(np.int8)
    distinct, place = np.unique(np.column_stack([steps, failed]), axis=0, return_inverse=True)
    trends = (distinct[:, :-1] * PAST_STEP).round(1).tolist()
    return tuple(map(PastTrend, map(tuple, trends), (distinct[:, -1] == 1).tolist())), place.ravel()


def _lists(values: FloatArray | IntArray, dtype: type[pl.DataType]) -> pl.Series:
    """A list per row, with null for NaN."""
    cells = pl.Series(values.ravel(), nan_to_null=True).cast(dtype)
    return cells.reshape(values.shape).arr.to_list()
