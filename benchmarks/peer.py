"""The peer, PyPI's mirt 1.2, on the job of `forewarn.irt.trend`.

    python -m benchmarks.peer SCORES.npy [QUESTIONS_A_WEEK]

runs one trend as a whole process, on students x items with NaN for no answer.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import mirt
import numpy as np

if TYPE_CHECKING:
    from forewarn.arrays import FloatArray, IntArray


def peer_trend(scores: FloatArray, weeks: IntArray) -> tuple[FloatArray, list[tuple[FloatArray, FloatArray]]]:
    """From right-or-wrong scores: abilities (students x weeks), and each week's slopes and difficulties."""
    coded = np.where(np.isnan(scores), -1, scores).astype(int)
    abilities, items = [], []
    for week in np.unique(weeks):
        so_far = np.ascontiguousarray(coded[:, weeks <= week])
        fit = mirt.fit_mirt(
            so_far, model="2PL", n_quadpts=61, accelerate="squarem", compute_standard_errors=False
        )
        abilities.append(np.ravel(mirt.fscores(fit, so_far).theta))
        items.append((fit.model.parameters["discrimination"], fit.model.parameters["difficulty"]))
    return np.column_stack(abilities), items


if __name__ == "__main__":
    table = np.load(sys.argv[1])
    peer_trend(table, np.arange(table.shape[1]) // int(sys.argv[2] if len(sys.argv) > 2 else 5))
