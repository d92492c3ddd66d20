"""Students with the same answers are computed once, as one pattern."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from forewarn.arrays import FloatArray, IntArray
from forewarn.irt.answers import Answers, dense_answers, sparse_answers, sparse_up_to
from forewarn.irt.partial import assumed_weight
from forewarn.sparse import Scores, Sparse, answered, as_sparse, total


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


def patterns_of(shares: Scores) -> Patterns:
    return next(prefix_patterns(shares, [shares.shape[1]]))


def prefix_patterns(shares: Scores, widths: list[int]) -> Iterator[Patterns]:
    """The patterns of the first so many columns, for each of some rising widths."""
    sparse = sparse_up_to(shares, widths)
    others = [width for width in widths if width not in sparse]
    dense = _dense_patterns(np.asarray(shares[:, : max(others, default=0)]), others)
    if sparse:
        shares = as_sparse(shares)
    for width in widths:
        yield _sparse_patterns(as_sparse(shares[:, :width])) if width in sparse else next(dense)


def _dense_patterns(shares: FloatArray, widths: Iterable[int]) -> Iterator[Patterns]:
    answers = dense_answers(shares)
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
    answers, size = sparse_answers(shares), len(shares)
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
