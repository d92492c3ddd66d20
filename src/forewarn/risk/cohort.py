"""A class as it stood in one week: what every method forecasts from, and learns from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, FloatArray
from forewarn.matrix import Matrix, Presence
from forewarn.risk.neighbours import PaperTrends, paper_trends
from forewarn.term import Term

T = TypeVar("T")
# Quizzes usually run through at least this share of a term.
_QUIZZED_SHARE = 0.85


class Replay:
    """A term that can be viewed at any of its weeks, each fit being made once."""

    def __init__(self, term: Term) -> None:
        self.term = term
        self.matrix = Matrix.of(term)
        # Held weakly, so that replaying every week needs the memory of one.
        self._cohorts: WeakValueDictionary[int, Cohort] = WeakValueDictionary()
        self._trends: list[tuple[pl.Series, int, PaperTrends]] = []

    @cached_property
    def weeks(self) -> list[int]:
        """The weeks that have marks."""
        return [int(week) for week in np.unique(self.matrix.item_weeks)]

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
            ended = matrix.students.select("student").join(
                self.term.outcomes, on="student", how="left", maintain_order="left"
            )
            failed = (~ended["passed"]).cast(pl.Float64).to_numpy()
            cohort = self._cohorts[week] = Cohort(self, week, matrix, failed, ended["score"].to_numpy())
        return cohort

    def pace(self, now: "Cohort") -> float:
        """How many weeks of this finished term go to one week of `now`'s.

        The terms count as equally long where `now`'s length is not stated or has been overrun, and where
        this one's is not stated but its quizzes nearly reach the other's end: last weeks often have none.
        """
        own, planned = self.term.settings.weeks, now.term.settings.weeks
        if planned is None or planned < now.week or planned == own:
            return 1.0
        unsure = own is None and _QUIZZED_SHARE * planned <= self.length <= planned
        return 1.0 if unsure else self.length / planned

    def week_like(self, week: int, now: "Cohort") -> int:
        """The week of this finished term at the same share of its length as `week` is of `now`'s term."""
        return min(max(int(week * self.pace(now) + 0.5 + 1e-9), self.weeks[0]), self.length)

    def matching(self, now: "Cohort") -> "Cohort":
        """This finished term at the point that `now` has reached."""
        return self.at(self.week_like(now.week, now))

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

    A method reads those two only from the cohorts that it is given as the past.
    """

    replay: Replay
    week: int
    matrix: Matrix
    failed: FloatArray
    marks: FloatArray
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
        students = self.matrix.students.select("student")
        return students.join(self.term.placement, on="student", how="left", maintain_order="left").drop(
            "student"
        )

    @property
    def trends(self) -> PaperTrends:
        """The paper's ability trends. To replay many weeks cheaply, ask for the latest first."""
        return self.replay.trends(self)

    def hiding(self, students: BoolArray) -> "Cohort":
        """The same class with some outcomes unknown: the past of a cross-validation fold."""
        return replace(
            self, failed=np.where(students, np.nan, self.failed), marks=np.where(students, np.nan, self.marks)
        )

    def derived(self, compute: Callable[["Cohort"], T]) -> T:
        """`compute(self)`, worked out once. It must not read outcomes: folds share the result."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return cast("T", self._derived[compute])
