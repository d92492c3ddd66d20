"""Writing to several students in one pass: the drafts to read, and then the messages and their log."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q, QuerySet

from forewarn.report.wording import Reason
from forewarn.web.accounts.access import address_of
from forewarn.web.courses.access import TermScope, staff_of
from forewarn.web.courses.locks import holding
from forewarn.web.courses.models import CourseTerm, Membership, Role, Student
from forewarn.web.follow_up import groups, notes
from forewarn.web.follow_up.forms import LetterForm
from forewarn.web.follow_up.groups import OFFERED, Case, Group, has_risen
from forewarn.web.follow_up.models import ContactState, FollowUp, Note
from forewarn.web.follow_up.wording import drafts_for, reasons_for
from forewarn.web.lists.week import Week
from forewarn.web.mail import outbox
from forewarn.web.mail.models import NOT_SENT, UNSENT, Message, Status
from forewarn.web.site.database import writing
from forewarn.web.site.mail_server import is_address
from forewarn.web.uploads.sources import Sources
from forewarn.web.uploads.versions import kept_ids

MOST_IN_A_PASS = 200


@dataclass
class Letter:
    """A message to one student, before it is confirmed. `last` is what staff last did about them.

    The page writes its fields out from `values`, since 200 of Django's forms are slow. A `form` only checks
    what comes back.
    """

    student: Student
    case: Case
    replies_to: Membership
    last: Note | None
    values: dict[str, Any] = field(default_factory=dict)
    form: LetterForm | None = None

    @property
    def to(self) -> str:
        return self.student.address if is_address(self.student.address) else ""

    @property
    def seen(self) -> str:
        """This changes when a colleague writes to the student, or when the message would go another way."""
        return f"{self.last and self.last.pk} {self.to} {self.replies_to.pk} {can_send(self.student.term)}"

    @property
    def lost_lot(self) -> bool:
        return self.case.group == Group.NO_PLACE

    def was_dealt_with(self, since_week: int) -> bool:
        last = self.last
        if not last or self.case.is_back or (last.message and last.message.status in NOT_SENT):
            return False
        return last.state != ContactState.TO_CONTACT and (last.week or 0) >= since_week


def can_send(term: CourseTerm) -> bool:
    """A simulated term never sends, on whatever server its data is opened."""
    return outbox.is_on() and not term.simulated


def letters_to(scope: TermScope, cases: Iterable[Case]) -> list[Letter]:
    """Replies go to the student's owner or, if there is none with an address, to whoever writes."""
    by_id = {case.row["id"]: case for case in cases}
    students = scope.students.in_bulk(by_id)
    acts = Note.objects.filter(~Q(state="") | ~Q(message=None), student__in=students)
    last = {note.student_id: note for note in acts.select_related("message").order_by("pk")}
    return [
        Letter(
            students[key],
            case,
            case.owner if case.owner and address_of(case.owner.user) else scope.member,
            last.get(key),
        )
        for key, case in by_id.items()
        if key in students
    ]


def drafted(
    scope: TermScope, week: Week, cases: Sequence[Case], site: str, missed_week: int | None, by_name: bool
) -> list[Letter]:
    """Draft the first of these students' messages, with those that are ticked to go at the top.

    Unless they were chosen `by_name`, those who lost their lot or ignored a reminder are not ticked. Nor is
    anyone who cannot be reached, or has been dealt with this week or since the test that they missed.
    """
    report = week.report_for(scope.sections)

    def is_ticked(letter: Letter) -> bool:
        is_done = letter.was_dealt_with(report.week if missed_week is None else missed_week)
        is_reachable = bool(letter.to) or not can_send(scope.term)
        is_passed_over = letter.lost_lot or (letter.case.ignored_reminder and missed_week is None)
        return is_reachable and not is_done and (by_name or not is_passed_over)

    letters = sorted(letters_to(scope, cases), key=lambda letter: not is_ticked(letter))[:MOST_IN_A_PASS]
    reasons = reasons_for(scope.term, week, for_absence=missed_week is not None)
    drafts = drafts_for(scope, report, (letter.student for letter in letters), site, reasons)
    uploads = " ".join({str(file.upload_id) for file in Sources.of(scope.term).current.values()})
    for letter in letters:
        key = letter.student.pk
        source = {"week": report.week, "risk": letter.case.row["risk"], "uploads": uploads}
        words = {"subject": drafts[key].subject, "body": drafts[key].body, "reason": reasons[key]}
        letter.values = {"include": is_ticked(letter), "seen": letter.seen, **source, **words}
    return letters


