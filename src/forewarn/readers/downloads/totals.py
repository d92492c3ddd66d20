"""Totals and sub-totals are not quizzes."""

import re
from dataclasses import replace

import numpy as np

from forewarn.readers.findings import Log
from forewarn.readers.work import Work


def without_totals(works: list[Work], log: Log) -> list[Work]:
    """Totals go by the platform's mark, their name or their sums. "Quiz 3 total" alone is that quiz."""
    kept: list[Work] = []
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


def _stands_alone(total: Work, works: list[Work]) -> bool:
    ordinary = [work.named for work in works if work.named.role == "quiz" and work.named.numbers]
    in_series = [title for title in ordinary if title.series == total.named.series]
    return (bool(in_series) or not ordinary) and all(
        t.numbers[0] != total.named.numbers[0] for t in in_series
    )


def _sums_others(work: Work, earlier: list[Work]) -> bool:
    """Whether a column adds up the columns just before it, as a renamed category total does."""
    if not work.is_column or len(work.scored) < 5:
        return False
    rest = np.nan_to_num(work.total)
    parts = 0
    for other in reversed(earlier):
        if other.origins[0].findings is not work.origins[0].findings or len(other) != len(work):
            return False
        rest, parts = rest - np.nan_to_num(other.total), parts + bool(len(other.scored))
        if rest.min() < -0.05:
            return False
        if rest.max() < 0.05:
            return parts > 1
    return False
