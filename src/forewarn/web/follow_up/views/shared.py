"""What the follow-up pages have in common."""

from forewarn.web.courses.access import TermScope
from forewarn.web.courses.models import Membership, Plan
from forewarn.web.follow_up import groups
from forewarn.web.follow_up.groups import Case
from forewarn.web.follow_up.models import FollowUp
from forewarn.web.lists.views.shared import Desk


def staff_of(scope: TermScope) -> list[Membership]:
    return list(scope.course.staff.select_related("user").order_by("user__first_name", "pk"))


def cases_of(desk: Desk, *columns: str) -> list[Case]:
    """Their students, highest risk first. The groups are drawn up for the whole class."""
    if desk.week.report is None:
        return []
    term = desk.scope.term
    follow_ups = FollowUp.objects.filter(student__term=term).in_bulk()
    rows, capacity = desk.week.rows(*columns), Plan.of(term).capacity
    everyone = groups.cases(rows, desk.week.report.week, follow_ups, capacity)
    theirs = [case for case in everyone if desk.scope.sees(case.row["section"])]
    groups.assign_owners(theirs, staff_of(desk.scope))
    return theirs
