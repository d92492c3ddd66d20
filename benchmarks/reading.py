"""What reading costs: exports against tidy files, and growth with the size of the class.

python -m benchmarks.reading [LARGEST CLASS]
"""

import csv
import shutil
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import forewarn
from benchmarks.timing import best_seconds, command_cost, print_row, python_cost
from forewarn import Term

LEAD = ["Last name", "First name", "ID number", "Email address", "Status", "Started", "Completed", "Duration"]
ADDED_GOAL = 1 / 3


def write_exports(term: Term, tidy: Path, folder: Path) -> None:
    """A copy of a tidy folder with a Moodle Grades report for each quiz in place of its answers."""
    shutil.copytree(tidy, folder, ignore=shutil.ignore_patterns("responses.csv"))
    (folder / "quizzes").mkdir()
    for (week,), answers in term.answers.drop_nulls("score").group_by("week"):
        wide = answers.pivot("item", index="student", values="score")
        opens = datetime(2025, 9, 1) + timedelta(weeks=week)
        minutes = [
            f"{t.day} {t:%B %Y  %I:%M %p}" for t in (opens + timedelta(minutes=m) for m in range(4010))
        ]
        path = folder / "quizzes" / f"MATH101-Week {week}-grades.csv"
        with path.open("w", newline="", encoding="utf-8-sig") as file:
            writer, items = csv.writer(file, lineterminator="\n"), range(1, wide.width)
            writer.writerow([*LEAD, f"Grade/{len(items)}.00", *(f"Q. {item} /1.00" for item in items)])
            for row, (student, *marks) in enumerate(wide.fill_null(0).iter_rows()):
                start, took = row * 37 % 4000, row % 10
                who = [student, "Student", student, f"{student}@example.edu", "Finished"]
                when = [minutes[start], minutes[start + took], f"{took} mins {row % 60} secs"]
                writer.writerow([*who, *when, *(f"{mark:.2f}" for mark in (sum(marks), *marks))])


def write_both(students: int, seed: int, folder: Path) -> tuple[Path, Path]:
    term = forewarn.simulate_term(students, seed)
    tidy, exports = folder / f"tidy-{students}-{seed}", folder / f"exports-{students}-{seed}"
    forewarn.write_term(term, tidy)
    write_exports(term, tidy, exports)
    return tidy, exports


def exports_against_tidy(folder: Path) -> None:
    (tidy, exports), (past, _) = write_both(1100, 1, folder), write_both(1100, 2, folder)
    # In turns, so that a busy spell falls on both.
    runs = [
        [command_cost("forecast", now, "--past", past, repeats=1).seconds for now in (tidy, exports)]
        for _ in range(7)
    ]
    plain, downloaded = map(min, zip(*runs, strict=True))
    print_row(["forecast, 1,100 students", "tidy files", "14 exports", "added", "goal"], header=True)
    added = f"{downloaded / plain - 1:.0%}"
    print_row(["", f"{plain:.2f} s", f"{downloaded:.2f} s", added, f"at most {ADDED_GOAL:.0%}"])


def growth(folder: Path, largest: int) -> None:
    print_row(
        ["read_term", "students", "time", "time per student, against the row above (linear: 1)", "peak"],
        header=True,
    )
    terms = {size: write_both(size, 3, folder) for size in (largest // 100, largest // 10, largest)}
    for place, kind in enumerate(("tidy files", "14 exports")):
        previous = None
        for size, paths in terms.items():
            path = paths[place]
            seconds = best_seconds(lambda path=path: forewarn.read_term(path), 3 if size < 50_000 else 1)
            ratio = f"{seconds / size / previous:.2f}" if previous else ""
            previous = seconds / size
            peak = python_cost("-c", "import forewarn, sys; forewarn.read_term(sys.argv[1])", path, repeats=1)
            print_row([kind, f"{size:,}", f"{seconds:.2f} s", ratio, f"{peak.megabytes:,.0f} MB"])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        exports_against_tidy(Path(folder))
        print()
        growth(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 100_000)


if __name__ == "__main__":
    main()
