"""The wording of the messages that staff send to students."""

from collections.abc import Iterable, Mapping
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from forewarn.language import speaking
from forewarn.report import Draft, Report, Template, draft_for
from forewarn.report.messages import reason_for
from forewarn.report.wording import WORDINGS, Reason, as_template
from forewarn.web.courses.access import TermScope
from forewarn.web.courses.models import CourseTerm, Plan, Student
from forewarn.web.follow_up.models import Draw, contacts
from forewarn.web.lists.week import Week
from forewarn.web.practice import progress

# The field of `Plan` that holds a course's own wording for each reason.
FIELDS = {
    Reason.STRUGGLING: "message",
    Reason.ABSENT: "absent_message",
    Reason.NO_WORK: "no_work_message",
    Reason.IMPROVED: "improved_message",
    Reason.REMINDER: "reminder_message",
}


def wordings_of(plan: Plan) -> dict[Reason, Template]:
    own = {reason: getattr(plan, field) for reason, field in FIELDS.items()}
    with speaking(plan.term.course.language):
        return {r: Template.parse(text) if text else as_template(WORDINGS[r]) for r, text in own.items()}


def reasons_for(term: CourseTerm, week: Week, *, for_absence: bool = False) -> dict[int, Reason]:
    """Give each student's reason, by id. One who was contacted before gets a reminder, or else good news.

    A message `for_absence` is about a quiz that staff have picked, and so has something new to say.
    """
    is_earlier = Q(week__lt=week.number or 0) | Q(written__lt=timezone.now() - timedelta(days=1))
    contacted = contacts().filter(is_earlier, student__term=term).values_list("student", flat=True)
    # Good news offers no help, so it cannot stand for a place that was won by lot.
    won = Draw.objects.filter(student__term=term, offered=True).exclude(student__in=contacted)
    owed = {key: {"was_flagged": False} for key in won.values_list("student", flat=True)}
    reasons = {row["id"]: reason_for(row | owed.get(row["id"], {})) for row in week.rows("states")}
    if for_absence:
        return {key: own if own == Reason.NO_WORK else Reason.ABSENT for key, own in reasons.items()}
    return reasons | {key: Reason.REMINDER for key in contacted if reasons.get(key) != Reason.IMPROVED}


def drafts_for(
    scope: TermScope, report: Report, students: Iterable[Student], site: str, reasons: Mapping[int, Reason]
) -> dict[int, Draft]:
    """Draft a message to each student, by id, in the wording for their reason."""
    students, wordings = list(students), wordings_of(Plan.of(scope.term))
    steps = progress.for_messages(scope.term, students, site)
    with speaking(scope.term.course.language):
        return {
            student.pk: draft_for(
                report,
                student.label,
                dict.fromkeys(Reason, wordings[reasons[student.pk]]),
                sender=str(scope.member),
                practice=steps[student.pk],
            )
            for student in students
        }
