"""How the issued lists fared against the exam results."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from forewarn.risk.ranges import failure_range
from forewarn.web.lists.models import IssuedList


@dataclass(frozen=True)
class Score:
    """A list against the results. All but `listed` count only students whose result is known."""

    listed: int
    known: int
    known_listed: int
    failed: int
    caught: int
    expected: float
    range: tuple[int, int] | None

    @property
    def precision(self) -> float | None:
        return self.caught / self.known_listed if self.known_listed else None

    @property
    def recall(self) -> float | None:
        return self.caught / self.failed if self.failed else None

    @property
    def rate_elsewhere(self) -> float | None:
        """The share who failed among those not on the list."""
        others = self.known - self.known_listed
        return (self.failed - self.caught) / others if others else None


def score(issued: IssuedList, passed: Mapping[str, bool], students: Collection[str]) -> Score:
    """How a list did among some students, who are given by key like the list's own."""
    enrolled = [key for key in issued.risks if key in students]
    known = [key for key in enrolled if key in passed]
    listed = [key for key in known if key in issued.reasons]
    risks = [issued.risks[key] for key in listed]
    return Score(
        listed=sum(key in issued.reasons for key in enrolled),
        known=len(known),
        known_listed=len(listed),
        failed=sum(not passed[key] for key in known),
        caught=sum(not passed[key] for key in listed),
        expected=sum(risks),
        range=failure_range(risks, issued.drift) if risks and issued.drift is not None else None,
    )