def confirm(scope: TermScope, week: Week, letters: Sequence[Letter]) -> tuple[str, list[Student]]:
    """Store each valid form's message and log it, all or none. Give the batch, and who was left out.

    A student is left out if the page that was confirmed no longer showed how things stand with them, or
    if their message would have been cancelled had it been waiting since the page was opened.
    """
    batch, forms = secrets.token_hex(8), {letter.student.pk: letter.form for letter in letters}
    with holding(scope.term):
        kept = set(map(str, kept_ids(scope.term)))
        for letter in letters_to(scope, (letter.case for letter in letters)):
            form = forms[letter.student.pk]
            if form and _still_holds(form.cleaned_data, letter, week.number or 0, kept):
                _write(scope, week, letter, form, batch)
                del forms[letter.student.pk]
        outbox.flush()
    return batch, [letter.student for letter in letters if letter.student.pk in forms]


def retry(scope: TermScope, messages: Iterable[Message]) -> int:
    """Send messages again, each to its student's present address, unless a later one has been written."""
    retried = 0
    with holding(scope.term):
        for message in messages if can_send(scope.term) else ():
            assert message.student
            address, written = message.student.address, message.student.mail.exclude(batch="")
            if is_address(address) and not written.filter(pk__gt=message.pk):
                retried += outbox.retry(written.filter(pk=message.pk, due=message.due), to=address)
        redirect_replies(Message.objects.filter(student__term=scope.term))
        outbox.flush()
    return retried


def cancel_outdated(term: CourseTerm, week: Week) -> None:
    """Cancel the unsent messages that a new analysis of the term shows to be wrong or too late."""
    _cancel_outdated(term, week)
    notes.restore_withdrawn(term)


def redirect_replies(messages: QuerySet[Message]) -> None:
    """No reply to a waiting message may go to someone who has lost the student since it was written.

    It goes to their section's tutor instead, or else to whoever wrote, or else to an instructor.
    """
    waiting = messages.filter(status=Status.WAITING).exclude(batch="").exclude(reply_to="")
    for term in CourseTerm.objects.filter(pk__in=waiting.values("student__term")):
        staff = [member for member in staff_of(term) if address_of(member.user)]
        tutors = groups.sole_tutors(staff)
        rows = waiting.filter(student__term=term).values_list(
            "pk", "reply_to", "student__section", "note__user"
        )
        for key, reply_to, section, writer in rows:
            theirs = [member for member in staff if groups.may_own(member, section)]
            if all(address_of(member.user) != reply_to for member in theirs):
                theirs.sort(
                    key=lambda m: (m != tutors.get(section), m.user_id != writer, m.role == Role.TUTOR)
                )
                with writing():
                    waiting.filter(pk=key).update(reply_to=address_of(theirs[0].user) if theirs else "")


def _cancel_outdated(term: CourseTerm, week: Week) -> None:
    unsent = Message.objects.filter(student__term=term, status__in=UNSENT).exclude(batch="")
    if week.problem or not unsent.exists():
        return
    risks = {row["id"]: row["risk"] for row in week.rows()}
    written = FollowUp.objects.filter(message__in=unsent, week=week.number).values_list("pk", "risk")
    better = [key for key, then in written if then and has_risen(then, risks.get(key, then))]
    outbox.cancel(unsent if week.is_over else unsent.none(), "The term is over.")
    outbox.cancel(unsent.filter(note__week__gt=week.number or 0), "Its list was withdrawn.")
    outbox.cancel(unsent.exclude(student__in=risks), "They are no longer in the class.")
    outbox.cancel(unsent.filter(student__in=better), "A correction has lowered their risk.")


def _still_holds(drafted: Mapping[str, Any], letter: Letter, week: int, kept: set[str]) -> bool:
    is_corrected = drafted["week"] == week and has_risen(drafted["risk"], letter.case.row["risk"])
    is_withdrawn = drafted["week"] > week or not kept.issuperset(drafted["uploads"].split())
    return drafted["seen"] == letter.seen and not (is_corrected or is_withdrawn)


def _write(scope: TermScope, week: Week, letter: Letter, form: LetterForm, batch: str) -> None:
    outbox.cancel(letter.student.mail.filter(Q(status=Status.FAILED) | ~Q(problem="")).exclude(batch=""))
    message = outbox.add(
        letter.to,
        " ".join(form.cleaned_data["subject"].split()),
        form.cleaned_data["body"].replace("\r\n", "\n"),
        send=can_send(scope.term),
        student=letter.student,
        batch=batch,
        sender_name=str(scope.member),
        reply_to=address_of(letter.replies_to.user),
    )
    state: str = ContactState.CONTACTED
    if form.cleaned_data["reason"] == Reason.IMPROVED:
        # Good news awaits no reply. It settles a student who was waiting, and changes nothing for another.
        state = ContactState.RESOLVED if letter.case.is_back or letter.case.group in OFFERED else ""
    notes.record(letter.student, scope.member, week.number, letter.case, {"state": state, "message": message})
