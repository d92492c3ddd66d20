"""Who is to be contacted this week, given the list and what staff have done so far."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from typing import Any

from django.utils import timezone

from forewarn.report.lots import Claim, Place, allot
from forewarn.web.courses.models import Membership, Role
from forewarn.web.follow_up.models import ContactState, Draw, FollowUp, Outcome
from forewarn.web.mail.models import NOT_SENT, Status

RISE, LEAST_RISE = 0.10, 0.02
PATIENCE = timedelta(weeks=1)


class Group(StrEnum):
    """Where a student appears on the week's page."""

    TO_CONTACT = "To contact"
    NEXT_IN_LINE = "Next in line"
    CONTACTED = "Contacted"
    RESOLVED = "Resolved"
    CHECK_ENROLMENT = "Check enrolment"
    NO_PLACE = "No place by lot"
    OFF_THE_LIST = "Off the list"
    OTHERS = "Everyone else"


class Back(StrEnum):
    """Why a student who was dealt with is to be contacted again."""

    NOT_SENT = "the message was not sent"
    DATE = "the next date has come"
    RISK = "the risk rose again"
    SILENCE = "no reply or practice for a week"
    NO_VISIT = "referred, but no visit or practice for a week"


OFFERED = (Group.TO_CONTACT, Group.NEXT_IN_LINE)


@dataclass
class Case:
    """A student's row of the forecast, with their follow-up. One who `has_place` waits for no free one."""

    row: dict[str, Any]
    follow_up: FollowUp | None
    draw: Draw | None = None
    has_place: bool = False
    back: Back | None = None
    group: Group = Group.OTHERS
    owner: Membership | None = None

    @property
    def is_back(self) -> bool:
        return self.back is not None

    @property
    def is_withdrawn(self) -> bool:
        """Whether the data proved their last message wrong before it went. It then earns them no place."""
        message = self.follow_up.message if self.follow_up else None
        return bool(message and message.status == Status.CANCELLED and message.problem)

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
    draws: Mapping[int, Draw] | None = None,
    by_lot: bool = False,
    practising: Container[int] = (),
) -> list[Case]:
    """Sort a whole class, highest risk first, into groups.

    Someone who was dealt with in an earlier week takes none of this week's `capacity`, so their
    place goes to the next student in line. Once the term `is_over`, nobody is waiting to be contacted.
    While places go `by_lot`, only the top of the list is sure of one, and whoever lost their draw is passed
    over. A place that was won stays. Those who are `practising` have done so since they were contacted.
    """
    everyone = [Case(row, follow_ups.get(row["id"]), (draws or {}).get(row["id"])) for row in rows]
    for case in everyone:
        case.back = None if is_over else _why_back(case, week, case.row["id"] in practising)
    claims = [_claim(case, week) for case in everyone]
    places = allot(claims, capacity or 0, by_lot=by_lot and bool(capacity))
    for case, place in zip(everyone, places, strict=True):
        case.has_place = place == Place.SURE
        if case.state != ContactState.TO_CONTACT:
            case.group = Group.RESOLVED if case.state == ContactState.RESOLVED else Group.CONTACTED
        elif is_over:
            continue
        elif case.row["check_enrolment"] and case.back != Back.DATE:
            case.group = Group.CHECK_ENROLMENT
        elif place in (Place.SURE, Place.FREE):
            case.group = Group.TO_CONTACT if case.has_place or case.row["flagged"] else Group.NEXT_IN_LINE
        elif case.follow_up and case.follow_up.owner_id and not case.is_withdrawn:
            case.group = Group.TO_CONTACT
        elif place == Place.LOST:
            case.group = Group.NO_PLACE
        elif case.row["was_flagged"] and not case.row["flagged"]:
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


def due_again(follow_up: FollowUp) -> date | None:
    """Give the next date or, for a student who has not answered, the day a week after the contact."""
    since = follow_up.since if follow_up.is_awaited else None
    return follow_up.next_date or (timezone.localdate(since) + PATIENCE if since else None)


def _claim(case: Case, week: int) -> Claim:
    """Someone who was dealt with this week has used a place, even if they had lost their lot.

    A place won in a week whose upload is undone waits until the term reaches that week again.
    """
    has_won = bool(case.draw and case.draw.offered and case.draw.week <= week)
    is_waiting, has_work = case.state == ContactState.TO_CONTACT, not case.row["check_enrolment"]
    is_of_this_week = is_waiting or bool(case.follow_up and case.follow_up.week == week)
    return Claim(
        is_listed=case.row["flagged"],
        competes=(has_work and is_of_this_week) or case.back == Back.DATE,
        is_promised=has_won or (case.is_back and not case.is_withdrawn),
        has_lost=is_waiting and bool(case.draw and not case.draw.offered),
    )


def _why_back(case: Case, week: int, is_practising: bool) -> Back | None:
    if not (follow_up := case.follow_up):
        return None
    if follow_up.message and follow_up.message.status in NOT_SENT:
        return Back.NOT_SENT
    is_due = (due_again(follow_up) or date.max) <= timezone.localdate()
    if is_due and follow_up.next_date:
        return Back.DATE
    if _is_worse(case, week):
        return Back.RISK
    if not is_due or is_practising:
        return None
    return Back.SILENCE if follow_up.outcome == Outcome.NO_REPLY else Back.NO_VISIT


def _is_worse(case: Case, week: int) -> bool:
    """Whether a student who was dealt with in an earlier week is on the list with a risk that has risen."""
    follow_up, row = case.follow_up, case.row
    if not follow_up or follow_up.state == ContactState.TO_CONTACT or not row["flagged"]:
        return False
    since = follow_up.week or 0
    risks = [risk for listed, risk in row["earlier"].items() if listed > since]
    risks += [] if follow_up.risk is None else [follow_up.risk]
    return since < week and has_risen(row["risk"], min(risks, default=0))
