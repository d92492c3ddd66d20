"""The paper's study on simulated courses, averaged over seeds, beside the paper's own results."""

import polars as pl

from benchmarks.timing import print_row
from forewarn import simulate_term, study

SEEDS = range(100)
# Hirose (2019), at p >= 0.4: the hitting ratio by week, and the share of the failures caught in week 7.
HITTING_RATIOS, CAUGHT = {4: 0.40, 7: 0.40, 11: 0.49}, 0.33
FAIL_RATE = 206 / 1127


def main() -> None:
    rows = pl.concat(study(simulate_term(seed=seed)).confusion for seed in SEEDS)
    votes = rows.filter(rule="neighbours", threshold=0.4)
    results = [
        ("Share who failed", FAIL_RATE, rows.filter(rule="always pass")["misclassification"]),
        *(
            (f"Hitting ratio, week {k}", ratio, votes.filter(week=k)["hitting_ratio"])
            for k, ratio in HITTING_RATIOS.items()
        ),
        ("Failures caught, week 7", CAUGHT, votes.filter(week=7)["recall"]),
        ("Hitting ratio of the ability cut", 169 / 446, rows.filter(rule="ability cut")["hitting_ratio"]),
    ]
    print_row(["", "Paper", "Simulated, mean", "SD between seeds"], header=True)
    for name, published, simulated in results:
        print_row([name, f"{published:.2f}", f"{simulated.mean():.2f}", f"{simulated.std():.2f}"])


if __name__ == "__main__":
    main()
