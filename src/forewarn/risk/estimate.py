"""What every method is given and what it returns."""

from dataclasses import dataclass, field

from forewarn.arrays import BoolArray, FloatArray
from forewarn.risk.neighbours import NEIGHBOURS


@dataclass(frozen=True)
class Options:
    """`wanted` marks the students whose risk will be read, so that a slow method may skip the rest."""

    expect_fail_rate: float | None = None
    neighbours: int = NEIGHBOURS
    wanted: BoolArray | None = None


@dataclass(frozen=True, eq=False)
class Estimate:
    """A risk per student of the cohort.

    causes: for each kind of evidence, how far it moved each student's log odds of failing.
    notes: what was assumed or decided on the way, in a teacher's words.
    class_shift: how much abler this class is than the past ones, in SD; None where that is unknown.
    """

    risk: FloatArray
    causes: dict[str, FloatArray] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    class_shift: float | None = None
    quiz_pull: FloatArray | None = None
