"""A column of text, held as its distinct values, so that each of them is looked at once."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import DTypeLike, NDArray

from forewarn.arrays import BoolArray, IntArray

Rows = BoolArray | IntArray | slice
# The apostrophe that keeps a spreadsheet from running a cell as a formula is no part of the text.
GUARDED = r"^'+\s*[=+\-@＝＋－＠]"
_EDGES = "".join(c for c in map(chr, range(0x3001)) if c.isspace()) + "\0\u200b\u200e\u200f\ufeff"


def clean(cells: Sequence[str]) -> list[str]:
    """Cells without padding or guards, with one spelling for each accent and space, and with R's NA empty."""
    everything = "".join(cells)
    plain = everything.isascii() and "\0" not in everything and "NA" not in everything
    cleaned = list(map(str.strip if plain else _tidy, cells))
    if "'" in everything:
        return [
            _unguarded(cell) if tidy[:1] == "'" else tidy for cell, tidy in zip(cells, cleaned, strict=True)
        ]
    return cleaned


def guarded(text: str) -> str:
    """The cell that `clean` turns back into exactly this text."""
    if _untidy(text):
        return f"'{text}'"
    return f"'{text}" if re.match(GUARDED, text) else text


def _tidy(cell: str) -> str:
    cell = unicodedata.normalize("NFC", cell.strip(_EDGES)).replace("\u00a0", " ")
    return "" if cell == "NA" else cell


def _untidy(text: str) -> bool:
    return _tidy(bare := text.strip("'")) != bare


def _unguarded(cell: str) -> str:
    if cell[0] == cell[-1] == "'" and _untidy(cell):
        return cell[1:-1]
    cell = _tidy(cell)
    return cell[1:] if re.match(GUARDED, cell) else cell


@dataclass(frozen=True, eq=False)
class Column:
    """Row i holds `values[codes[i]]`. Values are distinct, but some may no longer be in any row."""

    values: list[str]
    codes: IntArray

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Column":
        places: dict[str, int] = {}
        codes = [places.setdefault(cell, len(places)) for cell in cells]
        return cls(list(places), np.array(codes, dtype=np.int32))

    @classmethod
    def blank(cls, height: int) -> "Column":
        return cls([""], np.zeros(height, dtype=np.int32))

    @classmethod
    def stacked(cls, columns: Sequence["Column"]) -> "Column":
        """Columns one below the other."""
        if len(columns) == 1:
            return columns[0]
        starts = np.cumsum([0, *(len(column.values) for column in columns)], dtype=np.int32)
        codes = np.concatenate([column.codes + start for column, start in zip(columns, starts, strict=False)])
        return cls([], codes).relabelled([value for column in columns for value in column.values])

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int | np.integer[Any]) -> str:
        return self.values[int(self.codes[row])]

    def take(self, rows: Rows) -> "Column":
        return Column(self.values, self.codes[rows])

    def relabelled(self, values: list[str]) -> "Column":
        """The column with each value replaced by the one at its position in `values`."""
        if len(set(values)) == len(values):
            return Column(values, self.codes)
        merged = Column.of(values)
        return Column(merged.values, merged.codes[self.codes])

    def edit(self, change: Callable[[str], str]) -> "Column":
        return self.relabelled([change(value) for value in self.values])

    def map(self, read: Callable[[str], object], dtype: DTypeLike = np.float64) -> NDArray[Any]:
        """`read` of every row."""
        return np.array([read(value) for value in self.values], dtype=dtype)[self.codes]

    def where(self, test: Callable[[str], object]) -> BoolArray:
        return self.map(lambda value: bool(test(value)), np.bool_)

    def equals(self, text: str) -> BoolArray:
        if text not in self.values:
            return np.zeros(len(self), dtype=np.bool_)
        same: BoolArray = self.codes == self.values.index(text)
        return same

    @property
    def filled(self) -> BoolArray:
        return ~self.equals("")

    def used(self) -> IntArray:
        """The codes that some row has."""
        seen = np.zeros(len(self.values), dtype=np.bool_)
        seen[self.codes] = True
        return np.flatnonzero(seen)

    def distinct(self) -> list[str]:
        """The text that some row holds, blanks aside."""
        return [value for code in self.used().tolist() if (value := self.values[code])]

    def to_list(self) -> list[str]:
        return list(map(self.values.__getitem__, self.codes.tolist()))

    def to_series(self) -> pl.Series:
        """The column as an Enum, with null for blanks."""
        labels = pl.Series([value or None for value in self.values], dtype=pl.String)
        return labels.cast(pl.Enum(labels.drop_nulls())).gather(self.codes)


def groups(*keys: IntArray) -> tuple[IntArray, IntArray]:
    """Number the distinct combinations of codes by first appearance: each one's first row, and each row's."""
    group = np.zeros(len(keys[0]), dtype=np.int64)
    for key in keys:
        _, first, group = np.unique(
            group * (int(key.max(initial=0)) + 1) + key, return_index=True, return_inverse=True
        )
    order = np.argsort(first)
    return first[order], np.argsort(order)[group]
