from pathlib import Path
from typing import Literal

import click

from forewarn.cli import options, show


@click.command()
@options.term
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="DIR",
    help="The folder for the tables, the figures and the page.",
)
@click.option(
    "--estimator",
    type=click.Choice(["marginal", "joint"]),
    default="marginal",
    show_default=True,
    help="How items are fitted. joint maximises the paper's eq. 2 over abilities and items together.",
)
@click.option(
    "--format",
    "figure_format",
    type=click.Choice(["svg", "png", "pdf"], case_sensitive=False),
    default="svg",
    show_default=True,
    help="The file format of the figures.",
)
def command(term: Path, output: Path, estimator: Literal["marginal", "joint"], figure_format: str) -> None:
    """Repeat the paper's study on a finished term.

    Writes its tables, its eleven figures, and one page that shows them.
    """
    from forewarn.evaluation import study
    from forewarn.report.study_page import PAGE, write_study

    for path in (output, output / PAGE):
        options.refuse_input_as_output(path)
    with show.progress() as progress:
        result = study(term, estimator, progress)
        page = write_study(result, output, figure_format, progress)
    show.say(*result.summary)
    show.notes([*result.term.notes, *result.notes, f"Wrote the tables and figures to {output}. Open {page}."])
