"""Every platform's sample gives the reading that comes with it, however it was saved again."""

import csv
import io
import re
import zipfile

import polars as pl
import pytest

import forewarn
from forewarn.readers import read_files, student_rows, without_student
from forewarn.readers.tables.loading import load_sheets
from tests.readers.making import HERE, codes, read, sample, text, workbook

SAMPLES = sorted(folder.name for folder in (HERE / "samples").iterdir())
each_sample = pytest.mark.parametrize("name", SAMPLES)


def scores(reading, *columns):
    return sorted(reading.table.drop_nulls("score").select("student", *columns, "score", "max_score").rows())


def cells(path):
    grid = load_sheets(path.name, path.read_bytes())[0].grid
    return [list(row) for row in zip(*(column.to_list() for column in grid), strict=True)]


@each_sample
def test_sample_gives_its_expected_reading(name):
    with (sample(name).parent / "expected.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if not re.match("(?i)final exam|klausur", row["item"])]
    highest = {r["item"]: max(float(o["score"]) for o in rows if o["item"] == r["item"]) for r in rows}
    expected = [
        (row["student"], row["item"], float(row["score"]), float(row["max_score"] or highest[row["item"]]))
        for row in rows
    ]
    reading = forewarn.check(sample(name))
    assert scores(reading, "item") == sorted(expected)
    assert codes(reading) == ["pass_mark"] * bool(re.search("gradebook|gradecenter", name))


def by_excel(cell, decimal):
    """What is left of a cell once Excel has opened and saved it."""
    if re.fullmatch(r"\d+(\.\d+)?", cell):
        return f"{float(cell):.10g}".replace(".", decimal)
    if when := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d) (\d\d:\d\d):\d\d", cell):
        return (
            f"{when[3]}.{when[2]}.{when[1]} {when[4]}"
            if decimal == ","
            else "{}/{}/{} {}".format(*when.groups())
        )
    return cell


@each_sample
@pytest.mark.parametrize("form", ["German Excel", "Japanese Excel", "workbook", "zip", "title rows"])
def test_saved_again_it_reads_the_same(name, form):
    path = sample(name)
    rows, file = cells(path), path.name
    if form == "German Excel":
        data = text([[by_excel(cell, ",") for cell in row] for row in rows], ";")
        data = data.encode("utf-8-sig" if name.endswith("ja") else "cp1252")
    elif form == "Japanese Excel":
        data = text([[by_excel(cell, ".") for cell in row] for row in rows]).encode("cp932", "replace")
    elif form == "workbook":
        data = workbook(Notes=[["Kept by the course office"], ["Do not edit"]], Sheet1=rows)
    elif form == "zip":
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.write(path, path.name)
        data, file = packed.getvalue(), f"{path.name}.zip"
    else:
        data = text([["Calculus"], [], *rows, [], [""] * 5])
    again = [(student.lstrip("0"), *rest) for student, *rest in scores(read({file: data}), "week")]
    assert again == [(student.lstrip("0"), *rest) for student, *rest in scores(forewarn.check(path), "week")]


@each_sample
def test_downloaded_twice_it_counts_once(name):
    path = sample(name)
    twice = read({path.name: path.read_bytes(), f"{path.stem} (1){path.suffix}": path.read_bytes()})
    assert twice.term == forewarn.read_term(path)
    assert [file.replaced_by for file in twice.files] == [twice.files[1].file, None]


@each_sample
def test_erasing_a_student_changes_nothing_for_the_others(name):
    path = sample(name)
    before, file = forewarn.check(path), f"quizzes/{path.name}"
    student = before.term.roster["student"][1]
    ids = [student, *before.aliases.get(student, ())]
    assert student_rows(file, path.read_bytes(), ids)
    erased = without_student(file, path.read_bytes(), ids)
    assert student_rows(file, erased, ids) == []
    assert not re.search("Birch|stu02|41002", str([c.values for c in load_sheets(file, erased)[0].grid]))
    after = read_files({file: erased})
    shown = ["student", "week", "item", "score", "status"]
    assert after.table[shown].rows() == before.table.filter(pl.col("student") != student)[shown].rows()
    assert without_student(file, erased, ids) is erased


@each_sample
def test_what_was_read_can_be_written_and_read_back(name, tmp_path):
    term = forewarn.read_term(sample(name))
    forewarn.write_term(term, tmp_path)
    assert forewarn.read_term(tmp_path) == term


@pytest.mark.parametrize("year", ["last-year", "this-year"])
def test_the_awkward_course(year):
    reading = read({"grades.csv": (HERE / "awkward" / year / "grades.csv").read_bytes()}, pass_mark=50)
    term, expected = reading.term, pl.read_csv(HERE / "awkward" / f"{year}-expected-scores.csv")
    closed = reading.table.filter(
        pl.col("week") <= term.resolve_week(), pl.col("quiz") != "Midterm"
    ).drop_nulls("score")
    assert [quiz.week for quiz in term.quizzes if quiz.kind == "midterm"] == [3]
    assert closed.select("student", "week", "score").rows() == expected.rows()
    assert term.roster.height == 40
    assert term.resolve_week() == (6 if year == "last-year" else 3)
    if year == "last-year":
        assert term.outcomes.rows() == pl.read_csv(HERE / "awkward/last-year-expected-outcomes.csv").rows()
        assert reading.outcomes.stayed_away == 2
    else:
        assert not term.has_outcomes
