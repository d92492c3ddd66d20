"""Answers laid out for computing, with items down and students across."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.irt.partial import assumed_weight


@dataclass(frozen=True, eq=False)
class Answers:
    """A score table in single precision.

    scores: items x students, with 0 for no answer.
    asked: groups x students, 1 or 0. A group is a run of items that the same students answered.
    group: each item's group.
    """

    scores: FloatArray
    asked: FloatArray
    group: IntArray

    def by_group(self, values: FloatArray) -> FloatArray:
        """Sums over each group's items, along the first axis."""
        if len(self.asked) == len(self.group):
            return values
        return np.add.reduceat(values, np.searchsorted(self.group, np.arange(len(self.asked))))


@dataclass(frozen=True, eq=False)
class Patterns(Answers):
    """Answers with each distinct pattern once, in an order that does not depend on the students'.

    students: how many students have each pattern, and 0 for the one with no answers.
    of_student: each student's pattern.
    answered, total, squares: per item, the number, sum and sum of squares of its scores.
    partial: per item, whether anyone has partial credit.
    assumed_weight: per item, the weight that its own marks suggest.
    """

    students: FloatArray
    of_student: IntArray
    answered: FloatArray
    total: FloatArray
    squares: FloatArray
    partial: BoolArray
    assumed_weight: FloatArray

    def per_student(self, values: FloatArray) -> FloatArray:
        """Each student's value from their pattern's, and NaN for those with no answers."""
        return np.where(self.students > 0, values, np.nan)[self.of_student]


def lay_out(shares: FloatArray) -> Answers:
    """From students x items, with NaN for no answer."""
    scores = np.empty(shares.shape[::-1], dtype=np.float32)
    for start in range(0, len(shares), 1024):  # In blocks, transposing stays in the cache.
        scores[:, start : start + 1024] = shares[start : start + 1024].T
    seen = ~np.isnan(scores)
    np.fmax(scores, 0, out=scores)
    np.abs(scores, out=scores)  # Minus zero would hash differently from zero.
    opens_group = np.ones(len(scores), dtype=np.bool_)
    opens_group[1:] = (seen[1:] != seen[:-1]).any(axis=1)
    return Answers(scores, seen[opens_group].astype(np.float32), np.cumsum(opens_group) - 1)


def patterns_of(shares: FloatArray) -> Patterns:
    return next(prefix_patterns(shares, [shares.shape[1]]))


def prefix_patterns(shares: FloatArray, widths: Iterable[int]) -> Iterator[Patterns]:
    """The patterns of the first so many columns, for each of some rising widths."""
    answers = lay_out(shares)
    scores, seen, group = answers.scores, answers.asked > 0, answers.group
    answered = np.count_nonzero(seen, axis=1)[group].astype(np.float64)
    partial = np.count_nonzero((scores > 0) & (scores < 1), axis=1) > 0
    total = scores.sum(axis=1, dtype=np.float64)
    squares, weight = total.copy(), np.ones(len(scores))
    for item in np.flatnonzero(partial).tolist():
        marks = np.sort(scores[item, seen[group[item]]]).astype(np.float64)
        total[item], squares[item], weight[item] = marks.sum(), (marks**2).sum(), assumed_weight(marks)

    keys, done = np.zeros(len(shares), dtype=np.uint64), 0
    for width in widths:
        for item in range(done, width):
            _mix(keys, scores[item].view(np.uint32) + seen[group[item]])
        done = width
        _, of_student, students = np.unique(keys, return_inverse=True, return_counts=True)
        example = np.empty(len(students), dtype=np.intp)
        example[of_student] = np.arange(len(keys))
        asked = answers.asked[: group[:width].max(initial=-1) + 1].take(example, axis=1)
        yield Patterns(
            scores=scores[:width].take(example, axis=1),
            asked=asked,
            group=group[:width],
            students=students * asked.max(axis=0, initial=0),
            of_student=of_student,
            answered=answered[:width],
            total=total[:width],
            squares=squares[:width],
            partial=partial[:width],
            assumed_weight=weight[:width],
        )


def _mix(keys: NDArray[np.uint64], bits: NDArray[np.uint32]) -> None:
    """Fold one more column into 64-bit hashes of the rows, which sort far faster than the rows do."""
    keys += bits
    keys += np.uint64(1)
    keys *= np.uint64(0xBF58476D1CE4E5B9)
    keys ^= keys >> np.uint64(31)
