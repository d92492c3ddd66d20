"""Trials to tidy rows. Each function takes one week's trials, of one term or of several to pool."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, FloatArray
from forewarn.evaluation.trials import Trial
from forewarn.metrics import (
    Confusion,
    Interval,
    Ranking,
    Share,
    brier_skill,
    calibration_bins,
    calibration_slope,
    places,
    ranks,
)

TOO_FEW, NOT_GIVEN = "too few to tell", "(not given)"
_PER_BIN, _MOST_BINS = 25, 10
# With fewer failures (or passes) than this, a rate among them is too few to tell.
FEWEST = 10
Row = dict[str, object]


def metrics_row(trials: Sequence[Trial], method: str) -> Row:
    """Students are ranked and listed within their own term, as a teacher would see them."""
    rankings = [Ranking.of(trial.order[method], trial.failed) for trial in trials]
    with_work = [
        Ranking.of(trial.order[method][~trial.no_work], trial.failed[~trial.no_work])
        if trial.no_work.any()
        else ranking
        for trial, ranking in zip(trials, rankings, strict=True)
    ]
    listed = Confusion.total([Confusion.of(_places(trial, method), trial.failed) for trial in trials])
    risk, failed = _risks(trials, method)
    base_rate = np.concatenate([np.full(len(trial.failed), trial.base_rate) for trial in trials])
    return {
        "students": len(failed),
        "failed": listed.failed,
        "flagged": listed.flagged,
        "caught": listed.caught,
        "no_work": sum(int(trial.no_work.sum()) for trial in trials),
        "no_work_failed": sum(int(trial.failed[trial.no_work].sum()) for trial in trials),
        **_with_intervals(
            auc=Share.mean([ranking.auc for ranking in rankings]),
            average_precision=Share.mean([ranking.average_precision for ranking in rankings]),
            brier_skill=brier_skill(risk, failed, base_rate),
            calibration_slope=calibration_slope(risk, failed),
            precision=listed.precision,
            recall=listed.recall,
        ),
        "mean_risk": float(risk.mean()),
        **_with_intervals(fail_rate=Share.of(listed.failed, len(failed))),
        **_with_intervals(auc_with_work=Share.mean([ranking.auc for ranking in with_work])),
    }


def predictions(trial: Trial, method: str) -> pl.DataFrame:
    """The students' rows hold everything that `metrics_row` goes by."""
    return trial.students.select("student").with_columns(
        risk=trial.risk[method],
        failed=trial.failed,
        rank=ranks(trial.order[method]),
        on_list=_places(trial, method),
        no_work=trial.no_work,
        base_rate=pl.lit(trial.base_rate),
    )


def calibration_rows(trials: Sequence[Trial], method: str) -> list[Row]:
    """The risk given against the share who failed, in up to ten groups."""
    risk, failed = _risks(trials, method)
    bins = int(np.clip(len(risk) // _PER_BIN, 2, _MOST_BINS))
    return [
        {"students": int(share.trials), "mean_risk": mean_risk, **_with_intervals(fail_rate=share)}
        for mean_risk, share in calibration_bins(risk, failed, bins)
    ]


def list_sizes(trials: Sequence[Trial], method: str, shares: FloatArray) -> pl.DataFrame:
    """The rows say what lists of these shares of the class catch and cost, up to everyone with work."""
    sizes = [np.minimum(np.round(shares * len(trial.failed)), (~trial.no_work).sum()) for trial in trials]
    caught = [
        Ranking.of(trial.order[method][~trial.no_work], trial.failed[~trial.no_work]).caught(size)
        for trial, size in zip(trials, sizes, strict=True)
    ]
    _, failed = _risks(trials, method)
    failures, passes = int(failed.sum()), int((~failed).sum())
    listed = np.sum(sizes, axis=0).astype(np.int64)
    distinct = np.sort(np.unique(listed, return_index=True)[1])
    flagged, hits = listed[distinct], np.sum(caught, axis=0)[distinct]
    with np.errstate(invalid="ignore", divide="ignore"):
        return pl.DataFrame(
            {
                "share": flagged / len(failed),
                "flagged": flagged,
                "caught": hits,
                "false_alarms": flagged - hits,
                "missed": failures - hits,
                "precision": hits / flagged,
                "recall": hits / failures,
                "false_alarm_rate": (flagged - hits) / passes,
            }
        )


def audit_rows(trials: Sequence[Trial], groups: Sequence[pl.Series]) -> list[Row]:
    """The default list's errors in each group. `groups` names the group of each trial's students."""
    students = pl.concat(
        pl.DataFrame({"group": group, "flagged": trial.flagged, "failed": trial.failed})
        for trial, group in zip(trials, groups, strict=True)
    ).with_columns(pl.col("group").cast(pl.String).str.strip_chars().replace("", None).fill_null(NOT_GIVEN))
    flagged, failed = pl.col("flagged"), pl.col("failed")
    # "f" and "F" are one group, shown in the spelling that sorts first.
    counts = students.group_by(key=pl.col("group").str.to_lowercase()).agg(
        pl.col("group").min(),
        caught=(flagged & failed).sum(),
        false_alarms=(flagged & ~failed).sum(),
        missed=(~flagged & failed).sum(),
        cleared=(~flagged & ~failed).sum(),
    )
    return [_audit_row(group, Confusion(*cells)) for _, group, *cells in counts.sort("key").iter_rows()]


def _audit_row(group: str, listed: Confusion) -> Row:
    return {
        "group": group,
        "students": listed.failed + listed.passed,
        "failed": listed.failed,
        "flagged": listed.flagged,
        **_with_intervals(
            miss_rate=listed.miss_rate if listed.failed >= FEWEST else Share(),
            false_alarm_rate=listed.false_alarm_rate if listed.passed >= FEWEST else Share(),
        ),
        "note": TOO_FEW if min(listed.failed, listed.passed) < FEWEST else "",
    }


def _places(trial: Trial, method: str) -> FloatArray:
    """Each student has this share of a place on the method's list, which is as long as the default's."""
    listed = np.zeros(len(trial.failed))
    listed[~trial.no_work] = places(trial.order[method][~trial.no_work], int(trial.flagged.sum()))
    return listed


def _risks(trials: Sequence[Trial], method: str) -> tuple[FloatArray, BoolArray]:
    return np.concatenate([t.risk[method] for t in trials]), np.concatenate([t.failed for t in trials])


def _with_intervals(**figures: Interval | Share) -> Row:
    row: Row = {}
    for name, figure in figures.items():
        row |= {name: figure.value, f"{name}_low": figure.low, f"{name}_high": figure.high}
    return row
