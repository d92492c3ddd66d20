"""How much input is read. Each limit is well above a course of 100,000 students."""

from forewarn.errors import InputError

MAX_BYTES = 2_000_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 20_000_000
MAX_EMPTY_ROWS = 2_000_000
MAX_COLUMNS = 16_384
MAX_CELLS = 300_000_000
MAX_SHEET_CELLS = 20_000_000
MAX_FILES = 2_000
MAX_QUIZZES = 2_000
# Each section's gradebook, and each week's download of it, has the same quizzes again.
MAX_MARK_COLUMNS = 20_000
MAX_WEEK = 520
# Any file may hold this much. Past it, a file must be as large as real marks would make it.
FREE_CELLS, CELLS_PER_BYTE = 2_000_000, 10
FREE_BYTES, BYTES_PER_BYTE = 30_000_000, 50
_CHECK = "Check that it is the right file, and that it holds one term of one course."


def check_limit(file: str, amount: int, limit: int, what: str, remedy: str = _CHECK) -> None:
    """Refuse a file that holds more of something than the limit."""
    if amount > limit:
        raise InputError(file, f"it has {amount:,} {what}, past the limit of {limit:,}.", remedy)


class Allowance:
    """What one file of this size may unpack to, over all its members and sheets."""

    def __init__(self, size: int) -> None:
        self._most_cells = min(max(FREE_CELLS, CELLS_PER_BYTE * size), MAX_CELLS)
        self._most_bytes = min(max(FREE_BYTES, BYTES_PER_BYTE * size), MAX_UNPACKED_BYTES)
        self._cells = self._bytes = 0

    def take_bytes(self, file: str, amount: int) -> None:
        self._bytes += amount
        remedy = "If it really holds that much, give it as CSV, unzipped."
        check_limit(file, self._bytes, self._most_bytes, "bytes once unpacked", remedy)

    def take_cells(self, file: str, rows: int, columns: int, what: str = "cells") -> None:
        check_limit(file, rows, MAX_ROWS, "rows")
        check_limit(file, columns, MAX_COLUMNS, "columns")
        # A column costs as much as 200 cells, however short it is.
        self._cells += max(rows, 200) * columns
        remedy = "Delete any stray cell far from the marks. If there is none, give it as CSV, unzipped."
        check_limit(file, self._cells, self._most_cells, what, remedy)
