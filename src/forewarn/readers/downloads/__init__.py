"""From what platforms export to the quizzes and outcomes of a term. `quizzes` runs the steps in order."""

from dataclasses import dataclass, field

import polars as pl

from forewarn.readers.tidy.outcomes import Results
from forewarn.term import Quiz


@dataclass(frozen=True, eq=False)
class Downloads:
    """`answers` has the register's numbers as `student`. `names` are, per work, all that settings may use."""

    answers: pl.DataFrame | None = None
    quizzes: list[Quiz] = field(default_factory=list)
    results: Results | None = None
    names: list[list[str]] = field(default_factory=list)
