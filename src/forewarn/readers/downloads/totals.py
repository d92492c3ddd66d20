"""Totals and sub-totals are not quizzes."""

import re
from dataclasses import replace

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.readers.findings import Log
from forewarn.readers.platforms.assessment import Assessment

# How many students show that a column is a sum, and how many columns it may add up.
SAMPLE, MOST_PARTS = 500, 60


def without_totals(works: list[Assessment], log: Log) -> list[Assessment]:
    """Totals go by the platform's mark, their name or their sums. "Quiz 3 total" alone is that quiz."""
    kept: list[Assessment] = []
    for work in works:
        title = work.named
        if title.role == "total" and title.numbers and not work.computed and _stands_alone(work, works):
            work = replace(work, title=re.sub(r"(?i)^total\W*|(?<=\d)\D+$", "", work.title))
            title = work.named
        if title.role == "total" or (_sums_others(work, kept) and not log.config.quiz_rule(*work.names).week):
            work.leave_out("a total")
        elif title.role == "exam" and title.final:
            work.leave_out("a final exam, which is never an input")
        else:
            kept.append(work)
    return kept


def _stands_alone(total: Assessment, works: list[Assessment]) -> bool:
    ordinary = [work.named for work in works if work.named.role == "quiz" and work.named.numbers]
    in_series = [title for title in ordinary if title.series == total.named.series]
    return (bool(in_series) or not ordinary) and all(
        t.numbers[0] != total.named.numbers[0] for t in in_series
    )


def follows_from(marks: FloatArray, summed: FloatArray) -> bool:
    """Whether marks are these sums, as they are or on another scale, such as a mean or a percentage."""
    if np.count_nonzero(marks) < 5 or summed.max() <= 0:
        return False
    if np.abs(marks - summed).max() < 0.05:
        return True
    rounding = min(0.6 if (marks == marks.round()).all() else 0.06, 0.011 * marks.max())
    return len(np.unique(marks)) > 3 and np.abs(marks - summed * marks.sum() / summed.sum()).max() <= rounding


def _sums_others(work: Assessment, earlier: list[Assessment]) -> bool:
    """Whether a column adds up those just before it, as a renamed category total does, or restates one."""
    title = work.named
    series = [other.named.numbers for other in earlier if other.named.series == title.series]
    # The next quiz of a series is no total, even where completion marks make it equal to the others.
    if not work.is_column or (title.numbers and any(series) and title.numbers not in series):
        return False
    marks = np.nan_to_num(work.total[:SAMPLE])
    summed, parts = np.zeros(len(marks)), 0
    # A mean may skip blanks or count them as 0, so those with no blank are looked at too.
    complete = np.ones(len(marks), dtype=np.bool_)
    for other in reversed(earlier[-MOST_PARTS:]):
        if other.origins[0].findings is not work.origins[0].findings or len(other) != len(work):
            return False
        summed, parts = summed + np.nan_to_num(other.total[:SAMPLE]), parts + bool(len(other.scored))
        restated = bool(title.numbers) and (other.named.series, other.named.numbers) == (
            title.series,
            title.numbers,
        )
        if parts == 1 and np.array_equal(marks, summed):
            return False
        complete &= ~np.isnan(other.total[:SAMPLE]) | (not len(other.scored))
        if (parts > 1 or restated) and (
            follows_from(marks, summed)
            or (complete.sum() >= 10 and follows_from(marks[complete], summed[complete]))
        ):
            return True
    return False
