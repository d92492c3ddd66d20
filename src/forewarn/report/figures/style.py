"""One look for every figure, and figures as files or as inline SVG. No use of pyplot."""

import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from html import escape
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import MaxNLocator, PercentFormatter

from forewarn.errors import ForewarnError

# From Okabe and Ito's palette. Colour is never the only sign: pair it with a marker, a dash or a label.
PASSED, FAILED, BORDERLINE = "#0072b2", "#d55e00", "#e69f00"
INK, MUTED, GRID = "#1f2933", "#667280", "#e4e7eb"
SERIES = ("#0072b2", "#009e73", "#cc79a7", "#e69f00")
MARKERS = ("o", "s", "^", "D")
DASHES = ("-", "--", "-.", ":")

# Fonts for the scripts that Matplotlib's own font lacks, on Linux, macOS and Windows.
_OTHER_SCRIPTS = (
    "Noto Sans CJK JP",
    "Noto Sans Devanagari",
    "Noto Sans Thai",
    "Arial Unicode MS",
    "Yu Gothic",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Nirmala UI",
)
_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "text.color": INK,
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "forewarn",
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "grid.color": GRID,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 9,
}
_NO_DATES = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# Matplotlib's settings are shared by all threads.
_SETTINGS_LOCK = threading.RLock()


class NothingToDraw(ForewarnError):
    """The term lacks what a figure would show. The message says what."""


class Chart(Figure):
    """A Matplotlib figure with a text alternative, `alt`. It shows in a notebook and saves in the style."""

    alt = ""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with _styled():
            super().savefig(*args, **kwargs)

    def _repr_svg_(self) -> str:
        return svg(self)


@contextmanager
def chart(alt: str, width: float = 6.4, height: float = 4.0) -> Iterator[tuple[Chart, Axes]]:
    """A figure of that size in inches, and its axes. Draw inside the `with` block, where the style holds."""
    with _styled():
        figure = Chart(figsize=(width, height), layout="constrained")
        figure.alt = alt
        yield figure, figure.add_subplot()


def legend_below(figure: Figure, columns: int = 3) -> None:
    """A legend where it covers no data."""
    figure.legend(loc="outside lower center", ncols=columns)


def week_axis(axes: Axes) -> None:
    """Whole weeks along the bottom."""
    axes.xaxis.set_major_locator(MaxNLocator(nbins=16, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.set_xlabel("Week")


def count_axis(axes: Axes) -> None:
    """Round whole numbers up the side."""
    axes.yaxis.set_major_locator(MaxNLocator(nbins=7, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter("{x:,.0f}")


def share_axes(axes: Axes, across: str, up: str) -> None:
    """Both axes from 0% to 100%."""
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=across, ylabel=up)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))


def figure_bytes(figure: Chart, extension: str) -> bytes:
    """The figure as an svg, png or pdf file. The same figure gives the same bytes."""
    file = io.BytesIO()
    with warnings.catch_warnings():
        if extension == "svg":  # whoever shows an SVG finds its glyphs
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        metadata = {"Title": figure.alt, **_NO_DATES.get(extension, {})}
        figure.savefig(file, format=extension, metadata=metadata)
    return file.getvalue()


def svg(figure: Chart) -> str:
    """An <svg> element that is safe to put in a page: it fits its box, and reads as its text alternative."""
    drawing = figure_bytes(figure, "svg").decode()
    width, height = figure.get_size_inches() * 72
    body = drawing[drawing.index("</metadata>") + len("</metadata>") :]
    # A page holds several figures: Matplotlib's ids would repeat, and its style sheet would reach them all.
    body = re.sub(r'<g id="[^"]*"', "<g", re.sub(r"<style.*?</style>", "", body, count=1))
    body = re.sub(r'(<text style="[^"]*?)font-family: [^;"]*;? ?', r"\1", body)
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'role="img" aria-label="{escape(figure.alt)}" viewBox="0 0 {width:g} {height:g}" '
        f'width="{width:g}pt" style="max-width:100%;height:auto;background:#fff" '
        f'font-family="system-ui, sans-serif" stroke-linejoin="round">{body}'
    )


@cache
def _fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return ["DejaVu Sans", *(name for name in _OTHER_SCRIPTS if name in installed), "sans-serif"]


@contextmanager
def _styled() -> Iterator[None]:
    with _SETTINGS_LOCK, mpl.rc_context(_STYLE | {"font.family": _fonts()}):
        yield
