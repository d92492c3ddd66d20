from pathlib import Path

import click

from forewarn.cli import options, show
from forewarn.words import count, points


@click.command()
@options.term
@options.week
@options.output
def command(term: Path, week: int | None, output: Path | None) -> None:
    """Measure each student's ability, week by week.

    Prints the latest week, lowest ability first. The file of -o has every week.
    """
    import polars as pl

    from forewarn.measures import abilities
    from forewarn.readers import read_term

    with show.progress() as step:
        step("Reading the term")
        read = read_term(term)
        step("Measuring abilities")
        table = abilities(read, week)
    show.notes(read.notes)
    if output:
        show.save(table, output)
        return
    latest = table.filter(pl.col("week") == pl.col("week").max()).join(
        read.roster.select("student", "name"), on="student"
    )
    measured = latest.drop_nulls("ability").sort("ability", "student")
    if measured.is_empty():
        show.say(f"{read.name} has no marked answers yet.")
        return
    shown = measured.select(
        "student",
        "name",
        "ability",
        give_or_take=1.96 * pl.col("ability_se"),
        this_week="quiz_ability",
        answers="answered",
        percent_correct=pl.col("correct_rate").map_elements(points, pl.Int32),
    )
    students = count(measured.height, "student")
    show.say(f"{read.name} up to week {latest['week'][0]}: {students}, lowest ability first.", "")
    show.table(show.filled(shown))
    show.say("", "Ability is 0 for the class average, and about two students in three lie between -1 and 1.")
    show.say("Missed quizzes are left out, not counted as wrong.")
    if unmeasured := latest.height - measured.height:
        show.say(f"No answers yet, and so no ability: {count(unmeasured, 'student')}.")
