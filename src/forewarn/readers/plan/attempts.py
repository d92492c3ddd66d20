"""The one attempt of each student that counts, and what its items are worth."""

from dataclasses import replace

import numpy as np

from forewarn.arrays import BoolArray, FloatArray
from forewarn.errors import InputError
from forewarn.readers.cells.marks import Status, far_above
from forewarn.readers.findings import AboveFullMarksError, Log
from forewarn.readers.platforms.assessment import Assessment
from forewarn.readers.tidy.scales import (
    WORST_GRADE,
    are_german_grades,
    are_grades,
    ask_which_way,
    lower_is_better,
)

# Marks this many times the highest of the others are on another scale.
OTHER_SCALE = 4


def one_each(work: Assessment, ids: list[str], log: Log) -> Assessment:
    """The first, best or last finished attempt. Who has none keeps a blank row, and so is enrolled."""
    rule = work.kept or log.config.quiz_rule(*work.names).attempt or log.config.attempt or "first"
    attempts = work.attempts
    timed = ~np.isnan(work.time[attempts.finished]).any()
    ranks = [attempts.number, *([work.time] if timed else []), np.arange(len(work), dtype=np.float64)]
    ranks = [np.nan_to_num(rank) * (-1 if rule == "last" else 1) for rank in ranks]
    if rule == "best":
        ranks.insert(0, -np.nan_to_num(work.total, nan=-np.inf))
    chosen = leading(work, ~attempts.finished, *ranks)
    if work.kept and not timed:
        _refuse_conflicts(work, chosen, ids)
    elif not timed and np.isnan(attempts.number).all() and (attempts.finished & ~chosen).any():
        work.remark("row_order")
    if not work.is_column:
        for place, origin in enumerate(work.origins):
            own = attempts.origin == place
            origin.findings.skip_rows(attempts.row[own & ~attempts.finished], "unfinished")
            origin.findings.skip_rows(
                attempts.row[own & attempts.finished & ~chosen], "other_attempt", rule=rule
            )
    work = work.take(chosen)
    unfinished = np.broadcast_to(~work.attempts.finished[:, None], work.marks.state.shape)
    return replace(work, marks=work.marks.set(unfinished, Status.BLANK), kept=rule)


def leading(work: Assessment, *ranks: FloatArray | BoolArray) -> BoolArray:
    """Each student's row that comes first by these ranks."""
    if np.bincount(work.student).max(initial=0) <= 1:
        return np.ones(len(work), dtype=np.bool_)
    order = np.lexsort((*reversed(ranks), work.student))
    first = np.zeros(len(work), dtype=np.bool_)
    first[order[np.diff(work.student[order], prepend=-1) != 0]] = True
    return first


def with_stated_maxima(work: Assessment, log: Log) -> Assessment:
    """The work with the maxima that the settings give it: one for every item, or one for each."""
    stated = log.config.quiz_rule(*work.names).max_score
    if not stated:
        return work
    if len(stated) not in (1, len(work.items)):
        problem = f'max_score has {len(stated)} numbers, and "{work.title}" has {len(work.items)} questions.'
        raise InputError(log.config.source, problem, "Give one number for all, or one for each.")
    return replace(work, marks=replace(work.marks, maximum=np.broadcast_to(stated, work.marks.score.shape)))


def refuse_impossible(work: Assessment) -> None:
    marks = work.marks
    for row, item in np.argwhere((marks.score > 2 * marks.maximum) & (marks.maximum > 0))[:1]:
        origin = work.origins[work.attempts.origin[row]]
        label = origin.heading or (work.items[item] if len(work.items) == 1 else f"Q. {work.items[item]}")
        raise AboveFullMarksError(
            origin.findings.name,
            far_above(marks.score[row, item], marks.maximum[row, item], label),
            work.title,
            int(work.attempts.row[row]),
        )


def with_maxima(work: Assessment) -> tuple[Assessment, bool]:
    """Fill in unknown maxima from other rows, or else with the highest score seen, and say if so."""
    marks = work.marks
    unknown = np.isnan(marks.maximum)
    if not unknown.any():
        return work, False
    maxima, inferred = marks.maximum.copy(), False
    for item in np.flatnonzero(unknown.any(axis=0)):
        bare = unknown[:, item]
        seen = np.nan_to_num(marks.score[bare, item]).max()
        # Beside "7/10", a bare 7 is out of 10. Beside "70%", it is hardly 7 out of 100.
        stated = [
            m for m in np.unique(maxima[~bare, item]) if seen <= 2 * m and (m != 100 or not 0 < seen <= 25)
        ]
        inferred |= not stated
        # A question that nobody got right stays, at any positive maximum.
        maxima[bare, item] = (stated[0] if stated else seen) or 1
        # One section's sheet may be in points where another's is in percent.
        for own in (bare & (work.attempts.origin == origin) for origin in range(len(work.origins))):
            scores = marks.score[own & marks.answered[:, item], item]
            if not stated and len(scores) >= 3 and 0 < OTHER_SCALE * scores.max() <= seen:
                maxima[own, item] = scores.max()
    return replace(work, marks=replace(marks, maximum=maxima)), inferred


def counting_up(work: Assessment, log: Log) -> Assessment:
    """A column of grades of which 1 is the best as marks out of 6: a 1 scores 6, and a 6 scores 1."""
    marks = work.marks
    if len(work.keys) > 1 or not are_grades(marks.score):
        return work
    if are_german_grades(marks.score):
        ask_which_way(work.file, f'The marks in "{work.title}"', "both", log)
    if not lower_is_better("quizzes", log):
        return work
    score = np.where(marks.score > 0, np.round(WORST_GRADE + 1 - marks.score, 9), marks.score)
    return replace(work, marks=replace(marks, score=score, maximum=np.full(score.shape, float(WORST_GRADE))))


def _refuse_conflicts(work: Assessment, chosen: BoolArray, ids: list[str]) -> None:
    """A table that has a row for each student must not give one of them two marks."""
    if chosen.all():
        return
    counted = np.zeros(len(ids), dtype=np.int64)
    counted[work.student[chosen]] = np.flatnonzero(chosen)
    other = counted[work.student]
    attempts = work.attempts
    clash = (work.total != work.total[other]) & (work.total > 0) & (attempts.origin == attempts.origin[other])
    for row in np.flatnonzero(clash)[:1]:
        earlier, later = sorted((int(attempts.row[row]), int(attempts.row[other[row]])))
        raise InputError(
            work.origins[attempts.origin[row]].findings.name,
            f'{ids[work.student[row]]} is also in row {earlier}, with a conflicting mark for "{work.title}".',
            "Keep the row that counts. If these are two students, give each an id of their own.",
            row=later,
        )
