"""The paper's study as a folder: its tables, its figures, and one page that shows them."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from forewarn.errors import ForewarnError
from forewarn.evaluation.paper import Study, as_study
from forewarn.output import table_bytes
from forewarn.readers import TermLike
from forewarn.report import figures
from forewarn.report.figures.style import Chart, NothingToDraw, figure_bytes, svg
from forewarn.report.folder import replace_own_files

FORMATS = ("svg", "png", "pdf")
PAGE = "study.html"
# The digests of the files written, by which a later run tells them from the user's own.
RECORD = ".forewarn-study.json"
FIGURES: dict[Callable[[Study], Chart], str] = {
    figures.response_matrix: "The response matrix",
    figures.quiz_trends: "Ability from each quiz alone",
    figures.ability_histograms: "Ability by outcome",
    figures.placement_scatter: "Placement score against ability",
    figures.passed_trends: "Cumulative ability of those who passed",
    figures.failed_trends: "Cumulative ability of those who failed",
    figures.similar_trends: "Similar trends",
    figures.predicted_failures: "Predicted failures by threshold",
    figures.roc: "ROC curves",
    figures.recall_precision: "Recall and precision",
    figures.counts_by_p: "Students at each p",
}


@dataclass(frozen=True)
class _Panel:
    """A figure on the page: its drawing and what it shows, or no drawing and the reason."""

    title: str
    drawing: str | None
    text: str


def write_study(
    study: Study | TermLike,
    folder: str | os.PathLike[str],
    format: str = "svg",
    progress: Callable[[str], None] | None = None,
) -> Path:
    """Write a study's tables as CSV, its figures as svg, png or pdf, and a page; return the page's path.

    Files from an earlier run are replaced unless they were changed since. No other file is.
    """
    if format not in FORMATS:
        raise ForewarnError(f"Figures cannot be written as {format!r}.\nChoose svg, png or pdf.")
    study, folder = as_study(study), Path(folder)
    files = {f"{name}.csv": table_bytes(table, "csv") for name, table in study.tables.items()}
    panels = {}
    for number, (draw, title) in enumerate(FIGURES.items(), start=1):
        if progress:
            progress(f"Drawing figure {number} of {len(FIGURES)}")
        try:
            figure = draw(study)
        except NothingToDraw as reason:
            panels[number] = _Panel(title, None, str(reason))
            continue
        panels[number] = _Panel(title, svg(figure), figure.alt)
        files[f"figure-{number:02}-{draw.__name__.replace('_', '-')}.{format}"] = figure_bytes(figure, format)
    files[PAGE] = _page(study, panels).encode()
    # Another format of the same figures may stay. What is left of a different study would mislead.
    same = (folder / PAGE).is_file() and (folder / PAGE).read_bytes() == files[PAGE]
    replace_own_files(folder, files, RECORD, keep=lambda name: same and name.endswith(FORMATS))
    return folder / PAGE


def _page(study: Study, panels: dict[int, _Panel]) -> str:
    pages = Environment(loader=PackageLoader("forewarn.report"), autoescape=True, undefined=StrictUndefined)
    pages.filters["cell"] = _cell
    return pages.get_template("study.html").render(
        study=study,
        panels=panels,
        baselines=study.confusion.filter(pl.col("rule") != "neighbours").drop("false_alarm_rate"),
        votes=study.confusion.filter(rule="neighbours").drop("rule", "false_alarm_rate"),
    )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:z.2f}"
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
