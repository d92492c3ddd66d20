"""Recording what staff do about a student."""

from collections.abc import Mapping
from typing import Any

from django.db.models import F
from django.utils import timezone

from forewarn.web.courses.locks import holding
from forewarn.web.courses.models import CourseTerm, Membership, Student
from forewarn.web.follow_up.groups import OFFERED, Case
from forewarn.web.follow_up.models import ContactState, FollowUp, Note, Outcome
from forewarn.web.mail.models import NOT_SENT, Status
from forewarn.web.site.database import writing

_OVERWRITTEN = ("state", "week", "risk", "outcome", "since", "message_id", "next_date", "holds_place")


def record(
    student: Student, member: Membership, week: int | None, case: Case | None, changes: Mapping[str, Any]
) -> None:
    """Apply those of `FollowUpForm`'s fields that are in `changes`. `case` is the student in `week`.

    A `message` in `changes` is a new contact if a state comes with it. An outcome implies a contact, and a
    contact with no outcome awaits a reply. A student who has no owner goes to whoever deals with them,
    until their section has a tutor.
    """
    with holding(student.term, student):
        follow_up, message = _follow_up(student), changes.get("message")
        state, text, outcome = (changes.get(name) or "" for name in ("state", "note", "outcome"))
        if changes.get("referred_to", follow_up.referred_to_id) not in (None, follow_up.referred_to_id):
            outcome = Outcome.REFERRED
        before = _state_now(follow_up, case)
        if state == before and not message:
            state = ""
        if outcome and not state and before == ContactState.TO_CONTACT:
            state = ContactState.CONTACTED
        if state == ContactState.CONTACTED:
            outcome = outcome or Outcome.NO_REPLY
        if state or outcome:
            follow_up.before = _to_restore(follow_up) if message else None
            follow_up.since, follow_up.message = timezone.now(), message
            follow_up.outcome = outcome or follow_up.outcome
            if follow_up.next_date and follow_up.next_date <= timezone.localdate():
                follow_up.next_date = None
        if "owner" in changes:
            follow_up.owner_id, follow_up.is_stand_in = changes["owner"], False
        follow_up.referred_to_id = changes.get("referred_to", follow_up.referred_to_id)
        follow_up.next_date = changes.get("next_date", follow_up.next_date)
        if state:
            if case and case.ignored_reminder:
                follow_up.holds_place = False
            elif before == ContactState.TO_CONTACT:
                follow_up.holds_place = (case and case.is_owed_place and case.group in OFFERED) or None
            elif follow_up.week != week:
                follow_up.holds_place = False
            follow_up.state, follow_up.week, follow_up.risk = state, week, case.row["risk"] if case else None
            if state != ContactState.TO_CONTACT and not (follow_up.owner_id or (case and case.owner)):
                follow_up.owner, follow_up.is_stand_in = member, True
        follow_up.save()
        if state or text or outcome or message:
            entry = {"week": week, "state": state, "text": text, "outcome": outcome, "message": message}
            student.notes.create(author=str(member), user=member.user, written=timezone.now(), **entry)


def mark_contacted(
    student: Student, member: Membership, week: int | None, case: Case | None
) -> ContactState | None:
    """Mark a student as contacted, unless they have been dealt with meanwhile: then give their state."""
    with holding(student.term, student):
        if (state := _state_now(_follow_up(student), case)) != ContactState.TO_CONTACT:
            return state
        record(student, member, week, case, {"state": ContactState.CONTACTED})
    return None


def restore_withdrawn(term: CourseTerm) -> None:
    """Put students back where they stood before a message that the data proved wrong before it went."""
    withdrawn = FollowUp.objects.filter(student__term=term, message__status=Status.CANCELLED)
    withdrawn = withdrawn.filter(before__isnull=False).exclude(message__problem="")
    for key, message, before, next_date in withdrawn.values_list("pk", "message", "before", "next_date"):
        assert before
        fields = before | {"before": None, "next_date": next_date or before["next_date"]}
        FollowUp.objects.filter(pk=key, message=message).update(**fields)


def correct(note: Note, text: str) -> None:
    """Give a note other words. With none it is deleted, unless it also records something else."""
    with writing():
        if not (text or note.state or note.outcome or note.message_id):
            note.delete()
        elif text != note.text:
            Note.objects.filter(pk=note.pk).update(text=text, corrected=timezone.now() if text else None)


def merge_students(kept: Student, duplicate: Student) -> None:
    """Of two follow-ups the later stands. It takes any owner, referral or next date that it lacks."""
    both = FollowUp.objects.filter(student__in=[kept, duplicate])
    if len(in_order := list(both.order_by(F("since").asc(nulls_first=True), "-state"))) == 2:
        earlier, later = in_order
        if earlier.owner_id and (later.is_stand_in or not later.owner_id):
            later.owner_id, later.is_stand_in = earlier.owner_id, earlier.is_stand_in
        for name in ("referred_to_id", "next_date"):
            setattr(later, name, getattr(later, name) or getattr(earlier, name))
        earlier.delete()
        later.save()


def _follow_up(student: Student) -> FollowUp:
    return FollowUp.objects.get_or_create(student=student)[0]


def _to_restore(follow_up: FollowUp) -> dict[str, Any] | None:
    """Give what a new message overwrites. A first contact, or one that did not go, overwrites nothing."""
    if follow_up.message and follow_up.message.status in NOT_SENT:
        return follow_up.before
    if follow_up.state == ContactState.TO_CONTACT and not follow_up.next_date:
        return None
    return {name: getattr(follow_up, name) for name in _OVERWRITTEN}


def _state_now(follow_up: FollowUp, case: Case | None) -> ContactState:
    """A student is back only until someone records something, which may be after `case` was read."""
    is_back = case and case.is_back and case.follow_up and case.follow_up.since == follow_up.since
    return ContactState.TO_CONTACT if is_back else ContactState(follow_up.state)
