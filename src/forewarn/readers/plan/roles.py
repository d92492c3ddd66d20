"""Whether each piece of work counts. A word in its title is a proposal at most."""

import math
from collections import defaultdict
from typing import Literal

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.readers.cells.titles import read_title
from forewarn.readers.config import matches
from forewarn.readers.findings import Log
from forewarn.readers.notices import Notice
from forewarn.readers.plan.entries import Entry, as_exam, for_each, left_out
from forewarn.readers.platforms.assessment import Assessment
from forewarn.term import Kind

Answer = Kind | Literal["excluded"]
# How many students show that a column is a sum, and how many columns it may add up.
SAMPLE, MOST_PARTS = 500, 60
# A last column worth this many times the others is an exam or a total, whatever it is called.
OUTSIZED = 2.5
# Each doubt about whether work counts, with the answer that is proposed.
_PROPOSED = {"not_marks": "no", "totals": "no", "practice": "as practice", "odd_title": "yes"}


def counted(entries: list[Entry], excluded: list[Assessment], log: Log, *, finished: bool) -> list[Entry]:
    """The entries that are quizzes, midterms or practice, with their kinds. The rest is reported."""
    plain = {_place(entry) for entry in entries if entry.title.role == "quiz" and entry.title.numbers}
    series = {place[0] for place in plain}
    earlier = _earlier_answers(entries, excluded)
    outsized = _outsized(entries) if finished or not plain else []
    kept, doubts = [], defaultdict(list)
    for at, entry in enumerate(entries):
        title, answer = entry.title, entry.rule.kind or earlier.get(entry.title.pattern)
        stated = entry.rule.week or entry.rule.weeks or matches(log.config.include, entry.work.names)
        if entry.rule.kind is None and (reason := _never_input(entry, answer)):
            entry.work.leave_out(reason)
            entry.show("total" if reason == "total" else "exam" if reason == "exam" else "ignored")
            continue
        hinted = "midterm" if title.role in ("exam", "midterm") else title.role
        if answer is not None and answer != "excluded":
            entry.kind = answer
        elif hinted == "midterm":
            entry.kind = "midterm"
        elif hinted == "quiz" and not entry.rule.week and _sums_others(entry, entries[:at][-MOST_PARTS:]):
            doubts["totals"].append(entry)
        elif stated:
            entry.kind = "practice" if hinted == "practice" else "check"
        elif hinted != "quiz":
            # What takes its own place in the weekly series is a quiz, and its odd word a topic.
            in_series = title.numbers and _place(entry) not in plain and not title.resit
            in_series = in_series and "final" not in title.pattern
            in_series = in_series and (title.series in series or (not series and hinted != "extra"))
            by_word = {"total": "totals", "extra": "not_marks"}.get(hinted, hinted)
            doubts["odd_title" if in_series else by_word].append(entry)
        elif entry in outsized:
            doubts["not_marks"].append(entry)
        kept.append(entry)
    dropped = {entry for code, some in doubts.items() for entry in _ask(code, some, log)}
    return [entry for entry in kept if entry not in dropped]


def follows_from(marks: FloatArray, summed: FloatArray) -> bool:
    """Whether marks are these sums, as they are or on another scale, such as a mean or a percentage."""
    if np.count_nonzero(marks) < 5 or summed.max() <= 0:
        return False
    if np.abs(marks - summed).max() < 0.05:
        return True
    rounding = min(0.6 if (marks == marks.round()).all() else 0.06, 0.011 * marks.max())
    return len(np.unique(marks)) > 3 and np.abs(marks - summed * marks.sum() / summed.sum()).max() <= rounding


def _never_input(entry: Entry, answer: str | None) -> str | None:
    title = entry.title
    if entry.work.computed or (title.role == "total" and not title.numbers):
        return "total"
    if title.role == "exam" and (title.final or title.resit):
        return "exam"
    return "excluded" if answer == "excluded" and not entry.rule.week else None


def _place(entry: Entry) -> tuple[str, int]:
    return entry.title.series, entry.title.numbers[0]


