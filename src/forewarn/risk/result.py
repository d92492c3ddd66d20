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
        reason, change, was_flagged, check_enrolment, evidence`. `change` and `was_flagged` look back
        to the previous week with a quiz. `evidence` is the paper's vote, for flagged students.
    warnings: what to know before reading the risks. notes: what was used, assumed and decided.
    class_shift: how much abler this class is than the past ones, in SD, where that can be measured.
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

    @property
    def term(self) -> Term:
        return self.cohort.term

    @property
    def week(self) -> int:
        return self.cohort.week

    @property
    def summary(self) -> str:
        """What the list should hold and miss."""
        listed, rest = (self.table.filter(flagged=side)["risk"] for side in (True, False))
        caught, missed = round(listed.sum()), round(rest.sum())
        text = f"Week {self.week}: {len(listed):,} of {count(self.table.height, 'student')} flagged"
        fail = f"would fail {OUTCOME_NAMES[self.outcome]}"
        if listed.is_empty():
            text += f". In the whole class, {_about(missed)} {fail}."
        else:
            these = f"these {len(listed):,}" if len(listed) > 1 else "those flagged"
            more = f"about {missed:,} more {'is' if missed == 1 else 'are'} not on the list"
            text += f" ({self.rule}). Of {these}, {_about(caught)} {fail}" + (f"; {more}." if missed else ".")
        if absent := int(self.table["check_enrolment"].sum()):
            text += f" Check the enrolment of {count(absent, 'student')} with no work at all."
        return text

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


def _about(students: int) -> str:
    return f"about {students:,}" if students else "perhaps none"
