"""Who is to be contacted this week, given the list and what staff have done so far."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from forewarn.web.courses.models import Membership, Role
from forewarn.web.follow_up.models import ContactState, FollowUp

RISE, LEAST_RISE = 0.10, 0.02


class Group(StrEnum):
    """Where a student appears on the week's page."""

    TO_CONTACT = "To contact"
    NEXT_IN_LINE = "Next in line"
    CONTACTED = "Contacted"
    RESOLVED = "Resolved"
    CHECK_ENROLMENT = "Check enrolment"
    OFF_THE_LIST = "Off the list"
    OTHERS = "Everyone else"


OFFERED = (Group.TO_CONTACT, Group.NEXT_IN_LINE)


@dataclass
class Case:
    """A student's row of the forecast, with their follow-up."""

    row: dict[str, Any]
    follow_up: FollowUp | None
    is_back: bool = False
    group: Group = Group.OTHERS
    owner: Membership | None = None

    @property
    def state(self) -> str:
        return self.follow_up.state if self.follow_up and not self.is_back else ContactState.TO_CONTACT

    @property
    def is_new(self) -> bool:
        """Whether they were not on the last issued list, and have never been dealt with."""
        untouched = self.follow_up is None or self.follow_up.state == ContactState.TO_CONTACT
        return bool(self.row["flagged"]) and self.row["was_flagged"] is False and untouched


def has_risen(risk: float, lowest: float) -> bool:
    """Whether a risk is up by ten points or, as one above 80% has little room, by half of the way to 100%."""
    return round(risk - lowest, 6) >= round(max(min(RISE, (1 - lowest) / 2), LEAST_RISE), 6)


def cases(
    rows: Sequence[dict[str, Any]],
    week: int,
    follow_ups: Mapping[int, FollowUp],
    capacity: int | None,
    *,
    is_over: bool = False,
) -> list[Case]:
    """Sort a whole class, highest risk first, into groups.

    Someone who was dealt with in an earlier week takes none of this week's `capacity`, so their
    place goes to the next student in line. Once the term `is_over`, nobody is waiting to be contacted.
    """
    everyone = [Case(row, follow_ups.get(row["id"])) for row in rows]
    free = capacity or 0
    for case in sorted(everyone, key=lambda case: not case.row["flagged"]):
        case.is_back = not is_over and _is_back(case, week)
        dealt_with = case.state != ContactState.TO_CONTACT
        if is_over and not dealt_with:
            continue
        if case.row["check_enrolment"] and not dealt_with:
            case.group = Group.CHECK_ENROLMENT
        elif dealt_with:
            assert case.follow_up
            this_week = case.follow_up.week == week
            free -= this_week and not case.row["check_enrolment"] and (case.row["flagged"] or free > 0)
            case.group = Group.RESOLVED if case.state == ContactState.RESOLVED else Group.CONTACTED
        elif case.row["flagged"] or free > 0:
            free -= 1
            case.group = Group.TO_CONTACT if case.row["flagged"] else Group.NEXT_IN_LINE
        elif case.follow_up and case.follow_up.owner_id:
            case.group = Group.TO_CONTACT
        elif case.row["was_flagged"]:
            case.group = Group.OFF_THE_LIST
    return everyone


def assign_owners(cases: Iterable[Case], staff: Sequence[Membership]) -> None:
    """A student belongs to whoever was chosen for them, or else to their section's only tutor."""
    by_id, tutors = {member.pk: member for member in staff}, defaultdict(list)
    for member in staff:
        for section in member.sections if member.role == Role.TUTOR else ():
            tutors[section].append(member)
    for case in cases:
        section = case.row["section"] or ""
        chosen = by_id.get(case.follow_up.owner_id or 0) if case.follow_up else None
        if chosen and may_own(chosen, section):
            case.owner = chosen
        elif len(tutors[section]) == 1:
            case.owner = tutors[section][0]


def may_own(member: Membership, section: str) -> bool:
    return member.role == Role.INSTRUCTOR or section in member.sections


def _is_back(case: Case, week: int) -> bool:
    """Whether a student who was dealt with in an earlier week is on the list with a risk that has risen."""
    follow_up, row = case.follow_up, case.row
    if not follow_up or follow_up.state == ContactState.TO_CONTACT or not row["flagged"]:
        return False
    since = follow_up.week or 0
    risks = [risk for listed, risk in row["earlier"].items() if listed > since]
    risks += [] if follow_up.risk is None else [follow_up.risk]
    return since < week and has_risen(row["risk"], min(risks, default=0))
