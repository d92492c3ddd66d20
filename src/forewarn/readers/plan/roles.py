"""Whether each piece of work counts. A word in its title is a proposal at most."""

import math
from collections import Counter, defaultdict

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.readers.findings import Log, Role
from forewarn.readers.notices import Notice
from forewarn.readers.plan.entries import Entry, as_exam, as_series, for_each
from forewarn.readers.questions import changed
from forewarn.readers.tables.headings import squash

# Where there are no quizzes, this many numbered exams are the weekly work.
WEEKLY_EXAMS = 4
# How many students show that a column is a sum, and how many columns it may add up.
SAMPLE, MOST_PARTS = 500, 60
# A last column worth this many times the others is an exam or a total, whatever it is called.
OUTSIZED = 2.5
# Each doubt about whether work counts, with the answer that is proposed.
_PROPOSED = {
    "not_marks": "no",
    "totals": "no",
    "companions": "no",
    "practice": "as practice",
    "odd_title": "yes",
}


def counted(entries: list[Entry], log: Log, *, finished: bool) -> list[Entry]:
    """The entries that are quizzes, midterms or practice, with their kinds. The rest is reported."""
    numbered = [entry for entry in entries if entry.title.role == "quiz" and entry.title.numbers]
    plain = {_place(entry): entry for entry in sorted(numbered, key=lambda entry: -len(entry.work.title))}
    series, patterns = {place[0] for place in plain}, Counter(entry.title.pattern for entry in entries)
    outsized = _outsized(entries) if finished or not plain else []
    kept, doubts = [], defaultdict(list)
    for at, entry in enumerate(entries):
        title = entry.title
        if entry.rule.kind is None and (role := _never_input(entry)):
            entry.work.leave_out(role)
            entry.show(role)
            continue
        settled = entry.rule.week or entry.rule.weeks or entry.own_name in log.config.saved_weeks
        hinted = "midterm" if title.role in ("exam", "midterm") else title.role
        if entry.rule.kind is not None:
            entry.kind = entry.rule.kind
        elif hinted == "midterm" and (plain or patterns[title.pattern] < WEEKLY_EXAMS):
            entry.kind = "midterm"
        elif hinted == "quiz" and not settled and _sums_others(entry, entries[max(at - MOST_PARTS, 0) : at]):
            doubts["totals"].append(entry)
        elif settled or log.config.includes(*entry.work.names):
            entry.kind = "practice" if hinted == "practice" else "midterm" if hinted == "midterm" else "check"
        elif hinted != "quiz":
            # What takes its own place in the weekly series is a quiz, and its odd word a topic.
            in_series = title.numbers and _place(entry) not in plain and not title.resit
            in_series = in_series and "final" not in title.pattern
            in_series = in_series and (title.series in series or (not series and hinted != "extra"))
            by_word = {"total": "totals", "practice": "practice"}.get(hinted, "not_marks")
            doubts["odd_title" if in_series else by_word].append(entry)
        elif entry in outsized:
            doubts["not_marks"].append(entry)
        elif title.numbers and (code := _companion(entry, plain[_place(entry)])):
            doubts[code].append(entry)
        kept.append(entry)
    dropped = {entry for code, some in doubts.items() for entry in _ask(code, some, entries, log)}
    return [entry for entry in kept if entry not in dropped]


def follows_from(marks: FloatArray, summed: FloatArray) -> bool:
    """Whether marks are these sums, as they are or on another scale, such as a mean or a percentage."""
    if np.count_nonzero(marks) < 5 or summed.max() <= 0:
        return False
    if np.abs(marks - summed).max() < 0.05:
        return True
    rounding = min(0.6 if (marks == marks.round()).all() else 0.06, 0.011 * marks.max())
    return len(np.unique(marks)) > 3 and np.abs(marks - summed * marks.sum() / summed.sum()).max() <= rounding


def _never_input(entry: Entry) -> Role | None:
    title = entry.title
    if entry.work.computed or (title.role == "total" and not title.numbers):
        return "total"
    return "exam" if title.role == "exam" and (title.final or title.resit) else None


def _place(entry: Entry) -> tuple[str, tuple[int, ...]]:
    return entry.title.series, entry.title.numbers


def _companion(entry: Entry, first: Entry) -> str | None:
    """The doubt about work with the series and number of an earlier piece, such as "Quiz 3 (curved)"."""
    own, base = squash(entry.work.title), squash(first.work.title)
    if own == base or entry.title.part or (entry.title.names_week and not own.startswith(base)):
        return None
    return "companions" if own.startswith(base) and len(own) > len(base) + 1 else "odd_title"


def _ask(code: str, entries: list[Entry], everyone: list[Entry], log: Log) -> list[Entry]:
    """Ask about those that have marks, and give back the entries that the proposal leaves out."""
    proposed = _PROPOSED[code]
    if held := [entry for entry in entries if entry.held]:
        keys = as_series(held, everyone)
        own = [entry for entry in held if entry.key in keys]
        options = {
            answer: changed({"quiz": {key: {"kind": kind} for key in keys}}, for_each(own, kind=kind))
            for answer, kind in (("yes", "check"), ("as practice", "practice"))
        }
        answers = options | {"no": {"exclude": keys}} | as_exam(held if code == "not_marks" else [])
        log.ask(held[0].work.file, Notice(code, {"names": [entry.name for entry in held]}), answers, proposed)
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
    marks = np.nan_to_num(work.total[:SAMPLE])
    beside = (each.work for each in reversed(earlier) if each.held)
    parts = [part for part in beside if part.findings is work.findings and len(part) == len(work)]
    totals = np.array([part.total[:SAMPLE] for part in parts]).reshape(len(parts), len(marks))
    sums = np.nancumsum(totals, axis=0)
    if not parts or np.array_equal(marks, sums[0]):
        return False
    # Only sums that rise and fall with the marks are worth a closer look.
    covariance = (sums - sums.mean(axis=1, keepdims=True)) @ marks / len(marks)
    alike = 2 * covariance > sums.std(axis=1) * marks.std()
    alike[0] &= bool(title.numbers) and _place(entry) == (parts[0].named.series, parts[0].named.numbers)
    for last in np.flatnonzero(alike):
        # A mean may skip blanks or count them as 0, so those with no blank are looked at on their own.
        complete = ~np.isnan(totals[: last + 1]).any(axis=0)
        rows = complete if complete.sum() >= 10 else slice(None)
        if follows_from(marks[rows], sums[last, rows]):
            return True
    return False
