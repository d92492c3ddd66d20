"""The ability trend against the peer's, warm and in one process, on simulated answers.

python -m benchmarks.trend [CASE ...]

Both sides have one thread and take turns, so that a change in the machine's pace falls on both. Each side's
time is its least CPU time. A CASE is a row's number, from 1.
"""

import os
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.peer import peer_trend
from benchmarks.timing import print_row
from forewarn import irt
from forewarn.arrays import FloatArray, IntArray, logistic

GOAL = 30
CASES: dict[str, dict[str, Any]] = {
    **{f"{size:,}, 14 weeks of 5": {"students": size} for size in (60, 300, 1127, 10_000, 100_000)},
    "500, 30 weeks of 12": {"students": 500, "weeks": 30, "pool": 12},
    "2,000, 8 weeks of 10, 30% blank": {"students": 2000, "weeks": 8, "pool": 10, "blank": 0.3},
    "1,127, adaptive: 5 a week from a bank of 700": {"students": 1127, "pool": 50, "asked": 5},
    "5,000, adaptive: 5 a week from a bank of 300": {"students": 5000, "weeks": 6, "pool": 50, "asked": 5},
}
# A case is repeated until it has taken this many CPU seconds. Ours is called this often in each turn.
SECONDS, CALLS = 6, 3
# A fit is as likely as the peer's if its log-likelihood falls short by no more than this, in every week.
SHORTFALL = 0.01


def answers(
    students: int, weeks: int = 14, pool: int = 5, asked: int | None = None, blank: float = 0, marks: int = 1
) -> tuple[FloatArray, IntArray]:
    """Scores from the 2PL with 8% of student-weeks absent, and each column's week.

    With `asked`, a student gets that many of a week's pool: those nearest a rough measure of their ability.
    """
    rng = np.random.default_rng(students)
    slope, difficulty = 1.7 * rng.lognormal(-0.2, 0.3, weeks * pool), rng.normal(-0.3, 0.9, weeks * pool)
    ability = rng.normal(size=(students, 1))
    scores = (rng.binomial(marks, logistic(slope * (ability - difficulty))) / marks).reshape(-1, weeks, pool)
    if asked:
        # The measure comes from the answers so far, as in a real test, and so leaves the likelihood valid.
        evidence, precision = np.zeros((students, 1)), np.ones((students, 1))
        for week, (a, b) in enumerate(
            zip(slope.reshape(weeks, -1), difficulty.reshape(weeks, -1), strict=True)
        ):
            measure = evidence / precision
            distance = np.abs(measure - b + rng.normal(size=(students, pool)))
            given = distance.argsort().argsort() < asked
            chance = logistic(a * (measure - b))
            information = (given * a**2 * chance * (1 - chance)).sum(axis=1, keepdims=True)
            evidence += information * measure + (given * (scores[:, week] - chance)) @ a[:, None]
            precision += information
            scores[:, week][~given] = np.nan
    scores[rng.random((students, weeks)) < 0.08] = np.nan
    scores[rng.random(scores.shape) < blank] = np.nan
    return scores.reshape(students, -1), np.repeat(np.arange(1, weeks + 1), pool)


def log_likelihood(scores: FloatArray, slope: FloatArray, difficulty: FloatArray) -> float:
    """Of the first columns, on one fine grid for both sides: the peer's own 61 nodes blur its figure."""
    nodes = np.linspace(-7, 7, 281)
    logits = slope[:, None] * (nodes - difficulty[:, None])
    if_right, if_wrong = np.logaddexp(0, -logits), np.logaddexp(0, logits)
    prior, total = np.exp(-0.5 * nodes**2), 0.0
    for block in np.array_split(scores[:, : len(slope)], len(scores) // 1000 + 1):
        cost = (block == 1) @ if_right + (block == 0) @ if_wrong
        total += np.log(np.exp(-cost) @ prior / prior.sum()).sum()
    return float(total)


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def compare(scores: FloatArray, weeks: IntArray) -> list[str]:
    """The cells of one case's row."""
    times: tuple[list[float], ...] = [], [], []
    while sum(map(sum, times)) < SECONDS:
        seconds, (_, peer_items) = _timed(partial(peer_trend, scores, weeks))
        times[0].append(seconds)
        for _ in range(CALLS):
            seconds, plain = _timed(partial(irt.trend, scores, weeks, priors=None))
            times[1].append(seconds)
            times[2].append(_timed(partial(irt.trend, scores, weeks))[0])
    peer, *ours = map(min, times)
    gap = [
        log_likelihood(scores, items.slope, items.difficulty) - log_likelihood(scores, *theirs)
        for items, theirs in zip(plain.items, peer_items, strict=True)
    ]
    return [
        f"{peer:.2f} s",
        *(f"{seconds:.3f} s, {peer / seconds:.0f}x" for seconds in ours),
        f"{min(gap):+.3f} to {max(gap):+.3f}",
        "met" if peer / max(ours) >= GOAL and min(gap) > -SHORTFALL else "MISSED",
    ]


def main(chosen: list[int]) -> None:
    os.environ["RAYON_NUM_THREADS"] = "1"  # The peer's compiled part reads this on its first use.
    warnings.filterwarnings("ignore", "Without priors")
    peer_trend(*answers(300, weeks=2))
    headings = ["Students and questions", "Peer", "No priors", "Default", "Log-likelihood - peer's"]
    print_row([*headings, f"Goal {GOAL}x"], header=True)
    with threadpool_limits(1):
        for number, (name, shape) in enumerate(CASES.items(), 1):
            if number in chosen or not chosen:
                print_row([name, *compare(*answers(**shape))])


if __name__ == "__main__":
    main([int(number) for number in sys.argv[1:]])
