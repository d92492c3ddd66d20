from pathlib import Path

import click

from forewarn.cli import options, show
from forewarn.words import count

ADVICE = {
    "likely wrong key": "stronger students score lower on it. Check the answer key.",
    "everyone wrong": "check the answer key, and whether the topic was taught.",
    "no discrimination": "strong and weak students do equally well. Check the wording.",
    "everyone right": "harmless, but it tells nothing about who needs help.",
}


@click.command()
@options.term
@options.week
@options.output
def command(term: Path, week: int | None, output: Path | None) -> None:
    """Show how hard each question was, and which look faulty.

    Prints the questions with a problem first, then the hardest.
    """
    import polars as pl

    from forewarn.measures import items
    from forewarn.readers import read_term

    with show.progress() as step:
        step("Reading the term")
        read = read_term(term)
        step("Calibrating the questions")
        table = items(read, week)
    show.notes(read.notes)
    if output:
        show.save(table, output)
        return
    if table.is_empty():
        show.say(f"{read.name} has no marked answers yet.")
        return
    urgency = pl.col("problem").cast(pl.Enum(list(ADVICE)))
    shown = table.sort(urgency, -pl.col("difficulty"), nulls_last=True, maintain_order=True).select(
        "quiz",
        pl.when(pl.col("item") != pl.col("quiz")).then("item"),
        "answered",
        (100 * pl.col("mean_score")).round().cast(pl.Int32).alias("percent_correct"),
        # Where the curve is flat or falls, the ability at which it crosses one half means nothing.
        pl.when(pl.col("problem").is_null()).then("difficulty"),
        "discrimination",
        "problem",
    )
    problems = table["problem"].drop_nulls()
    found = f"{len(problems):,} with a problem" if len(problems) else "no problem found"
    show.say(f"{read.name} up to week {table['week'][-1]}: {count(table.height, 'question')}, {found}.", "")
    show.table(show.filled(shown))
    show.say("", *(f"{name.capitalize()}: {advice}" for name, advice in ADVICE.items() if name in problems))
    show.say("Difficulty is the ability that earns half the marks; the class average is 0.")
    show.say("Discrimination is how sharply a question tells stronger students from weaker ones.")
