"""Recording what staff do about a student."""

from types import EllipsisType

from forewarn.web.courses.models import Membership, Student
from forewarn.web.follow_up.groups import Case
from forewarn.web.follow_up.models import FollowUp, State
from forewarn.web.lists import issued
from forewarn.web.site.database import writing


def record(
    student: Student,
    member: Membership,
    week: int | None,
    case: Case | None,
    state: str,
    owner: int | EllipsisType | None = ...,
    note: str = "",
) -> None:
    """Set a student's state and owner, and add a note. `case` is the student on the list of `week`.

    With no word on the owner, a student who has none goes to whoever deals with them.
    """
    with writing():
        follow_up, _ = FollowUp.objects.select_for_update().get_or_create(student=student)
        is_back = bool(case and case.is_back and follow_up.week != week)
        changed = state != (State.TO_CONTACT if is_back else follow_up.state)
        if changed:
            follow_up.state, follow_up.week, follow_up.risk = state, week, case.row["risk"] if case else None
        if owner is not ...:
            follow_up.owner_id = owner
        if changed and state != State.TO_CONTACT and not (follow_up.owner_id or (case and case.owner)):
            follow_up.owner = member
        follow_up.save()
        if changed or note:
            student.notes.create(author=str(member), week=week, state=state if changed else "", text=note)
        issued.issue(student.term)
