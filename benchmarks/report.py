"""The report against the forecast command, and how quickly its page answers.

python -m benchmarks.report [STUDENTS ...]
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import forewarn
from benchmarks.timing import command_cost, print_row

PAPER, WEEK = 1127, 7
MOST_TIMES_FORECAST, MOST_MEGABYTES = 5, 2
# The usual limits of "at once": a page within a second, and an answer to a key within a tenth.
MOST_TO_OPEN, MOST_TO_ANSWER = 1000, 100
ACTIONS = {
    "everyone": "document.querySelector('[data-group=everyone]').click()",
    "sort by name": "document.querySelector('[data-sort=student]').click()",
    "search": "search.value = 'student 01'; search.dispatchEvent(new Event('input'))",
    "one student": "document.querySelector('#students tbody button').click()",
}


@contextmanager
def browser_page(width: int = 1280, height: int = 800) -> Iterator[Page]:
    """An empty page in the system's Chromium."""
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        yield browser.new_page(viewport={"width": width, "height": height})
        browser.close()


def page_milliseconds(path: Path) -> dict[str, float]:
    """The time to open the page, and that of each action up to the finished layout."""
    with browser_page() as page:
        start = time.perf_counter()
        page.goto(path.as_uri())
        times = {"open": 1000 * (time.perf_counter() - start)}
        for name, action in ACTIONS.items():
            timed = f"const at = performance.now(); {action}; document.body.offsetHeight"
            times[name] = page.evaluate(f"() => {{ {timed}; return performance.now() - at }}")
    return times


def measure(students: int, folder: Path) -> tuple[list[object], dict[str, float]]:
    last, now, page = folder / "last", folder / "now", folder / "report.html"
    forewarn.write_term(forewarn.simulate_term(students, seed=11), last)
    forewarn.write_term(forewarn.simulate_term(students, seed=12).until(WEEK), now)
    outputs = {"forecast": folder / "list.csv", "report": page, "drafts": folder / "drafts"}
    forecast, report, drafts = (
        command_cost(name, now, "--past", last, "-o", output, repeats=3 if students <= PAPER else 1)
        for name, output in outputs.items()
    )
    ratios = [f"{cost.seconds / forecast.seconds:.1f}x" for cost in (report, drafts)]
    sizes = [f"{page.stat().st_size / 1e6:.2f}", f"{report.megabytes / forecast.megabytes:.1f}x"]
    return [f"{students:,}", f"{forecast.seconds:.1f}", *ratios, *sizes], page_milliseconds(page)


def main(sizes: list[int]) -> None:
    print(
        f"Simulated terms at week {WEEK}. Goals: at {PAPER:,} students, report within {MOST_TIMES_FORECAST}x "
        f"forecast and under {MOST_MEGABYTES} MB; at 20,000, open within {MOST_TO_OPEN:,} ms and answer "
        f"within {MOST_TO_ANSWER} ms.\n"
    )
    commands = ["students", "forecast, s", "report", "drafts", "page, MB", "report's memory"]
    print_row([*commands, *(f"{name}, ms" for name in ("open", *ACTIONS))], header=True)
    for students in sizes:
        with tempfile.TemporaryDirectory() as folder:
            cells, times = measure(students, Path(folder))
        print_row([*cells, *(f"{taken:.0f}" for taken in times.values())])


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [25, PAPER, 20_000])
