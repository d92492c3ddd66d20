"""`forewarn drafts`."""

from pathlib import Path
from typing import Any

import click

from forewarn.cli import options, show
from forewarn.words import count, listing


@click.command()
@options.term
@options.forecasting
@click.option(
    "--template",
    default="supportive",
    show_default=True,
    metavar="NAME|FILE",
    help="supportive, probability, warning, or a text file of your own.",
)
@click.option(
    "--enrolment-template",
    default="enrolment",
    metavar="FILE",
    help="Your own wording for students with no work at all.  [default: a neutral question]",
)
@click.option("--sender", metavar="NAME", help="Who signs the messages.  [default: Your teaching team]")
@click.option("--section", multiple=True, metavar="S", help="Only this section's students. Repeat for more.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for the .eml drafts, the mail-merge table and a template to edit.",
)
def command(
    term: Path,
    output: Path | None,
    template: str,
    enrolment_template: str,
    sender: str | None,
    section: tuple[str, ...],
    **choices: Any,
) -> None:
    """Draft a message to each student on the list. Nothing is sent.

    Students with no work at all get a neutral one, kept apart. Without -o it shows the first message.
    """
    from forewarn.report import drafts, write_drafts
    from forewarn.report.drafting import ENROLMENT_FOLDER, TABLE, TEMPLATE
    from forewarn.report.wording import as_template
    from forewarn.risk import forecast

    wording, neutral = as_template(template), as_template(enrolment_template)
    whose: dict[str, Any] = {"section": section or None, "sender": sender}
    for path in (output, output / TABLE) if output else ():
        options.refuse_input_as_output(path)
    with show.progress() as progress:
        result = forecast(term, progress=progress, **choices)
        progress("Drafting the messages")
        if output:
            table = write_drafts(result, output, wording, enrolment_template=neutral, **whose)
        else:
            table = drafts(result, wording, **whose)
        no_work = drafts(result, neutral, check_enrolment=True, **whose)
    show.notes([*result.warnings, *result.notes, result.summary])
    if (result.term.lottery["week"] <= result.week).any():
        show.notes(
            ["The drafts follow lottery.csv: the week's winners have a place, and those who lost do not."]
        )
    everyone = table.vstack(no_work)
    unaddressed = everyone.filter(everyone["email"].is_null())["student"].to_list()
    if unaddressed and len(unaddressed) == everyone.height:
        show.notes(["No draft has a recipient. Add an Email column to your gradebook or class list."])
    elif unaddressed:
        show.notes([f"There is no usable email address for {listing(unaddressed)}: add it to the draft."])
    made, apart = count(table.height, "draft"), count(no_work.height, "neutral message")
    if output:
        replaced = f"any earlier ones for {listing(section)}" if section else "any earlier ones"
        show.notes([f"Wrote {made} and {TABLE} to {output}, replacing {replaced}. Nothing was sent."])
        if section:
            show.notes([f"Any drafts for other sections are as they were, and still in {TABLE}."])
        _note_template(output / TEMPLATE, wording.text, template, "--template")
        if no_work.height:
            folder = output / ENROLMENT_FOLDER
            show.notes([f"For those with no work at all, wrote {apart} to {folder}."])
            _note_template(folder / TEMPLATE, neutral.text, enrolment_template, "--enrolment-template")
    elif table.height:
        show.say(f"Subject: {table['subject'][0]}", "", table["body"][0])
        show.notes([f"That is the first of {made}. Add -o DIR to save them."])
    else:
        show.notes(["None of these students is on the list."])
    if no_work.height and not output:
        show.notes([f"For those with no work at all, -o DIR also saves {apart}."])


def _note_template(saved: Path, text: str, given: str, option: str) -> None:
    if saved.read_bytes() == text.encode():
        show.notes([f"For your own wording, edit {saved} and give it as {option}."])
    elif Path(given).resolve() != saved.resolve():
        show.notes([f"Your {saved} was kept, but not used. To use it, give it as {option}."])
