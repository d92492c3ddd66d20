"""One student's rows in a stored file: to show them, or to remove them for good."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, IntArray
from forewarn.errors import InputError
from forewarn.readers.config import Config
from forewarn.readers.findings import Log
from forewarn.readers.students.identity import loose
from forewarn.readers.students.people import People, find_people
from forewarn.readers.tables.column import GUARDED, Column
from forewarn.readers.tables.loading import (
    OLD_EXCEL,
    PARQUET,
    ZIP,
    Sheet,
    frame_table,
    is_archive,
    is_table_name,
    load_sheets,
    load_tables,
    members,
    parquet_frame,
    separator_of,
    to_utf8,
)
from forewarn.readers.tables.table import Table
from forewarn.readers.tidy.responses import is_responses


def student_rows(
    name: str, data: bytes, ids: Iterable[str], settings: Mapping[str, Any] | None = None
) -> list[dict[str, str]]:
    """The rows of a file about the student who has any of these ids, each as its filled cells by heading."""
    log, wanted = Log(Config.of(settings or {})), set(ids)
    found = []
    for table in load_tables(name, data, log.config.file_rule(name).encoding):
        headings = [
            heading if table.headings.count(heading) == 1 else f"{heading} (column {place})"
            for place, heading in enumerate(table.headings, start=1)
        ]
        for row in np.flatnonzero(_theirs(table, wanted, log)):
            found.append(
                {h: column[row] for h, column in zip(headings, table.columns, strict=True) if column[row]}
            )
    return found


def without_student(
    name: str, data: bytes, ids: Iterable[str], settings: Mapping[str, Any] | None = None
) -> bytes:
    """The file without that student's rows, or the same bytes if it has none.

    Text comes back as UTF-8, and a workbook as .xlsx with only its cells' text. Where no row is left, the
    result is empty, and the file should be deleted.
    """
    log, wanted = Log(Config.of(settings or {})), set(ids)
    if data.startswith(PARQUET):
        frame = parquet_frame(name, data)
        table = frame_table(name, frame)
        gone = table.rows[_theirs(table, wanted, log)] - 1
        file = io.BytesIO()
        frame.filter(~pl.Series(np.isin(np.arange(frame.height), gone))).write_parquet(file)
        return data if not len(gone) else b"" if len(gone) == len(table) else file.getvalue()
    if is_archive(name, data):
        return _archive_without(name, data, wanted, settings)
    encoding = log.config.file_rule(name).encoding
    sheets = load_sheets(name, data, encoding)
    tables = [Table.from_grid(name, sheet.grid, part=sheet.part) for sheet in sheets]
    theirs = [_theirs(table, wanted, log) for table in tables]
    if not any(rows.any() for rows in theirs):
        return data
    if not any(_has_others(table, rows, log) for table, rows in zip(tables, theirs, strict=True)):
        return b""
    kept = [
        _cells(sheet, set(table.rows[rows].tolist()))
        for sheet, table, rows in zip(sheets, tables, theirs, strict=True)
    ]
    if data.startswith((ZIP, OLD_EXCEL)):
        return _workbook(dict(zip((sheet.part or "" for sheet in sheets), kept, strict=True)))
    text = io.StringIO()
    csv.writer(text, delimiter=separator_of(to_utf8(name, data, encoding)[0])[0]).writerows(kept[0])
    return text.getvalue().encode("utf-8-sig")


def _people(table: Table, log: Log) -> tuple[IntArray, People]:
    """The numbers of the rows, and who they are about, as reading would have it."""
    from forewarn.readers.plan.sheets import read_sheet
    from forewarn.readers.platforms import read_export

    if not is_responses(table):
        with suppress(InputError):
            export = read_export(table, log) or read_sheet(table, log)
            return export.table.rows, export.people
    return table.rows, find_people(table, log)


def _theirs(table: Table, ids: set[str], log: Log) -> BoolArray:
    """Rows go by their id columns, or by any cell where a table has none."""
    if not len(table):
        return np.zeros(0, dtype=np.bool_)
    rows, people = _people(table, log)
    if not people.identified.any():
        return np.asarray(np.any([_is_one_of(column, ids) for column in table.columns], axis=0))
    columns = people.keys() or [people.name]
    if people.typed:
        columns[:2] = columns[1::-1]
    found = _is_one_of(columns[0], ids)
    for column in columns[1:]:
        # A further id, such as a placeholder email, does not count where several students have it.
        matching = _is_one_of(column, ids)
        found |= matching & (len(columns[0].take(matching).distinct()) <= 1)
    # Rows that reading leaves out, such as earlier tries, go where any cell is one of the ids.
    unread = ~np.isin(table.rows, rows)
    for column in table.columns if unread.any() else ():
        rows = np.append(
            rows, named := table.rows[unread & column.where(lambda cell: cell in ids and len(cell) > 3)]
        )
        found = np.append(found, np.ones(len(named), dtype=np.bool_))
    return np.isin(table.rows, rows[found])


def _is_one_of(column: Column, ids: set[str]) -> BoolArray:
    """Where 7 and 007 both stand in a column they may be two students, so the spelling given decides."""
    keys = {loose(identifier) for identifier in ids}
    alike = {value for value in column.distinct() if loose(value) in keys}
    exact = {value for value in alike if value in ids or "@" in value}
    return column.where((exact or alike).__contains__)


def _has_others(table: Table, theirs: BoolArray, log: Log) -> bool:
    return bool(len(table)) and not np.isin(_people(table, log)[0], table.rows[theirs]).all()


def _cells(sheet: Sheet, gone: set[int]) -> list[tuple[str, ...]]:
    rows = zip(*(column.edit(_guarded).to_list() for column in sheet.grid), strict=True)
    return [row for number, row in enumerate(rows, start=1) if number not in gone]


def _guarded(cell: str) -> str:
    """A cell that stays text in a spreadsheet, and reads back as it was."""
    return f"'{cell}" if re.match(GUARDED, f"'{cell}") and not re.fullmatch(r"-[\d.,]*", cell) else cell


def _workbook(sheets: dict[str, list[tuple[str, ...]]]) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title[:31])
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    if cell:
                        sheet.write_string(row, column, cell)
    return file.getvalue()


def _archive_without(name: str, data: bytes, ids: set[str], settings: Mapping[str, Any] | None) -> bytes:
    """The tables of a zip, rewritten. Its other files cannot be searched, and so are not kept."""
    before = members(name, data)
    after = {
        m: without_student(name, content, ids, settings) for m, content in before.items() if is_table_name(m)
    }
    if after == before:
        return data
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in after.items():
            if content:
                archive.writestr(member, content)
    return file.getvalue() if any(after.values()) else b""
