from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from forewarn.cli import options, show

if TYPE_CHECKING:
    from forewarn.evaluation import Backtest

KEY = """AUC is the chance that a student who failed is ranked above one who passed; 0.5 is a coin toss.
Precision is the share of the list who failed, and recall the share of the failures on the list.
Brier skill is 0 for giving everyone the same risk, and 1 for perfect foresight.
A calibration slope of 1 means that risks can be read as they stand. Brackets hold 95% intervals."""


@click.command()
@click.argument("terms", type=options.TERM_PATH, nargs=-1, required=True, metavar="TERM...")
@click.option("--audit", metavar="COLUMN", help="Count the errors in each group of this class list column.")
@click.option(
    "--week",
    "weeks",
    type=click.IntRange(min=0),
    multiple=True,
    metavar="K",
    help="Replay this week only. Repeat for more.  [default: every week]",
)
@click.option(
    "--method",
    "methods",
    type=click.Choice(["default", "neighbours", "percent", "ability cut"], case_sensitive=False),
    multiple=True,
    help="Compare the default with this method only. Repeat for more.  [default: all]",
)
@options.list_length
@options.output
@click.option(
    "--audit-output",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=options.table_file,
    metavar="FILE",
    help="Save the audit of every week, in any format that -o takes.",
)
def command(
    terms: tuple[Path, ...],
    audit: str | None,
    weeks: tuple[int, ...],
    methods: tuple[str, ...],
    output: Path | None,
    audit_output: Path | None,
    **length: Any,
) -> None:
    """Replay finished terms to see how far to trust the list.

    Give the terms oldest first: each is forecast, week by week, from those before it. A single term is
    cross-validated.
    """
    if audit_output is not None and (not audit or audit_output == output):
        raise click.UsageError("--audit-output needs --audit COLUMN, and a file of its own.")
    from forewarn.evaluation import backtest

    for path in filter(None, (output, audit_output)):
        options.refuse_input_as_output(path)
    with show.progress() as progress:
        result = backtest(terms, audit, progress, methods=methods or None, weeks=weeks or None, **length)
    judged = result.judged_weeks
    if not judged:
        show.say(result.verdict)
    show.notes(result.notes)
    if output is not None:
        show.save(result.table, output)
    if result.audit is not None and audit_output is not None:
        show.save(result.audit, audit_output)
    if judged:
        week = judged[(len(judged) - 1) // 2]
        if output is None:
            _print_weeks(result)
            _print_methods(result, week)
        if audit:
            _print_audit(result, week, audit)
        show.say(result.verdict)


def _print_weeks(result: "Backtest") -> None:
    lists = result.overall.filter(method="default").select("week", "students", "failed", "no_work", "flagged")
    auc = "AUC of default, with work"
    if not lists["no_work"].sum():
        lists, auc = lists.drop("no_work"), "AUC of default"
    methods = result.overall.partition_by("method")
    caught = [rows["caught"].round().cast(int).alias(rows["method"][0]) for rows in methods]
    show.say("Failures caught by each method, with lists of the same size:", "")
    show.table(lists.with_columns(*caught, methods[0]["auc_with_work"].alias(auc)), most=lists.height)
    show.say("")


def _print_methods(result: "Backtest", week: int) -> None:
    import polars as pl

    names = ("AUC", "average_precision", "Brier_skill", "calibration_slope", "precision", "recall")
    gap = "\n" if show.is_narrow() else " "
    figures = {
        row["method"]: [_figure(row, name.lower(), "z.2f", "", gap) for name in names]
        for row in result.overall.filter(week=week).iter_rows(named=True)
    }
    show.say(f"Week {week} in full (-o FILE saves every week):", "")
    show.table(pl.DataFrame({"": [name.replace("_", " ") for name in names], **figures}))
    show.say("", KEY, "")


def _print_audit(result: "Backtest", week: int, column: str) -> None:
    import polars as pl

    assert result.audit is not None
    rows = [
        {
            **{name: row[name] for name in ("group", "students", "failed", "flagged")},
            "failures missed": _figure(row, "miss_rate", ".0%", row["note"]),
            "passes flagged": _figure(row, "false_alarm_rate", ".0%", row["note"]),
        }
        for row in result.audit.filter(week=week).iter_rows(named=True)
    ]
    show.say(f"The list's errors by {column}, in week {week}:", "")
    show.table(pl.DataFrame(rows), most=40)
    show.say("")


def _figure(row: dict[str, Any], name: str, form: str, missing: str, gap: str = " ") -> str:
    value, low, high = (row[name + end] for end in ("", "_low", "_high"))
    if value is None:
        return missing
    return f"{value:{form}}" + ("" if low is None else f"{gap}({low:{form}} to {high:{form}})")
