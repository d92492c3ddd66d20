"""When attempts were made, which weeks that makes, and which of them belong to another term."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from forewarn.arrays import BoolArray, FloatArray
from forewarn.readers.cells.times import day_number, day_text, read_day
from forewarn.readers.findings import Log
from forewarn.readers.notices import Notice
from forewarn.readers.plan.entries import Entry
from forewarn.readers.platforms.assessment import Assessment

# In days: how long a class takes to arrive, a pause between two classes, and how early or late work can be.
ARRIVAL, PAUSE, EARLY, LATE = 28, 45, 14, 90
MONTH, YEAR = 27, 366
_ORDERS = ("day first", "month first")


def settle_dates(works: list[Assessment], log: Log) -> list[Assessment]:
    """Decide whether 4/8 is day first: by the settings, by a date such as 4/13, or by asking."""
    doubtful, evidence = [], set()
    for work in works:
        time, unread = work.attempts.time, np.isnan(work.attempts.time).sum(axis=1)
        if unread[0] != unread[1]:
            evidence.add(int(unread.argmin()))
        elif not np.array_equal(time[0], time[1], equal_nan=True):
            doubtful.append(work)
    order = 0
    if log.config.dates is not None:
        order = _ORDERS.index(log.config.dates)
    elif len(evidence) == 1:
        order = evidence.pop()
    elif doubtful:
        order = int(_spans(np.concatenate([work.attempts.time for work in works], axis=1)).argmin())
        # Read the wrong way, attempts on consecutive days lie a month apart.
        apart = any(np.ptp(_spans(work.attempts.time)) >= MONTH for work in doubtful)
        if not apart and sum(not math.isnan(work.date) for work in works) > 1:
            options = {said: {"dates": said} for said in _ORDERS}
            log.ask(doubtful[0].file, Notice("date_order"), options, _ORDERS[order])

    def settled(work: Assessment) -> Assessment:
        unread = np.isnan(work.attempts.time).sum(axis=1)
        time = work.attempts.time[order if unread[0] == unread[1] else unread.argmin()]
        return replace(work, attempts=replace(work.attempts, time=np.broadcast_to(time, (2, len(time)))))

    return [settled(work) for work in works]


def _spans(times: FloatArray) -> FloatArray:
    return np.asarray(np.nanmax(times, axis=1) - np.nanmin(times, axis=1))


def weeks_by_date(
    entries: list[Entry], named: dict[Entry, int], stated: dict[Entry, int], log: Log, *, alone: bool
) -> dict[Entry, int]:
    """The weeks that names gave, with those of dated work. Dates outrank numbers that they contradict."""
    dates = {entry: entry.work.date for entry in entries if not math.isnan(entry.work.date) and entry.held}
    dated = sorted(dates, key=dates.__getitem__)
    if log.config.start is not None:
        start = day_number(log.config.start)
        return named | {entry: max(1, int(entry.work.date - start) // 7 + 1) for entry in dated}
    both = named | stated
    in_order = [entry for entry in dated if entry in both and (log.config.saved_week or entry not in stated)]
    contradicted = any(both[a] > both[b] and b.work.date - a.work.date > 2 for a, b in pairwise(in_order))
    # A number that all the names share is the course's.
    contradicted |= (
        len(in_order) > 2 and len({both[entry] for entry in in_order}) == 1 and _span(in_order) > 10
    )
    # A few numbered tests among many dated quizzes are not the weekly series.
    incidental = 2 * len(in_order) < len(dated) and all(entry in dates or not entry.held for entry in named)
    if contradicted or (incidental and not any(entry.title.names_week for entry in in_order)):
        named = {entry: week for entry, week in named.items() if entry not in in_order or entry.work.week}
    weeks = {entry: week for entry, week in (named | stated).items() if entry in dates}
    # With nothing to count from, a lone dated midterm must not become week 1 of a numbered series.
    if not weeks and not (alone and len(dated) > sum(entry.held for entry in named | stated)):
        return named
    anchors = [entry for entry in dated if entry in weeks]
    for entry in (entry for entry in dated if entry not in weeks):
        date = dates[entry]
        earlier = [other for other in dated if other in weeks and dates[other] <= date]
        later = next((other for other in anchors if dates[other] > date), None)
        if earlier:
            since = next(other for other in earlier if weeks[other] == weeks[earlier[-1]])
            week = weeks[since] + round((date - since.work.date) / 7)
            weeks[entry] = week if later is None else min(week, weeks[later])
        else:
            weeks[entry] = 1 if later is None else max(1, weeks[later] - round((later.work.date - date) / 7))
    return named | weeks


def _span(dated: list[Entry]) -> float:
    return dated[-1].work.date - dated[0].work.date


def weeks_by_heading(entries: list[Entry], log: Log) -> dict[Entry, int]:
    """The weeks of columns that are mostly headed by dates, such as "8 Sep", counted from the earliest."""
    headed = [entry for entry in entries if entry.work.is_column and entry.title.day]
    readings = np.array([read_day(entry.title.day) for entry in headed]).reshape(-1, 2).T
    if log.config.dates is not None:
        readings = readings[[_ORDERS.index(log.config.dates)]]
    options = [_since_first(days) for days in readings if len(days) and not np.isnan(days).any()]
    if not options or 2 * len(headed) <= sum(entry.kind == "check" for entry in entries):
        return {}
    # A day's grace keeps a quiz that was held a day early in its week.
    return {entry: int(day + 1) // 7 + 1 for entry, day in zip(headed, min(options, key=max), strict=True)}


def _since_first(days: FloatArray) -> FloatArray:
    """Headings seldom have a year, so the term is taken to start after the longest pause in a year."""
    ordered = np.sort(days)
    first = ordered[np.diff(ordered, prepend=ordered[-1] - YEAR).argmax()]
    return np.asarray((days - first) % YEAR)


def within_term(works: list[Assessment], start: float, end: float, log: Log) -> list[Assessment]:
    """Leave out the attempts that a reused quiz still holds from another term."""
    reports, config = _dated_reports(works), log.config
    times, file = np.concatenate([work.time for work in reports]), reports[0].file
    if first := config.attempts_from or config.start:
        start = day_number(first) - (0 if config.attempts_from else 7)
    else:
        _confirm("old_attempts", "attempts_from", start, np.nanmin(times), times < start, file, log)
    if last := config.attempts_until or config.end:
        end = day_number(last) + (1 if config.attempts_until else 8)
    elif config.start:
        end = max(end, start + 300)
    else:
        _confirm("late_attempts", "attempts_until", end, np.nanmax(times) + YEAR, times > end, file, log)
    outside = {work: (work.time < start) | (work.time > end) for work in reports}
    return [work.without(outside[work], "other_term") if work in outside else work for work in works]


def _confirm(code: str, key: str, day: float, beyond: float, outside: BoolArray, file: str, log: Log) -> None:
    if outside.any():
        notice = Notice(code, {"number": int(outside.sum()), "day": day_text(day)})
        options = {"yes": {key: day_text(day)}, "no": {key: day_text(beyond)}}
        log.ask(file, notice, options, "yes", typed=[(key,)])


def _dated_reports(works: list[Assessment]) -> list[Assessment]:
    return [work for work in works if not work.is_column and not np.isnan(work.date)]


def term_span(works: list[Assessment], listed: BoolArray) -> tuple[float, float] | None:
    """From when the latest class arrived until well after its last quiz.

    A class shows as many students making their first attempt at any quiz. Those who turn up only for the
    exam start no new term, since more of the earlier students are still at work beside them.
    """
    if not (reports := _dated_reports(works)):
        return None
    arrived, last_seen = np.full(len(listed), np.inf), np.full(len(listed), -np.inf)
    for work in reports:
        np.fmin.at(arrived, work.student, work.time)
        np.fmax.at(last_seen, work.student, work.time)
    counted = np.isfinite(arrived)
    counted &= listed if (counted & listed).any() else True
    days = np.sort(arrived[counted])
    arrivals = np.searchsorted(days, days + ARRIVAL) - np.arange(len(days))
    busy = days[arrivals >= min(arrivals.max(), max(3, arrivals.max() / 5))]
    starts = busy[np.diff(busy, prepend=-np.inf) > PAUSE] - EARLY
    start = next(
        float(start)
        for start in starts[::-1]
        if start == starts[0]
        or (last_seen[counted & (arrived < start)] >= start).sum() < (days >= start).sum()
    )
    in_class = (arrived >= start) & (arrived <= busy[-1] + ARRIVAL)
    times = [work.time[in_class[work.student] & ~np.isnan(work.time)] for work in reports]
    return math.floor(start), max(float(np.median(each)) for each in times if len(each)) + LATE
