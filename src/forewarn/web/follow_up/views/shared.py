"""What the follow-up pages have in common."""

from forewarn.web.courses.access import staff_of
from forewarn.web.courses.models import Plan
from forewarn.web.follow_up import groups
from forewarn.web.follow_up.groups import Case
from forewarn.web.follow_up.models import FollowUp
from forewarn.web.lists.views.shared import Desk


def cases_of(desk: Desk, *columns: str) -> list[Case]:
    """Their students, highest risk first. The groups are drawn up for the whole class."""
    if desk.week.report is None:
        return []
    term = desk.scope.term
    follow_ups = FollowUp.objects.filter(student__term=term).in_bulk()
    rows, capacity = desk.week.rows(*columns), Plan.of(term).capacity
    everyone = groups.cases(rows, desk.week.report.week, follow_ups, capacity)
    theirs = [case for case in everyone if desk.scope.sees(case.row["section"])]
    groups.assign_owners(theirs, staff_of(term))
    return theirs
