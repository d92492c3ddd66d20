"""From a backtest's figures to what a teacher should do with the list."""

from typing import Any

import polars as pl

from forewarn.evaluation.scoring import FEWEST
from forewarn.evaluation.trials import COMPARED, DEFAULT, PERCENT
from forewarn.term import OUTCOME_NAMES, Outcome
from forewarn.words import count, listing

# The usual bar for a screening test: it orders seven pairs of a failing and a passing student in ten.
USEFUL_AUC = 0.7
# The list is judged on students with work. The others are on no list, and it takes no skill to rank them.
AUC, AUC_LOW, AUC_HIGH = (pl.col(f"auc_with_work{end}") for end in ("", "_low", "_high"))
_STUDENTS, _FAILED = pl.col("students") - pl.col("no_work"), pl.col("failed") - pl.col("no_work_failed")
# The rows that have enough of both outcomes to judge by.
ENOUGH = (pl.min_horizontal(_FAILED, _STUDENTS - _FAILED) >= FEWEST) & AUC.is_not_null()


def trusted_from(overall: pl.DataFrame) -> int | None:
    """The first week that reaches the bar, clearly beats chance, and is not undone by the weeks after it."""
    from_here_on = AUC.cum_sum(reverse=True) / AUC.cum_count(reverse=True)
    good = judged_weeks(overall).filter(AUC >= USEFUL_AUC, AUC_LOW > 0.5, from_here_on >= USEFUL_AUC)
    return int(good["week"][0]) if good.height else None


def verdict(overall: pl.DataFrame, outcome: Outcome) -> str:
    """A paragraph on whether, and from which week, the default list is worth acting on."""
    failing, judged = f"who will fail {OUTCOME_NAMES[outcome]}", judged_weeks(overall)
    if judged.is_empty():
        students, failed, no_work = overall.sort(_STUDENTS).select(_STUDENTS, _FAILED, "no_work").row(-1)
        return (
            f"There are too few students to tell whether the list finds {failing}: {failed:,} of "
            f"{students:,}{' with work' if no_work else ''} failed, "
            f"and it takes {FEWEST} who failed and {FEWEST} who passed. "
            "Treat the list as a hint, and run this again with another finished term."
        )
    week = trusted_from(overall)
    if week is not None:
        first, last = judged.filter(week=week).row(0, named=True), judged.row(-1, named=True)
        sentences = [
            f"From week {week}, the list of {failing} is worth acting on.",
            f"In that week {_record(first)}",
            _against_percent(overall, first),
        ]
        if last["week"] > week:
            sentences.append(f"In week {last['week']}, {_shares(last)}.")
        if (weak := judged.filter(pl.col("week") > week, AUC_HIGH < USEFUL_AUC)).height:
            sentences.append(f"It fell short again in week {listing([str(late) for late in weak['week']])}.")
        return " ".join(filter(None, sentences))
    best = judged.sort(AUC, "week").row(-1, named=True)
    at_best = f"At its best, in week {best['week']}, {_record(best)}"
    if judged.filter(AUC_HIGH >= USEFUL_AUC).is_empty():
        return (
            f"In no week is the list worth acting on: these quizzes say too little about {failing}. {at_best}"
        )
    return (
        f"It is not yet shown that the list of {failing} is worth acting on: with this many students, "
        f"the results could be useful or weak. {at_best} Another finished term would tell more."
    )


def user_models_beside_default(overall: pl.DataFrame) -> list[str]:
    """Each of the user's own models gets a sentence, since the verdict speaks only of the default."""
    weeks = judged_weeks(overall)["week"].to_list()
    rows = overall.filter(pl.col("week").is_in(weeks)).group_by("method", maintain_order=True)
    auc = dict(rows.agg(AUC.mean()).iter_rows())
    when = f"in week {weeks[0]}" if len(weeks) == 1 else f"on average over {len(weeks)} weeks"
    return [
        f"Among students with work, {name!r} has an AUC of {auc[name]:.3f} {when}, "
        f"and the default {auc[DEFAULT]:.3f}."
        for name in auc
        if name not in COMPARED
    ]


def judged_weeks(overall: pl.DataFrame) -> pl.DataFrame:
    """The default method's weeks that have enough of both outcomes."""
    return overall.filter(ENOUGH, method=DEFAULT).sort("week")


def _record(row: dict[str, Any]) -> str:
    apart = (
        f" Apart from the list, {row['no_work']:,} had no work at all, "
        f"and {row['no_work_failed']:,} of them failed."
        if row["no_work"]
        else ""
    )
    if not row["flagged"]:
        return f"it named nobody.{apart}"
    missed = row["failed"] - row["no_work_failed"] - round(row["caught"])
    return (
        f"it named {row['flagged']:,} of {count(row['students'], 'student')}, and {row['caught']:,.0f} "
        f"of them failed: {row['precision']:.0%}, against {row['fail_rate']:.0%} of the class. "
        f"It missed {missed:,} who {'had work and ' if apart else ''}failed.{apart}"
    )


def _shares(row: dict[str, Any]) -> str:
    if not row["flagged"]:
        return "it named nobody"
    return f"{row['precision']:.0%} of the list failed, and it held {row['recall']:.0%} of the failures"


def _against_percent(overall: pl.DataFrame, row: dict[str, Any]) -> str:
    baseline = overall.filter(week=row["week"], method=PERCENT)
    if baseline.is_empty() or not row["flagged"]:
        return ""
    return f"A list as long by percent correct would have caught {baseline['caught'][0]:,.0f}."
