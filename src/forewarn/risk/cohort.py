"""A class as it stood in one week: what every method forecasts from, and learns from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.matrix import Matrix, Presence
from forewarn.risk.neighbours import PaperTrends, paper_trends
from forewarn.term import Term, default_quiz_name

T = TypeVar("T")
# Quizzes usually run through at least this share of a term.
_QUIZZED_SHARE = 0.85


class Replay:
    """A term that can be viewed at any of its weeks, each fit being made once."""

    def __init__(self, term: Term) -> None:
        self.term = term
        self.matrix = Matrix.of(term)
        # These follow the rows of the matrix, and are as in a `Cohort`.
        ended, placement = (
            term.roster.select("student").join(table, on="student", how="left", maintain_order="left")
            for table in (term.outcomes, term.placement)
        )
        self.failed, self.marks = (~ended["passed"]).cast(pl.Float64).to_numpy(), ended["score"].to_numpy()
        self.placement = placement.drop("student")
        # Held weakly, so that replaying every week needs the memory of one.
        self._cohorts: WeakValueDictionary[int, Cohort] = WeakValueDictionary()
        self._trends: list[tuple[pl.Series, int, PaperTrends]] = []

    @cached_property
    def weeks(self) -> list[int]:
        """The weeks that have marks."""
        return [int(week) for week in np.unique(self.matrix.item_weeks)]

    @cached_property
    def keys(self) -> IntArray:
        """Each student's id is given as a number, which is quick to look for in other terms."""
        return self.matrix.students["student"].hash().to_numpy()

    @property
    def length(self) -> int:
        """The length of this term, once it has finished. No term is shorter than its quizzes show."""
        return max(self.term.settings.weeks or 1, self.weeks[-1])

    def held(self, week: int) -> int:
        """The latest week with marks up to that one, or else the first."""
        return max((held for held in self.weeks if held <= week), default=self.weeks[0])

    def at(self, week: int) -> "Cohort":
        """The students enrolled in that week, with their work up to it."""
        if (cohort := self._cohorts.get(week)) is None:
            matrix = self.matrix.at(week)
            # A quiz that nobody sat was called off or is still to come, whatever its rows say.
            called_off = (matrix.presence == Presence.ABSENT) & ~matrix.sat
            presence = np.where(called_off, Presence.NOT_ASKED, matrix.presence).astype(np.int8)
            matrix = replace(matrix, presence=presence)
            rows = self._rows(matrix)
            cohort = self._cohorts[week] = Cohort(self, week, matrix, self.failed[rows], self.marks[rows])
        return cohort

    def pace(self, now: "Cohort") -> float:
        """How many weeks of this finished term go to one week of `now`'s.

        The terms count as equally long unless both state a length, or `now` has already held more
        quizzes than this whole term did. A length that has been overrun counts as not stated.
        """
        own, planned = self.term.settings.weeks, now.term.settings.weeks
        if planned is None or planned < now.week or planned == own:
            return 1.0
        outgrown = self._ends_elsewhere(now) and len(now.matrix.quizzes) > len(self.matrix.quizzes)
        return self.length / planned if own or outgrown else 1.0

    def week_like(self, week: int, now: "Cohort") -> int:
        """The week of this finished term that is as far through it as `week` is through `now`'s term.

        A gradebook without dates numbers fortnightly quizzes 1, 2, 3, where downloads put them in weeks
        2, 4, 6. So terms of one length are matched by their quizzes where the weeks may not compare.
        """
        pace, held = self.pace(now), [quiz for quiz in now.matrix.quizzes if quiz.week <= week]
        if pace == 1 and held:
            own = {quiz.name: quiz.week for quiz in self.matrix.quizzes}
            reached = held[-1].week
            if all(quiz.name in own and quiz.name != default_quiz_name(quiz.week) for quiz in held):
                reached = max(own[quiz.name] for quiz in held)
            elif self._ends_elsewhere(now):
                reached = self.matrix.quizzes[: len(held)][-1].week
            week = week if reached == held[-1].week else reached
        return min(max(int(week * pace + 0.5 + 1e-9), self.weeks[0]), self.length)

    def _ends_elsewhere(self, now: "Cohort") -> bool:
        """Whether this term states no length, and its quizzes end far from where `now`'s term will."""
        planned = now.term.settings.weeks
        if self.term.settings.weeks or planned is None or planned < now.week:
            return False
        return not _QUIZZED_SHARE * planned <= self.length <= planned

    def matching(self, now: "Cohort") -> "Cohort":
        """This finished term at the point that `now` has reached."""
        cohort = self.at(self.week_like(now.week, now))
        stay = ~self._gone_by_then(cohort, now)
        if stay.all() or not cohort.known[stay].any():
            return cohort
        return Cohort(self, cohort.week, cohort.matrix.rows(stay), cohort.failed[stay], cohort.marks[stay])

    def _gone_by_then(self, cohort: "Cohort", now: "Cohort") -> BoolArray:
        """Who had probably withdrawn already, where this term records who withdrew but not when.

        Those who have withdrawn from `now` are on no list, so the same share of this class is not learned
        from: the leavers whose work stopped first.
        """
        left = self.matrix.students["left_week"]
        if not left.count() or left.le(self.weeks[-1]).any():
            return np.zeros(cohort.size, dtype=np.bool_)
        leavers = cohort.matrix.students["left_week"].is_not_null().to_numpy() & (cohort.failed != 0)
        worked = (self.matrix.marks[self.rows_of(cohort)] > 0) * self.matrix.slot_weeks
        last_work = worked.max(axis=1)
        weeks, students = np.unique(last_work[leavers], return_counts=True)
        share = 1 - now.size / np.count_nonzero(now.replay.matrix.known_from <= now.week)
        taken = np.abs(np.concatenate([[0], students.cumsum()]) - share * cohort.size).argmin()
        return np.asarray(leavers & np.isin(last_work, weeks[:taken]))

    def rows_of(self, cohort: "Cohort") -> IntArray:
        """Each of the cohort's students' row in the whole term's matrix."""
        return self._rows(cohort.matrix)

    def _rows(self, matrix: Matrix) -> IntArray:
        if matrix.students.height == self.matrix.students.height:
            return np.arange(matrix.students.height)
        return self.matrix.students["student"].search_sorted(matrix.students["student"]).to_numpy()

    def trends(self, cohort: "Cohort") -> PaperTrends:
        """A later week's trends hold the earlier ones, as long as the class is the same."""
        students = cohort.matrix.students["student"]
        for fitted_on, week, trends in self._trends:
            if week >= cohort.week and fitted_on.equals(students):
                return trends.until(cohort.week)
        self._trends.append((students, cohort.week, paper_trends(cohort.matrix)))
        return self._trends[-1][2]


