"""Excel and OpenDocument workbooks, measured before they are read.

The library that reads them holds the whole rectangle from A1 to a sheet's last value, and a copy of each
shared or repeated text for every cell. A file of a few kilobytes can ask for gigabytes that way.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from string import ascii_letters, digits
from xml.parsers import expat

import fastexcel
import polars as pl

from forewarn.errors import InputError
from forewarn.readers.tables import limits
from forewarn.readers.tables.archives import AGAIN, ZIP, members

_DAMAGED = "this workbook is damaged, or locked with a password."
_TAG = rb"<(?:[\w.-]+:)?"
_CELL = r"<(?:[\w.-]+:)?c(?:\s[^<>]*)?/?>"
_UNPLACED = re.compile(_TAG + rb"c(?=[\s>/])(?![^<>]*\sr\s*=)")
_ROW = re.compile(_TAG + rb"""row\b(?:[^<>]*\sr\s*=\s*["'](\d{1,12}))?""")
_SHARED = re.compile(rb"""t\s*=\s*["']s["'][^<>]*>\s*<[^<>]*>\s*(\d{1,9})""")
# The library trusts these two hints, which may be wrong, and trips over line breaks between ODS cells.
_NEEDLESS = re.compile(_TAG + rb"""dimension\b[^<>]*/>|\suniqueCount=["']\d*["']""")
_BREAKS = re.compile(rb"(?<=>)\s+(?=</?table:)")


@dataclass
class _Extent:
    """How far a sheet's values reach, and how much text they hold."""

    rows: int = 0
    columns: int = 0
    text: int = 0


def worksheets(name: str, data: bytes, allowance: limits.Allowance) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each sheet's name and cells."""
    if data.startswith(ZIP):
        data, extents = _repacked(name, members(name, data, allowance))
    else:
        extents = _xls_extents(name, data)
    limits.check_limit(name, len(extents), limits.MAX_FILES, "sheets")
    for extent in extents:
        what = f"cells from A1 to {_letters(extent.columns)}{extent.rows}"
        allowance.take_cells(name, extent.rows, extent.columns, what)
        limits.check_limit(name, extent.rows * extent.columns, limits.MAX_SHEET_CELLS, what)
        allowance.take_bytes(name, extent.text)
    try:
        book = fastexcel.read_excel(data)
        del data
        for sheet in book.sheet_names[: limits.MAX_FILES]:
            yield sheet, book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string").to_polars()
    except fastexcel.FastExcelError as error:
        raise InputError(name, _DAMAGED, AGAIN) from error


def _repacked(name: str, parts: dict[str, bytes]) -> tuple[bytes, list[_Extent]]:
    """An .xlsx or .ods file as the library can read it, and the extent of each sheet."""
    if "xl/workbook.bin" in parts:
        raise InputError(name, "this is a binary workbook.", AGAIN)
    if "content.xml" in parts:
        parts["content.xml"] = _BREAKS.sub(b"", parts["content.xml"])
        try:
            extents = _OpenDocument(parts["content.xml"]).extents
        except (expat.ExpatError, ValueError) as error:
            raise InputError(name, _DAMAGED, AGAIN) from error
    else:
        shared = b"".join(xml for part, xml in parts.items() if part.lower().endswith("sharedstrings.xml"))
        lengths = list(map(len, re.split(_TAG + rb"si\b", shared)[1:]))
        extents = [_xlsx_extent(xml, lengths) for xml in parts.values() if b"sheetData" in xml]
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        while parts:
            part, content = parts.popitem()
            archive.writestr(part, _NEEDLESS.sub(b"", content[:5_000]) + content[5_000:])
    return file.getvalue(), extents


def _xlsx_extent(xml: bytes, lengths: list[int]) -> _Extent:
    extent, letters, unplaced = _Extent(), set[str](), False
    for piece in re.finditer(rb"(?s).{1,4000000}[^<]*", xml):
        cells = pl.Series([piece[0].decode(errors="replace")]).str.extract_all(_CELL).explode().drop_nulls()
        places = cells.str.extract(r"""\sr\s*=\s*["']([A-Za-z]{1,7}[0-9]{1,12})""")
        unplaced |= places.has_nulls()
        places = places.filter(~cells.str.ends_with("/>")).drop_nulls()
        letters.update(places.str.strip_chars_end(digits).unique())
        extent.rows = max([extent.rows, *map(int, places.str.strip_chars_start(ascii_letters).unique())])
    for word in letters:
        place = sum((ord(letter) & 31) * 26**power for power, letter in enumerate(reversed(word)))
        extent.columns = max(extent.columns, place)
    if unplaced:
        # A row or cell that does not give its place follows the one before it.
        row = widest = start = 0
        for tag in _ROW.finditer(xml + b"<row"):
            widest = max(widest, sum(1 for _ in _UNPLACED.finditer(xml, start, tag.start())))
            extent.rows, row, start = max(extent.rows, row), int(tag[1] or row + 1), tag.end()
        extent.columns += widest
    if max(lengths, default=0) * extent.rows * extent.columns > limits.FREE_BYTES:
        for cell in _SHARED.finditer(xml):
            with suppress(IndexError):
                extent.text += lengths[int(cell[1])]
    return extent


class _OpenDocument:
    """The extents of an .ods file's sheets, in which a row, a cell or a space says how often it repeats."""

    def __init__(self, xml: bytes) -> None:
        self.extents = [_Extent()]
        self._row = self._column = self._down = self._across = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = self._start, self._text
        parser.Parse(xml, True)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.extents.append(_Extent())
            self._row = 0
        elif tag == "table:table-row":
            self._down = abs(int(attributes.get("table:number-rows-repeated", 1)))
            self._row, self._column = self._row + self._down, 0
        elif tag.endswith("table-cell"):
            self._across = abs(int(attributes.get("table:number-columns-repeated", 1)))
            self._column += self._across
            if values := [value for key, value in attributes.items() if "value" in key or "formula" in key]:
                extent = self.extents[-1]
                extent.rows, extent.columns = self._row, max(extent.columns, self._column)
                self._text(max(values, key=len))
        elif tag == "text:s":
            self.extents[-1].text += abs(int(attributes.get("text:c", 1))) * self._down * self._across

    def _text(self, text: str) -> None:
        self.extents[-1].text += len(text) * self._down * self._across


def _xls_extents(name: str, data: bytes) -> list[_Extent]:
    import xlrd

    extents = []
    try:
        options = {"ragged_rows": True, "on_demand": True, "ignore_workbook_corruption": True}
        book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), **options)
        for sheet in book:
            cells = (cell for row in range(sheet.nrows) for cell in sheet.row_values(row))
            text = sum(len(cell) for cell in cells if isinstance(cell, str))
            extents.append(_Extent(sheet.nrows, sheet.ncols, text))
            book.unload_sheet(sheet.number)
    except Exception as error:  # A damaged file raises any kind of error here.
        raise InputError(name, _DAMAGED, AGAIN) from error
    return extents


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column else ""
