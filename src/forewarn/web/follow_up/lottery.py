"""Drawing lots for the week's last places, and keeping the record."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import polars as pl
from django.utils.crypto import salted_hmac

from forewarn.evaluation.effects import detectable
from forewarn.report.lots import sure_places
from forewarn.term import LOTTERY_SCHEMA, Term
from forewarn.web.courses.locks import holding
from forewarn.web.courses.models import CourseTerm, Plan, Student
from forewarn.web.follow_up import groups
from forewarn.web.follow_up.cases import whole_class
from forewarn.web.follow_up.models import ContactState, Draw, Lottery, contacts
from forewarn.web.lists import issued
from forewarn.web.lists.week import Week
from forewarn.web.uploads.models import Upload

# What the outlook assumes: the share of a class whose risk is above its average, a term's length, and the
# SD of marks out of 100, and of failing, among students at equal risk.
IN_NEED, WEEKS, MARK_SPREAD, FAIL_SPREAD = 1 / 3, 12, 13, 0.47
LEAST_DRAWN = 10
# The share of a week's places that is left by the top of the list and by the students who come back. It was
# fitted to simulated terms (`python -m benchmarks.draws`), and depends little on how many of them reply.
LEFT_TO_DRAW = 0.4


@dataclass(frozen=True)
class Outlook:
    """How many students a term may draw, and the least effects that it could then detect."""

    students: int
    marks: float
    fail_rate: float


def outlook(students: int, capacity: int, weeks_left: int, drawn: int | None = None) -> Outlook | None:
    """What a class could show, or None if too few would be drawn to show anything.

    `drawn` counts the lots so far, and is None until staff have contacted anybody: the first draw then has
    half of the places.
    """
    need, sure = round(students * IN_NEED), sure_places(capacity)
    weekly = capacity * LEFT_TO_DRAW
    places = capacity - sure + weekly * (weeks_left - 1) if drawn is None else weekly * weeks_left
    drawn = max(min(need - sure, (drawn or 0) + round(2 * places)), drawn or 0)
    if need <= capacity or drawn < LEAST_DRAWN:
        return None
    return Outlook(drawn, detectable(drawn, MARK_SPREAD), detectable(drawn, FAIL_SPREAD))


def is_on(term: CourseTerm) -> bool:
    return Lottery.objects.filter(term=term).exists()


def draw(term: CourseTerm, week: Week) -> None:
    """Draw the week's lots, unless they have been drawn.

    The lots come from the server's secret. So nobody can foresee them, or change them by drawing again.
    """
    if not (is_on(term) and Plan.of(term).capacity and week.number):
        return
    with holding(term):
        everyone, present = whole_class(term, week), set(term.students.values_list("pk", flat=True))
        if any(case.draw and case.draw.week == week.number for case in everyone):
            return
        pool, places = entrants([case for case in everyone if case.row["id"] in present])
        risks = {case.row["id"]: case.row["risk"] for case in pool}
        lots = {key: salted_hmac("lot", f"{week.number} {key}", algorithm="sha256").digest() for key in risks}
        winners = sorted(lots, key=lots.__getitem__)[:places]
        Draw.objects.bulk_create(
            Draw(student_id=key, week=week.number, risk=risk, offered=key in winners)
            for key, risk in risks.items()
        )


def redraw_if_mistaken(term: CourseTerm, week: Week) -> None:
    """Draw again if the week's corrected marks show that most of those drawn were never in need.

    Once any of them has been contacted, the draw stands.
    """
    drawn = Draw.objects.filter(student__term=term, week=week.number or 0)
    then = dict(drawn.values_list("student", "risk"))
    if not then or week.is_over or not (is_on(term) and Plan.of(term).capacity):
        return
    now = {row["id"]: row["risk"] for row in week.rows()}
    average, present = fmean(now.values()), then.keys() & now.keys()
    mistaken = sum(now[key] <= average and groups.has_risen(then[key], now[key]) for key in present)
    with holding(term):
        if 2 * mistaken > len(present) and not contacts().filter(student__in=present):
            drawn.filter(student__in=present).delete()
            draw(term, week)


def entrants(everyone: Sequence[groups.Case]) -> tuple[list[groups.Case], int]:
    """Give the next students in need, two for each place that is left, and the number of those places.

    Those in need have a risk above the class's average. If there is a place for each, nothing is drawn.
    """
    total = sum(case.row["risk"] for case in everyone)
    waiting = [case for case in everyone if case.row["risk"] > total / len(everyone) and _may_draw(case)]
    places = sum(case.group in groups.OFFERED for case in waiting)
    return ([], 0) if places == len(waiting) else (waiting[: 2 * places], places)


def with_draws(term: CourseTerm, marks: Term) -> Term:
    """The term with its draws, and those of an uploaded lottery.csv.

    Students who have left stay in. Those who came only with an upload that is undone, or are only on lists
    that are withdrawn, were never in the class.
    """
    draws = Draw.objects.filter(student__term=term)
    columns = ("student__label", "week", "risk", "offered")
    listed = set[str]().union(*issued.in_force(term).values_list("risks", flat=True))
    origins = draws.values_list("student", "student__label", "student__imported__upload__status")
    strangers = {
        label for key, label, status in origins if status == Upload.Status.UNDONE or str(key) not in listed
    } - set(marks.roster["student"])
    rows = [row for row in draws.values_list(*columns) if row[0] not in strangers]
    both = pl.concat([pl.DataFrame(rows, LOTTERY_SCHEMA, orient="row"), marks.lottery])
    return replace(marks, lottery=both.unique("student", keep="first").sort("student"))


def merge_students(kept: Student, duplicate: Student) -> None:
    """Of two lots for one person the first stands. To keep the better one would bias the comparison."""
    for later in Draw.objects.filter(student__in=[kept, duplicate]).order_by("pk")[1:]:
        later.delete()


def _may_draw(case: groups.Case) -> bool:
    """Whether nothing has settled yet that the student gets a place, or needs none."""
    follow_up = None if case.is_withdrawn else case.follow_up
    is_taken_up = follow_up and (follow_up.owner_id or follow_up.state != ContactState.TO_CONTACT)
    return not (case.draw or case.has_place or is_taken_up or case.row["check_enrolment"])