@dataclass(frozen=True, eq=False)
class Cohort:
    """`failed` is 1, 0 or NaN for unknown, and `marks` the exam mark or NaN, per row of `matrix`.

    A method reads those two only from the cohorts that it is given as the past. `held_out` is the
    cross-validation fold that is being forecast, if there is one.
    """

    replay: Replay
    week: int
    matrix: Matrix
    failed: FloatArray
    marks: FloatArray
    held_out: BoolArray | None = None
    _derived: dict[object, object] = field(default_factory=dict, repr=False)

    @property
    def term(self) -> Term:
        return self.replay.term

    @property
    def size(self) -> int:
        return self.matrix.students.height

    @property
    def known(self) -> BoolArray:
        """Whose outcome can be learned from."""
        return ~np.isnan(self.failed)

    @property
    def placement(self) -> pl.DataFrame:
        """A column of marks per earlier test, and a row per row of `matrix`."""
        return self.derived(_placement)

    @property
    def trends(self) -> PaperTrends:
        """The paper's ability trends. To replay many weeks cheaply, ask for the latest first."""
        return self.replay.trends(self)

    def hiding(self, students: BoolArray) -> "Cohort":
        """The same class with some outcomes unknown: the past of a cross-validation fold."""
        failed, marks = np.where(students, np.nan, [self.failed, self.marks])
        return replace(self, failed=failed, marks=marks, held_out=students)

    def derived(self, compute: Callable[["Cohort"], T]) -> T:
        """`compute(self)`, worked out once. It must not read outcomes: folds share the result."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return cast("T", self._derived[compute])


def _placement(cohort: Cohort) -> pl.DataFrame:
    replay = cohort.replay
    return replay.placement[replay.rows_of(cohort)] if replay.placement.width else pl.DataFrame()
