"""The ability trend against the peer's, warm and in one process, on simulated answers.

python -m benchmarks.trend [STUDENTS ...]
"""

import sys
import time
from functools import partial

import numpy as np

from benchmarks.peer import peer_trend
from benchmarks.timing import best_seconds, print_row
from forewarn import irt
from forewarn.arrays import FloatArray, IntArray, logistic

GOAL = 10
SIZES = (1127, 10_000, 100_000)
# Shapes that the goal does not name.
OTHERS = {
    "60 students": {"students": 60},
    "1,127, 40 weeks of 20": {"students": 1127, "weeks": 40, "pool": 20},
    "1,127, 5 drawn from 50": {"students": 1127, "pool": 50, "asked": 5},
    "10,000, 30% of cells blank": {"students": 10_000, "blank": 0.3},
    "10,000, marks out of 4": {"students": 10_000, "marks": 4},
    "100,000, weekly totals": {"students": 100_000, "pool": 1, "marks": 20},
}


def answers(
    students: int, weeks: int = 14, pool: int = 5, asked: int | None = None, blank: float = 0, marks: int = 1
) -> tuple[FloatArray, IntArray]:
    """Scores from the 2PL with 8% of student-weeks absent, and each column's week."""
    rng = np.random.default_rng(students)
    slope, difficulty = 1.7 * rng.lognormal(-0.2, 0.3, weeks * pool), rng.normal(-0.3, 0.9, weeks * pool)
    chance = logistic(slope * (rng.normal(size=(students, 1)) - difficulty))
    scores = (rng.binomial(marks, chance) / marks).reshape(students, weeks, pool)
    scores[rng.random((students, weeks)) < 0.08] = np.nan
    scores[rng.random(scores.shape) < blank] = np.nan
    if asked:
        scores[rng.random(scores.shape).argsort() >= asked] = np.nan
    return scores.reshape(students, -1), np.repeat(np.arange(1, weeks + 1), pool)


def log_likelihood(scores: FloatArray, slope: FloatArray, difficulty: FloatArray) -> float:
    """Of the first columns, on one fine grid for both sides: the peer's own 61 nodes blur its figure."""
    nodes = np.linspace(-7, 7, 141)
    logits = slope[:, None] * (nodes - difficulty[:, None])
    so_far = scores[:, : len(slope)]
    cost = (so_far == 1) @ np.logaddexp(0, -logits) + (so_far == 0) @ np.logaddexp(0, logits)
    prior = np.exp(-0.5 * nodes**2)
    return float(np.log(np.exp(-cost) @ prior / prior.sum()).sum())


def main(sizes: list[int]) -> None:
    peer_trend(*answers(300, weeks=2))
    headings = [
        "Students x 70 items",
        "Peer",
        "No priors",
        "Default",
        f"Goal {GOAL}x",
        "Log-likelihood - peer's",
    ]
    print_row(headings, header=True)
    for students in sizes or SIZES:
        scores, weeks = answers(students)
        start = time.perf_counter()
        _, peer_items = peer_trend(scores, weeks)
        peer = time.perf_counter() - start
        if peer < 5:
            peer = min(peer, best_seconds(partial(peer_trend, scores, weeks), 2))
        ours = [
            best_seconds(partial(irt.trend, scores, weeks, **options)) for options in ({"priors": None}, {})
        ]
        plain = irt.trend(scores, weeks, priors=None)
        gap = np.array(
            [
                log_likelihood(scores, items.slope, items.difficulty) - log_likelihood(scores, *theirs)
                for items, theirs in zip(plain.items, peer_items, strict=True)
            ]
        )
        print_row(
            [
                f"{students:,}",
                f"{peer:.2f} s",
                *(f"{seconds:.3f} s, {peer / seconds:.0f}x" for seconds in ours),
                "met" if peer / max(ours) >= GOAL and gap.min() > -0.01 else "MISSED",
                f"{gap.min():+.3f} to {gap.max():+.3f}",
            ]
        )
    if not sizes:
        print()
        print_row(["Other shapes", "Default"], header=True)
        for name, shape in OTHERS.items():
            print_row([name, f"{best_seconds(partial(irt.trend, *answers(**shape)), 2):.3f} s"])


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]])
