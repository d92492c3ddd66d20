import os
from pathlib import Path

import click

from forewarn.cli import show
from forewarn.errors import ForewarnError
from forewarn.words import count


@click.command()
@click.argument("platform", type=click.Choice(["moodle", "canvas"], case_sensitive=False))
@click.argument("url")
@click.argument("course", type=click.IntRange(min=1))
@click.option(
    "-o",
    "--output",
    "folder",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The term folder. Your own files and settings in it stay.",
)
@click.option("--afresh", is_flag=True, help="Fetch every attempt again, and accept that marks have gone.")
def command(platform: str, url: str, course: int, folder: Path, afresh: bool) -> None:
    """Fetch a course's class list and marks from Moodle or Canvas.

    COURSE is the number in the course's address. The token comes from FOREWARN_TOKEN and only reads.
    """
    if not (token := os.environ.get("FOREWARN_TOKEN")):
        raise ForewarnError(
            "There is no token.\n"
            "Put yours in FOREWARN_TOKEN; docs/teach/moodle-canvas.md says how to get one."
        )
    from forewarn.connectors.pulling import pull_into
    from forewarn.readers.platforms.pulled import TOTAL

    with show.progress() as say:
        found = pull_into(folder, platform, url, course, token, say, afresh=afresh)
    students = count(sum(student.status == "active" for student in found.students), "student")
    held = sum(bool(work.done_by) for work in found.works if work.id != TOTAL)
    show.notes(found.notes)
    show.say(f"Pulled {students}, with marks in {held} of their quizzes and assignments, into {folder}.")
    show.notes([f"Next: forewarn check {folder}"])
