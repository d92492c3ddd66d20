"""`--method neighbours`: the paper's vote, with the neighbours taken from past terms."""

from collections.abc import Sequence

import numpy as np

from forewarn.arrays import BoolArray, FloatArray
from forewarn.risk.cohort import Cohort
from forewarn.risk.estimate import Estimate, Options
from forewarn.risk.neighbours import votes
from forewarn.risk.ranges import drift


def past_trends(now: Cohort, past: Sequence[Cohort]) -> tuple[FloatArray, BoolArray]:
    """The trends of past students with a known outcome, read at `now`'s weeks, and who failed."""
    trends: list[FloatArray] = [np.empty((0, len(now.trends.weeks)))]
    failed = [np.empty(0, dtype=np.bool_)]
    for cohort in past:
        theirs = cohort.trends
        weeks = [cohort.replay.week_like(int(week), now) for week in now.trends.weeks]
        columns = np.searchsorted(theirs.weeks, weeks, side="right") - 1
        trends.append(theirs.ability[cohort.known][:, columns])
        failed.append(cohort.failed[cohort.known] == 1)
    return np.concatenate(trends), np.concatenate(failed)


def estimate(now: Cohort, past: Sequence[Cohort], options: Options) -> Estimate:
    """The share of each student's nearest past students who failed."""
    wanted = slice(None) if options.wanted is None else options.wanted
    risk = np.full(now.size, np.nan)
    risk[wanted] = votes(now.trends.ability[wanted], *past_trends(now, past), options.neighbours)
    return Estimate(risk, drift=drift(now, past))
