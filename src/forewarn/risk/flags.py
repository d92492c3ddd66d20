"""The list is defined here, for every command and page."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from forewarn.arrays import BoolArray, FloatArray
from forewarn.errors import ForewarnError
from forewarn.risk.cohort import Cohort
from forewarn.risk.neighbours import at_least
from forewarn.risk.reasons import no_work


@dataclass(frozen=True)
class Rule:
    """A rule sets the length of the list: by default, as many students as are expected to fail.

    Students with no work at all are a group of their own. Under no rule are they on the list, and their
    risks add nothing to its length.
    """

    top: int | None = None
    catch: float | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        if sum(value is not None for value in (self.top, self.catch, self.threshold)) > 1:
            raise ForewarnError(
                "top, catch and threshold each set the length of the list.\nGive only one of them."
            )
        if self.top is not None and not (isinstance(self.top, Integral) and self.top >= 1):
            raise ForewarnError(
                f"There can be no list of {self.top} students.\nGive top as a whole number, 1 or more."
            )
        for name, value in (("catch", self.catch), ("threshold", self.threshold)):
            if value is not None and not 0 <= value <= 1:
                raise ForewarnError(
                    f"{name} is {value:g}, but it is a share from 0 to 1.\nFor 80%, write 0.8."
                )

    def flag(self, risk: FloatArray, cohort: Cohort) -> BoolArray:
        """Students with the same risk are flagged together, unless `top` has too few places for them."""
        working = ~cohort.derived(no_work)
        flagged = np.zeros(len(risk), dtype=np.bool_)
        if self.top is None:
            flagged[working] = self._by_risk(risk[working])
        else:
            order = np.lexsort([cohort.trends.ability[:, -1].round(4), -risk])
            flagged[order[working[order]][: self.top]] = True
        return flagged

    def _by_risk(self, risk: FloatArray) -> BoolArray:
        if self.threshold is not None:
            return at_least(risk, self.threshold)
        levels, students = np.unique(-risk, return_counts=True)
        if self.catch is not None:
            reached = np.concatenate([[0], np.cumsum(-levels * students)])
            groups = int(np.searchsorted(reached, self.catch * reached[-1]))
        else:
            groups = int(np.abs(np.concatenate([[0], students.cumsum()]) - risk.sum()).argmin())
        return np.isin(-risk, levels[:groups])

    def __str__(self) -> str:
        if self.top is not None:
            return "the highest risk" if self.top == 1 else f"the {self.top:,} highest risks"
        if self.catch is not None:
            return f"enough to reach {self.catch:.0%} of the expected failures"
        if self.threshold is not None:
            return f"a risk of {self.threshold:.0%} or more"
        return "about as many as are expected to fail"
