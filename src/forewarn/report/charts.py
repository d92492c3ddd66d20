"""The report's two Matplotlib figures, as SVG that a page with no inline styles can hold."""

import re
from typing import Any

import numpy as np
import polars as pl

from forewarn.report.figures.plots import plot_roc
from forewarn.report.figures.style import MUTED, SERIES, Chart, chart, share_axes, svg
from forewarn.words import percent


def catch_chart(lists: pl.DataFrame, current: dict[str, Any] | None) -> str:
    """What longer and longer lists catch and cost, with a ring on the one of this week's length."""
    curves = {
        "Forecast": (lists["false_alarm_rate"].to_numpy(), lists["recall"].to_numpy()),
        "Percent correct": (lists["alarms_by_percent"].to_numpy(), lists["by_percent"].to_numpy()),
    }
    alt = "The share of failing students on the list against the share of passing students on the list."
    ringed = None
    if current:
        alarms, caught = current["false_alarm_rate"], current["recall"]
        alt += (
            f" A list of this length holds {percent(caught)} of those who fail "
            f"and {percent(alarms)} of those who pass."
        )
        ringed = ("A list of this length", np.array([[alarms, caught]]))
    figure = plot_roc(curves, alt, ringed, end=(lists["false_alarm_rate"][-1], lists["recall"][-1]))
    figure.set_size_inches(4.6, 4.0)
    return _without_styles(figure)


def calibration_chart(groups: pl.DataFrame) -> str:
    """The risk given to groups of past students, against the share of them who failed."""
    risk, rate, low, high = (
        groups.select("mean_risk", "fail_rate", "fail_rate_low", "fail_rate_high").to_numpy().T
    )
    pairs = "; ".join(
        f"given {percent(given)}, {percent(failed)} failed" for given, failed in zip(risk, rate, strict=True)
    )
    with chart(f"Past students in groups by risk: {pairs}.", 4.6, 4.0) as (figure, axes):
        axes.plot([0, 1], [0, 1], color=MUTED, linestyle=":", linewidth=1, label="Exactly right")
        axes.vlines(risk, low, high, color=SERIES[0], linewidth=1.2)
        axes.plot(risk, rate, "o", color=SERIES[0], markersize=5, label="A group of past students")
        share_axes(axes, "Risk given", "Share who failed")
        axes.legend(loc="upper left")
    return _without_styles(figure)


def _without_styles(figure: Chart) -> str:
    """Each rule of a `style` becomes the attribute of the same name. These figures hold no users' text."""

    def attributes(style: re.Match[str]) -> str:
        rules = re.findall(r"([\w-]+): ([^;]+)", style[1])
        return "".join(f' {name}="{value}"' for name, value in rules)

    # Both have the same axes, so fixed margins serve, and save the time of measuring the labels.
    figure.set_layout_engine(None)
    figure.subplots_adjust(left=0.16, bottom=0.125, right=0.965, top=0.985)
    return re.sub(r' style="([^"]*)"', attributes, svg(figure))
