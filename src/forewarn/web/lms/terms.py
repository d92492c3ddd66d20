"""When a term is expected to be over."""

from datetime import date, timedelta

from forewarn.web.courses.models import CourseTerm

# The length of a term that states none.
USUAL_WEEKS = 26


def planned_end(term: CourseTerm) -> date:
    return term.start + timedelta(weeks=term.weeks or USUAL_WEEKS)
