"""When attempts were made, and which of them belong to another term."""

from dataclasses import replace

import numpy as np

from forewarn.arrays import BoolArray, FloatArray
from forewarn.readers.cells.times import day_number, day_text, read_day
from forewarn.readers.findings import Log
from forewarn.readers.platforms.assessment import Assessment
from forewarn.words import count

# In days: how long a class takes to arrive, a pause between two classes, and how early or late work can be.
ARRIVAL, PAUSE, EARLY, LATE = 28, 45, 14, 90
YEAR = 366


def settle_dates(works: list[Assessment], log: Log) -> list[Assessment]:
    """Decide whether 4/8 is day first: by the settings, by a date such as 4/13, or by the shorter term."""
    open_to_doubt, evidence = [], set()
    for work in works:
        unread = np.isnan(work.attempts.time).sum(axis=1)
        if unread[0] != unread[1]:
            evidence.add(int(unread.argmin()))
        elif not np.array_equal(work.time, work.attempts.time[1], equal_nan=True):
            open_to_doubt.append(work)
    order = 0
    if log.config.dates is not None:
        order = int(log.config.dates == "month first")
    elif len(evidence) == 1:
        order = evidence.pop()
    elif open_to_doubt:
        times = np.concatenate([work.attempts.time for work in works], axis=1)
        spans = np.nanmax(times, axis=1) - np.nanmin(times, axis=1)
        order = int(spans.argmin())
        if spans.max() > 1:
            said = ("day first", "month first")
            wording = f"dates such as 4/8 were read {said[order]}, the closer reading. Is that right?"
            log.ask(open_to_doubt[0].file, wording, ("dates",), said[order], candidates=said)

    def settled(work: Assessment) -> Assessment:
        unread = np.isnan(work.attempts.time).sum(axis=1)
        time = work.attempts.time[order if unread[0] == unread[1] else unread.argmin()]
        return replace(work, attempts=replace(work.attempts, time=np.broadcast_to(time, (2, len(time)))))

    return [settled(work) for work in works]


def weeks_by_heading(works: list[Assessment], log: Log) -> dict[Assessment, int]:
    """The weeks of columns that are headed by dates, such as "8 Sep", counted from the earliest."""
    readings = np.array([read_day(work.named.day) for work in works]).reshape(-1, 2).T
    if log.config.dates is not None:
        readings = readings[[int(log.config.dates == "month first")]]
    options = [_since_first(days) for days in readings if len(days) and not np.isnan(days).any()]
    if not options:
        return {}
    # A day's grace keeps a quiz that was held a day early in its week.
    return {work: int(day + 1) // 7 + 1 for work, day in zip(works, min(options, key=max), strict=True)}


def _since_first(days: FloatArray) -> FloatArray:
    """Headings seldom have a year, so the term is taken to start after the longest pause in a year."""
    ordered = np.sort(days)
    first = ordered[np.diff(ordered, prepend=ordered[-1] - YEAR).argmax()]
    return np.asarray((days - first) % YEAR)


def within_term(works: list[Assessment], listed: BoolArray, log: Log) -> list[Assessment]:
    """Leave out the attempts that a reused quiz still holds from another term."""
    reports = [work for work in works if not work.is_column and not np.isnan(work.date)]
    if not reports:
        return works
    start, end = _term_span(reports, listed)
    if log.config.start is not None:
        start, end = day_number(log.config.start) - 7, max(end, day_number(log.config.start) + 300)
    if log.config.end is not None:
        end = day_number(log.config.end) + 8
    reason = f"dated outside this term ({day_text(start)} to {day_text(end)})"
    outside = {work: (work.time < start) | (work.time > end) for work in reports}
    if total := sum(int(rows.sum()) for rows in outside.values()):
        log.notes.append(f"Left out {count(total, 'attempt')} {reason}. To change that, set start and end.")
    return [work.without(outside[work], reason) if work in outside else work for work in works]


def _term_span(reports: list[Assessment], listed: BoolArray) -> tuple[float, float]:
    """From when the latest class arrived until well after its last quiz.

    A class shows as many students making their first attempt at any quiz. Those who turn up only for the
    exam start no new term, since more of the earlier students are still at work beside them.
    """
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
    return start, max(float(np.median(each)) for each in times if len(each)) + LATE
