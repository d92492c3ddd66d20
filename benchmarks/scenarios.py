"""The default method on simulated courses built to trip it, each as a mean over fixed seeds.

    python -m benchmarks.scenarios

The tests hold these same figures to their bounds. Placement tests are off unless a scenario is about them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import forewarn
from benchmarks.timing import print_row
from forewarn.arrays import logit

SEEDS = range(8)
Choices = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Run:
    """One forecast's risks, what then happened, and what it said."""

    risk: np.ndarray
    failed: np.ndarray
    said: str


def choose(**options: Any) -> Choices:
    return tuple(options.items())


@cache
def runs(
    both: Choices = (),
    now: Choices = (),
    week: int = 7,
    method: str = "default",
    *,
    repeats: bool | None = None,
) -> list[Run]:
    """Forecast a term from the one before it. `both` are options of the two terms, `now` of the later.

    `repeats` is the later term's `same_questions`. If it is False, all questions count alike.
    """
    found = []
    for seed in SEEDS:
        shared = {"placement": False, "bank_seed": seed} | dict(both)
        last = forewarn.simulate_term(seed=2 * seed, **shared)
        term = forewarn.simulate_term(seed=2 * seed + 1, **shared | dict(now))
        term = replace(term, settings=replace(term.settings, same_questions=repeats))
        result = forewarn.forecast(term, [last], week=week, method=method)
        table = result.table.join(term.outcomes, on="student")
        found.append(Run(table["risk"].to_numpy(), ~table["passed"].to_numpy(), repr(result)))
    return found


def auc(found: list[Run]) -> float:
    return float(np.mean([roc_auc_score(run.failed, run.risk) for run in found]))


def bias(found: list[Run]) -> float:
    """The mean risk less the real fail rate."""
    return float(np.mean([run.risk.mean() - run.failed.mean() for run in found]))


def slope(found: list[Run]) -> float:
    fits = [LogisticRegression(C=1e6).fit(logit(run.risk)[:, None], run.failed) for run in found]
    return float(np.mean([fit.coef_[0, 0] for fit in fits]))


def spread(found: list[Run]) -> float:
    return float(np.mean([run.risk.std() for run in found]))


PLACED = choose(placement=True)
COPIED = choose(copied_weeks=(2, 3, 5))
UNEVEN = choose(copied_questions=3)
WEAKER = choose(ability_shift=-0.5)
HARDER = choose(bank_seed=99, difficulty_shift=0.5)
UNRELATED = choose(exam_link=0.0)
FIGURES: dict[str, Callable[[], float]] = {
    "AUC, default at week 4, with the paper's placement tests": lambda: auc(runs(PLACED, week=4)),
    "AUC, default at week 4, from quizzes alone": lambda: auc(runs(week=4)),
    "AUC, neighbours at week 11": lambda: auc(runs(week=11, method="neighbours")),
    "Calibration slope, week 4": lambda: slope(runs(week=4)),
    "Calibration slope, week 7": lambda: slope(runs()),
    "Class weaker by 0.5 SD: mean risk less fail rate": lambda: bias(runs(now=WEAKER)),
    "New, harder questions: mean risk less fail rate": lambda: bias(runs(now=HARDER)),
    "Copying in three weeks: AUC, default": lambda: auc(runs(COPIED)),
    "Copying in three weeks: AUC, neighbours": lambda: auc(runs(COPIED, method="neighbours")),
    "Copying in three weeks: AUC, percent": lambda: auc(runs(COPIED, method="percent")),
    "Three of five questions copied: AUC, with a weight for each": lambda: auc(runs(UNEVEN)),
    "Three of five questions copied: AUC, with all alike": lambda: auc(runs(UNEVEN, repeats=False)),
    "No question copied: AUC, with all alike": lambda: auc(runs(repeats=False)),
    "Quizzes unrelated to the exam: SD of the risks": lambda: spread(runs(UNRELATED)),
    "AUC at week 7": lambda: auc(runs()),
    "AUC at week 7 with a midterm": lambda: auc(runs(choose(midterm_week=7))),
}


def main() -> None:
    print_row(["Simulated course", "Mean"], header=True)
    for name, figure in FIGURES.items():
        print_row([name, f"{figure():.3f}"])


if __name__ == "__main__":
    main()
