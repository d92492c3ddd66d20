"""A class as it stood in one week: what every method forecasts from, and learns from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar, cast

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, FloatArray
from forewarn.matrix import Matrix
from forewarn.risk.neighbours import PaperTrends, paper_trends
from forewarn.term import Term

T = TypeVar("T")


class Replay:
    """A term that can be viewed at any of its weeks, each fit being made once."""

    def __init__(self, term: Term) -> None:
        self.term = term
        self.matrix = Matrix.of(term)
        self._cohorts: dict[int, Cohort] = {}
        self._trends: list[tuple[pl.Series, int, PaperTrends]] = []

    @cached_property
    def weeks(self) -> list[int]:
        """The weeks that have marks."""
        return [int(week) for week in np.unique(self.matrix.item_weeks)]

    @property
    def length(self) -> int:
        """The length of this term, once it has finished."""
        return self.term.settings.weeks or self.matrix.quizzes[-1].week

    def at(self, week: int) -> "Cohort":
        """The students enrolled in that week, with their work up to it."""
        if week not in self._cohorts:
            matrix = self.matrix.at(week)
            ended = matrix.students.select("student").join(
                self.term.outcomes, on="student", how="left", maintain_order="left"
            )
            failed = (~ended["passed"]).cast(pl.Float64).to_numpy()
            self._cohorts[week] = Cohort(self, week, matrix, failed, ended["score"].to_numpy())
        return self._cohorts[week]

    def week_like(self, week: int, other: Term) -> int:
        """The week of this finished term at the same share of its length as `week` is of `other`.

        A term that does not state its length is taken to be as long as this one.
        """
        matched = int(week * self.length / (other.settings.weeks or self.length) + 0.5)
        return min(max(matched, self.weeks[0]), self.length)

    def matching(self, now: "Cohort") -> "Cohort":
        """This finished term at the point that `now` has reached."""
        return self.at(self.week_like(now.week, now.term))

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
