"""Answers laid out for fitting: each distinct pattern once, with items down and patterns across."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.irt.partial import assumed_weight


@dataclass(frozen=True, eq=False)
class Patterns:
    """The distinct rows of a score table, in an order that does not depend on the table's.

    scores: items x patterns, with 0 for no answer.
    asked: groups x patterns, 1 or 0. A group is a run of items that the same students answered.
    group: each item's group.
    students: how many students have each pattern.
    of_student: each student's pattern.
    answered, total, squares: per item, the number, sum and sum of squares of its scores.
    partial: per item, whether anyone has partial credit.
    assumed_weight: per item, the weight that its own marks suggest.
    """

    scores: FloatArray
    asked: FloatArray
    group: IntArray
    students: FloatArray
    of_student: IntArray
    answered: FloatArray
    total: FloatArray
    squares: FloatArray
    partial: BoolArray
    assumed_weight: FloatArray

    @classmethod
    def of(cls, shares: FloatArray) -> "Patterns":
        return next(cls.of_prefixes(shares, [shares.shape[1]]))

    @classmethod
    def of_prefixes(cls, shares: FloatArray, widths: Iterable[int]) -> Iterator["Patterns"]:
        """The patterns of the first so many columns, for each of some rising widths."""
        scores = np.array(shares.T, dtype=np.float32, order="C")
        scores += 0  # Minus zero has other bits than zero.
        seen = ~np.isnan(scores)
        np.fmax(scores, 0, out=scores)
        opens_group = np.ones(len(scores), dtype=np.bool_)
        opens_group[1:] = (seen[1:] != seen[:-1]).any(axis=1)
        group, asked = np.cumsum(opens_group) - 1, seen[opens_group]
        answered = np.count_nonzero(asked, axis=1)[group].astype(np.float64)
        partial = ((scores > 0) & (scores < 1)).any(axis=1)
        total = np.count_nonzero(scores, axis=1).astype(np.float64)
        squares, weight = total.copy(), np.ones(len(scores))
        for item in np.flatnonzero(partial):
            marks = np.sort(scores[item, seen[item]]).astype(np.float64)
            total[item], squares[item], weight[item] = marks.sum(), (marks**2).sum(), assumed_weight(marks)

        keys, done = np.zeros(len(shares), dtype=np.uint64), 0
        for width in widths:
            for item in range(done, width):
                _mix(keys, scores[item].view(np.uint32) + seen[item])
            done = width
            _, of_student, students = np.unique(keys, return_inverse=True, return_counts=True)
            example = np.empty(len(students), dtype=np.intp)
            example[of_student] = np.arange(len(keys))
            yield cls(
                scores[:width].take(example, axis=1).astype(np.float64),
                asked[: opens_group[:width].sum()].take(example, axis=1).astype(np.float64),
                group[:width],
                students.astype(np.float64),
                of_student,
                *(values[:width] for values in (answered, total, squares)),
                partial[:width],
                weight[:width],
            )

    def by_group(self, values: FloatArray) -> FloatArray:
        """Sums over each group's items, along the first axis."""
        if len(self.asked) == len(self.group):
            return values
        return np.add.reduceat(values, np.searchsorted(self.group, np.arange(len(self.asked))))

    def per_student(self, values: FloatArray) -> FloatArray:
        """Each student's value from their pattern's, and NaN for those with no answers."""
        return np.where(self.asked.any(axis=0), values, np.nan)[self.of_student]


def _mix(keys: NDArray[np.uint64], bits: NDArray[np.uint32]) -> None:
    """Fold one more column into 64-bit hashes of the rows, which sort far faster than the rows do."""
    keys += bits
    keys += np.uint64(1)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        keys *= np.uint64(multiplier)
        keys ^= keys >> np.uint64(31)
