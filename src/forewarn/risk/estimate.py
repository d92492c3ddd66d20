"""What every method is given and what it returns."""

from dataclasses import dataclass, field

import polars as pl

from forewarn.arrays import BoolArray, FloatArray
from forewarn.risk.builtin import Weights
from forewarn.risk.neighbours import NEIGHBOURS

USUAL_FAIL_RATE = 0.2


@dataclass(frozen=True)
class Options:
    """The choices that a method may have.

    wanted: the students whose risk will be read, so that a slow method may skip the rest.
    explain: whether causes and notes are needed, or risks alone.
    weights: in place of the built-in ones, to measure accuracy on data that those were fitted on.
    """

    expect_fail_rate: float | None = None
    neighbours: int = NEIGHBOURS
    wanted: BoolArray | None = None
    explain: bool = False
    weights: Weights | None = None


@dataclass(frozen=True, eq=False)
class Estimate:
    """A risk per student of the cohort.

    causes: for each kind of evidence, how far it moved each student's log odds of failing.
    warnings: what a teacher must know before reading the risks.
    notes: what else was assumed or decided on the way.
    class_shift: how much abler this class is than the past ones, in SD; None where that is unknown.
    no_show: the part of `risk` that is the chance of not sitting, for a method that tells them apart.
        The rest is the chance of sitting and failing.
    drift: how far the whole class may be off, for `ranges.failure_range`.
    weights: the table of `Forecast.weights`, for a method that has one.
    """

    risk: FloatArray
    causes: dict[str, FloatArray] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    class_shift: float | None = None
    no_show: FloatArray | None = None
    drift: float = 0.0
    weights: pl.DataFrame | None = None
