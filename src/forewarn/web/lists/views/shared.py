"""What the week's pages have in common."""

from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from forewarn.web.courses.access import TermScope, View, term_view
from forewarn.web.lists.analysis import this_week, version_of
from forewarn.web.lists.week import NoList, Week


def week_of(scope: TermScope) -> Week:
    """The term's week. It never waits: if the week is not ready, the page reloads itself."""
    return this_week.get_or_recent(scope.term, version_of(scope.term))[0]


def week_view(view: View) -> View:
    """A `term_view`, open to tutors, that leads to the front page while there is no list."""

    @wraps(view)
    def listed(request: HttpRequest, scope: TermScope, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, scope, **kwargs)
        except NoList:
            return redirect("front", scope.term.pk)

    return term_view(tutors=True)(listed)
