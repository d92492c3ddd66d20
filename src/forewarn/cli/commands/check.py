from pathlib import Path

import click

from forewarn.cli import options, show


@click.command()
@options.term
@options.output
def command(term: Path, output: Path | None) -> None:
    """Show how a term's files were read, and what was left out.

    TERM is a folder, or one gradebook or export. With -o, save every answer as read.
    """
    from forewarn.readers import check, describe

    reading = check(term)
    show.say(describe(reading, show.width()))
    asked = [str(question) for question in reading.questions]
    show.notes(note for note in reading.require().notes if note not in asked)
    if output is not None:
        show.save(reading.table, output)
