"""Numbers and marks as people and platforms write them."""

import math
import re
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forewarn.arrays import BoolArray, FloatArray
from forewarn.readers.tables.column import Column, Rows
from forewarn.readers.tables.headings import fold
from forewarn.readers.tables.table import Table
from forewarn.term import STATUS

NAN = math.nan
NUMERAL = r"\d+(?:[.,]\d+)?"
_GROUPED = re.compile(r"(?<![\d.,])([1-9]\d{0,2})([.,])\d{3}(?![\d.,])")


class Status(IntEnum):
    """What a cell says. The first five are the statuses of a term, in their order."""

    ANSWERED = 0
    ABSENT = 1
    EXCUSED = 2
    UNMARKED = 3
    NOT_ASKED = 4
    BLANK = 5
    WORDS = 6
    GARBLED = 7


_WORDS = {
    Status.ABSENT: """abs, absent, absence, ab, missing, missed, miss, no show, no-show, ns, dns, dna,
        not submitted, no submission, abwesend, fehlt, gefehlt, n.e, nicht erschienen, absente, abi, ausente,
        np, assente, afwezig, 欠, 欠席, 未提出, 未受験, 缺考, 결석""",
    Status.EXCUSED: """ex, exc, excused, exempt, exempted, sick, ill, medical, entschuldigt, entsch, krank,
        excuse, dispense, abj, exento, justificado, 公欠, 免除""",
    Status.UNMARKED: """unmarked, ungraded, not marked, not graded, not yet graded, needs grading,
        needs marking, requires grading, pending, submitted, tbd, ?""",
    Status.NOT_ASKED: "not asked, n/a, not shown, not assigned",
    Status.BLANK: ", -, --, ---, –, —, ー, na, nan, null, none, in progress",
}
STATUS_OF = {word.strip(): state for state, words in _WORDS.items() for word in words.split(",")}


def number(text: str) -> float:
    """The value of '7', '7.5', '7,5' or '1,234.5', and NaN for anything else. '1,320' is 1.32 here."""
    text = (text if text.isascii() else fold(text).replace("−", "-")).removeprefix("'")
    if "," in text or " " in text:
        if re.fullmatch(r"[-+]?\d{1,3}(,\d{3})+(\.\d+|,\d{3})", text):
            text = text.replace(",", "")
        elif re.fullmatch(r"[-+]?\d{1,3}(([. ]\d{3})+,\d+|( \d{3})+)", text):
            text = re.sub("[. ]", "", text)
        text = text.replace(",", ".")
    try:
        value = float(text)
    except ValueError:
        return NAN
    return value if math.isfinite(value) and "_" not in text else NAN


@lru_cache(maxsize=4096)
def mark(text: str) -> tuple[float, float, Status]:
    """A cell's score, the maximum if the cell gives one, and its state."""
    if not math.isnan(value := number(text)):
        return value, NAN, Status.ANSWERED
    text = fold(text).removeprefix("'")
    word = re.sub(r" ?\([\d.,]+\)$", "", text).rstrip(".").replace("_", " ")
    if word in STATUS_OF:
        return NAN, NAN, STATUS_OF[word]
    if text in ("true", "false"):
        return float(text == "true"), 1, Status.ANSWERED
    if not math.isnan(value := number(re.sub(r" ?(%|pts?\.?|points?|点)$", "", text))):
        return value, 100 if text.endswith("%") else NAN, Status.ANSWERED
    if parts := re.fullmatch(rf"(-?{NUMERAL}|--) ?(?:/|out of|of) ?({NUMERAL})", text):
        return number(parts[1]), number(parts[2]), Status.UNMARKED if parts[1] == "--" else Status.ANSWERED
    return NAN, NAN, Status.GARBLED if re.search(r"\d|^#|^[-+]?inf|∞", text) else Status.WORDS


@dataclass(frozen=True, eq=False)
class Marks:
    """Arrays of one shape: a column of marks, or attempts by items. Unknown numbers are NaN."""

    score: FloatArray
    maximum: FloatArray
    state: NDArray[np.int8]

    @classmethod
    def of(cls, column: Column, maximum: float | FloatArray = NAN) -> "Marks":
        """A column's marks. Those written as a fraction or percentage are rescaled to a known maximum."""
        read = np.array([mark(value) for value in column.values], dtype=np.float64).reshape(-1, 3)
        score, state = read[:, 0][column.codes], read[:, 2].astype(np.int8)[column.codes]
        known = np.broadcast_to(np.asarray(maximum, dtype=np.float64), score.shape)
        if np.isnan(read[:, 1]).all():
            return cls(score, known, state)
        own = read[:, 1][column.codes]
        rescale = (own > 0) & (known > 0) & (own != known)
        score[rescale] = np.round(score[rescale] * known[rescale] / own[rescale], 9)
        return cls(score, np.where(np.isnan(known), own, known), state)

    @classmethod
    def beside(cls, columns: list["Marks"]) -> "Marks":
        return cls(
            np.column_stack([column.score for column in columns]),
            np.column_stack([column.maximum for column in columns]),
            np.column_stack([column.state for column in columns]),
        )

    @classmethod
    def empty(cls, height: int, width: int, state: Status) -> "Marks":
        shape = (height, width)
        return cls(np.full(shape, NAN), np.full(shape, NAN), np.full(shape, state, dtype=np.int8))

    @property
    def answered(self) -> BoolArray:
        return self.are(Status.ANSWERED)

    def are(self, state: Status) -> BoolArray:
        same: BoolArray = self.state == state.value
        return same

    def all_are(self, state: Status) -> BoolArray:
        """The attempts in which every item is in that state."""
        return np.asarray(self.are(state).all(axis=1))

    def take(self, rows: Rows | tuple[Rows, Rows]) -> "Marks":
        return Marks(self.score[rows], self.maximum[rows], self.state[rows])

    def put(self, cells: Rows | tuple[Rows, ...], other: "Marks") -> None:
        """Fill some cells of marks that are still being built."""
        self.score[cells], self.maximum[cells], self.state[cells] = other.score, other.maximum, other.state

    def set(self, cells: BoolArray, state: Status) -> "Marks":
        """The marks with some cells in another state. Those that become answered score 0."""
        score = np.where(cells, 0.0 if state == Status.ANSWERED else NAN, self.score)
        return replace(self, score=score, state=np.where(cells, np.int8(state), self.state))


