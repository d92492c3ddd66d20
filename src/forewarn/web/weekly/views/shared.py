"""What the week's pages have in common."""

from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from forewarn.report import Report
from forewarn.web.access import TermScope, View, term_view
from forewarn.web.models import Membership
from forewarn.web.weekly import analysis, cache, follow_up
from forewarn.web.weekly.follow_up import Case
from forewarn.web.weekly.models import FollowUp, Plan


class NoList(Exception):
    """The term has no list, and its front page says why."""


@dataclass(frozen=True)
class Desk:
    """The week as one member of staff sees it."""

    scope: TermScope
    week: analysis.Week
    is_current: bool = True

    @classmethod
    def of(cls, scope: TermScope) -> "Desk":
        return cls(scope, *cache.fetch(scope.term, analysis.this_week))

    @property
    def report(self) -> Report:
        if self.week.report is None:
            raise NoList
        return analysis.limited(self.week.report, self.scope.sections)

    def cases(self, *columns: str) -> list[Case]:
        """Their students, highest risk first. The groups are drawn up for the whole class."""
        if self.week.report is None:
            return []
        term = self.scope.term
        follow_ups = FollowUp.objects.filter(student__term=term).in_bulk()
        rows, capacity = self.week.rows(*columns), Plan.of(term).capacity
        everyone = follow_up.cases(rows, self.week.report.week, follow_ups, capacity)
        theirs = [case for case in everyone if self.scope.sees(case.row["section"])]
        follow_up.assign_owners(theirs, staff_of(self.scope))
        return theirs


def staff_of(scope: TermScope) -> list[Membership]:
    return list(scope.course.staff.select_related("user").order_by("user__first_name", "pk"))


def week_view(view: View) -> View:
    """A `term_view`, open to tutors, that leads to the front page while there is no list."""

    @wraps(view)
    def listed(request: HttpRequest, scope: TermScope, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, scope, **kwargs)
        except NoList:
            return redirect("weekly:front", scope.term.pk)

    return term_view(tutors=True)(listed)
