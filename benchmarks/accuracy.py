"""Forecast later OULAD terms from earlier ones, and print the table in docs/research/accuracy.md.

    python -m benchmarks.accuracy OULAD_FOLDER [CAMPUS_FOLDER]

The built-in weights are refitted without the module that is being scored. CAMPUS_FOLDER holds a term
folder for each term of a face-to-face course, named so that they sort oldest first.
"""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.fit_weights import fit_weights
from benchmarks.oulad import MODULES, read_terms
from benchmarks.timing import print_row
from forewarn import read_term
from forewarn.risk.builtin import Weights
from forewarn.risk.cohort import Replay
from forewarn.risk.estimate import Options
from forewarn.risk.flags import Rule
from forewarn.risk.methods import METHODS
from forewarn.risk.ranges import failure_range
from forewarn.term import Term

SMALL_CLASS = 60
GOALS = {
    "exam": (0.805, 0.120),
    "course": (0.845, 0.380),
    "small class": (0.812, 0.095),
    "new layout": (0.800, 0.215),
    "first term": (0.810, 0.200),
    "campus": (0.818, 0.210),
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


def neighbouring(names: list[str]) -> list[Case]:
    """Each term from the one before it and from the one after it, in weeks 5 and 7."""
    pairs = [*pairwise(names), *pairwise(names[::-1])]
    return [Case(f"{past} {now}", week) for past, now in pairs for week in (5, 7)]


def small_class(term: Term, sample: int) -> Term:
    students = sorted(
        term.roster["student"], key=lambda id_: hashlib.sha256(f"{sample}:{id_}".encode()).digest()
    )
    answers, roster = (
        t.filter(t["student"].is_in(students[:SMALL_CLASS])) for t in (term.answers, term.roster)
    )
    return Term.build(answers, roster=roster, outcomes=term.outcomes, settings=term.settings)


def score(case: Case, method: str, terms: dict[str, Term], weights: dict[str, Weights]) -> list[float]:
    """AUC, Brier skill, and whether the 80% ranges held the failures in the class, the list and the rest.

    Skill is against always answering the past fail rate, or the stated one.
    """
    *earlier, term = (terms[name] for name in case.terms.split())
    if case.sample:
        earlier = [small_class(past, case.sample) for past in earlier]
    if not earlier and method != "default":
        return [np.nan] * 5
    failed = Replay(term).at(case.week).failed
    now = Replay(term.until(case.week)).at(case.week)
    past = [Replay(other).matching(now) for other in earlier]
    rate = past[0].failed.mean() if past else round(failed.mean() * 20) / 20
    options = Options(expect_fail_rate=None if past else rate, weights=weights.get(term.name[:3]))
    found = METHODS[method](now, past, options)
    listed = Rule().flag(found.risk, now)
    figures = [
        roc_auc_score(failed, found.risk),
        1 - np.mean((found.risk - failed) ** 2) / np.mean((rate - failed) ** 2),
    ]
    for students in (slice(None), listed, ~listed):
        low, high = failure_range(found.risk[students], found.drift)
        figures.append(low <= failed[students].sum() <= high)
    return figures


def measure(oulad: Path, campus: Path | None, methods: Iterable[str]) -> dict[str, np.ndarray]:
    """For each suite, the figures of `score` as methods x cases x figures."""
    terms, cases = read_terms(oulad), suites()
    weights = {
        out: fit_weights(term for name, term in terms.items() if not name.startswith(out)) for out in MODULES
    }
    if campus:
        folders = sorted(folder for folder in campus.iterdir() if folder.is_dir())
        terms |= {folder.name: read_term(folder) for folder in folders}
        cases["campus"] = neighbouring([folder.name for folder in folders])
    return {
        suite: np.array([[score(case, method, terms, weights) for case in own] for method in methods])
        for suite, own in cases.items()
    }


def main() -> None:
    found = measure(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else None, METHODS)
    print_row(["AUC / skill", "cases", *METHODS, "goal", "in the 80% range"], header=True)
    for suite, figures in found.items():
        means = [*figures[..., :2].mean(axis=1), GOALS[suite]]
        cells = ["" if np.isnan(auc) else f"{auc:.3f} / {skill:.3f}" for auc, skill in means]
        print_row([suite, figures.shape[1], *cells, int(figures[0, :, 2].sum())])
    held = np.concatenate([figures[0, :, 2:] for figures in found.values()]).mean(axis=0)
    print("\nThe ranges held for {:.0%} of classes, {:.0%} of lists and {:.0%} of the rest.".format(*held))


if __name__ == "__main__":
    main()
