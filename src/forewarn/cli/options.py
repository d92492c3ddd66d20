"""Arguments that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from forewarn.errors import ForewarnError

F = TypeVar("F", bound=Callable[..., object])
TERM_PATH = click.Path(exists=True, path_type=Path)
TERM_TABLES = ("responses", "roster", "outcomes", "placement")


def _table_file(_context: click.Context, _parameter: click.Parameter, path: Path | None) -> Path | None:
    if path is not None:
        from forewarn.output import table_format

        table_format(path)
    return path


def refuse_input_as_output(path: Path) -> None:
    """Stop where writing `path` would replace or add to what the running command reads."""
    target = path.resolve()
    for name, value in click.get_current_context().params.items():
        if name not in ("term", "terms", "past"):
            continue
        for source in (path.resolve() for path in (value if isinstance(value, tuple) else (value,))):
            inside = target.parent == source and (target.stem.casefold() in TERM_TABLES or _only_data(target))
            if target == source or inside or source / "quizzes" in target.parents:
                raise ForewarnError(
                    f"{path} is among the files of the term {source.name}, which are never overwritten.\n"
                    "Write the result somewhere else."
                )


def _only_data(target: Path) -> bool:
    """Whether an existing file may be a gradebook: its folder has no other source of answers."""
    sources = (path.stem.casefold() for path in target.parent.iterdir())
    return target.exists() and not {"responses", "quizzes"}.intersection(sources)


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
    callback=_table_file,
    metavar="FILE",
    help="Save the whole table as .csv, .xlsx, .json or .parquet.",
)

_FORECASTING = (
    past,
    week,
    click.option(
        "--expect-fail-rate",
        type=float,
        metavar="R",
        help="The share of those enrolled that you expect to fail, such as 0.2. Past terms outweigh it.",
    ),
    click.option(
        "--top", type=int, metavar="N", help="Flag the N highest risks: as many as your tutors can see."
    ),
    click.option(
        "--catch", type=float, metavar="S", help="Flag enough to reach this share of failures, such as 0.8."
    ),
    click.option("--threshold", type=float, metavar="P", help="Flag every risk of P or more, such as 0.4."),
)


def forecasting(command: F) -> F:
    """The options of a command that makes a forecast, named as `forewarn.forecast` takes them."""
    for option in reversed(_FORECASTING):
        command = option(command)
    return command
