"""`forewarn demo`."""

import shlex
from itertools import count
from pathlib import Path

import click

from forewarn.cli import show
from forewarn.cli.commands.forecast import print_list
from forewarn.errors import ForewarnError

WEEK = 7


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path | None) -> None:
    """Try Forewarn on a simulated course.

    Writes a finished term and one at week 7 into DIR, which must be new or empty, with this week's
    report, and prints who is at risk. Without DIR it makes a new folder called forewarn-demo.
    """
    from forewarn.readers import write_term
    from forewarn.report import write_report
    from forewarn.risk import forecast
    from forewarn.simulate import simulate_term

    if folder is None:
        names = (Path("forewarn-demo" + f"-{number}" * (number > 1)) for number in count(1))
        folder = next(name for name in names if not name.exists())
    elif folder.exists() and any(folder.iterdir()):
        raise ForewarnError(
            f"{folder} already holds files, which the demo will not touch.\nName a new folder."
        )
    last, now = folder / "last-year", folder / "this-year"
    with show.progress() as progress:
        progress("Simulating two terms")
        write_term(simulate_term(seed=1), last)
        write_term(simulate_term(seed=2).until(WEEK), now)
        result = forecast(now, past=[last], progress=progress)
        progress("Writing the report")
        report = write_report(result, folder / "report.html")
    print_list(result, most=10)
    this_year, last_year = shlex.quote(str(now)), shlex.quote(str(last))
    show.say(
        "",
        f"Open {report} in a browser: whom to talk to, what to reteach, and how far to trust it.",
        "Then try:",
        f"  forewarn forecast {this_year} --past {last_year} --top 60 -o list.xlsx",
        f"  forewarn drafts {this_year} --past {last_year} --top 60 -o drafts",
        f"  forewarn backtest {last_year}",
        "  forewarn serve --demo    (a course in your browser, with follow-up and check tests)",
        "For your own course, give `forewarn check` a gradebook, or a folder with downloads in quizzes/.",
    )