def _earlier_answers(entries: list[Entry], excluded: list[Assessment]) -> dict[str, Answer]:
    """What was said of every earlier member of a series, such as "Bonus #", holds for its next."""
    said: dict[str, list[tuple[tuple[int, ...], Answer | None]]] = defaultdict(list)
    for entry in entries:
        said[entry.title.pattern].append((entry.title.numbers, entry.rule.kind))
    for work in excluded:
        said[work.named.pattern].append((work.named.numbers, "excluded"))
    found = {}
    for pattern, members in said.items():
        answers = [answer for _, answer in sorted(members, key=lambda member: member[0])]
        given = [answer for answer in answers if answer]
        # One quiz left out of a plain series says nothing about the next.
        several = len(given) > 1 or (given and read_title(pattern.replace("#", "1")).role != "quiz")
        if several and len(set(given)) == 1 and answers[: len(given)] == given:
            found[pattern] = given[0]
    return found


def _ask(code: str, entries: list[Entry], log: Log) -> list[Entry]:
    """Ask about those that have marks, and give back the entries that the proposal leaves out."""
    proposed = _PROPOSED[code]
    if held := [entry for entry in entries if entry.held]:
        options = {
            "yes": for_each(held, kind="check"),
            "as practice": for_each(held, kind="practice"),
            "no": left_out(held),
        } | as_exam(held if code == "not_marks" else [])
        log.ask(held[0].work.file, Notice(code, {"names": [entry.name for entry in held]}), options, proposed)
    for entry in entries:
        entry.sure, entry.kind = not entry.held, "practice" if proposed == "as practice" else "check"
        if proposed == "no":
            entry.work.leave_out("proposed_out" if entry.held else "not_held")
            entry.show("total" if code == "totals" else "ignored")
    return entries if proposed == "no" else []


def _outsized(entries: list[Entry]) -> list[Entry]:
    """Those of the last columns that have no number and are worth far more than the first."""
    columns = [entry for entry in entries if entry.work.is_column and entry.held]
    tops = {entry: entry.work.top for entry in columns}
    usual = np.median([tops[entry] for entry in columns[: (len(columns) + 1) // 2]] or [math.inf])
    return [
        entry for entry in columns[-3:] if not entry.title.numbers and tops[entry] >= OUTSIZED * usual > 0
    ]


def _sums_others(entry: Entry, earlier: list[Entry]) -> bool:
    """Whether a column adds up those just before it, as a renamed category total does, or restates one."""
    work, title = entry.work, entry.title
    series = [other.title.numbers for other in earlier if other.title.series == title.series]
    # The next quiz of a series is no total, even where completion marks make it equal to the others.
    if not work.is_column or (title.numbers and any(series) and title.numbers not in series):
        return False
    parts = [
        e
        for e in reversed(earlier)
        if e.held and e.work.findings is work.findings and len(e.work) == len(work)
    ]
    totals = np.array([part.work.total[:SAMPLE] for part in parts]).reshape(
        len(parts), len(work.total[:SAMPLE])
    )
    marks, sums = np.nan_to_num(work.total[:SAMPLE]), np.nancumsum(totals, axis=0)
    if not parts or np.array_equal(marks, sums[0]):
        return False
    restated = bool(title.numbers) and (parts[0].title.series, parts[0].title.numbers) == (
        title.series,
        title.numbers,
    )
    # Only sums that rise and fall with the marks are worth a closer look.
    alike = (sums - sums.mean(axis=1, keepdims=True)) @ marks > len(marks) * sums.std(
        axis=1
    ) * marks.std() / 2
    alike[0] &= restated
    for last in np.flatnonzero(alike):
        # A mean may skip blanks or count them as 0, so those with no blank are looked at on their own.
        complete = ~np.isnan(totals[: last + 1]).any(axis=0)
        rows = complete if complete.sum() >= 10 else slice(None)
        if follows_from(marks[rows], sums[last, rows]):
            return True
    return False
