"""Bytes to tables. The first bytes say what a file is, since platforms misname their downloads."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import PurePosixPath
from typing import cast

import chardet
import numpy as np
import polars as pl

from forewarn.errors import InputError
from forewarn.readers.tables import limits
from forewarn.readers.tables.archives import AGAIN, ZIP, is_archive, members
from forewarn.readers.tables.column import Column, clean
from forewarn.readers.tables.headings import known_headings
from forewarn.readers.tables.limits import Allowance, check_limit
from forewarn.readers.tables.table import TOP_ROWS, Table

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".zip")
OLD_EXCEL, PARQUET = b"\xd0\xcf\x11\xe0", b"PAR1"
# No spreadsheet saves these, and plain text such as "x+AGE-1" looks like them.
_NEVER_SAVED = ("utf-7", "hz")
_SEPARATORS = ",;\t|:"
# Below these bytes, in all or in each column, the standard library is done before Polars has set up.
_SMALL, _SMALL_COLUMN = 20_000, 1_000


@dataclass(frozen=True)
class Sheet:
    """Every cell of a text file, a worksheet or a Parquet file."""

    grid: list[Column]
    part: str | None = None
    encoding: str | None = None
    member: str | None = None


def load_tables(name: str, data: bytes, encoding: str | None = None) -> list[Table]:
    """The tables in a file that have rows: one, or one for each sheet or archive member."""
    if data.startswith(PARQUET):
        tables = [frame_table(name, parquet_frame(name, data))]
    else:
        sheets = load_sheets(name, data, encoding)
        several = len(sheets) > 1 or is_archive(name, data)
        tables = [
            replace(
                Table.from_grid(name, sheet.grid, part=sheet.part if several else None),
                encoding=sheet.encoding,
                member=sheet.member,
            )
            for sheet in sheets
        ]
    if not any(len(table) for table in tables):
        headed = any(table.headings for table in tables)
        problem = "the file is empty below its headings." if headed else "the file is empty."
        raise InputError(name, problem, "Download or save it again with its rows, or remove it.")
    return [table for table in tables if len(table)]


def load_sheets(
    name: str, data: bytes, encoding: str | None = None, allowance: Allowance | None = None
) -> list[Sheet]:
    check_limit(name, len(data), limits.MAX_BYTES, "bytes")
    # OpenDocument spells out each cell at length, and so packs more tightly than anything else.
    allowance = allowance or Allowance(len(data) * (3 if b"opendocument" in data[:100] else 1))
    if is_archive(name, data):
        return [
            Sheet(sheet.grid, "/".join(filter(None, [member, sheet.part])), sheet.encoding, member)
            for member, content in members(name, data, allowance).items()
            if is_table_name(member) and not is_archive(name, content)
            for sheet in load_sheets(f"{name} [{member}]", content, encoding, allowance)
        ]
    if data.startswith((ZIP, OLD_EXCEL)):
        from forewarn.readers.tables.workbooks import worksheets

        return [Sheet(list(map(_column, frame)), title) for title, frame in worksheets(name, data, allowance)]
    utf8, encoding = to_utf8(name, data, encoding)
    return [Sheet(_split(name, utf8, allowance), None, encoding)]


def is_table_name(name: str) -> bool:
    """Whether a path names a table, and not a hidden file or a spreadsheet's lock file."""
    path = PurePosixPath(name)
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    return not hidden and path.suffix.lower() in (*TABLE_SUFFIXES, "")


def frame_table(name: str, frame: pl.DataFrame) -> Table:
    """A data frame as the table that its CSV file would give."""
    check_limit(name, frame.height, limits.MAX_ROWS, "rows")
    try:
        grid = [_column(series) for series in frame]
    except pl.exceptions.PolarsError as error:
        raise InputError(
            name, "a column holds neither text nor numbers.", "Leave that column out."
        ) from error
    table = Table(name, clean(frame.columns), grid, np.arange(1, frame.height + 1, dtype=np.int32))
    filled = np.zeros(frame.height, dtype=np.bool_)
    for column in grid:
        filled |= column.filled
    return table if filled.all() else table.take(filled)


def parquet_frame(name: str, data: bytes) -> pl.DataFrame:
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        height = scan.select(pl.len()).collect().item()
        schema = scan.collect_schema()
        # Parquet packs a regular table of answers into a few bits a row.
        Allowance(10 * len(data)).take_cells(name, height, len(schema))
        if any(kind.is_nested() for kind in schema.dtypes()):
            raise InputError(name, "a column holds neither text nor numbers.", "Leave that column out.")
        return scan.collect()
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(name, "this Parquet file is damaged.", "Write it again.") from error


def to_utf8(name: str, data: bytes, encoding: str | None = None) -> tuple[bytes, str]:
    """A text file as UTF-8 with plain line ends, and its encoding. A byte-order mark outranks a setting."""
    found = chardet.detect(data, max_bytes=len(data) or 1, exclude_encodings=_NEVER_SAVED)["encoding"]
    encoding = found if encoding is None or found == "UTF-8-SIG" else encoding
    if encoding is None:
        raise InputError(name, "this is neither text nor a workbook.", AGAIN)
    try:
        utf8 = data.decode(encoding).encode()
    except UnicodeError as error:
        remedy = 'Open it in your spreadsheet, and save it as "CSV UTF-8".'
        raise InputError(name, f"it cannot be read as {encoding} text.", remedy) from error
    if b"\r" in utf8:
        utf8 = utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return utf8, encoding.lower().removesuffix("-sig")


