"""One label, such as Q1, stands for another question in each version of a quiz."""

from dataclasses import dataclass

import numpy as np

from forewarn.arrays import IntArray
from forewarn.matrix import Matrix, Presence
from forewarn.sparse import Scores, Sparse, as_sparse

# A version is calibrated apart if it has this many takers, and is among this many largest of its quiz.
_FEWEST_TAKERS, _MOST_VERSIONS = 5, 50
OTHERS = -1


@dataclass(frozen=True, eq=False)
class Questions:
    """`scores` is students x questions, and `columns` gives each question's column in the matrix.

    versions: each question's number in `Matrix.versions`. It is 0 for one that no version is named for,
        and `OTHERS` for several small versions together.
    """

    scores: Scores
    columns: IntArray
    versions: IntArray


def versions_apart(matrix: Matrix, *, small_with_largest: bool = False) -> Questions:
    """A label gets a column for each version, unless the answers name the question itself.

    The versions that are too small to calibrate share a column, which may be the largest version's.
    """
    columns = np.arange(matrix.items.height)
    by_label = matrix.versioned[matrix.item_quiz] & matrix.items["question"].is_null().to_numpy()
    if not by_label.any():
        return Questions(matrix.answers, columns, np.zeros_like(columns))
    found: list[tuple[Sparse, int, int]] = []
    for quiz in range(len(matrix.quizzes)):
        own = {
            column: as_sparse(matrix.answers[:, column : column + 1])
            for column in columns[matrix.columns(quiz)]
        }
        found += [(answers, column, 0) for column, answers in own.items() if not by_label[column]]
        if by_label[matrix.columns(quiz)].any():
            sat, groups = _groups(matrix, quiz, small_with_largest)
            found += [
                (answers.only(kept), column, group)
                for group in groups
                for column, answers in own.items()
                if by_label[column] and (kept := sat[answers.row] == group).any()
            ]
    scores, sources, versions = zip(*found, strict=True)
    return Questions(Sparse.of_columns(scores), np.array(sources), np.array(versions))


def _groups(matrix: Matrix, quiz: int, small_with_largest: bool) -> tuple[IntArray, IntArray]:
    """The results are the version that each student is counted in, and the versions that have takers."""
    sat, took = matrix.versions[:, quiz], matrix.presence[:, quiz] == Presence.TAKEN
    sizes = np.bincount(sat[took])
    largest = np.argsort(-sizes, kind="stable")[:_MOST_VERSIONS]
    small = ~np.isin(sat, largest[sizes[largest] >= _FEWEST_TAKERS])
    if small_with_largest or len(np.unique(sat[small & took])) > 1:
        sat = np.where(small, largest[0] if small_with_largest else OTHERS, sat)
    return sat, np.unique(sat[took])
