"""Recording what staff do about a student."""

from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from forewarn.web.courses.locks import holding
from forewarn.web.courses.models import Membership, Student
from forewarn.web.follow_up.groups import Case
from forewarn.web.follow_up.models import ContactState, FollowUp, Note
from forewarn.web.site.database import writing


def record(
    student: Student, member: Membership, week: int | None, case: Case | None, changes: Mapping[str, Any]
) -> None:
    """Apply whichever of `state`, `owner` and `note` are in `changes`. `case` is the student in `week`.

    A student who has no owner goes to whoever deals with them.
    """
    with holding(student.term, student):
        follow_up = _follow_up(student)
        state, text = changes.get("state") or "", changes.get("note", "")
        if state == _state_now(follow_up, week, case):
            state = ""
        follow_up.owner_id = changes.get("owner", follow_up.owner_id)
        if state:
            follow_up.state, follow_up.week, follow_up.risk = state, week, case.row["risk"] if case else None
            if state != ContactState.TO_CONTACT and not (follow_up.owner_id or (case and case.owner)):
                follow_up.owner = member
        follow_up.save()
        if state or text:
            student.notes.create(author=str(member), user=member.user, week=week, state=state, text=text)


def mark_contacted(
    student: Student, member: Membership, week: int | None, case: Case | None
) -> ContactState | None:
    """Mark a student as contacted, unless they have been dealt with meanwhile: then give their state."""
    with holding(student.term, student):
        if (state := _state_now(_follow_up(student), week, case)) != ContactState.TO_CONTACT:
            return state
        record(student, member, week, case, {"state": ContactState.CONTACTED})
    return None


def correct(note: Note, text: str) -> None:
    """Give a note other words. With none it is deleted, unless it also records a change of state."""
    with writing():
        if not (text or note.state):
            note.delete()
        elif text != note.text:
            Note.objects.filter(pk=note.pk).update(text=text, corrected=timezone.now() if text else None)


def _follow_up(student: Student) -> FollowUp:
    return FollowUp.objects.get_or_create(student=student)[0]


def _state_now(follow_up: FollowUp, week: int | None, case: Case | None) -> ContactState:
    return (
        ContactState.TO_CONTACT
        if case and case.is_back and follow_up.week != week
        else ContactState(follow_up.state)
    )
