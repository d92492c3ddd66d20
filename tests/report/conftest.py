import json
import re
from dataclasses import replace

import polars as pl
import pytest

import forewarn
from forewarn import Quiz, Term
from forewarn.report import build_report

TOPICS = ["Limits", "Series", "Vectors", "Matrices"]


@pytest.fixture(scope="session")
def last_year():
    return replace(forewarn.simulate_term(300, seed=1), notes=("Merged S1-0007 with a double.",))


@pytest.fixture(scope="session")
def this_year():
    """A simulated class in which S2-0004 has handed in nothing."""
    term = forewarn.simulate_term(180, seed=2).until(6)
    return replace(
        term,
        answers=term.answers.filter(pl.col("student") != "S2-0004"),
        notes=("Counted S2-0179, who is not in the roster.",),
    )


@pytest.fixture(scope="session")
def forecast(this_year, last_year):
    return forewarn.forecast(this_year, past=[last_year])


@pytest.fixture(scope="session")
def report(forecast):
    return build_report(forecast)


@pytest.fixture(scope="session")
def embedded():
    """The data that a page or a view holds for its script."""

    def read(page):
        return json.loads(re.search(r'<script type="application/json"[^>]*>(.*?)</script>', page, re.S)[1])

    return read


@pytest.fixture(scope="session")
def gradebook():
    """A forecast that flags everyone, from four totals out of 10 each: a mark, None or a status.

    Twenty classmates who always get 8 are added.
    """

    def make(marks, roster=None, topics=TOPICS, **settings):
        marks = marks | {f"mate{number:02}": [8] * 4 for number in range(20)}
        rows = [
            (student, week, "Total", None if isinstance(mark, str) else mark, 10, _status(mark))
            for student, row in marks.items()
            for week, mark in enumerate(row, start=1)
            if mark is not None
        ]
        columns = ["student", "week", "item", "score", "max_score", "status"]
        people = [{"student": student, **(roster or {}).get(student, {})} for student in marks]
        term = Term.build(
            pl.DataFrame(rows, columns, orient="row"),
            roster=pl.DataFrame(people),
            quizzes=[Quiz(f"Week {week}", week, topic) for week, topic in enumerate(topics, start=1)],
            settings=forewarn.Settings(**settings),
        )
        return forewarn.forecast(term, threshold=0)

    return make


def _status(mark):
    return mark if isinstance(mark, str) else "answered"
