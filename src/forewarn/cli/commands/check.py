from pathlib import Path

import click

from forewarn.cli import options, show


def _answers(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[int, str]:
    parts = [answer.partition("=") for answer in given]
    if not all(number.strip().isdecimal() and answer for number, _, answer in parts):
        raise click.BadParameter("Write the question's number and the answer, as in 1=yes.")
    return {int(number): answer for number, _, answer in parts}


@click.command()
@options.term
@click.option("--save", is_flag=True, help="Accept the reading as shown, and write it to term.toml.")
@click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="N=ANSWER",
    callback=_answers,
    help="Answer question N otherwise than proposed. Repeat it for others.",
)
@click.option("--finished", is_flag=True, help="The term has ended: ask for its exam if that is not clear.")
@options.output
def command(term: Path, save: bool, answers: dict[int, str], finished: bool, output: Path | None) -> None:
    """Show how a term's files are read, and ask what they leave open.

    TERM is a folder, or one gradebook or export. With -o, save every answer as read.
    """
    from forewarn.readers import OpenQuestionError, check, describe

    reading = check(term, save=save, answers=answers, finished=finished)
    show.say(describe(reading, show.width()))
    show.notes(map(str, reading.notices))
    if save:
        show.notes(
            [
                "Your answers are saved."
                if reading.plan
                else "The reading is saved, and holds for later files."
            ]
        )
    elif answers:
        show.notes(["Nothing is saved. To keep these answers, add --save."])
    if reading.questions:
        asked = OpenQuestionError(reading.questions, reading.remedy(reading.questions))
        if reading.term is None:
            raise asked
        show.say("", str(asked))
    if output is not None:
        show.save(reading.table, output)
