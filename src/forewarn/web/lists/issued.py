"""Each week's list as it was issued, and how the lists fared against the exam results."""

from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from forewarn.web.courses.models import CourseTerm
from forewarn.web.lists.models import IssuedList
from forewarn.web.site.database import writing


def record(
    term: CourseTerm,
    week: int,
    rule: str,
    rows: Sequence[Mapping[str, Any]],
    yet_to_sit: Set[str] = frozenset(),
) -> None:
    """Save the week's list. Earlier weeks' lists stay as they were last shown.

    Once it is issued, only those change who were then `yet_to_sit`: their staff have still to see it.
    """
    risks = {str(row["id"]): row["risk"] for row in rows}
    reasons = {str(row["id"]): row["reason"] for row in rows if row["flagged"]}
    with writing():
        drafts = term.lists.filter(issued=False)
        drafts.filter(week__lt=week).update(issued=True)
        drafts.filter(week__gt=week).delete()
        kept = term.lists.select_for_update().filter(week=week).first() or IssuedList(term=term, week=week)
        if kept.issued:
            late = risks.keys() & kept.yet_to_sit
            kept.risks |= {key: risks[key] for key in late}
            kept.reasons = {key: reason for key, reason in kept.reasons.items() if key not in late}
            kept.reasons |= {key: reasons[key] for key in late & reasons.keys()}
            kept.yet_to_sit = sorted(late & yet_to_sit)
        else:
            kept.made, kept.rule, kept.risks, kept.reasons = timezone.now(), rule, risks, reasons
            kept.yet_to_sit = sorted(yet_to_sit)
        kept.save()


def issue(term: CourseTerm) -> None:
    """Staff have acted on the latest list, or the results are in, so it stays as they saw it."""
    with writing():
        term.lists.filter(issued=False).update(issued=True)


def withdraw(term: CourseTerm) -> None:
    """Drop a list that nobody acted on, once the marks behind it are gone."""
    with writing():
        term.lists.filter(issued=False).delete()


@dataclass(frozen=True)
class Score:
    """A list against the results. All but `listed` count only students whose result is known."""

    listed: int
    known: int
    known_listed: int
    failed: int
    caught: int
    expected: float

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
    return Score(
        listed=sum(key in issued.reasons for key in enrolled),
        known=len(known),
        known_listed=len(listed),
        failed=sum(not passed[key] for key in known),
        caught=sum(not passed[key] for key in listed),
        expected=sum(issued.risks[key] for key in listed),
    )
