"""What adaptive check tests gain, on simulated courses with 50 questions a unit.

Questions are chosen and scored on parameters estimated from earlier terms, never on the true ones.
"""

import argparse
from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.timing import print_row
from forewarn import Term, backtest, irt
from forewarn.simulate import Simulation, simulate_term, simulation
from forewarn.simulate.adaptive import bank_scores, prior

POOL, STUDENTS = 50, 1127
RANDOM_COUNTS = (5, 7, 9, 11, 13, 15, 18, 22)
# Placement tests and the absences of those who drop out tell a forecast things that no question can.
VIEWS = {
    "as simulated": lambda term: term,
    "no placement tests": lambda term: replace(term, placement=term.placement.clear()),
    "no placement tests, only those who sat the exam": lambda term: replace(
        term, placement=term.placement.clear(), outcomes=term.outcomes.drop_nulls("score")
    ),
}


def three_terms(bank: int) -> list[Simulation]:
    """Adaptive terms on one bank, which is new in the first. Each learns from those before it."""
    terms: list[Simulation] = []
    for year in range(3):
        past = [earlier.term for earlier in terms]
        terms.append(simulation(STUDENTS, 3 * bank + year, bank_seed=bank, adaptive=True, past=past))
    return terms


def squared_errors(bank: int, terms: list[Simulation]) -> np.ndarray:
    """(adaptive, then each random count) x weeks: the second term's mean squared error of ability.

    Both sides have the same students, item estimates and prior. In week 1 that prior is the standard
    normal, and later it comes from the student's earlier weeks.
    """
    names, truth = terms[0].items["question"].to_list(), terms[1].ability
    items = irt.fit(bank_scores(terms[0].term, names)).items
    at_random = [
        simulate_term(STUDENTS, 3 * bank + 1, bank_seed=bank, pool=POOL, questions=n) for n in RANDOM_COUNTS
    ]
    sides = [bank_scores(term, names) for term in (terms[1].term, *at_random)]
    errors = np.empty((len(sides), truth.shape[1]))
    for week in range(truth.shape[1]):
        unit = slice(week * POOL, (week + 1) * POOL)
        mean, sd = prior(sides[0][:, : unit.start], items[: unit.start])
        for side, scores in enumerate(sides):
            measured = irt.score(scores[:, unit], items[unit], prior_mean=mean, prior_sd=sd).ability
            errors[side, week] = np.nanmean((measured - truth[:, week]) ** 2)
    return errors


def weekly_aucs(bank: int, terms: list[Simulation]) -> np.ndarray:
    """Views x (fixed, adaptive) x weeks 1 to 7: the default forecast of the third class, from the second."""
    fixed = [simulate_term(STUDENTS, 3 * bank + year, bank_seed=bank) for year in (1, 2)]
    pairs = (fixed, [later.term for later in terms[1:]])

    def aucs(pair: list[Term]) -> pl.Series:
        return backtest(pair, methods=[], weeks=range(1, 8)).table["auc"]

    return np.array([[aucs([view(term) for term in pair]) for pair in pairs] for view in VIEWS.values()])


def item_errors(bank: int, terms: list[Simulation]) -> pl.DataFrame:
    """Each question's estimate against its truth, as the terms pile up, and from random draws."""
    truth = terms[0].items
    names = truth["question"].to_list()
    control = [simulate_term(STUDENTS, 3 * bank + year, bank_seed=bank, pool=POOL) for year in range(3)]
    adaptive = [bank_scores(simulated.term, names) for simulated in terms]
    calibrations = {
        "1 adaptive term": adaptive[:1],
        "2 adaptive terms": adaptive[:2],
        "3 adaptive terms": adaptive,
        "3 terms of random draws": [bank_scores(term, names) for term in control],
    }
    frames = []
    for name, scores in calibrations.items():
        items = irt.fit(np.concatenate(scores)).items
        errors = truth.select(
            calibration=pl.lit(name),
            a=items.discrimination / truth["discrimination"].to_numpy(),
            b=items.difficulty - truth["difficulty"].to_numpy(),
        )
        frames.append(errors.fill_nan(None))
    return pl.concat(frames)


def print_questions(errors: np.ndarray) -> None:
    print_row(
        ["Prior", "Error of 5 adaptive (RMS)", "of 5 random", "Random questions as good", "Goal"], header=True
    )
    for name, weeks in (("none (week 1)", errors[:, :1]), ("from earlier weeks", errors[:, 1:])):
        adaptive, *at_random = weeks.mean(axis=1)
        equal = np.interp(1 / adaptive, 1 / np.array(at_random), RANDOM_COUNTS, left=np.nan, right=np.nan)
        print_row(
            [name, f"{adaptive**0.5:.3f}", f"{at_random[0] ** 0.5:.3f}", f"{equal:.1f}", "8; aim for 10"]
        )


def print_weeks(aucs: np.ndarray) -> None:
    weeks = np.arange(1, aucs.shape[-1] + 1)
    print_row(["Course", "AUC at week 3, fixed / adaptive", "at week 7", "Weeks earlier"], header=True)
    for name, (fixed, adaptive) in zip(VIEWS, aucs, strict=True):
        reached = np.interp(fixed[-1], np.maximum.accumulate(adaptive), weeks, right=np.nan)
        gain = "not reached" if np.isnan(reached) else f"{weeks[-1] - reached:.1f}"
        print_row([name, *(f"{fixed[week - 1]:.3f} / {adaptive[week - 1]:.3f}" for week in (3, 7)), gain])


def print_drift(errors: pl.DataFrame) -> None:
    print_row(["Calibrated on", "Median a / true a", "Median b - true b", "Median error of b"], header=True)
    summary = errors.group_by("calibration", maintain_order=True).agg(
        pl.col("a", "b").median(), error=pl.col("b").abs().median()
    )
    for name, ratio, bias, error in summary.iter_rows():
        print_row([name, f"{ratio:.2f}", f"{bias:+.2f}", f"{error:.2f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--banks", type=int, default=10, help="how many banks and sets of classes to average")
    errors, aucs, drift = [], [], []
    for bank in range(parser.parse_args().banks):
        terms = three_terms(bank)
        errors.append(squared_errors(bank, terms))
        aucs.append(weekly_aucs(bank, terms))
        drift.append(item_errors(bank, terms))
    print_questions(np.mean(errors, axis=0))
    print()
    print_weeks(np.mean(aucs, axis=0))
    print()
    print_drift(pl.concat(drift))


if __name__ == "__main__":
    main()
