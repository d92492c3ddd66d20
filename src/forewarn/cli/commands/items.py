from pathlib import Path

import click

from forewarn.cli import options, show
from forewarn.words import count, points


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
    from forewarn.measures.faults import ADVICE, URGENCY, small_class_note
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
    shown = table.sort(URGENCY, -pl.col("difficulty"), nulls_last=True, maintain_order=True).select(
        "quiz",
        pl.when(pl.col("item") != pl.col("quiz")).then("item"),
        "version",
        "answered",
        *(
            pl.col(f"{who}_score").map_elements(points, pl.Int32).alias(heading)
            for who, heading in (("mean", "percent_correct"), ("weaker", "weaker"), ("stronger", "stronger"))
        ),
        # A faulty question's estimates come more from the priors than from its answers.
        pl.when(pl.col("problem").is_null()).then(pl.col("difficulty", "discrimination")),
        "problem",
    )
    problems = table["problem"].drop_nulls()
    found = f"{len(problems):,} with a problem" if len(problems) else "no problem found"
    show.say(f"{read.name} up to week {table['week'][-1]}: {count(table.height, 'question')}, {found}.", "")
    show.table(show.filled(shown))
    show.say(
        "", *(f"{name.capitalize()}: {advice}" for name, advice in ADVICE.items() if str(name) in problems)
    )
    if caution := small_class_note(table):
        show.say(caution)
    show.say("Weaker and stronger are the percent correct of each half, going by their other answers.")
    show.say("Difficulty is the ability that earns half the marks; the class average is 0.")
    show.say("Discrimination is how sharply a question tells stronger students from weaker ones.")
