"""A small file that would unpack to gigabytes is refused in a line, before it is read."""

import io
import re
import zipfile

import polars as pl
import pytest
import xlwt

from forewarn.errors import InputError
from forewarn.readers.tables.loading import load_tables
from tests.readers.parsing import INPUTS, zipped

MARKS = b"Student ID,Quiz 1,Quiz 2\ns1,1,2\ns2,2,3\n"
SHEET = "xl/worksheets/sheet1.xml"


def edited(name, changes):
    """A workbook with a pattern replaced once in each of some parts."""
    with zipfile.ZipFile(INPUTS / name) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    for part, (pattern, new) in changes.items():
        parts[part], found = re.subn(pattern, new, parts[part], count=1)
        assert found
    return zipped(parts)


def refusal(data):
    with pytest.raises(InputError) as caught:
        load_tables("file", data)
    return str(caught.value).splitlines()[0]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("far.ods", "ALM1000042"),
        ("far90m.ods", "CL1000042"),
        ("far49m.xlsx", "AW1000000"),
        ("far_attr.xlsx", "XFD1048576"),
        ("far_prefix.xlsx", "XFD1048576"),
        ("farwide.xlsx", "XFD3001"),
    ],
)
def test_a_far_cell_is_named(name, cell):
    assert f"from A1 to {cell}," in refusal((INPUTS / name).read_bytes())


def test_a_far_cell_is_found_without_its_reference_and_in_an_old_workbook():
    assert "past the limit" in refusal(
        edited("far49m.xlsx", {SHEET: (b'<c r="AW1000000"', b"<c/>" * 90 + b"<c")})
    )
    book = xlwt.Workbook()
    book.add_sheet("Marks").write(65535, 255, "x")
    book.save(file := io.BytesIO())
    assert "from A1 to IV65536," in refusal(file.getvalue())


def test_a_far_cell_that_is_only_formatted_costs_nothing():
    xlsx = edited(
        "far_attr.xlsx", {SHEET: (b'<c t="s" r="XFD1048576">.*?</c>', b'<c r="XFD1048576" s="0"/>')}
    )
    stray = b'<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
    ods = edited("far.ods", {"content.xml": (stray, b"<table:table-cell/>")})
    assert [len(load_tables("file", data)[0]) for data in (xlsx, ods)] == [40, 40]


def test_text_counts_as_often_as_it_is_shared_or_repeated():
    rows = b"".join(b'<row r="%d"><c r="A%d" t="s"><v>0</v></c></row>' % (n, n) for n in range(50, 5000))
    changes = {
        SHEET: (b'<row r="1000000".*</row>', rows),
        "xl/sharedStrings.xml": (b"<t>", b"<t>" + b"a" * 10**5),
    }
    spaces = {
        "content.xml": (b'(?s)repeated="1000000"(.*)>x<', rb'repeated="1"\1><text:s text:c="2000000000"/><')
    }
    for data in (edited("far49m.xlsx", changes), edited("far90m.ods", spaces)):
        assert "bytes once unpacked" in refusal(data)


def test_the_members_of_a_zip_share_one_allowance():
    book = edited("far49m.xlsx", {SHEET: (b'"1000000"(.*)AW1000000', rb'"200000"\1F200000')})
    assert len(load_tables("one.zip", zipped({"a.xlsx": book}))[0]) == 41
    assert "[b.xlsx]" in refusal(zipped({"a.xlsx": book, "b.xlsx": book}))
    assert "past the limit" in refusal(zipped({f"{n}.csv": MARKS + b"a," * 1500 for n in range(100)}))


@pytest.mark.parametrize(
    ("filling", "times", "cause"),
    [
        (b",", 40_000_000, "bytes once unpacked"),
        (b"\n", 5_000_000, "empty rows"),
        (b",,\n", 3_000_000, "empty rows"),
        (b",", 1_000_000, "columns"),
        (b"s3,1,1\n", 1_000_000, "cells"),
    ],
)
def test_a_small_zip_of_a_huge_table_is_refused(filling, times, cause):
    assert cause in refusal(zipped({"g.csv": MARKS + filling * times + b"s4,1,1\n"}))


@pytest.mark.parametrize("filling", [b"\n", b",,\n"])
def test_empty_rows_below_the_marks_are_dropped(filling):
    assert len(load_tables("g.zip", zipped({"g.csv": MARKS + filling * 3_000_000}))[0]) == 2


def test_a_zip_that_cannot_be_unpacked_within_a_bound_is_refused():
    assert "unusual way" in refusal(zipped({"g.csv": MARKS}, zipfile.ZIP_BZIP2))


def test_parquet_is_measured_before_it_is_read():
    pl.select(student=pl.repeat("s", 5_000_000), week=1, item=1, score=1).write_parquet(file := io.BytesIO())
    assert "20,000,000 cells" in refusal(file.getvalue())
    pl.DataFrame({"student": ["s"], "score": [[1, 2]]}).write_parquet(file := io.BytesIO())
    assert "neither text nor numbers" in refusal(file.getvalue())
