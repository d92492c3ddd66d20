"""How many are expected to fail, on the list and off it. Commands and pages all use these words."""

import polars as pl

from forewarn.risk.ranges import COVERAGE, failure_range
from forewarn.words import count


def outlook(table: pl.DataFrame, drift: float, outcome: str) -> str:
    """The sentences cover the list, the others with work and those with none, in any rows of a forecast."""
    listed, no_work = (table.filter(group)["risk"] for group in ("flagged", "check_enrolment"))
    others = table.filter(flagged=False, check_enrolment=False)["risk"]
    sentences, working = [], " with work" if len(no_work) else ""
    if len(listed):
        these = f"these {len(listed):,}" if len(listed) > 1 else "those on the list"
        sentences.append(f"Of {these}, {_expected(listed, drift, f'would fail {outcome}')}.")
    if len(others):
        whom, verb = ("the other", "would fail") if len(listed) else ("the", f"would fail {outcome}")
        sentences.append(f"Of {whom} {len(others):,}{working}, {_expected(others, drift, verb)}.")
    if len(no_work):
        stay = f": if they stay, {_expected(no_work, drift, 'would fail')}" if len(no_work) > 1 else ""
        students = count(len(no_work), "student")
        sentences.append(f"Apart from the list, check the enrolment of {students} with no work at all{stay}.")
    return " ".join(sentences)


def _expected(risks: pl.Series, drift: float, verb: str) -> str:
    students, (low, high) = round(risks.sum()), failure_range(risks.to_numpy(), drift)
    spread = f" ({COVERAGE:.0%} range {low:,} to {high:,})" if low < high else ""
    return f"{f'about {students:,}' if students else 'perhaps none'} {verb}{spread}"
