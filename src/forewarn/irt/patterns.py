"""Answers laid out for computing, with items down and students across."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from forewarn.arrays import FloatArray, IntArray
from forewarn.irt.partial import assumed_weight
from forewarn.sparse import Scores, Sparse, answered, as_sparse, total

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


@dataclass(frozen=True, eq=False)
class Patterns(Answers):
    """Answers with each distinct pattern once, in an order that does not depend on the students'.

    students: how many students have each pattern, and 0 for the one with no answers.
    of_student: each student's pattern.
    partial: the items for which anyone has partial credit.
    answered, total, squares: per item, the number, sum and sum of squares of its scores.
    assumed_weight: per item, the weight that its own marks suggest.
    """

    students: FloatArray
    of_student: IntArray
    partial: IntArray
    answered: FloatArray
    total: FloatArray
    squares: FloatArray
    assumed_weight: FloatArray

    @cached_property
    def class_size(self) -> float:
        """How many students have an answer, and at least 1."""
        return max(float(self.students.sum()), 1)

    def per_student(self, values: FloatArray) -> FloatArray:
        """Each student's value from their pattern's, and NaN for those with no answers."""
        return np.where(self.students > 0, values, np.nan)[self.of_student]


def as_dense(table: Any) -> FloatArray:
    """A table like `Answers.scores` is given as an array."""
    return cast("FloatArray", table if isinstance(table, np.ndarray) else table.toarray())


def lay_out(shares: Scores) -> Answers:
    """From students x items, with NaN for no answer."""
    if _sparse_up_to(shares, [shares.shape[1]]):
        return _sparse_answers(as_sparse(shares))
    return _dense_answers(np.asarray(shares))


def patterns_of(shares: Scores) -> Patterns:
    return next(prefix_patterns(shares, [shares.shape[1]]))


def prefix_patterns(shares: Scores, widths: list[int]) -> Iterator[Patterns]:
    """The patterns of the first so many columns, for each of some rising widths."""
    sparse = _sparse_up_to(shares, widths)
    others = [width for width in widths if width not in sparse]
    dense = _dense_patterns(np.asarray(shares[:, : max(others, default=0)]), others)
    if sparse:
        shares = as_sparse(shares)
    for width in widths:
        yield _sparse_patterns(as_sparse(shares[:, :width])) if width in sparse else next(dense)


def _sparse_up_to(shares: Scores, widths: list[int]) -> list[int]:
    """The result has the widths at which the first columns are best laid out sparsely."""
    large = [width for width in widths if len(shares) * width >= SPARSE_FROM]
    if not large:
        return []
    answers = answered(shares, axis=0).cumsum()
    return [width for width in large if len(shares) * width >= CELLS_TO_AN_ANSWER * answers[width - 1]]


def _sparse_answers(shares: Sparse) -> Answers:
    from scipy.sparse import csc_array

    scores, asked = (
        cast("FloatArray", csc_array((values, (shares.column, shares.row)), shares.shape[::-1]))
        for values in (shares.share, np.ones_like(shares.share))
    )
    return Answers(scores, asked, np.arange(shares.shape[1]))


def _dense_answers(shares: FloatArray) -> Answers:
    scores = np.empty(shares.shape[::-1], dtype=np.float32)
    for start in range(0, len(shares), 1024):  # In blocks, transposing stays in the cache.
        scores[:, start : start + 1024] = shares[start : start + 1024].T
    seen = ~np.isnan(scores)
    np.fmax(scores, 0, out=scores)
    np.abs(scores, out=scores)  # Minus zero would hash differently from zero.
    opens_group = np.ones(len(scores), dtype=np.bool_)
    opens_group[1:] = (seen[1:] != seen[:-1]).any(axis=1)
    return Answers(scores, seen[opens_group].astype(np.float32), np.cumsum(opens_group) - 1)


def _dense_patterns(shares: FloatArray, widths: Iterable[int]) -> Iterator[Patterns]:
    answers = _dense_answers(shares)
    scores, seen, group = answers.scores, answers.asked > 0, answers.group
    partial = np.flatnonzero(((scores > 0) & (scores < 1)).any(axis=1))
    of_items = _of_items(
        np.count_nonzero(seen, axis=1)[group],
        scores.sum(axis=1, dtype=np.float64),
        ((item, scores[item, seen[group[item]]]) for item in partial.tolist()),
    )
    keys, done = np.zeros(len(shares), dtype=np.uint64), 0
    for width in widths:
        for item in range(done, width):
            _mix(keys, scores[item].view(np.uint32) + seen[group[item]])
        done = width
        example, of_student, students = _distinct(keys)
        asked = answers.asked[: group[width - 1] + 1 if width else 0].take(example, axis=1)
        yield Patterns(
            scores[:width].take(example, axis=1),
            asked,
            group[:width],
            students * asked.max(axis=0, initial=0),
            of_student,
            partial[partial < width],
            *of_items[:, :width],
        )


def _sparse_patterns(shares: Sparse) -> Patterns:
    answers, size = _sparse_answers(shares), len(shares)
    ends = shares.column.searchsorted(np.arange(shares.shape[1] + 1))
    partial = np.unique(shares.column[(shares.share > 0) & (shares.share < 1)])
    of_items = _of_items(
        np.diff(ends),
        total(shares, axis=0),
        ((item, shares.share[ends[item] : ends[item + 1]]) for item in partial.tolist()),
    )
    of_answer, keys = np.zeros(len(shares.share), dtype=np.uint64), np.zeros(size, dtype=np.uint64)
    for bits in (shares.column.astype(np.uint32), np.abs(shares.share).view(np.uint32)):
        _mix(of_answer, bits)
    np.add.at(keys, shares.row, of_answer)
    example, of_student, students = _distinct(keys)
    students *= answered(shares, axis=1)[example] > 0
    scores, asked = answers.scores[:, example], answers.asked[:, example]
    return Patterns(scores, asked, answers.group, students, of_student, partial, *of_items)


def _of_items(sizes: IntArray, sums: FloatArray, partial: Iterable[tuple[int, FloatArray]]) -> FloatArray:
    """The rows are `answered` to `assumed_weight` of `Patterns`. `partial` gives such items' marks."""
    table = np.array([sizes, sums, sums, np.ones(len(sums))])
    for item, given in partial:
        marks = np.sort(given).astype(np.float64)
        table[1:, item] = marks.sum(), (marks**2).sum(), assumed_weight(marks)
    return table


def _distinct(keys: NDArray[np.uint64]) -> tuple[IntArray, IntArray, FloatArray]:
    """The result is a row with each distinct key, each row's place among those, and how many share each."""
    order = keys.argsort()
    ranked, new = keys[order], np.ones(len(keys), dtype=np.bool_)
    new[1:] = ranked[1:] != ranked[:-1]
    place = np.empty_like(order)
    place[order] = new.cumsum() - 1
    return order[new], place, np.bincount(place).astype(np.float32)


def _mix(keys: NDArray[np.uint64], bits: NDArray[np.uint32]) -> None:
    """Fold one more column into 64-bit hashes of the rows, which sort far faster than the rows do."""
    keys += bits
    keys += np.uint64(1)
    keys *= np.uint64(0xBF58476D1CE4E5B9)
    keys ^= keys >> np.uint64(31)
