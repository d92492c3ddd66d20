"""Marks and dates as they are written around the world."""

from datetime import date, datetime

import pytest

from forewarn.errors import InputError
from forewarn.readers.cells.marks import read_marks
from forewarn.readers.cells.times import day_text, holds_times, read_times, stamp_in
from forewarn.readers.tables.column import Column
from forewarn.readers.tables.loading import load_tables
from tests.readers.making import asked, gradebook, text, totals

CROATIAN = "siječnja veljače ožujka travnja svibnja lipnja srpnja kolovoza rujna listopada studenoga prosinca"
POLISH = "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia"
CZECH = "ledna února března dubna května června července srpna září října listopadu prosince"


def marks(*columns, maximum=float("nan")):
    """The first of these columns of marks, read beside the others."""
    rows = [[f"s{row}", *cells] for row, cells in enumerate(zip(*columns, strict=True))]
    table = load_tables(
        "a.csv", text([["Student ID", *(f"Quiz {n}" for n in range(len(columns)))], *rows]).encode()
    )
    return read_marks(table[0], 1, maximum).score.tolist()


def days(moment):
    return pytest.approx((moment - datetime(1970, 1, 1)).total_seconds() / 86_400, abs=1e-6)


def test_the_apostrophe_that_keeps_a_mark_as_text_is_dropped():
    assert marks(["'7", "'7.5", "'7/10", "'-1"]) == [7, 7.5, 7, -1]


@pytest.mark.parametrize(
    ("cells", "scores"),
    [
        (["700", "1,320", "0"], [700, 1320, 0]),
        (["700", "1.320", "0"], [700, 1320, 0]),
        (["700", "1 320", "1,320,000"], [700, 1320, 1_320_000]),
        (["1,320", "1,200.5"], [1320, 1200.5]),
        (["1,320", "0,750"], [1.32, 0.75]),
        (["1,320", "2,5"], [1.32, 2.5]),
        (["7,125", "8", "6"], [7.125, 8, 6]),
        (["66,667", "100", "8,333"], [66.667, 100, 8.333]),
        (["1.320", "1.250"], [1.32, 1.25]),
        (["150", "200", "8.333"], [150, 200, 8.333]),
        (["150", "200", "66,667"], [150, 200, 66.667]),
    ],
)
def test_a_column_says_whether_a_sign_sets_off_thousands(cells, scores):
    assert marks(cells) == scores


def test_else_the_maximum_or_the_other_columns_say():
    doubtful = ["1,320", "1,250"]
    assert marks(doubtful, maximum=2) == marks(doubtful, ["1,5", "2"]) == [1.32, 1.25]
    assert marks(doubtful, maximum=2000) == marks(doubtful, ["7.5", "2"]) == [1320, 1250]
    with pytest.raises(InputError, match=r'(?s)row 2.*"1,320" under "Quiz 0".*as in 1320'):
        marks(doubtful, ["1", "2"])


@pytest.mark.parametrize("cell", ["3 March 2021  10:45 PM", "March 3, 2021 10:45 pm", "3. März 2021  22:45"])
def test_a_date_in_words_is_a_date(cell):
    assert holds_times(Column.of([cell]))
    assert read_times(Column.of([cell]))[0, 0] == days(datetime(2021, 3, 3, 22, 45))


@pytest.mark.parametrize(
    ("months", "form"),
    [(CROATIAN, "5. {} 2026.  10:45"), (POLISH, "5 {} 2026  10:45"), (CZECH, "5. {} 2026  10.45")],
)
def test_slavic_months_that_sound_alike_are_told_apart(months, form):
    times = read_times(Column.of(map(form.format, months.split())))[0]
    assert list(map(day_text, times)) == [date(2026, month, 5).isoformat() for month in range(1, 13)]


def test_a_download_is_dated_by_the_stamp_in_its_name():
    for name in (
        "2026-10-01T0905_Grades-MA101.csv",
        "MA101 Grades-20261001_0905-comma_separated.csv",
        "gc_MA101_fullgc_2026-10-01-09-05-00.xls",
        "MA101_GradesExport_2026-10-01-09-05.csv",
    ):
        assert stamp_in(name) == days(datetime(2026, 10, 1, 9, 5))
    assert stamp_in("marks 2026-10-01.csv") == days(datetime(2026, 10, 1))
    assert {stamp_in(name) for name in ("Quiz 2026.csv", "20261341_0905.csv", "grades.csv")} == {None}


@pytest.mark.parametrize("written", ["{}.5/10", "{},5 / 10", "{}.5 out of 10", "{}.5E+00"])
def test_a_mark_with_three_numbers_is_no_date(written):
    reading = asked(
        {"g.csv": gradebook({"Quiz 1": lambda s: written.format(s), "Quiz 2": None}, range(1, 9))}
    )
    assert totals(reading, week=1) == {f"s{s}": s + 0.5 for s in range(1, 9)}
