"""A table of students by items that holds only the answers given, for a large bank of questions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.errors import ForewarnError

MAX_CELLS = 400_000_000


@dataclass(frozen=True, eq=False)
class Sparse:
    """Each answer has a `row`, a `column` and a `share` of the marks, in order of column and then of row.

    As with an array, `table[:, columns]` gives some distinct columns. `np.asarray` gives the whole array,
    with NaN for no answer.
    """

    shape: tuple[int, int]
    row: IntArray
    column: IntArray
    share: FloatArray

    @classmethod
    def of(cls, shape: tuple[int, int], row: IntArray, column: IntArray, share: FloatArray) -> "Sparse":
        """The answers may come in any order, and the first for a cell stands."""
        _, order = np.unique(column.astype(np.int64) * shape[0] + row, return_index=True)
        return cls(shape, row[order], column[order], share[order].astype(np.float32, copy=False))

    @classmethod
    def of_columns(cls, columns: Sequence["Sparse"]) -> "Sparse":
        """Tables of one column each are put side by side."""
        return cls(
            (len(columns[0]), len(columns)),
            np.concatenate([column.row for column in columns]),
            np.arange(len(columns)).repeat([len(column.row) for column in columns]),
            np.concatenate([column.share for column in columns]),
        )

    def only(self, kept: BoolArray) -> "Sparse":
        """The table has the same shape, and some of the answers."""
        return Sparse(self.shape, self.row[kept], self.column[kept], self.share[kept])

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: tuple[slice, slice | IntArray]) -> "Sparse":
        rows, columns = key
        assert rows == slice(None)
        wanted = np.arange(self.shape[1])[columns]
        start, stop = self.column.searchsorted(np.array([wanted, wanted + 1], self.column.dtype))
        sizes = stop - start
        kept = np.arange(sizes.sum()) + np.repeat(stop - sizes.cumsum(), sizes)
        column = np.arange(len(wanted)).repeat(sizes)
        return Sparse((len(self), len(wanted)), self.row[kept], column, self.share[kept])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> FloatArray:
        check_size("The term", *self.shape)
        table: FloatArray = np.full(self.shape, np.nan, dtype=dtype or np.float32)
        table[self.row, self.column] = self.share
        return table


Scores = FloatArray | Sparse


def as_sparse(scores: Scores) -> Sparse:
    """An array gives the answers that it holds."""
    if isinstance(scores, Sparse):
        return scores
    column, row = (places.astype(np.int32) for places in np.nonzero(~np.isnan(scores.T)))
    return Sparse((len(scores), scores.shape[1]), row, column, scores[row, column].astype(np.float32))


def with_zeros(scores: Scores, rows: IntArray, columns: IntArray) -> Scores:
    """Those rows get a 0 in each of those columns. An array is changed in place."""
    if not isinstance(scores, Sparse):
        scores[np.ix_(rows, columns)] = 0
        return scores
    zeros = rows.repeat(len(columns)), np.tile(columns, len(rows)), np.zeros(len(rows) * len(columns))
    given = scores.row, scores.column, scores.share
    return Sparse.of(scores.shape, *(np.append(*pair) for pair in zip(zeros, given, strict=True)))


def answered(scores: Scores, axis: int) -> IntArray:
    """The answers are counted for each column (axis 0) or for each row (axis 1)."""
    if isinstance(scores, Sparse):
        return np.bincount((scores.column, scores.row)[axis], minlength=scores.shape[1 - axis])
    return np.asarray(np.count_nonzero(~np.isnan(scores), axis=axis))


def total(scores: Scores, axis: int) -> FloatArray:
    """The answers' shares are summed for each column (axis 0) or for each row (axis 1)."""
    if isinstance(scores, Sparse):
        return 1.0 * np.bincount((scores.column, scores.row)[axis], scores.share, scores.shape[1 - axis])
    return np.asarray(np.nansum(scores, axis=axis, dtype=np.float64))


def check_size(name: str, students: int, questions: int) -> None:
    """A table that would not fit in memory is refused."""
    if students * questions > MAX_CELLS:
        raise ForewarnError(
            f"{name} has {students:,} students and {questions:,} different questions, "
            f"past the limit of {MAX_CELLS:,} for their product.\n"
            "Check that each question has one label for all students, or split the term by course."
        )
