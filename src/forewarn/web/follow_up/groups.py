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
    NO_ANSWER = "No answer"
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
    """A student's row of the forecast, with their follow-up. One who `has_place` waits for no free one.

    One who `ignored_reminder` has come back for not answering, and not for the first time in a row.
    """

    row: dict[str, Any]
    follow_up: FollowUp | None
    draw: Draw | None = None
    has_place: bool = False
    back: Back | None = None
    ignored_reminder: bool = False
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
    def is_owed_place(self) -> bool:
        return self.is_back and not self.is_withdrawn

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


def had_risen(follow_up: FollowUp, risks: Mapping[int, float], week: int) -> bool:
    """Whether, of a student's `risks` by week, that of `week` was well above the lowest since the contact."""
    since = follow_up.week or 0
    lower = [risk for listed, risk in risks.items() if since < listed < week]
    lower += [] if follow_up.risk is None else [follow_up.risk]
    return since < week and week in risks and has_risen(risks[week], min(lower, default=0))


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
    reminded: Container[int] = (),
) -> list[Case]:
    """Sort a whole class, highest risk first, into groups.

    Someone who was dealt with in an earlier week takes none of this week's `capacity`, so their
    place goes to the next student in line. Once the term `is_over`, nobody is waiting to be contacted.
    While places go `by_lot`, only the top of the list is sure of one, and whoever lost their draw is passed
    over. A place that was won stays. Those who are `practising` have done so since they were contacted.
    Those who were `reminded` and stay silent take no more places, or they would soon hold them all.
    """
    everyone = [Case(row, follow_ups.get(row["id"]), (draws or {}).get(row["id"])) for row in rows]
    for case in everyone:
        case.back = None if is_over else _why_back(case, week, case.row["id"] in practising)
        case.ignored_reminder = case.back == Back.SILENCE and case.row["id"] in reminded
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
        elif case.ignored_reminder:
            case.group = Group.NO_ANSWER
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
    """A student belongs to whoever was chosen for them, or their section's only tutor, or a stand-in."""
    tutors, by_id = sole_tutors(staff), {member.pk: member for member in staff}
    for case in cases:
        section = case.row["section"] or ""
        follow_up = case.follow_up
        gives_way = follow_up and follow_up.is_stand_in and section in tutors
        chosen = by_id.get(follow_up.owner_id or 0) if follow_up and not gives_way else None
        case.owner = chosen if chosen and may_own(chosen, section) else tutors.get(section)


def sole_tutors(staff: Sequence[Membership]) -> dict[str, Membership]:
    """Give the tutor of each section that has only one."""
    tutors = defaultdict(list)
    for member in staff:
        for section in member.sections if member.role == Role.TUTOR else ():
            tutors[section].append(member)
    return {section: members[0] for section, members in tutors.items() if len(members) == 1}


def may_own(member: Membership, section: str) -> bool:
    return member.role == Role.INSTRUCTOR or section in member.sections


def due_again(follow_up: FollowUp) -> date | None:
    """Give the next date or, for a student who has not answered, the day a week after the contact."""
    since = follow_up.since if follow_up.is_awaited else None
    return follow_up.next_date or (timezone.localdate(since) + PATIENCE if since else None)


def _claim(case: Case, week: int) -> Claim:
    """Someone who was waiting and was dealt with this week has used a place, even if they had lost their lot.

    A lot drawn in a week whose upload is undone waits until the term reaches that week again.
    """
    lot = case.draw.offered if case.draw and case.draw.week <= week else None
    is_waiting, has_work = case.state == ContactState.TO_CONTACT, not case.row["check_enrolment"]
    holds_place = case.follow_up.holds_place if case.follow_up and case.follow_up.week == week else False
    has_come_back = not is_waiting and bool(holds_place)
    is_in_line = has_work and (is_waiting or holds_place is None)
    return Claim(
        is_listed=case.row["flagged"],
        competes=(is_in_line and not case.ignored_reminder) or has_come_back or case.back == Back.DATE,
        is_promised=bool(lot) or case.is_owed_place or has_come_back,
        has_lost=is_waiting and lot is False,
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
    return had_risen(follow_up, row["earlier"] | {week: row["risk"]}, week)
