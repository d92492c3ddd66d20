"""A finished forecast."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.errors import ForewarnError
from forewarn.risk.cohort import Cohort
from forewarn.risk.flags import Rule
from forewarn.risk.neighbours import NEIGHBOURS, nearest
from forewarn.risk.outlook import outlook
from forewarn.risk.vote import past_trends
from forewarn.term import OUTCOME_NAMES, Outcome, Term
from forewarn.words import count


@dataclass(frozen=True, eq=False)
class Similar:
    """Some students' trends, each with those of the nearest past students, who have no names here.

    `ability` and `ability_se` are students x weeks. `nearest` is students x neighbours, and holds
    rows of `past_ability` and `past_failed`: -1 for a student who has no trend yet.
    """

    weeks: IntArray
    ability: FloatArray
    ability_se: FloatArray
    nearest: IntArray
    past_ability: FloatArray
    past_failed: BoolArray


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """Who is at risk, and on what grounds.

    table: a row per enrolled student, highest risk first: `student, name, section, risk, flagged,
        reason, change, was_flagged, check_enrolment, evidence, not_sitting, sitting_and_failing`.
        `flagged` is the list, and holds nobody with `check_enrolment`. `change` and `was_flagged` look
        back to the previous week with a quiz. `evidence` is the paper's vote, for flagged students.
        The last two add up to `risk`, and are null for a method that cannot tell them apart.
    warnings: what to know before reading the risks. notes: what was used, assumed and decided.
    class_shift: how much abler this class is than the past ones, in SD, where that can be measured.
    drift: how far the whole class may be off, which sets the range of any expected count.
    weights: `feature, sitting, no_show`: the log odds of each way of failing, as an intercept and a weight
        for each column of `forewarn.features`. It is None for a method other than the default.
    """

    table: pl.DataFrame
    method: str
    rule: Rule
    outcome: Outcome
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    class_shift: float | None
    cohort: Cohort
    past_cohorts: tuple[Cohort, ...]
    drift: float
    weights: pl.DataFrame | None

    @property
    def term(self) -> Term:
        return self.cohort.term

    @property
    def week(self) -> int:
        return self.cohort.week

    @property
    def summary(self) -> str:
        """What the list should hold and miss."""
        listed = int(self.table["flagged"].sum())
        rule = f" ({self.rule})" if listed else ""
        expected = outlook(self.table, self.drift, OUTCOME_NAMES[self.outcome])
        everyone = count(self.table.height, "student")
        return f"Week {self.week}: {listed:,} of {everyone} on the list{rule}. {expected}"

    def similar(self, students: str | int | Iterable[str | int], neighbours: int = NEIGHBOURS) -> Similar:
        """Look up these students' most similar past students. With no past term there are none."""
        ids = self.cohort.matrix.students["student"]
        wanted = pl.Series(
            list(map(str, students))
            if isinstance(students, Iterable) and not isinstance(students, str)
            else [str(students)],
            dtype=pl.String,
        )
        if strangers := wanted.filter(~wanted.is_in(ids.implode())).to_list():
            raise ForewarnError(
                f"{strangers[0]} is not enrolled in week {self.week}.\nUse an id from the table."
            )
        rows, trends = ids.search_sorted(wanted).to_numpy(), self.cohort.trends
        own = trends.ability[rows]
        past, failed = past_trends(self.cohort, self.past_cohorts)
        usable, known = ~np.isnan(past).any(axis=1), ~np.isnan(own).any(axis=1)
        found = np.full((len(rows), min(neighbours, int(usable.sum()))), -1)
        if found.size and known.any():
            found[known] = nearest(own[known], past[usable], neighbours)
        return Similar(trends.weeks, own, trends.ability_se[rows], found, past[usable], failed[usable])

    def __repr__(self) -> str:
        return "\n".join([*self.warnings, *self.notes, self.summary, "The list is in .table."])
