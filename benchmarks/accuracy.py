"""Forecast later OULAD terms from earlier ones, and print the table in docs/accuracy.md.

    python -m benchmarks.accuracy OULAD_FOLDER

The built-in weights are refitted without the module that is being scored.
"""

import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.fit_weights import fit_weights
from benchmarks.oulad import MODULES, read_terms
from benchmarks.timing import print_row
from forewarn.risk.builtin import Weights
from forewarn.risk.cohort import Replay
from forewarn.risk.estimate import Options
from forewarn.risk.methods import METHODS
from forewarn.term import Term

SMALL_CLASS = 60
GOALS = {
    "exam": (0.805, 0.120),
    "course": (0.845, 0.380),
    "small class": (0.812, 0.095),
    "new layout": (0.800, 0.215),
    "first term": (0.810, 0.200),
}
EXAMS = [
    f"DDD-{past}-exam DDD-{now}-exam"
    for past, now in (("2013J", "2014B"), ("2014B", "2014J"), ("2013J", "2014J"))
]


@dataclass(frozen=True)
class Case:
    """`terms` is "past now", or "now" alone. A `sample` picks a small class from the past term."""

    terms: str
    week: int
    sample: int | None = None


def suites() -> dict[str, list[Case]]:
    def at(weeks: tuple[int, ...], *terms: str) -> Iterator[Case]:
        return (Case(pair, week) for pair in terms for week in weeks)

    return {
        "exam": [*at((2, 3), *EXAMS)],
        "course": [
            *at((3, 4), "BBB-2013B BBB-2013J", "BBB-2013J BBB-2014B"),
            *at((2, 3), "DDD-2013J DDD-2014B", "DDD-2014B DDD-2014J"),
            *at((2, 3), "FFF-2013B FFF-2013J", "FFF-2013J FFF-2014B", "FFF-2014B FFF-2014J"),
        ],
        "small class": [Case(pair, 3, sample) for pair in EXAMS for sample in (1, 2, 3, 4)],
        "new layout": [
            *at((2, 3), "DDD-2013B DDD-2013J", "DDD-2013B-exam DDD-2013J-exam", "BBB-2014B BBB-2014J")
        ],
        "first term": [*at((2, 3), "DDD-2014B-exam", "DDD-2014J-exam", "BBB-2014J", "FFF-2014J")],
    }


def small_class(term: Term, sample: int) -> Term:
    students = sorted(
        term.roster["student"], key=lambda id_: hashlib.sha256(f"{sample}:{id_}".encode()).digest()
    )
    answers, roster = (
        t.filter(t["student"].is_in(students[:SMALL_CLASS])) for t in (term.answers, term.roster)
    )
    return Term.build(answers, roster=roster, outcomes=term.outcomes, settings=term.settings)


def score(
    case: Case, method: str, terms: dict[str, Term], weights: dict[str, Weights]
) -> tuple[float, float]:
    """AUC, and Brier skill against always answering the past fail rate (or the stated one)."""
    *earlier, term = (terms[name] for name in case.terms.split())
    if case.sample:
        earlier = [small_class(past, case.sample) for past in earlier]
    if not earlier and method != "default":
        return np.nan, np.nan
    failed = Replay(term).at(case.week).failed
    now = Replay(term.until(case.week)).at(case.week)
    past = [Replay(other).matching(now) for other in earlier]
    rate = past[0].failed.mean() if past else round(failed.mean() * 20) / 20
    options = Options(expect_fail_rate=None if past else rate, weights=weights[term.name[:3]])
    risk = METHODS[method](now, past, options).risk
    return roc_auc_score(failed, risk), 1 - np.mean((risk - failed) ** 2) / np.mean((rate - failed) ** 2)


def main() -> None:
    terms = read_terms(Path(sys.argv[1]))
    weights = {
        out: fit_weights(term for name, term in terms.items() if not name.startswith(out)) for out in MODULES
    }
    print_row(["AUC / skill", "cases", *METHODS, "goal"], header=True)
    for suite, cases in suites().items():
        means = [
            np.mean([score(case, method, terms, weights) for case in cases], axis=0) for method in METHODS
        ]
        cells = ["" if np.isnan(auc) else f"{auc:.3f} / {skill:.3f}" for auc, skill in (*means, GOALS[suite])]
        print_row([suite, len(cases), *cells])


if __name__ == "__main__":
    main()
