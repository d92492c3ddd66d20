import csv

import openpyxl
import polars as pl
import pytest

from forewarn import ForewarnError, write_table

TEXTS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "{=A1}", "\t=1", "00123", "山田", "-4", "http://example.org"]
TABLE = pl.DataFrame({"student": TEXTS, "risk": [-0.5] * len(TEXTS)})


def test_text_stays_text_in_a_workbook(tmp_path):
    write_table(TABLE, tmp_path / "list.XLSX")
    cells = list(openpyxl.load_workbook(tmp_path / "list.XLSX").active.iter_rows(min_row=2))
    assert [(row[0].value, row[0].data_type, row[1].value) for row in cells] == [
        (t, "s", -0.5) for t in TEXTS
    ]


def test_no_csv_cell_starts_a_formula(tmp_path):
    write_table(TABLE, tmp_path / "list.csv")
    with (tmp_path / "list.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["student"] for row in rows] == [
        *(
            "'=1+1",
            "'+SUM(A1)",
            "'-2+3",
            "'@cmd",
            "{=A1}",
            "'\t=1",
            "00123",
            "山田",
            "-4",
            "http://example.org",
        )
    ]
    assert {row["risk"] for row in rows} == {"-0.5"}


@pytest.mark.parametrize(("name", "read"), [("a.json", pl.read_json), ("a.parquet", pl.read_parquet)])
def test_formats_for_programs_keep_every_value(tmp_path, name, read):
    write_table(TABLE, tmp_path / name)
    assert read(tmp_path / name).equals(TABLE)


def test_an_unknown_extension_names_the_known_ones(tmp_path):
    with pytest.raises(ForewarnError, match=r"\.csv, \.xlsx"):
        write_table(TABLE, tmp_path / "list.docx")


def test_a_foreign_heading_is_marked_as_utf8_for_excel(tmp_path):
    write_table(pl.DataFrame({"Prüfung": [1]}), tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_bytes().startswith(b"\xef\xbb\xbf")