def records(text: str, separator: str) -> Iterator[list[str]]:
    """The rows of delimited text, read as leniently as a spreadsheet reads them."""
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def separator_of(utf8: bytes) -> tuple[str, int]:
    """The separator that gives the most usual headings and the most even rows, and the widest of those."""
    top = utf8[:8_000].decode(errors="ignore")
    if top.count("\n") < 10:
        top = utf8[:400_000].decode(errors="ignore")

    def rows_of(separator: str) -> list[list[str]]:
        return [row for row in islice(records(top, separator), TOP_ROWS) if row] or [[]]

    def tried(separator: str) -> tuple[bool, int, float, int]:
        rows = rows_of(separator)
        width, times = Counter(map(len, rows)).most_common(1)[0]
        named = max(known_headings(row) for row in rows[:10])
        return width > 1 and named > 0, named, times * (width > 1) / len(rows), max(map(len, rows))

    seen = [each for each in _SEPARATORS if each in top]
    real = [each for each in seen if not _is_within_cells(each, rows_of(each), top)]
    merits = {separator: tried(separator) for separator in real or ["\t" if "," in seen else ","]}
    best = max(merits, key=lambda separator: merits[separator])
    return best, merits[best][-1]


def _is_within_cells(sign: str, rows: list[list[str]], text: str) -> bool:
    """Whether a sign belongs to the cells of a single column, as in `moodle:16` or `Lee, Ann`."""
    headings = [row for row in rows[:10] if known_headings(row)]
    split = [row for row in rows if len(row) > 1]
    is_usual = 2 * len(split) > len(rows)
    is_wide = is_usual and Counter(map(len, split)).most_common(1)[0][0] > 2
    if sign == "\t" or is_wide or any(len(row) > 1 for row in headings):
        return False
    if sign == ",":
        return bool(headings) and not re.search(r"\d,|,(?! [^\W\d])", text)
    if sign == ";":
        return bool(headings) and not is_usual and any(row[1] for row in split)
    return sign == ":" or bool(headings) or not is_usual


def _split(name: str, utf8: bytes, allowance: Allowance) -> list[Column]:
    if re.match(rb"\s*<(!doctype|html|\?xml)", utf8[:200], re.IGNORECASE):
        raise InputError(name, "this is a web page, not a table.", AGAIN)
    separator, width = separator_of(utf8)
    # A spreadsheet can leave a million empty rows below the last.
    if len(utf8) > _SMALL and not utf8[-1_000:].strip(blank := f"\n {separator}".encode()):
        utf8 = utf8.rstrip(blank)
    if separator.encode() * limits.MAX_COLUMNS in utf8:
        check_limit(name, limits.MAX_COLUMNS + 1, limits.MAX_COLUMNS, "columns or more")
    lines = utf8.count(b"\n") + 1
    if lines > limits.MAX_EMPTY_ROWS:
        pairs = sum(utf8.count(f"\n{row}\n".encode()) for row in {"", separator * (width - 1)})
        check_limit(name, 2 * pairs, limits.MAX_EMPTY_ROWS, "empty rows")
    strict = b'"' not in utf8 or f'{separator} "'.encode() not in utf8[:_SMALL]
    # With more cells than bytes, rows are uneven or line breaks stand within cells.
    if len(utf8) > max(_SMALL, _SMALL_COLUMN * width) and strict and lines * width <= len(utf8):
        allowance.take_cells(name, lines, width)
        schema = {str(place): pl.Categorical(pl.Categories.random()) for place in range(width)}
        try:
            frame = pl.read_csv(
                utf8, has_header=False, separator=separator, schema=schema, missing_columns="insert"
            )
            return [_coded(series) for series in frame]
        except pl.exceptions.PolarsError:
            # Polars takes only strict CSV, and people type stray quotes and uneven rows.
            allowance = Allowance(lines * width // limits.CELLS_PER_BYTE * 2)
    return _split_leniently(name, utf8, separator, allowance)


def _split_leniently(name: str, utf8: bytes, separator: str, allowance: Allowance) -> list[Column]:
    end = "\ufffe"
    text, most = f"{utf8.decode()}\n{end}", limits.FREE_CELLS + 2 * len(utf8)
    # The rows are measured before any is kept.
    height, width, last = -1, 0, [end]
    for last in records(text, separator):
        height, width = height + 1, max(width, len(last))
        check_limit(name, height * width, most, "cells or more, mostly empty")
    if last != [end]:
        problem = "a quotation mark opens here and never closes."
        raise InputError(name, problem, "Remove it, or download the file again.", row=height + 1)
    allowance.take_cells(name, height, width)
    rows, batches = islice(records(text, separator), height), []
    while batch := list(islice(rows, 1 + 500_000 // width)):
        columns = list(map(Column.of, zip_longest(*batch, fillvalue="")))
        batches.append(columns + [Column.blank(len(batch))] * (width - len(columns)))
    stacked = map(Column.stacked, zip(*batches, strict=True))
    return [column.relabelled(clean(column.values)) for column in stacked]


def _coded(series: pl.Series) -> Column:
    """A Categorical series whose categories are its own."""
    codes = series.to_physical()
    every_code = pl.Series(
        np.arange(cast("int", codes.max() or 0) + 1 if codes.count() else 0, dtype=np.uint32)
    )
    values: list[str] = every_code.cat.to(series.dtype).cast(pl.String).to_list()
    if codes.has_nulls():
        codes = codes.fill_null(len(values))
        values.append("")
    return Column([], codes.to_numpy().view(np.int32)).relabelled(clean(values))


def _column(series: pl.Series) -> Column:
    if series.dtype.is_float():
        # pandas turns whole numbers, ids among them, into floats as soon as one is missing.
        series = series.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return _coded(series.cast(pl.String).cast(pl.Categorical(pl.Categories.random())))
