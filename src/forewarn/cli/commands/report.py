"""`forewarn report`."""

from pathlib import Path
from typing import Any

import click

from forewarn.cli import options, show
from forewarn.words import listing


@click.command()
@options.term
@options.forecasting
@click.option(
    "--section",
    multiple=True,
    metavar="S",
    help="Write a tutor's copy, with no student of any other section. Repeat for more.",
)
@click.option(
    "--tutor-copies",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also write a copy for each section into this folder.",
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
def command(
    term: Path,
    output: Path,
    section: tuple[str, ...],
    tutor_copies: Path | None,
    anonymise: bool,
    **choices: Any,
) -> None:
    """Write the week's report: whom to talk to, and what to reteach.

    It is one HTML file that works offline and prints well. It also says how far to trust the list.
    """
    from forewarn.report.contents import find_sections
    from forewarn.report.pages import page_path, section_files, write_report
    from forewarn.risk import forecast

    for path in filter(None, (page_path(output), tutor_copies)):
        options.refuse_input_as_output(path)
    with show.progress() as progress:
        result = forecast(term, progress=progress, **choices)
        write_report(
            result,
            output,
            section=section or None,
            tutor_copies=tutor_copies,
            anonymise=anonymise,
            progress=progress,
        )
    only = f", with only the students of {listing(section)}" if section else ""
    show.notes([*result.warnings, *result.notes, result.summary])
    show.notes([f"Wrote {output}{only}. Open it in a browser."])
    if tutor_copies and section:
        show.notes([f"Wrote a copy for {listing(section)} to {tutor_copies}. Any others are as they were."])
    elif tutor_copies:
        show.notes([f"Wrote a copy for each section to {tutor_copies}, replacing any earlier ones."])
        if unplaced := result.table.filter(result.table["section"].is_null())["student"].to_list():
            show.notes([f"In no section, and so in no tutor's copy: {listing(unplaced)}."])
    if tutor_copies and anonymise:
        files = section_files(result, anonymise)
        show.notes(f"{name}: {files[name]}" for name in (find_sections(result, section) or files))
