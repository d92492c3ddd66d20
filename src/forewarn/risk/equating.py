"""Marks from versions of unequal difficulty are put on one scale, for the ability trends."""

from dataclasses import replace

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.matrix import Matrix
from forewarn.risk.standing import standing, standing_by_version


def equated(matrix: Matrix) -> Matrix:
    """Each mark in a version becomes the mark that has the same standing in the whole class.

    Versions are linked through the quizzes before them alone, so that no week depends on a later one.
    A 0 for a whole quiz stays a 0, since it may not have been handed in.
    """
    if not (matrix.versioned & ~matrix.drawn).any():
        return matrix
    scores = matrix.marks.copy()
    total, counted = np.zeros((2, len(scores)))
    for quiz in np.flatnonzero(~matrix.drawn).tolist():
        block = scores[:, matrix.slots(quiz)]
        share = np.nansum(block, axis=1, dtype=np.float64) / np.maximum(np.isfinite(block).sum(axis=1), 1)
        took = np.isfinite(block).any(axis=1) & ((share > 0) | (block.shape[1] > 1))
        pooled = standing(share, 1.0 * took)
        if not matrix.versioned[quiz]:
            total, counted = total + pooled, counted + took
        elif took.any():
            shared = total / np.where(counted > 0, counted, np.nan)
            own = standing_by_version(share, 1.0 * took, matrix.versions[:, quiz], shared)
            order = np.argsort(share[took])
            wanted = np.interp(own[took], pooled[took][order], share[took][order])
            block[took] = _moved(block[took], share[took, None], wanted[:, None])
    return replace(matrix, marks=scores)


def _moved(answers: FloatArray, share: FloatArray, wanted: FloatArray) -> FloatArray:
    """Each row's answers move towards 0 or towards 1, until their mean is `wanted` in place of `share`."""
    raised = 1 - (1 - answers) * (1 - wanted) / np.maximum(1 - share, 1e-9)
    return np.asarray(np.where(wanted > share, raised, answers * wanted / np.maximum(share, 1e-9)).clip(0, 1))
