"""The week of each piece of work, and whether it has closed, from the platform's dates."""

from collections import Counter
from dataclasses import replace
from statistics import median, median_low

from forewarn.connectors.course import Assessment, Course
from forewarn.readers.cells.titles import read_title
from forewarn.readers.platforms.pulled import TOTAL

HOUR, DAY, WEEK = 3600, 86_400, 7 * 86_400
# Noon, UTC, on the first Monday of 1970. Sunday has then ended in every time zone.
MONDAY_NOON = 4 * DAY + 12 * HOUR
# In weeks: how long after the course's start its first work can be, and how late a class can hand in.
LEAD, LATE = 4, 3
# A deadline that more pieces of work than this share, and most of them, is only the end of term.
SHARED = 3


def with_weeks(course: Course, now: float) -> Course:
    """Work belongs to the week of its deadline or, with none, to that in which most handed it in."""
    dues = Counter(work.due // DAY for work in course.works if work.due)
    ends = {day for day, works in dues.items() if works > max(SHARED, dues.total() / 2)}
    works = [replace(w, due=None) if _is_no_deadline(w, ends) else w for w in course.works]
    edge = _edge(course.start)
    weeks = {
        work.id: int((time - edge) // WEEK)
        for work in works
        if work.id != TOTAL and (time := work.due or _handed_in(work))
    }
    named = {w.id: title.numbers[0] for w in works if (title := read_title(w.title)).names_week}
    held = sorted(weeks[work.id] for work in works if work.id in weeks and work.done_by)
    if offsets := [weeks[key] - week for key, week in named.items() if key in weeks]:
        before = median_low(offsets)
    else:
        start = round((course.start - edge) / WEEK - 0.3) if course.start else None
        before = _first_week(start, held or sorted(weeks.values())) - 1
    # The readers place work that names its own week.
    weeks = {key: max(week - before, 1) for key, week in weeks.items() if key not in named}
    return replace(course, works=[_placed(work, weeks.get(work.id), now) for work in works])


def with_known_weeks(course: Course, before: Course) -> Course:
    """Marked work keeps its week once the platform no longer gives its dates."""
    works = [
        replace(work, week=before.work(work.id).week)
        if work.done_by and not (work.week or work.due or _handed_in(work))
        else work
        for work in course.works
    ]
    return replace(course, works=works)


def _edge(start: float | None) -> float:
    """A moment at which one week turns into the next. A start at midnight on a Monday shows the time zone."""
    if start and (MONDAY_NOON - start) % WEEK <= DAY + 2 * HOUR:
        # Summer time moves a deadline at midnight by an hour.
        return start + 2 * HOUR
    return MONDAY_NOON


def _first_week(start: int | None, weeks: list[int]) -> int:
    """A course's start is often only the day on which it was made, so the work has to bear it out."""
    after = [week for week in weeks if start is not None and week >= start]
    if start is not None and 2 * len(after) > len(weeks) and after[0] - start < LEAD:
        return start
    return min(weeks, default=0)


def _is_no_deadline(work: Assessment, ends: set[float]) -> bool:
    """A course that was copied may still have last year's deadlines."""
    due = work.due or 0
    return due // DAY in ends or (_handed_in(work) or 0) > due + (LATE if work.is_online else 26) * WEEK


def _handed_in(work: Assessment) -> float | None:
    times = [mark.time for mark in work.marks if mark.time and (mark.attempt or 1) == 1]
    return median(times) if times else None


def _placed(work: Assessment, week: int | None, now: float) -> Assessment:
    """Work on paper may be half marked, so its deadline does not make its blanks absences."""
    work = replace(work, week=week)
    if work.due and (work.due > now or work.is_online):
        return replace(work, state="open" if work.due > now else "closed")
    is_active = work.id != TOTAL and any(now - (mark.time or 0) < WEEK for mark in work.marks)
    return replace(work, state="active" if is_active else "")
