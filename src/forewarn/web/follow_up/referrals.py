"""The students who are referred to support staff, and their visits."""

from datetime import date, datetime, time

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from forewarn.web.courses.locks import holding
from forewarn.web.courses.models import Membership, Student
from forewarn.web.follow_up.models import FollowUp, Note, Outcome
from forewarn.web.lists.models import Basis


def referred_to(member: Membership) -> QuerySet[Student]:
    """A referral ends with its term, or once its student has left. It is now the week after the list's."""
    listed = Subquery(Basis.objects.filter(term=OuterRef("term")).values("week"))
    is_enrolled = Q(left_week=None) | Q(left_week__gt=Coalesce(listed, 0) + 1)
    referred = Student.objects.filter(is_enrolled, follow_up__referred_to=member)
    return referred.exclude(term__plan__finished=True)


def visits(member: Membership) -> QuerySet[Note]:
    return Note.objects.filter(user=member.user_id, outcome=Outcome.ATTENDED, state="", text="")


def set_attendance(student: Student, member: Membership, day: date, attended: bool) -> None:
    """Record a visit, once for each day, or take one back."""
    with holding(student.term, student):
        recorded = visits(member).filter(student=student, written__date=day)
        if not attended:
            recorded.delete()
        elif not recorded:
            noon = timezone.make_aware(datetime.combine(day, time(12)))
            written = timezone.now() if day == timezone.localdate() else noon
            student.notes.create(
                author=str(member), user=member.user, outcome=Outcome.ATTENDED, written=written
            )
        latest = student.notes.exclude(outcome="").values_list("outcome", flat=True).first()
        # A visit that is entered late may be dated before the referral.
        is_visit_news = attended and latest == Outcome.REFERRED
        FollowUp.objects.filter(student=student).update(
            outcome=Outcome.ATTENDED if is_visit_news else latest or "", before=None
        )
