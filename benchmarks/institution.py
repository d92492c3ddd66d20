"""A plain Python loop over ordinary simulated courses: read two terms, forecast, save the list.

python -m benchmarks.institution [COURSES]
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import forewarn
from benchmarks.timing import print_row


def write_courses(folder: Path, courses: int) -> int:
    """Classes of 20 to 1,500 with a median of 100, half of them with totals only. Returns the students."""
    rng = np.random.default_rng(0)
    sizes = np.clip(rng.lognormal(np.log(100), 0.9, courses), 20, 1500).astype(int).tolist()
    for course, students in enumerate(sizes):
        options = {"bank_seed": course, "totals": course % 2 == 0, "placement": course % 5 == 0}
        last, now = (forewarn.simulate_term(students, 2 * course + year, **options) for year in (0, 1))
        forewarn.write_term(last, folder / str(course) / "last")
        forewarn.write_term(now.until(7), folder / str(course) / "now")
    return sum(sizes)


def main(courses: int = 1000) -> None:
    with TemporaryDirectory() as scratch:
        students = write_courses(Path(scratch), courses)
        start = time.perf_counter()
        for course in Path(scratch).iterdir():
            result = forewarn.forecast(course / "now", past=[course / "last"])
            forewarn.write_table(result.table, course / "list.csv")
        seconds = time.perf_counter() - start
    print_row(["Courses", "Students", "Seconds", "Per course"], header=True)
    print_row([f"{courses:,}", f"{students:,}", f"{seconds:.0f}", f"{seconds / courses:.3f} s"])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
