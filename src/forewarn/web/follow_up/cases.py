"""The students whom a member of staff may see, each with their follow-up."""

from forewarn.web.courses.access import TermScope, staff_of
from forewarn.web.courses.models import Plan
from forewarn.web.follow_up import groups
from forewarn.web.follow_up.groups import Case
from forewarn.web.follow_up.models import FollowUp
from forewarn.web.lists.week import Week


def cases_of(scope: TermScope, week: Week) -> list[Case]:
    """Their students, highest risk first. The groups are drawn up for the whole class."""
    follow_ups = FollowUp.objects.filter(student__term=scope.term).in_bulk()
    capacity = Plan.of(scope.term).capacity
    everyone = groups.cases(week.rows(), week.number or 0, follow_ups, capacity, is_over=week.is_over)
    theirs = [case for case in everyone if scope.sees(case.row["section"])]
    groups.assign_owners(theirs, staff_of(scope.term))
    return theirs
