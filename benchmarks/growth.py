"""Whether each job's time grows no faster than its input, as a library call and as a command.

    python -m benchmarks.growth [JOB ...]

Growth is the library call's time for a unit of input at the large size, over that at the small one.
Linear is 1, and a fixed cost makes it less. All data is simulated.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import forewarn
from benchmarks.timing import best_seconds, command_cost, print_row
from forewarn.connectors.pulling import pull_into
from forewarn.evaluation import impact
from forewarn.questions.formats.export import moodle_xml
from forewarn.questions.formats.importing import import_file
from tests.connectors.moodle_stand_in import moodle
from tests.connectors.school import TOKEN, School

# A job gives its library call and its command's arguments, if it has a command.
Ways = Iterator[tuple[Callable[[], object], list[object]]]


def written(folder: Path, terms: int, students: int, **options: object) -> list[Path]:
    paths = [folder / f"term-{seed}" for seed in range(terms)]
    for seed, path in enumerate(paths):
        forewarn.write_term(forewarn.simulate_term(students, 40 + seed, **options), path)
    return paths


def columns(size: int, folder: Path) -> Ways:
    rng, path = np.random.default_rng(1), folder / "grades.csv"
    names = ["".join(rng.choice(list("bcdfghklmnprst"), 9)).title() for _ in range(size)]
    marks = pl.DataFrame(rng.binomial(10, rng.uniform(0.3, 0.9, (100, 1)), (100, size)), names)
    marks.insert_column(0, pl.Series("Student ID", [f"s{n:03}" for n in range(100)])).write_csv(path)
    yield lambda: forewarn.check(path), ["check", path, "--save"]


def past_terms(size: int, folder: Path) -> Ways:
    paths = written(folder, size + 1, 100)
    now, *past = map(forewarn.read_term, paths)
    learning = [word for path in paths[1:] for word in ("--past", path)]
    yield lambda: forewarn.forecast(now, past, week=7), ["forecast", paths[0], *learning, "--week", 7]


def backtested_terms(size: int, folder: Path) -> Ways:
    terms = list(map(forewarn.read_term, paths := written(folder, size, 300)))
    yield lambda: forewarn.backtest(terms), ["backtest", *paths]


def distinct_questions(size: int, folder: Path) -> Ways:
    """A thousand students give 50,000 answers, whatever the size of the bank."""
    rng, pool = np.random.default_rng(2), size // 10
    student, week = np.indices((1000, 10, 5))[:2].reshape(2, -1)
    item = rng.random((1000, 10, pool)).argpartition(5)[..., :5].ravel()
    right = expit(1.5 * (rng.normal(size=1000)[student] - rng.normal(size=(10, pool))[week, item]))
    rows = {"student": student, "week": week + 1, "item": item, "question": week * pool + item}
    pl.DataFrame(rows | {"score": rng.binomial(1, right)}).write_csv(folder / "responses.csv")
    term = forewarn.read_term(folder)
    yield lambda: forewarn.forecast(term), ["forecast", folder]


def reported_quizzes(size: int, folder: Path) -> Ways:
    rng, paths = np.random.default_rng(3), [folder / "now", folder / "last"]
    for path in paths:
        student, quiz = np.indices((200, size)).reshape(2, -1)
        ability = rng.normal(size=200)
        rows = {"student": student, "week": quiz * 14 // size + 1, "quiz": quiz, "item": "total"}
        marks = {"score": rng.binomial(5, expit(ability[student] + 0.5)), "max_score": 5}
        path.mkdir()
        pl.DataFrame(rows | marks).write_csv(path / "responses.csv")
    passed = np.where(ability + rng.normal(size=200) > -1, "pass", "fail")
    pl.DataFrame({"student": range(200), "result": passed}).write_csv(paths[1] / "outcomes.csv")
    now, last = map(forewarn.read_term, paths)
    command = ["report", paths[0], "--past", paths[1], "-o", folder / "report.html"]
    yield lambda: forewarn.report_html(forewarn.forecast(now, [last])), command


def features(size: int, folder: Path) -> Ways:
    term = forewarn.simulate_term(size, 41)
    yield lambda: forewarn.features(term, week=7), []


def own_model(size: int, folder: Path) -> Ways:
    terms = [forewarn.simulate_term(size, seed) for seed in (42, 43)]
    yield lambda: forewarn.backtest(terms, models={"mine": LogisticRegression()}), []


def lotteries(size: int, folder: Path) -> Ways:
    for path in (paths := written(folder, size, 1100)):
        ids = forewarn.read_term(path).roster["student"][:120]
        draws = {"student": ids, "week": 3, "risk": np.linspace(0.3, 0.6, 120), "offered": [0, 1] * 60}
        pl.DataFrame(draws).write_csv(path / "lottery.csv")
    terms = list(map(forewarn.read_term, paths))
    yield lambda: impact(terms), ["impact", *paths]


def typed_questions(size: int) -> bytes:
    question = "let a = 2..9\nDifferentiate $@{{a}}x^2 + {0}x$.\nexpression: 2a*x + {0}\n"
    return "\n".join(f"## Question {n}\n{question.format(n + 2)}" for n in range(size)).encode()


def bank(name: str, content: Callable[[int], bytes]) -> Callable[[int, Path], Ways]:
    def job(size: int, folder: Path) -> Ways:
        (path := folder / name).write_bytes(data := content(size))
        assert [entry.status for entry in import_file(name, data)] == ["imported"] * size
        yield lambda: import_file(name, data), ["bank", path]

    return job


def choices(size: int) -> bytes:
    lines = (f"What is {n} + 7? {{={n + 7} ~{n + 6} ~{n + 8} ~{n * 7 + 70}}}" for n in range(size))
    return "\n\n".join(lines).encode()


def exported_choices(size: int) -> bytes:
    return moodle_xml([entry.draft for entry in import_file("bank.gift", choices(size))])[0]


def pull(size: int, folder: Path) -> Ways:
    """The time includes the work of the stand-in for Moodle."""
    os.environ["FOREWARN_TOKEN"] = TOKEN
    with moodle(School.of(size, quizzes=14, questions=5)) as site:

        def call() -> None:
            with TemporaryDirectory() as new:
                pull_into(Path(new), "moodle", site.url, 7, TOKEN, lambda _: None)

        yield call, ["pull", "moodle", site.url, 7, "-o", folder]


@dataclass(frozen=True)
class Job:
    """With `is_flat`, the sizes differ and the amount of input does not."""

    title: str
    ways: Callable[[int, Path], Ways]
    sizes: tuple[int, int]
    is_flat: bool = False


JOBS = {
    "columns": Job("`check`: unnumbered columns", columns, (200, 1999)),
    "past": Job("`forecast`: past terms of 100 students", past_terms, (20, 200)),
    "questions": Job("`forecast`: questions in 50,000 answers", distinct_questions, (500, 5000), True),
    "backtest": Job("`backtest`: terms of 300 students", backtested_terms, (5, 20)),
    "models": Job("`backtest(models=)`: students", own_model, (1000, 10_000)),
    "features": Job("`features`: students", features, (1000, 100_000)),
    "report": Job("`report`: quizzes", reported_quizzes, (45, 450)),
    "impact": Job("`impact`: terms of 1,100 students", lotteries, (2, 20)),
    "gift": Job("`bank`: GIFT questions", bank("bank.gift", choices), (200, 5000)),
    "xml": Job("`bank`: Moodle XML questions", bank("bank.xml", exported_choices), (200, 5000)),
    "typed": Job("`bank`: typed questions with parameters", bank("bank.txt", typed_questions), (100, 1000)),
    "pull": Job("`pull`: students, with 14 quizzes", pull, (110, 1100)),
}


def measure(job: Job, size: int) -> tuple[float, str]:
    with TemporaryDirectory() as folder, contextmanager(job.ways)(size, Path(folder)) as (call, arguments):
        seconds = best_seconds(call, repeats=2)
        return seconds, f"{command_cost(*arguments, repeats=1).seconds:.1f}" if arguments else ""


def main(names: list[str]) -> None:
    print_row(["Job", "Sizes", "Library call, s", "Command, s", "Growth (goal: 1)"], header=True)
    for job in (JOBS[name] for name in names or JOBS):
        (few, few_command), (many, many_command) = (measure(job, size) for size in job.sizes)
        growth = many / few / (1 if job.is_flat else job.sizes[1] / job.sizes[0])
        sizes = " to ".join(f"{size:,}" for size in job.sizes)
        commands = f"{few_command} to {many_command}" if few_command else ""
        print_row([job.title, sizes, f"{few:.2f} to {many:.2f}", commands, f"{growth:.1f}"])


if __name__ == "__main__":
    main(sys.argv[1:])