def read_marks(
    table: Table, place: int, maximum: float | FloatArray = NAN, *, words: Status | None = None
) -> Marks:
    """A column in which every cell must be a mark. Unknown words are an error unless `words` reads them."""
    column = _without_thousands(table, place, maximum)
    marks = Marks.of(column, maximum)
    if words is not None:
        marks = marks.set(marks.are(Status.WORDS), words)
    table.refuse(
        marks.state >= Status.WORDS.value,
        lambda at: f'"{column[at][:40]}" under "{table.headings[place][:60]}" is not a mark.',
        "Write a number such as 7, 7/10 or 70%, or abs or EX, or leave the cell empty. "
        "If a spreadsheet turned 7/10 into a date, type it again as 7.",
    )
    return marks


def read_numbers(table: Table, place: int | None) -> FloatArray:
    """A column of plain numbers, NaN where it is blank."""
    if place is None:
        return np.broadcast_to(np.float64(NAN), len(table))
    column = _without_thousands(table, place)
    table.refuse(
        column.where(lambda cell: math.isnan(number(cell)) and mark(cell)[2] not in _NO_NUMBER),
        lambda at: f'"{column[at][:40]}" under "{table.headings[place][:60]}" is not a number.',
        "Correct the cell, or leave it empty.",
    )
    return column.map(number)


def _without_thousands(table: Table, place: int, maximum: float | FloatArray = NAN) -> Column:
    """The column with 1,320 or 1.320 as 1320, where the sign sets off thousands and not decimals."""
    column = table[place]
    doubtful = _GROUPED.search("\n".join(column.values)) and _GROUPED.search("\n".join(column.distinct()))
    # In Forewarn's own tables a point is always a decimal point.
    if not doubtful or (doubtful[2] == "." and "student" in table.headings):
        return column
    sign = doubtful[2]
    thousands = _groups_thousands(sign, [column], maximum)
    if thousands is None and sign == ",":
        # Columns without any point or comma, such as the ids, say nothing about either.
        signed = [other for other in table.columns if re.search(r"\d[.,]\d", "\n".join(other.values))]
        thousands = _groups_thousands(sign, signed, NAN)
        table.refuse(
            column.where(_GROUPED.search) & (thousands is None),
            lambda at: (
                f'the comma in "{column[at][:40]}" under "{table.headings[place][:60]}" '
                "may mark thousands or decimals."
            ),
            "Write thousands without a comma, as in 1320, or decimals with a point, as in 1.32.",
        )
    if not thousands:
        return column
    return column.edit(lambda cell: _GROUPED.sub(lambda found: found[0].replace(sign, ""), cell))


def _groups_thousands(sign: str, columns: list[Column], maximum: float | FloatArray) -> bool | None:
    """What the other numbers say about a sign before three digits, or None if they say nothing."""
    cells = [cell for column in columns for cell in column.distinct()]
    plain = [cell for cell in cells if not _GROUPED.search(cell) and not math.isnan(number(cell))]
    decimal_signs = {found[1] for cell in plain if (found := re.search(r"([.,])\d+$", cell))}
    if sign in decimal_signs:
        return False
    sizes = sorted(size for cell in plain if (size := abs(number(cell))))
    largest = max(int(found[1]) for cell in cells for found in _GROUPED.finditer(cell))
    if 0 < (most := np.fmax.reduce(np.ravel(maximum))) < 500 * largest:
        return False
    top = max(sizes, default=0)
    if 500 <= top < 1000 and sizes[len(sizes) // 2] > 100 and 10 * largest < top:
        return True
    if sign == "," and (decimal_signs or most >= 1000):
        return True
    # As decimals, they would be of a size with the other marks.
    return False if largest <= 2 * top <= 20 * max(largest, 10) else None


def far_above(score: float, maximum: float, item: str) -> str:
    """The complaint about an impossible score."""
    return (
        f'{score:g} is far above the {maximum:g} point{"" if maximum == 1 else "s"} that "{item}" is worth.'
    )


def status_series(state: NDArray[np.int8]) -> pl.Series:
    return pl.Series(STATUS.categories, dtype=STATUS).gather(state)


_NO_NUMBER = (Status.BLANK, Status.NOT_ASKED)
