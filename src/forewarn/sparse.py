"""A table of students by items that holds only the answers given, for a large bank of questions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from forewarn.arrays import FloatArray, IntArray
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
        """The answers may come in any order, but each cell only once."""
        order = np.argsort(column.astype(np.int64) * shape[0] + row, kind="stable")
        return cls(shape, row[order], column[order], share[order].astype(np.float32, copy=False))

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: tuple[slice, slice | IntArray]) -> "Sparse":
        rows, columns = key
        assert rows == slice(None)
        wanted = np.arange(self.shape[1])[columns]
        start, stop = self.column.searchsorted([wanted, wanted + 1])
        sizes = stop - start
        kept = np.arange(sizes.sum()) + np.repeat(stop - sizes.cumsum(), sizes)
        column = np.arange(len(wanted)).repeat(sizes)
        return Sparse((len(self), len(wanted)), self.row[kept], column, self.share[kept])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> FloatArray:
        check_size(*self.shape)
        table: FloatArray = np.full(self.shape, np.nan, dtype=dtype or np.float32)
        table[self.row, self.column] = self.share
        return table


Scores = FloatArray | Sparse


def answered_and_total(scores: Scores, axis: int) -> tuple[IntArray, FloatArray]:
    """The answers are counted and summed for each column (axis 0) or for each row (axis 1)."""
    if isinstance(scores, Sparse):
        place, size = (scores.column, scores.row)[axis], scores.shape[1 - axis]
        return np.bincount(place, minlength=size), np.bincount(place, scores.share, size).astype(np.float64)
    return np.count_nonzero(~np.isnan(scores), axis=axis), np.nansum(scores, axis=axis, dtype=np.float64)


def check_size(students: int, questions: int) -> None:
    """A table that would not fit in memory is refused."""
    if students * questions > MAX_CELLS:
        raise ForewarnError(
            f"The term has {students:,} students and {questions:,} different questions, "
            f"past the limit of {MAX_CELLS:,} for their product.\n"
            "Check that each question has one label for all students, or split the term by course."
        )
