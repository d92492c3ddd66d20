"""A sheet of text cells under a row of headings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from forewarn.arrays import BoolArray, IntArray
from forewarn.errors import InputError
from forewarn.readers.tables.column import Column, Rows
from forewarn.readers.tables.headings import fold, known_headings, squash
from forewarn.words import listing

TOP_ROWS = 30


@dataclass(frozen=True, eq=False)
class Table:
    """Columns go by position, since exports repeat their headings.

    `part` names the sheet, or the archive `member` and its sheet. `rows` numbers the rows as a spreadsheet
    would, and `above` is whatever stood over the headings. A stacked table has each row's part in `parts`.
    """

    file: str
    headings: list[str]
    columns: list[Column]
    rows: IntArray
    above: Sequence[list[str]] = ()
    part: str | None = None
    encoding: str | None = None
    member: str | None = None
    parts: Column | None = None

    @classmethod
    def from_grid(cls, file: str, grid: list[Column], *, part: str | None = None) -> "Table":
        """Find the headings, and drop empty rows, empty columns and repeats of the heading row."""
        grid = [column for column in grid if any(column.values)]
        if not grid:
            return cls(file, [], [], np.arange(0), (), part)
        keep = ~_in_all(grid, [""] * len(grid))
        top_rows = np.flatnonzero(keep[:10_000])[:TOP_ROWS].tolist() or [int(keep.argmax())]
        top = [[column[row] for column in grid] for row in top_rows]
        place = _heading_row(top)
        keep &= ~_in_all(grid, top[place])
        keep[: top_rows[place] + 1] = False
        if any(top[0][0].startswith(fence) for fence in ("```", "~~~")):
            keep &= ~grid[0].equals(top[0][0][:3])
        start = top_rows[place] + 1
        rows: Rows = slice(start, None) if keep[start:].all() else keep
        numbers = np.arange(1, len(keep) + 1, dtype=np.int32)
        return cls(file, [_bounded(cell) for cell in top[place]], grid, numbers, top[:place], part).take(rows)

    @classmethod
    def stacked(cls, tables: list["Table"]) -> "Table":
        """Tables with the same headings, one below the other."""
        if len(tables) == 1:
            return tables[0]
        columns = [Column.stacked(parts) for parts in zip(*(table.columns for table in tables), strict=True)]
        rows = np.concatenate([table.rows for table in tables])
        names = [table.part or "" for table in tables]
        parts = Column([], np.repeat(np.arange(len(tables)), list(map(len, tables)))).relabelled(names)
        return replace(tables[0], columns=columns, rows=rows, part=", ".join(names), member=None, parts=parts)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: int | None) -> Column:
        """The column at a position; a blank one for None, which is what `find` gives for a missing one."""
        return Column.blank(len(self)) if place is None else self.columns[place]

    @property
    def name(self) -> str:
        return self.file if self.part is None else f"{self.file} [{self.part}]"

    @cached_property
    def keys(self) -> list[str]:
        """The headings as bare letters and digits."""
        return [squash(heading) for heading in self.headings]

    @cached_property
    def folded(self) -> list[str]:
        return [fold(heading) for heading in self.headings]

    def find(self, *names: str, among: Iterable[int] | None = None) -> int | None:
        """The position of the first of these squashed headings that the table has."""
        first = self._first if among is None else self._first_among(among)
        return next((first[name] for name in names if name in first), None)

    def has(self, *names: str) -> bool:
        return all(name in self._first for name in names)

    @cached_property
    def _first(self) -> dict[str, int]:
        return self._first_among(range(len(self.keys)))

    def _first_among(self, places: Iterable[int]) -> dict[str, int]:
        return {self.keys[place]: place for place in reversed(list(places))}

    def need(self, name: str, names: Sequence[str], remedy: str) -> int:
        """Like `find`, for a column without which the table cannot be read."""
        place = self.find(*names)
        if place is None:
            found = listing([f'"{heading[:40]}"' for heading in self.headings if heading], 8)
            raise self.error(f'there is no "{name}" column. The headings are {found}.', remedy)
        return place

    def take(self, rows: Rows) -> "Table":
        columns, parts = [column.take(rows) for column in self.columns], self.parts and self.parts.take(rows)
        return replace(self, columns=columns, rows=self.rows[rows], parts=parts)

    def error(self, problem: str, remedy: str, at: int | None = None) -> InputError:
        """An error about the table, or about the row at a position."""
        name = replace(self, part=self.parts[at]).name if self.parts and at is not None else self.name
        return InputError(name, problem, remedy, row=None if at is None else int(self.rows[at]))

    def refuse(self, faulty: BoolArray, problem: Callable[[int], str], remedy: str) -> None:
        """Stop at the first faulty row, if there is one."""
        if faulty.any():
            at = int(faulty.argmax())
            raise self.error(problem(at), remedy, at)


def _bounded(heading: str) -> str:
    """A heading can hold a whole question, of which only the two ends say anything to a reader."""
    return heading if len(heading) <= 600 else f"{heading[:400]}...{heading[-197:]}"


def _in_all(grid: list[Column], cells: list[str]) -> BoolArray:
    """The rows that hold exactly these cells."""
    same = grid[0].equals(cells[0])
    rows = np.flatnonzero(same)
    for column, cell in zip(grid[1:], cells[1:], strict=True):
        if not len(rows):
            break
        rows = rows[column.take(rows).equals(cell)]
    same[:] = False
    same[rows] = True
    return same


def _heading_row(top: list[list[str]]) -> int:
    """Of the rows too wide to be a title, the first with the most usual headings."""
    widths = [sum(map(bool, row)) for row in top]
    wide = [place for place, width in enumerate(widths) if 2 * width >= max(widths)]
    # "Student" all down a column is a role or a name, not a heading.
    recurring = {cell for a, b in pairwise(top) for cell, below in zip(a, b, strict=True) if cell == below}
    known = {place: known_headings([cell for cell in top[place] if cell not in recurring]) for place in wide}
    return max(wide, key=lambda place: (known[place], widths[place] > 1, -place))
