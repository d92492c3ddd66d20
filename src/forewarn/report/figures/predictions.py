"""The paper's figures 8 to 11: how the neighbours' vote did."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from forewarn.arrays import FloatArray
from forewarn.evaluation.paper import Study, as_study
from forewarn.readers import TermLike
from forewarn.report.figures.plots import Curves, plot_recall_precision, plot_roc
from forewarn.report.figures.style import (
    FAILED,
    INK,
    PASSED,
    Chart,
    NothingToDraw,
    chart,
    count_axis,
    legend_below,
)
from forewarn.risk.neighbours import THRESHOLD
from forewarn.words import listing


def predicted_failures(study: Study | TermLike) -> Chart:
    """Figure 8: how many were flagged at each week and threshold, and how they ended."""
    study = as_study(study)
    rows = study.confusion.filter(rule="neighbours")
    results = [
        f"{row['caught']:,} of {row['flagged']:,} at week {row['week']}"
        for row in rows.filter(threshold=THRESHOLD).iter_rows(named=True)
    ]
    alt = f"Students flagged by week and threshold. Those who failed at p ≥ {THRESHOLD}: {listing(results)}."
    places = np.arange(rows.height) + 0.7 * (rows["week"].rank("dense").to_numpy() - 1)
    with chart(alt) as (figure, axes):
        _draw_bars(axes, places, rows["caught"].to_list(), rows["false_alarms"].to_list())
        axes.set_xticks(places, [f"p ≥ {threshold}" for threshold in rows["threshold"]], fontsize=8.5)
        below = axes.secondary_xaxis(-0.08)
        below.set_xticks(places.reshape(len(study.weeks), -1).mean(axis=1), map(_weeks, study.weeks))
        below.tick_params(length=0)
        below.spines["bottom"].set_visible(False)
        axes.set_ylabel("Students flagged")
        legend_below(figure)
    return figure


def roc(study: Study | TermLike) -> Chart:
    """Figure 9: the ROC curves, with a point for each p from 0 to 1."""
    study = as_study(study)
    curves = _curves(study, "false_alarm_rate", "recall")
    from_origin = {name: (np.append(across, 0), np.append(up, 0)) for name, (across, up) in curves.items()}
    areas = [
        f"{-np.trapezoid(up, across):.2f} for {name.lower()}" for name, (across, up) in from_origin.items()
    ]
    alt = f"ROC curves of the neighbours' vote. The area under the curve is {listing(areas)}; chance is 0.50."
    return plot_roc(from_origin, alt, _at_threshold(study, "false_alarm_rate", "recall"))


def recall_precision(study: Study | TermLike) -> Chart:
    """Figure 10: the recall-precision curves. Precision is the paper's hitting ratio."""
    study = as_study(study)
    curves = _curves(study, "recall", "hitting_ratio")
    points = [
        f"{row['hitting_ratio']:.0%} at a recall of {row['recall']:.0%} in week {row['week']}"
        for row in study.curves.filter(threshold=THRESHOLD).drop_nulls().iter_rows(named=True)
    ]
    alt = "Recall-precision curves of the neighbours' vote."
    if points:
        alt += f" At p ≥ {THRESHOLD}, precision is {listing(points)}."
    fail_rate = float(study.predictions["failed"].to_numpy().mean())
    return plot_recall_precision(curves, fail_rate, alt, _at_threshold(study, "recall", "hitting_ratio"))


def counts_by_p(study: Study | TermLike) -> Chart:
    """Figure 11: how many students got each p at the latest of the three weeks, and how they ended."""
    study = as_study(study)
    rows = study.counts.filter(week=study.weeks[-1])
    results = [
        f"{failed:,} of {failed + passed:,} at {p:.1f}"
        for _, p, passed, failed in rows.iter_rows()
        if failed + passed
    ]
    alt = f"Students at each p in week {study.weeks[-1]}. Those who failed: {listing(results, len(results))}."
    with chart(alt) as (figure, axes):
        places = np.arange(rows.height, dtype=np.float64)
        _draw_bars(axes, places, rows["failed"].to_list(), rows["passed"].to_list())
        axes.set_xticks(places, [f"{p:.1f}" for p in rows["p"]])
        axes.set_xlabel(
            f"p, the share of the nearest classmates who failed ({_weeks(study.weeks[-1]).lower()})"
        )
        axes.set_ylabel("Students")
        legend_below(figure)
    return figure


def _weeks(week: int) -> str:
    return "Week 1" if week == 1 else f"Weeks 1–{week}"


def _curves(study: Study, across: str, up: str) -> Curves:
    points = study.curves.drop_nulls(["recall", "false_alarm_rate", up])
    if points.is_empty():
        raise NothingToDraw("These curves need both students who passed and students who failed.")
    return {
        _weeks(rows["week"][0]): (rows[across].to_numpy(), rows[up].to_numpy())
        for rows in points.partition_by("week")
    }


def _at_threshold(study: Study, across: str, up: str) -> tuple[str, FloatArray]:
    points = study.curves.filter(pl.col("threshold") == THRESHOLD).select(across, up).drop_nulls()
    return f"p ≥ {THRESHOLD}", points.to_numpy()


def _draw_bars(axes: Axes, places: FloatArray, failed: Sequence[int], passed: Sequence[int]) -> None:
    """Those who failed under those who passed, with both counts above each bar."""
    axes.bar(places, failed, color=FAILED, hatch="///", edgecolor="white", linewidth=0, label="Failed")
    tops = axes.bar(places, passed, bottom=failed, color=PASSED, label="Passed")
    totals = np.add(failed, passed)
    labels = [f"{some:,} of\n{total:,}" if total else "" for some, total in zip(failed, totals, strict=True)]
    axes.bar_label(tops, labels, padding=2, fontsize=8, color=INK)
    axes.set_ylim(0, max(totals.max(), 1) * 1.15)
    count_axis(axes)
    axes.grid(False, axis="x")
