"""Every platform's sample gives the reading that comes with it."""

import csv
import re
from pathlib import Path

import pytest

import forewarn

SAMPLES = sorted((Path(__file__).parent / "samples").iterdir())


def export_in(folder):
    return next(path for path in folder.iterdir() if path.name not in ("NOTE.txt", "expected.csv"))


@pytest.mark.parametrize("folder", SAMPLES, ids=lambda folder: folder.name)
def test_sample_gives_its_expected_reading(folder):
    with (folder / "expected.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if not re.match("(?i)final exam|klausur", row["item"])]
    highest = {r["item"]: max(float(o["score"]) for o in rows if o["item"] == r["item"]) for r in rows}
    expected = [
        (row["student"], row["item"], float(row["score"]), float(row["max_score"] or highest[row["item"]]))
        for row in rows
    ]
    table = forewarn.check(export_in(folder)).table.drop_nulls("score")
    assert sorted(table.select("student", "item", "score", "max_score").rows()) == sorted(expected)
