"""Clocks and table printing for the benchmarks. Only ratios within one run mean anything."""

import compileall
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

# An installed package has its bytecode. A checkout may have none, and each command would then compile it.
compileall.compile_dir(Path(__file__).parents[1] / "src", quiet=1)


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The fastest of some calls in this process."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


# A child starts with its parent's memory as its peak, so a small process in between starts it.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(code)
"""


def python_cost(*arguments: object, repeats: int = 3) -> Cost:
    """The fastest of some runs of a new Python process, with its peak memory."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    costs = []
    for _ in range(repeats):
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr)
        costs.append(Cost(*map(float, done.stdout.split())))
    return min(costs, key=lambda cost: cost.seconds)


def command_cost(*arguments: object, repeats: int = 3) -> Cost:
    """The cost of a whole `forewarn` command."""
    return python_cost("-m", "forewarn", *arguments, repeats=repeats)


def print_row(cells: Sequence[object], *, header: bool = False) -> None:
    """One row of a Markdown table, printed as soon as it is known."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if header:
        print("|" + "---|" * len(cells))
