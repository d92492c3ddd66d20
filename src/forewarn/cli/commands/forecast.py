"""`forewarn forecast`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from forewarn.cli import options, show

if TYPE_CHECKING:
    from forewarn.risk import Forecast


@click.command()
@options.term
@options.forecasting
@click.option(
    "--method",
    type=click.Choice(["default", "neighbours", "percent"], case_sensitive=False),
    default="default",
    help="neighbours is the paper's vote, flagged at 0.4; percent is a baseline. Both need --past.",
)
@click.option(
    "--neighbours", type=int, default=10, show_default=True, metavar="N", help="How many past students vote."
)
@options.output
def command(term: Path, output: Path | None, **choices: Any) -> None:
    """List the students most at risk of failing, and why.

    Unless told otherwise, it lists as many students as are expected to fail.
    """
    from forewarn.risk import forecast

    if output:
        options.refuse_input_as_output(output)
    with show.progress() as progress:
        result = forecast(term, progress=progress, **choices)
    if output:
        show.notes([*result.warnings, *result.notes, result.summary])
        show.save(result.table, output)
    else:
        print_list(result)


def print_list(result: "Forecast", most: int = show.SHORT) -> None:
    """The top of the list, for a person. Those with no work at all are named after it."""
    import polars as pl

    from forewarn.words import listing, percent, points

    show.notes([*result.warnings, *result.notes, ""])
    flagged = result.table.filter("flagged")
    rows = result.table.filter(check_enrolment=False).head(5) if flagged.is_empty() else flagged
    moved = pl.col("change").map_elements(points, pl.Int32)
    shown = rows.select(
        "student",
        "name",
        risk=pl.col("risk").map_elements(percent, pl.String),
        change=pl.when(moved > 0).then(pl.format("+{}", moved)).otherwise(moved.cast(pl.String)),
        reason="reason",
        similar_who_failed=pl.when(pl.col("evidence") != pl.col("reason")).then(
            pl.col("evidence").str.replace(r"the (\d+) most.*", "$1")
        ),
    )
    shown = show.filled(shown)
    if flagged.is_empty() and rows.height:
        show.say("Nobody is on the list. These are the highest risks:")
    if show.is_narrow() and "name" in shown.columns:
        who = pl.concat_str("name", "student", separator="\n", ignore_nulls=True)
        shown = shown.with_columns(student=who).drop("name")
    show.table(shown, most)
    show.say("", result.summary)
    if absent := [
        student if name in (None, student) else f"{name} ({student})"
        for student, name in result.table.filter("check_enrolment").select("student", "name").iter_rows()
    ]:
        show.say(f"Check enrolment: {listing(absent, most=8)}.")
