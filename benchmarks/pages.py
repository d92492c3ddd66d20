"""How long every staff page takes on a real server, as a share of `forewarn forecast` on the same data.

The goals: at most 1 for the list straight after new data; at most 0.2 for any page, even at its first
visit, once the server has dealt with that data; and no more queries for a large class than a small one.
The courses are simulated.
"""

import argparse
import http.client
import io
import itertools
import json
import shlex
import sqlite3
import statistics
import time
import zipfile
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from benchmarks.server import Server
from benchmarks.timing import command_cost, print_row

CSRF_TOKEN = "a" * 32
CAPACITY = 60
SMALL_CLASS = 60
ROUNDS = 3
SOURCES = ("uploads", "check tests")
JOBS_DUE = """SELECT 1 FROM django_tasks_database_dbtaskresult
WHERE finished_at IS NULL AND (run_after > '9999' OR run_after <= datetime('now', '+10 seconds'))"""


class Teacher:
    def __init__(self, server: Server, course: dict) -> None:
        self.server, self.front, self.capacities = server, course["front"], itertools.count(CAPACITY)
        self.headers = {
            "Cookie": f"sessionid={course['key']}; csrftoken={CSRF_TOKEN}",
            "X-CSRFToken": CSRF_TOKEN,
            "Content-Type": "application/x-www-form-urlencoded",
        }

    def request(self, path: str, **form: object) -> tuple[int, bytes]:
        with closing(http.client.HTTPConnection("127.0.0.1", self.server.port)) as connection:
            connection.request("POST" if form else "GET", path, urlencode(form), self.headers)
            response = connection.getresponse()
            assert response.status < 400, (path, response.status)
            return response.status, response.read()

    def seconds(self, path: str) -> float:
        """Until the page is there, asking as often as its script does."""
        began = time.perf_counter()
        while self.request(path)[0] == 202:
            time.sleep(0.06)
        return time.perf_counter() - began

    def sql(self, statement: str) -> list:
        with (
            closing(sqlite3.connect(self.server.folder / "forewarn.sqlite3", timeout=60)) as database,
            database,
        ):
            return database.execute(statement).fetchall()

    def change_data(self) -> None:
        """With its results gone and another capacity, the server works everything out again."""
        self.wait_for_jobs()
        self.sql("DELETE FROM cache_result")
        self.request(f"{self.front}settings/list/", capacity=next(self.capacities))

    def wait_for_jobs(self) -> None:
        while self.sql(JOBS_DUE):
            time.sleep(0.05)

    def list_after_new_data(self) -> float:
        self.change_data()
        return self.seconds(self.front)

    def first_visits(self, paths: list[str]) -> list[float]:
        self.change_data()
        self.wait_for_jobs()
        return [self.seconds(path) for path in paths]

    def command_seconds(self, folder: Path) -> float:
        zipfile.ZipFile(io.BytesIO(self.request(f"{self.front}settings/export/")[1])).extractall(folder)
        with chdir(folder):
            return command_cost(*shlex.split(Path("README.txt").read_text().splitlines()[-1])[1:]).seconds


def measure(source: str, students: int, folder: Path) -> None:
    code = "from benchmarks.pages_course import prepare; prepare({}, {!r})"
    small = json.loads(Server(folder / "small").run_python(code.format(SMALL_CLASS, source)))
    server = Server(folder / "data")
    course = json.loads(server.run_python(code.format(students, source)))
    teacher, pages = Teacher(server.start(), course), course["pages"]
    try:
        command = teacher.command_seconds(folder / "export")
        fresh = min(teacher.list_after_new_data() for _ in range(ROUNDS))
        rounds = [teacher.first_visits([path for path, _ in pages.values()]) for _ in range(ROUNDS)]
        megabytes = server.peak_megabytes()
    finally:
        server.kill()
    print(f"\n{students:,} students, with marks from {source}. The command takes {command:.2f} s.")
    print(f"The list straight after new data: {fresh / command:.2f}. Peak memory: {megabytes:,.0f} MB.\n")
    print_row(["Page", "First visit (goal 0.2)", f"Queries at {SMALL_CLASS} / {students:,}"], header=True)
    medians = map(statistics.median, zip(*rounds, strict=True))
    for seconds, kind in sorted(zip(medians, pages, strict=True), reverse=True):
        few = small["pages"].get(kind, ["", "-"])[1]
        print_row([kind, f"{seconds / command:.3f}", f"{few} / {pages[kind][1]}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1100)
    parser.add_argument("--source", choices=SOURCES, action="append")
    options = parser.parse_args()
    for source in options.source or SOURCES:
        with TemporaryDirectory() as folder:
            measure(source, options.students, Path(folder))


if __name__ == "__main__":
    main()
