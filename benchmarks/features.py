"""Every feature as a command and as a library call, on simulated courses of many sizes and shapes.

    python -m benchmarks.features [COURSE ...]

A command is a whole process, from files to files. A library call is timed in a process of its own,
after the terms are read and the code is imported. Memory is the peak of the command.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

import forewarn
from benchmarks.timing import command_cost, print_row
from forewarn import Term


@dataclass(frozen=True)
class Course:
    students: int
    options: dict[str, Any] = field(default_factory=dict)
    past_terms: int = 1
    files: str = "csv"


SIZES = {f"{students:,}": Course(students) for students in (60, 1127, 10_000, 100_000)}
SHAPES = {
    "40 weeks of 20": Course(1127, {"weeks": 40, "questions": 20}),
    "totals": Course(1127, {"totals": True}),
    "partial credit": Course(1127, {"partial_credit": True}),
    "adaptive": Course(1127, {"adaptive": True}),
    "five past terms": Course(1127, past_terms=5),
    "Excel in and out": Course(1127, files="xlsx"),
}
# Each feature as a function of the current term, the past ones and a new folder.
CALLS: dict[str, Callable[[Term, list[Term], Path], object]] = {
    "check": lambda now, past, out: forewarn.check(out.with_name("now")).table,
    "abilities": lambda now, past, out: forewarn.abilities(now),
    "items": lambda now, past, out: forewarn.items(now),
    "forecast": lambda now, past, out: forewarn.forecast(now, past),
    "neighbours": lambda now, past, out: forewarn.forecast(now, past, method="neighbours"),
    "report": lambda now, past, out: forewarn.report_html(forewarn.forecast(now, past)),
    "drafts": lambda now, past, out: forewarn.write_drafts(forewarn.forecast(now, past), out),
    "backtest": lambda now, past, out: forewarn.backtest(past),
    "study": lambda now, past, out: forewarn.write_study(forewarn.study(past[0]), out),
    "simulate": lambda now, past, out: forewarn.simulate_term(now.roster.height),
}


def arguments(feature: str, course: Course, folder: Path) -> list[object]:
    now, past, out = folder / "now", sorted(folder.glob("past-*")), folder / "out"
    table, learning = (
        ["-o", out / f"table.{course.files}"],
        [word for term in past for word in ("--past", term)],
    )
    return {
        "forecast": ["forecast", now, *learning, *table],
        "neighbours": ["forecast", now, *learning, "--method", "neighbours", *table],
        "report": ["report", now, *learning, "-o", out / "report.html"],
        "drafts": ["drafts", now, *learning, "-o", out],
        "backtest": ["backtest", *past, *table],
        "study": ["study", past[0], "-o", out],
        "simulate": ["simulate", out, "--students", course.students],
    }.get(feature, [feature, now, *table])


def write_course(course: Course, folder: Path) -> None:
    """The past terms, and the current one halfway through."""
    terms = {
        f"past-{n}": forewarn.simulate_term(course.students, 21 + n, **course.options)
        for n in range(course.past_terms)
    }
    now = forewarn.simulate_term(course.students, 20, **course.options)
    for name, term in {**terms, "now": now.until(now.settings.weeks // 2)}.items():
        forewarn.write_term(term, folder / name)
    if course.files == "xlsx":
        for path in list(folder.glob("*/*.csv")):
            forewarn.write_table(pl.read_csv(path, infer_schema_length=None), path.with_suffix(".xlsx"))
            path.unlink()


def library_seconds(feature: str, folder: Path) -> float:
    code = "import sys; from benchmarks import features; features.time_call(*sys.argv[1:])"
    done = subprocess.run([sys.executable, "-c", code, feature, folder], stdout=subprocess.PIPE, check=True)
    return float(done.stdout)


def time_call(feature: str, place: str) -> None:
    """A first call on a tiny course loads the code, and the second is timed."""
    for folder in (Path(place, "tiny"), Path(place)):
        now, *past = (forewarn.read_term(path) for path in (folder / "now", *sorted(folder.glob("past-*"))))
        shutil.rmtree(folder / "out", ignore_errors=True)
        start = time.perf_counter()
        CALLS[feature](now, past, folder / "out")
    print(time.perf_counter() - start)


def measure(course: Course) -> dict[str, str]:
    cells = {}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_course(course, folder)
        write_course(Course(40), folder / "tiny")
        for feature in CALLS:
            shutil.rmtree(folder / "out", ignore_errors=True)
            cost = command_cost(*arguments(feature, course, folder), repeats=1)
            cells[feature] = (
                f"{cost.seconds:.1f} / {library_seconds(feature, folder):.2f} / {cost.megabytes:,.0f}"
            )
    return cells


def main(names: list[str]) -> None:
    print("Command, s / library call, s / peak MB")
    for title, courses in (("Students", SIZES), ("1,127 students", SHAPES)):
        columns = {name: measure(course) for name, course in courses.items() if name in (names or courses)}
        if columns:
            print()
            print_row([title, *columns], header=True)
            for feature in CALLS:
                print_row([feature, *(cells[feature] for cells in columns.values())])


if __name__ == "__main__":
    main(sys.argv[1:])
