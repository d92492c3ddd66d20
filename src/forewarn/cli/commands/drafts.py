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
    sender: str | None,
    section: tuple[str, ...],
    **choices: Any,
) -> None:
    """Draft a message to each flagged student. Nothing is sent.

    Without -o it shows the first message.
    """
    from forewarn.report import drafts, write_drafts
    from forewarn.report.drafting import TABLE, TEMPLATE
    from forewarn.report.wording import as_template
    from forewarn.risk import forecast

    wording = as_template(template)
    for path in (output, output / TABLE) if output else ():
        options.refuse_input_as_output(path)
    with show.progress() as progress:
        result = forecast(term, progress=progress, **choices)
        progress("Drafting the messages")
        if output:
            table = write_drafts(result, output, wording, section=section or None, sender=sender)
        else:
            table = drafts(result, wording, section=section or None, sender=sender)
    show.notes([*result.warnings, *result.notes, result.summary])
    unaddressed = table.filter(table["email"].is_null())["student"].to_list()
    if unaddressed and len(unaddressed) == table.height:
        show.notes(["No draft has a recipient. Add an Email column to your gradebook or roster."])
    elif unaddressed:
        show.notes(
            [f"The roster has no usable email address for {listing(unaddressed)}: add it to the draft."]
        )
    made = count(table.height, "draft")
    if output:
        show.notes([f"Wrote {made} and {TABLE} to {output}, replacing any earlier ones. Nothing was sent."])
        if (output / TEMPLATE).read_bytes() == wording.text.encode():
            show.notes([f"For your own wording, edit {output / TEMPLATE} and give it as --template."])
        elif Path(template).resolve() != (output / TEMPLATE).resolve():
            show.notes(
                [f"Your {output / TEMPLATE} was kept, but not used. To use it, give it as --template."]
            )
    elif table.height:
        show.say(f"Subject: {table['subject'][0]}", "", table["body"][0])
        show.notes([f"That is the first of {made}. Add -o DIR to save them."])
    else:
        show.notes(["None of these students is flagged, so there is nothing to draft."])
