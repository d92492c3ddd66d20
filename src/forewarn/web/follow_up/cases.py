"""The students whom a member of staff may see, each with their follow-up."""

from collections import defaultdict
from collections.abc import Mapping

from django.db.models import Exists, OuterRef, Q
from django.utils.timezone import localdate

from forewarn.web.courses.access import TermScope, staff_of
from forewarn.web.courses.models import CourseTerm, Plan
from forewarn.web.follow_up import groups
from forewarn.web.follow_up.groups import Case
from forewarn.web.follow_up.models import ContactState, Draw, FollowUp, Lottery, Note, Outcome, contacts
from forewarn.web.lists.week import Week
from forewarn.web.practice import progress


def cases_of(scope: TermScope, week: Week) -> list[Case]:
    """Their students, highest risk first. The groups are drawn up for the whole class."""
    theirs = [case for case in whole_class(scope.term, week) if scope.sees(case.row["section"])]
    groups.assign_owners(theirs, staff_of(scope.term))
    return theirs


def whole_class(term: CourseTerm, week: Week) -> list[Case]:
    follow_ups = FollowUp.objects.filter(student__term=term).select_related("message").in_bulk()
    silent = {key: each.since for key, each in follow_ups.items() if each.is_awaited}
    practice = progress.since(silent)
    return groups.cases(
        week.rows(),
        week.number or 0,
        follow_ups,
        Plan.of(term).capacity,
        is_over=week.is_over,
        draws={draw.student_id: draw for draw in Draw.objects.filter(student__term=term)},
        by_lot=Lottery.objects.filter(term=term).exists(),
        practising={key for key, found in practice.items() if found.is_active},
        reminded=_reminded(term, practice),
    )


def _reminded(term: CourseTerm, practice: Mapping[int, progress.Progress]) -> set[int]:
    """Give those of these students who have left two contacts unanswered, a week or more apart.

    Practice answers the contacts before it, and resolving a student settles them.
    """
    later = Note.objects.filter(student=OuterRef("student"), written__gt=OuterRef("written"))
    answers = later.filter(~Q(outcome__in=["", Outcome.NO_REPLY]) | Q(state=ContactState.RESOLVED))
    ignored = contacts().filter(~Exists(answers), student__term=term, outcome=Outcome.NO_REPLY)
    days = defaultdict(list)
    for key, written in ignored.values_list("student", "written"):
        if key in practice and written >= (practice[key].last or written):
            days[key].append(localdate(written))
    return {key for key, each in days.items() if max(each) - min(each) >= groups.PATIENCE}
