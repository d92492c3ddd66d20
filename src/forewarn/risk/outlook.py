"""How many are expected to fail, on the list and off it. Commands and pages all use these words."""

import polars as pl

from forewarn.risk.ranges import COVERAGE, failure_range
from forewarn.words import count


def outlook(table: pl.DataFrame, drift: float, outcome: str) -> str:
    """The sentences cover the list, the others with work and those with none, in any rows of a forecast."""
    listed, no_work = (table.filter(group)["risk"] for group in ("flagged", "check_enrolment"))
    others = table.filter(flagged=False, check_enrolment=False)["risk"]
    text = ""
    if len(listed):
        these = f"these {len(listed):,}" if len(listed) > 1 else "those flagged"
        text = f"Of {these}, {_expected(listed, drift, f'would fail {outcome}')}"
        if len(others):
            more = "more is" if round(others.sum()) == 1 else "more are" if round(others.sum()) else "are"
            text += f"; {_expected(others, drift, f'{more} not on the list', 'perhaps no others')}"
        text += "."
    elif len(others):
        whom = f"Of the {len(others):,} with work" if len(no_work) else f"Of all {len(others):,}"
        text = f"{whom}, {_expected(others, drift, f'would fail {outcome}')}."
    if len(no_work):
        students = count(len(no_work), "student")
        text += f" Apart from the list, check the enrolment of {students} with no work at all"
        text += f": if they stay, {_expected(no_work, drift, 'would fail')}." if len(no_work) > 1 else "."
    return text.strip()


def _expected(risks: pl.Series, drift: float, verb: str, nobody: str = "perhaps none") -> str:
    students, (low, high) = round(risks.sum()), failure_range(risks.to_numpy(), drift)
    spread = f" ({COVERAGE:.0%} range {low:,} to {high:,})" if low < high else ""
    return f"{f'about {students:,}' if students else nobody} {verb}{spread}"
