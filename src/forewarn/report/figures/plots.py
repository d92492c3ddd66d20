"""These figures take plain arrays, and know nothing of a study or a report."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.report.figures.style import (
    DASHES,
    FAILED,
    GRID,
    INK,
    MARKERS,
    MUTED,
    PASSED,
    SERIES,
    Chart,
    chart,
    legend_below,
    share_axes,
    week_axis,
)

ABILITY = "Ability (SD from the class mean)"
Curves = Mapping[str, tuple[FloatArray, FloatArray]]
# A name, and the points (across, up) to draw a ring around.
Ringed = tuple[str, FloatArray]


def plot_roc(
    curves: Curves, alt: str, ringed: Ringed | None = None, end: tuple[float, float] = (1, 1)
) -> Chart:
    """ROC curves, each given by name as (false alarm rate, share of failures caught), that meet at `end`."""
    with chart(alt, 5.4, 5.0) as (figure, axes):
        _draw_curves(axes, curves, ringed)
        axes.plot([0, end[0]], [0, end[1]], color=MUTED, linestyle=":", linewidth=1, label="Chance")
        share_axes(axes, "Share of passing students on the list", "Share of failing students on the list")
        axes.legend(loc="lower right")
    return figure


def plot_recall_precision(curves: Curves, fail_rate: float, alt: str, ringed: Ringed | None = None) -> Chart:
    """Recall-precision curves, each given by name as (recall, precision)."""
    with chart(alt, 5.4, 5.0) as (figure, axes):
        _draw_curves(axes, curves, ringed)
        axes.axhline(fail_rate, color=MUTED, linestyle=":", linewidth=1, label="Chance")
        share_axes(
            axes, "Recall: share of failing students flagged", "Precision: share of flagged who failed"
        )
        legend_below(figure)
    return figure


def plot_similar_trends(
    weeks: IntArray, trend: FloatArray, others: FloatArray, failed: BoolArray, alt: str, usual: FloatArray
) -> Chart:
    """One student's trend is drawn over similar ones, and over the class's quartiles in `usual`."""
    with chart(alt) as (figure, axes):
        axes.fill_between(weeks, usual[0], usual[1], color=GRID, alpha=0.7, label="Middle half of the class")
        for group, name, colour, dash, marker in (
            (~failed, "passed", PASSED, "-", "o"),
            (failed, "failed", FAILED, "--", "x"),
        ):
            lines = axes.plot(
                weeks, others[group].T, dash + marker, color=colour, linewidth=1.1, markersize=3
            )
            for line in lines[:1]:
                line.set_label(f"Similar, {name} ({group.sum()})")
        axes.plot(weeks, trend, "-o", color=INK, linewidth=2.6, markersize=5, label="This student")
        week_axis(axes)
        axes.set_ylabel(ABILITY)
        legend_below(figure, 2)
    return figure


def _draw_curves(axes: Axes, curves: Curves, ringed: Ringed | None) -> None:
    for place, (name, (across, up)) in enumerate(curves.items()):
        look = place % len(SERIES)
        axes.plot(
            across,
            up,
            label=name,
            color=SERIES[look],
            linestyle=DASHES[look],
            marker=MARKERS[look],
            markersize=4,
            markevery=int(np.ceil(len(across) / 12)) or 1,
        )
    if ringed is not None and len(ringed[1]):
        axes.plot(*ringed[1].T, "o", color=INK, fillstyle="none", markersize=10, label=ringed[0])
