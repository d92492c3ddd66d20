"""The forecasting methods, by name."""

from collections.abc import Callable, Sequence

from forewarn.risk import default, percent, vote
from forewarn.risk.cohort import Cohort
from forewarn.risk.estimate import Estimate, Options

Method = Callable[[Cohort, Sequence[Cohort], Options], Estimate]

METHODS: dict[str, Method] = {
    "default": default.estimate,
    "neighbours": vote.estimate,
    "percent": percent.estimate,
}
