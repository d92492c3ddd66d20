"""`forewarn report`."""

from pathlib import Path
from typing import Any

import click

from forewarn.cli import options, show


@click.command()
@options.term
@options.forecasting
@click.option(
    "--section",
    multiple=True,
    metavar="S",
    help="Write a tutor's copy, with no student of any other section. Repeat for more.",
)
@click.option("--anonymise", "--anonymize", is_flag=True, help="Leave out every id, name, email and section.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    metavar="FILE.html",
    help="The page to write.",
)
def command(term: Path, output: Path, section: tuple[str, ...], anonymise: bool, **choices: Any) -> None:
    """Write the week's report: whom to talk to, and what to reteach.

    It is one HTML file that works offline and prints well. It also says how far to trust the list.
    """
    from forewarn.report.pages import page_path, write_report
    from forewarn.risk import forecast

    options.refuse_input_as_output(page_path(output))
    with show.progress() as progress:
        result = forecast(term, progress=progress, **choices)
        write_report(result, output, section=section or None, anonymise=anonymise, progress=progress)
    show.notes([*result.warnings, *result.notes, result.summary, f"Wrote {output}. Open it in a browser."])
