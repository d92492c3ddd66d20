"""The paper's eleven figures, for any finished term.

Each takes a `Study` (or a term, which is then studied) and returns a Matplotlib figure that shows in
a notebook and has a text alternative in `.alt`.

    figures.roc(forewarn.study("last-year")).savefig("roc.pdf")
"""

from forewarn.report.figures.abilities import (
    ability_histograms,
    failed_trends,
    passed_trends,
    placement_scatter,
    quiz_trends,
    response_matrix,
    similar_trends,
)
from forewarn.report.figures.predictions import counts_by_p, predicted_failures, recall_precision, roc
from forewarn.report.figures.style import Chart, NothingToDraw

__all__ = [
    "Chart",
    "NothingToDraw",
    "ability_histograms",
    "counts_by_p",
    "failed_trends",
    "passed_trends",
    "placement_scatter",
    "predicted_failures",
    "quiz_trends",
    "recall_precision",
    "response_matrix",
    "roc",
    "similar_trends",
]
