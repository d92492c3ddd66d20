"""The whole `forecast` and `backtest` commands against the peer, and how they grow with the class.

python -m benchmarks.forecast [LARGEST_CLASS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import forewarn
from benchmarks.timing import Cost, command_cost, print_row, python_cost
from forewarn.matrix import Matrix

PAPER = 1127


def write_course(folder: Path, students: int) -> tuple[Path, Path, Path]:
    """Two simulated terms, and the later one's scores for the peer."""
    now, last = (forewarn.simulate_term(students, seed=seed) for seed in (12, 11))
    paths = folder / f"now-{students}", folder / f"last-{students}", folder / f"scores-{students}.npy"
    forewarn.write_term(now, paths[0])
    forewarn.write_term(last, paths[1])
    np.save(paths[2], Matrix.of(now).scores.astype(np.float64))
    return paths


def report(job: str, cost: Cost, against: float, what: str, goal: str) -> None:
    print_row(
        [job, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}", f"{cost.seconds / against:.2f} x {what}", goal]
    )


def main() -> None:
    largest = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    print_row(["Command", "Seconds", "MB", "Ratio", "Goal"], header=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder, out = Path(scratch), ("-o", Path(scratch, "out.csv"))
        now, last, scores = write_course(folder, PAPER)
        peer = python_cost("-m", "benchmarks.peer", scores).seconds
        report(
            f"forecast, {PAPER:,}",
            command_cost("forecast", now, "--past", last, *out),
            peer,
            "peer",
            "under 1",
        )
        report(f"backtest, {PAPER:,}", command_cost("backtest", last, *out), peer, "peer", "5 at most")

        smaller = None
        for students in (largest // 100, largest // 10, largest):
            now, last, scores = write_course(folder, students)
            cost = command_cost("forecast", now, "--past", last, *out, repeats=2)
            if smaller:
                growth = f"a tenth of the class (memory {cost.megabytes / smaller.megabytes:.1f} x)"
                report(f"forecast, {students:,}", cost, smaller.seconds, growth, "12 at most")
            smaller = cost
        peer = python_cost("-m", "benchmarks.peer", scores, repeats=1).seconds
        for week in (1, 3, 14):
            cost = command_cost(
                "forecast", now, "--past", last, "--method", "neighbours", "--week", week, *out, repeats=1
            )
            report(f"neighbours, {largest:,}, week {week}", cost, peer, "peer", "under 0.5 and 2 GB")


if __name__ == "__main__":
    main()
