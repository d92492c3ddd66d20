"""Fit the default method's built-in weights, and write them into the package.

    python -m benchmarks.fit_weights OULAD_FOLDER

Most modules have no exam marks, so a student who failed without handing in the last piece of work
stands for a no-show, and the rest for those who sat the exam.
"""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.oulad import CREDIT, read_terms
from forewarn.matrix import Presence
from forewarn.risk.builtin import Weights
from forewarn.risk.cohort import Replay
from forewarn.risk.features import CORE, features
from forewarn.risk.model import Gaussian, regress
from forewarn.term import Term

SHARES_OF_TERM = (0.2, 0.35, 0.5, 0.65)
# A weight and its recent twin are nearly collinear. These precisions of their difference keep them alike.
LEVELS_ALIKE, MISSED_ALIKE = 120.0, 3.0


def fit_weights(terms: Iterable[Term]) -> Weights:
    """One regression for each way of failing, over whole classes at several points of their terms."""
    views = []
    for replay in (Replay(term) for term in terms if term.settings.outcome == "course"):
        finishers = replay.matrix.students.filter(replay.matrix.presence[:, -1] == Presence.TAKEN)["student"]
        for share in SHARES_OF_TERM:
            cohort = replay.at(round(share * replay.length))
            finished = cohort.matrix.students["student"].is_in(finishers.implode()).to_numpy()
            views.append((features(cohort, []).now[:, : len(CORE)], cohort.failed, finished))
    inputs, failed, finished = (np.concatenate(column) for column in zip(*views, strict=True))
    intercepts = np.repeat(np.eye(len(views)), [len(view[0]) for view in views], axis=0)
    rows = np.hstack([inputs, intercepts])
    precision = 0.1 * np.eye(rows.shape[1])
    precision[: len(CORE), : len(CORE)] += np.kron(np.diag([LEVELS_ALIKE, MISSED_ALIKE]), [[1, -1], [-1, 1]])
    prior = Gaussian(np.zeros(rows.shape[1]), np.linalg.inv(precision))
    fits = regress(rows[finished], failed[finished], prior), regress(rows, failed * ~finished, prior)
    return Weights(*(tuple(fit.mean[: len(CORE)].round(3).tolist()) for fit in fits))


def main() -> None:
    weights = fit_weights(read_terms(Path(sys.argv[1])).values())
    stored = {"source": CREDIT} | {
        part: dict(zip(CORE, values, strict=True)) for part, values in vars(weights).items()
    }
    path = Path(__file__).parents[1] / "src/forewarn/risk/weights.json"
    path.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")
    print(path.read_text(encoding="utf-8"))


if __name__ == "__main__":
    main()
