"""Answers laid out for computing, with items down and students across."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np

from forewarn.arrays import FloatArray, IntArray
from forewarn.sparse import Scores, Sparse, answered, as_sparse

# SciPy's sparse arrays repay their import from this many cells, and their slower products from this many
# cells to an answer.
SPARSE_FROM, CELLS_TO_AN_ANSWER = 1_000_000, 12


@dataclass(frozen=True, eq=False)
class Answers:
    """A score table in single precision. For a large bank, `scores` and `asked` are SciPy's sparse arrays.

    scores: items x students, with 0 for no answer.
    asked: groups x students, 1 or 0. A group is a run of items that the same students answered.
    group: each item's group.
    """

    scores: FloatArray
    asked: FloatArray
    group: IntArray

    def by_group(self, values: FloatArray) -> FloatArray:
        """Sums over each group's items, along the first axis."""
        if self.asked.shape[0] == len(self.group):
            return values
        return np.add.reduceat(values, self._group_starts)

    def per_pattern(self, values: FloatArray) -> FloatArray:
        """The items' values are summed over those that each student answered."""
        return self.by_group(values).astype(np.float32) @ self.asked

    def most(self, values: FloatArray) -> float:
        """The largest of the sums that `per_pattern` gives."""
        return float(self.per_pattern(values).max(initial=0))

    def per_item(self, values: FloatArray) -> FloatArray:
        """The students' values are summed over those who answered each item."""
        return (self.asked @ values)[self.group]

    def where_asked(self, block: slice, of_items: FloatArray, of_students: FloatArray) -> FloatArray:
        """The product `of_items @ of_students` is given at a block's answers, and is 0 elsewhere."""
        asked: Any = self.asked[:, block]
        if isinstance(asked, np.ndarray):
            return cast("FloatArray", asked[self.group] * (of_items @ of_students))
        student = np.arange(asked.shape[1]).repeat(np.diff(asked.indptr))
        products = np.vecdot(of_items[asked.indices], of_students.T[student])
        return cast("FloatArray", type(asked)((products, asked.indices, asked.indptr), asked.shape))

    @cached_property
    def _group_starts(self) -> IntArray:
        return self.group.searchsorted(np.arange(self.asked.shape[0]))


def as_dense(table: Any) -> FloatArray:
    """A table like `Answers.scores` is given as an array."""
    return cast("FloatArray", table if isinstance(table, np.ndarray) else table.toarray())


def lay_out(shares: Scores) -> Answers:
    """From students x items, with NaN for no answer."""
    if sparse_up_to(shares, [shares.shape[1]]):
        return sparse_answers(as_sparse(shares))
    return dense_answers(np.asarray(shares))


def sparse_up_to(shares: Scores, widths: list[int]) -> list[int]:
    """The result has the widths at which the first columns are best laid out sparsely."""
    large = [width for width in widths if len(shares) * width >= SPARSE_FROM]
    if not large:
        return []
    answers = answered(shares, axis=0).cumsum()
    return [width for width in large if len(shares) * width >= CELLS_TO_AN_ANSWER * answers[width - 1]]


def sparse_answers(shares: Sparse) -> Answers:
    from scipy.sparse import csc_array

    scores, asked = (
        cast("FloatArray", csc_array((values, (shares.column, shares.row)), shares.shape[::-1]))
        for values in (shares.share, np.ones_like(shares.share))
    )
    return Answers(scores, asked, np.arange(shares.shape[1]))


def dense_answers(shares: FloatArray) -> Answers:
    scores = np.empty(shares.shape[::-1], dtype=np.float32)
    for start in range(0, len(shares), 1024):  # In blocks, transposing stays in the cache.
        scores[:, start : start + 1024] = shares[start : start + 1024].T
    seen = ~np.isnan(scores)
    np.fmax(scores, 0, out=scores)
    np.abs(scores, out=scores)  # Minus zero would hash differently from zero.
    opens_group = np.ones(len(scores), dtype=np.bool_)
    opens_group[1:] = (seen[1:] != seen[:-1]).any(axis=1)
    return Answers(scores, seen[opens_group].astype(np.float32), np.cumsum(opens_group) - 1)
