"""Bytes to tables. The first bytes say what a file is, since platforms misname their downloads."""

import codecs
import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import PurePosixPath
from typing import cast

import numpy as np
import polars as pl

from forewarn.errors import InputError
from forewarn.readers.tables import limits
from forewarn.readers.tables.column import Column, clean
from forewarn.readers.tables.headings import known_headings
from forewarn.readers.tables.limits import check_limit
from forewarn.readers.tables.table import TOP_ROWS, Table

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".zip")
ZIP, OLD_EXCEL, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_AGAIN = "Download it again, or save it from your spreadsheet as CSV or .xlsx."
_SEPARATORS = ",;\t|:"
# Below this size the standard library splits a file sooner than Polars has set up its columns.
_SMALL = 20_000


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


def load_sheets(name: str, data: bytes, encoding: str | None = None) -> list[Sheet]:
    check_limit(name, len(data), limits.MAX_BYTES, "bytes")
    if is_archive(name, data):
        return [
            Sheet(sheet.grid, "/".join(filter(None, [member, sheet.part])), sheet.encoding, member)
            for member, content in members(name, data).items()
            if is_table_name(member) and not is_archive(name, content)
            for sheet in load_sheets(f"{name} [{member}]", content, encoding)
        ]
    if data.startswith((ZIP, OLD_EXCEL)):
        return _worksheets(name, data)
    utf8, encoding = to_utf8(name, data, encoding)
    return [Sheet(_split(name, utf8), None, encoding)]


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
        check_limit(name, height, limits.MAX_ROWS, "rows")
        check_limit(name, height * len(scan.collect_schema()), limits.MAX_CELLS, "cells")
        return scan.collect()
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(name, "this Parquet file is damaged.", "Write it again.") from error


def to_utf8(name: str, data: bytes, encoding: str | None = None) -> tuple[bytes, str]:
    """A text file as UTF-8 with plain line ends, and the encoding that it had."""
    if data.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    elif encoding is None and data.isascii() and b"\0" not in data[:8]:
        encoding = "ascii"
    elif encoding is None:
        import chardet

        encoding = chardet.detect(data, max_bytes=len(data), prefer_superset=True)["encoding"]
    if encoding is None or data.startswith(b"%PDF"):
        raise InputError(name, "this is neither text nor a workbook.", _AGAIN)
    try:
        utf8 = data if encoding == "ascii" and data.isascii() else data.decode(encoding).encode()
    except UnicodeError as error:
        remedy = 'Save it as "CSV UTF-8", or name its encoding in term.toml, as in: encoding = "cp1252"'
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

    def tried(separator: str) -> tuple[bool, int, float, int]:
        rows = [row for row in islice(records(top, separator), TOP_ROWS) if row] or [[]]
        width, times = Counter(map(len, rows)).most_common(1)[0]
        named = max(known_headings(row) for row in rows[:10])
        return width > 1 and named > 0, named, times * (width > 1) / len(rows), max(map(len, rows))

    merits = {separator: tried(separator) for separator in _SEPARATORS if separator in top} or {
        ",": tried(",")
    }
    best = max(merits, key=lambda separator: merits[separator])
    return best, merits[best][-1]


def _split(name: str, utf8: bytes) -> list[Column]:
    if re.match(rb"\s*<(!doctype|html|\?xml)", utf8[:200], re.IGNORECASE):
        raise InputError(name, "this is a web page, not a table.", _AGAIN)
    separator, width = separator_of(utf8)
    lines = utf8.count(b"\n")
    check_limit(name, lines, limits.MAX_ROWS, "rows")
    check_limit(name, width, limits.MAX_COLUMNS, "columns")
    check_limit(name, lines * width, limits.MAX_CELLS, "cells")
    if len(utf8) > _SMALL and (b'"' not in utf8 or f'{separator} "'.encode() not in utf8[:_SMALL]):
        schema = {str(place): pl.Categorical(pl.Categories.random()) for place in range(width)}
        try:
            frame = pl.read_csv(
                utf8, has_header=False, separator=separator, schema=schema, missing_columns="insert"
            )
            return [_coded(series) for series in frame]
        except pl.exceptions.PolarsError:
            pass  # Polars takes only strict CSV, and people type stray quotes and uneven rows.
    return _split_leniently(name, utf8.decode(), separator, lines)


def _split_leniently(name: str, text: str, separator: str, lines: int) -> list[Column]:
    end = "\ufffe"
    rows = list(records(f"{text}\n{end}", separator))
    if rows.pop() != [end]:
        problem = "a quotation mark opens here and never closes."
        raise InputError(name, problem, "Remove it, or download the file again.", row=len(rows) + 1)
    width = max(map(len, rows), default=0)
    check_limit(name, width, limits.MAX_COLUMNS, "columns")
    check_limit(name, lines * width, limits.MAX_CELLS, "cells")
    columns = map(Column.of, zip_longest(*rows, fillvalue=""))
    return [column.relabelled(clean(column.values)) for column in columns]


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


def is_archive(name: str, data: bytes) -> bool:
    """Whether a file is a zip of other files, and not a workbook."""
    if not data.startswith(ZIP):
        return False
    return not {"[Content_Types].xml", "mimetype"}.intersection(_opened(name, data).namelist())


def members(name: str, data: bytes) -> dict[str, bytes]:
    """The files in a zip."""
    archive = _opened(name, data)
    try:
        return {entry.filename: archive.read(entry) for entry in archive.infolist() if not entry.is_dir()}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
        raise InputError(name, "it is damaged, or locked with a password.", _AGAIN) from error


def _opened(name: str, data: bytes) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(name, "it is damaged or incomplete.", _AGAIN) from error
    unpacked = sum(entry.file_size for entry in archive.infolist())
    check_limit(name, unpacked, limits.MAX_UNPACKED_BYTES, "bytes once unpacked")
    check_limit(name, len(archive.infolist()), limits.MAX_FILES, "files inside")
    return archive


def _worksheets(name: str, data: bytes) -> list[Sheet]:
    import fastexcel

    if data.startswith(ZIP):
        for member, xml in members(name, data).items():
            if "worksheets/" in member:
                check_limit(name, _area(xml), limits.MAX_SHEET_CELLS, "cells from A1 to a sheet's last")
    try:
        book = fastexcel.read_excel(data)
        frames = {
            sheet: book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for sheet in book.sheet_names
        }
    except fastexcel.FastExcelError as error:
        raise InputError(name, "this workbook is damaged, or locked with a password.", _AGAIN) from error
    return [Sheet([_column(series) for series in frame], sheet) for sheet, frame in frames.items()]


def _area(xml: bytes) -> int:
    """The cells that a worksheet takes in memory, where one far-off value costs the whole rectangle."""
    letters = set(re.findall(rb'<c r="([A-Z]{1,3})\d+"[^>/]*>', xml))
    widths = (sum((code - 64) * 26**power for power, code in enumerate(reversed(word))) for word in letters)
    last = re.match(rb'(?s).*<c r="[A-Z]{1,3}(\d{1,9})"[^>/]*>', xml)
    return max(widths, default=0) * (int(last[1]) if last else 0)
