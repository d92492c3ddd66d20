"""When attempts were made, and which of them belong to another term."""

from dataclasses import replace

import numpy as np

from forewarn.arrays import BoolArray, FloatArray
from forewarn.readers.findings import Log
from forewarn.readers.times import day_number, day_text
from forewarn.readers.work import Work
from forewarn.words import count

# In days: a pause that separates two runs of a quiz, and how early or late an attempt can still count.
PAUSE, EARLY, LATE = 60, 30, 90


def settle_dates(works: list[Work], log: Log) -> list[Work]:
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

    def settled(work: Work) -> Work:
        unread = np.isnan(work.attempts.time).sum(axis=1)
        time = work.attempts.time[order if unread[0] == unread[1] else unread.argmin()]
        return replace(work, attempts=replace(work.attempts, time=np.broadcast_to(time, (2, len(time)))))

    return [settled(work) for work in works]


def within_term(works: list[Work], log: Log) -> list[Work]:
    """Leave out the attempts that a reused quiz still holds from another term."""
    reports = [work for work in works if not work.is_column and not np.isnan(work.date)]
    if not reports:
        return works
    start, end = _term_span(reports)
    if log.config.start is not None:
        start, end = day_number(log.config.start) - 7, max(end, day_number(log.config.start) + 300)
    if log.config.end is not None:
        end = day_number(log.config.end) + 8
    reason = f"dated outside this term ({day_text(start)} to {day_text(end)})"
    outside = {work: (work.time < start) | (work.time > end) for work in reports}
    if total := sum(int(rows.sum()) for rows in outside.values()):
        log.notes.append(f"Left out {count(total, 'attempt')} {reason}. To change that, set start and end.")
    return [work.without(outside[work], reason) if work in outside else work for work in works]


def _term_span(reports: list[Work]) -> tuple[float, float]:
    """From the newest run of a quiz, back through the runs that are close to it or have the same students."""
    runs = []
    for work in reports:
        rows = _latest_run(work.time)
        times = np.sort(work.time[rows])
        runs.append((float(times[len(times) // 2]), float(times[0]), float(times[-1]), work.student[rows]))
    runs.sort(key=lambda run: -run[0])
    largest = max(len(students) for *_, students in runs)
    newest = next(run[0] for run in runs if 10 * len(run[3]) >= largest)
    seen = np.zeros(max(int(work.student.max()) for work in reports) + 1, dtype=np.bool_)
    start, end, earliest = newest, newest + LATE, newest
    for middle, first, last, students in runs:
        if middle <= newest and (earliest - middle <= EARLY or seen[students].mean() >= 0.5):
            seen[students] = True
            start, end, earliest = min(start, first, middle - EARLY), max(end, last), middle
    return start, end


def _latest_run(time: FloatArray) -> BoolArray:
    """The attempts of the last run that was more than a few stragglers."""
    days = np.sort(time[~np.isnan(time)])
    runs = np.split(days, np.flatnonzero(np.diff(days) > PAUSE) + 1)
    largest = max(map(len, runs))
    latest = next(run for run in reversed(runs) if len(run) >= min(largest, max(2, largest / 10)))
    return np.asarray((time >= latest[0]) & (time <= latest[-1]))
