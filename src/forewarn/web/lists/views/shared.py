"""What the week's pages have in common."""

from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from forewarn.report import Report
from forewarn.web.courses.access import TermScope, View, term_view
from forewarn.web.lists import analysis, cache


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


def week_view(view: View) -> View:
    """A `term_view`, open to tutors, that leads to the front page while there is no list."""

    @wraps(view)
    def listed(request: HttpRequest, scope: TermScope, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, scope, **kwargs)
        except NoList:
            return redirect("front", scope.term.pk)

    return term_view(tutors=True)(listed)
