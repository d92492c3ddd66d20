"""Which quizzes are still open, and which sections have not sat one, so that their blanks are no absences."""

from dataclasses import dataclass

import numpy as np

from forewarn.arrays import BoolArray, IntArray
from forewarn.readers.cells.marks import Status
from forewarn.readers.findings import Log
from forewarn.readers.platforms.assessment import Assessment

# A newest quiz is open below this share of the usual turnout, or of the class if it is the first.
USUAL, OF_CLASS = 0.75, 0.6
# Fewer missing students than this say nothing about a quiz or a section.
FEW = 3


@dataclass(frozen=True, eq=False)
class Closing:
    """`not_asked` is per student of the register."""

    open: bool
    not_asked: BoolArray


def closings(
    weeks: dict[Assessment, int], enrolled: BoolArray, section: IntArray, log: Log, *, finished: bool
) -> dict[Assessment, Closing]:
    """Judge each held quiz by who did the quizzes just before it. `section` is -1 where unknown."""
    size = len(enrolled)
    works = sorted(weeks, key=weeks.__getitem__)
    done = {work: _done(work, size) for work in works}
    thin: dict[Assessment, bool] = {}
    not_asked: dict[Assessment, BoolArray] = {}
    for work in works:
        closed = [other for other in thin if not thin[other] and weeks[other] < weeks[work]]
        before = ([other for other in closed if other.named.series == work.named.series] or closed)[-3:]
        habit = np.mean([done[other] for other in before], axis=0) if before else enrolled * OF_CLASS / USUAL
        turnout = int(done[work].sum())
        usual = min([float(habit.sum()), *(int(done[other].sum()) for other in before[-1:])])
        sat = np.bincount(section + 1, done[work])
        idle = (sat == 0) & (np.bincount(section + 1, habit) >= FEW)
        idle[0] = False
        later = [int(done[other].sum()) for other in works if weeks[other] > weeks[work]]
        # A turnout that the next quizzes keep up, or that only dips, is the class's new habit.
        lasting = sum(each >= USUAL * turnout for each in later) > bool(before) and turnout >= 0.3 * usual
        lasting |= turnout >= 0.6 * usual and any(2 * each >= turnout for each in later)
        low = (turnout < USUAL * usual and not lasting) or _mostly_zeros(work, before)
        low = low and usual - len(work.scored) >= FEW
        thin[work] = low or bool(idle.any() and not finished and weeks[work] == weeks[works[-1]])
        barely_held = low and turnout < 0.1 * usual
        not_asked[work] = enrolled & ~done[work] & (barely_held | idle[section + 1])
    last_closed = max((weeks[work] for work in works if not thin[work]), default=0)
    result = {}
    for work in works:
        is_open = log.config.quiz_rule(*work.names).open
        if is_open is None:
            is_open = thin[work] and weeks[work] >= last_closed and not finished
            if is_open:
                _ask_if_open(work, int(done[work].sum()), int(enrolled.sum()), log)
        elif not is_open:
            not_asked[work][:] = False
        result[work] = Closing(is_open, not_asked[work])
    return result


def _mostly_zeros(work: Assessment, before: list[Assessment]) -> bool:
    """Some gradebooks show 0 for work that is not in yet. Where marks are 0 or 1, zeros say no such thing."""
    if not before or np.nan_to_num(work.total).max() <= 1:
        return False
    return bool(len(work.scored) < 0.4 * np.mean([len(other.scored) for other in before]))


def _done(work: Assessment, size: int) -> BoolArray:
    """The students who have a mark, or a stated reason for having none."""
    marks = work.marks
    settled = marks.answered | marks.are(Status.ABSENT) | marks.are(Status.EXCUSED)
    done = np.zeros(size, dtype=np.bool_)
    done[work.student[settled.any(axis=1)]] = True
    return done


def _ask_if_open(work: Assessment, marked: int, enrolled: int, log: Log) -> None:
    state = f"{marked:,} of {enrolled:,} students have a mark"
    log.notes.append(f'"{work.title}" looks still open ({state}), so its blanks are not absences.')
    wording = f'"{work.title}" was taken to be still open, since {state}. Is it?'
    log.ask(work.file, wording, ("quiz", work.title, "open"), False, candidates=(True, False))
