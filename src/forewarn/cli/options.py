"""Arguments that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from forewarn.errors import ForewarnError

F = TypeVar("F", bound=Callable[..., object])
TERM_PATH = click.Path(exists=True, path_type=Path)
TERM_TABLES = ("responses", "roster", "outcomes", "placement", "lottery")


def share(text: str) -> float:
    """A share as people type it: 0.2, 0,2 or 20%."""
    try:
        number = float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        raise ValueError(f"{text} is not a share such as 0.2 or 20%.") from None
    return number / 100 if "%" in text else number


def table_file(_context: click.Context, _parameter: click.Parameter, path: Path | None) -> Path | None:
    """An extension that names no format is refused before the work is done."""
    if path is not None:
        from forewarn.output import table_format

        table_format(path)
    return path


def refuse_input_as_output(path: Path) -> None:
    """Stop where writing `path` would replace or add to what the running command reads."""
    given = click.get_current_context().params
    for source in (given.get("term"), *given.get("terms", ()), *given.get("past", ())):
        if source is not None and _belongs_to(path, source.resolve()):
            raise ForewarnError(
                f"{path} would be among the files of the term {source.resolve().name}, "
                "which are never overwritten or added to.\n"
                + ("Write the result outside that folder." if source.is_dir() else "Choose another name.")
            )


def _belongs_to(path: Path, term: Path) -> bool:
    """Whether the term's readers would take that file for one of theirs, under this or any other name."""
    if path.exists() and path.samefile(term):
        return True
    if not term.is_dir():
        return False
    from forewarn.output import FORMATS

    top = list(term.iterdir())
    downloads = [entry.resolve() for entry in top if entry.name.casefold() == "quizzes"]
    # With neither responses nor downloads, any table in the folder may be the gradebook.
    any_table = not downloads and all(entry.stem.casefold() != "responses" for entry in top)

    def is_read(file: Path) -> bool:
        return file.stem.casefold() in TERM_TABLES or (any_table and file.suffix[1:].lower() in FORMATS)

    inputs = [*filter(is_read, top), *(file for folder in downloads for file in folder.rglob("*"))]
    return (
        (path.parent.resolve() == term and is_read(path))
        or any(path.resolve().is_relative_to(folder) for folder in (term / "quizzes", *downloads))
        or (path.exists() and any(file.exists() and file.samefile(path) for file in inputs))
    )


term = click.argument("term", type=TERM_PATH)
past = click.option(
    "--past",
    type=TERM_PATH,
    multiple=True,
    metavar="TERM",
    help="A finished term to learn from. Repeat for more.",
)
week = click.option(
    "--week", type=int, metavar="K", help="Use weeks 1 to K.  [default: the last closed week]"
)
output = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=table_file,
    metavar="FILE",
    help="Save the whole table as .csv, .xlsx, .json or .parquet.",
)

_expect_fail_rate = click.option(
    "--expect-fail-rate",
    type=share,
    metavar="R",
    help="The share of the class that you expect to fail, such as 0.2 or 20%. Past terms outweigh it.",
)
_top = click.option(
    "--top", type=int, metavar="N", help="List the N highest risks: as many as your tutors can see."
)
_catch = click.option(
    "--catch", type=share, metavar="S", help="List enough to reach this share of failures, such as 0.8."
)
_threshold = click.option(
    "--threshold", type=share, metavar="P", help="List every risk of P or more, such as 0.4."
)


def list_length(command: F) -> F:
    """The command gains the three options that each set the length of the list."""
    return _top(_catch(_threshold(command)))


def forecasting(command: F) -> F:
    """The options of a command that makes a forecast, named as `forewarn.forecast` takes them."""
    return past(week(_expect_fail_rate(list_length(command))))
