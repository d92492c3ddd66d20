"""What a command prints: tables on standard output, notes and progress on standard error."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from forewarn.cli.options import refuse_input_as_output
from forewarn.words import count

if TYPE_CHECKING:
    import polars as pl

SHORT = 20


def plain(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def say(*lines: str) -> None:
    """Print part of the result."""
    for line in lines:
        click.echo(plain(line))


def notes(lines: Iterable[str]) -> None:
    """Print remarks that are no part of the result."""
    for line in lines:
        click.echo(plain(line), err=True)


def table(frame: "pl.DataFrame", most: int = SHORT) -> None:
    """Print the first rows for a person to read."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    shown = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name, dtype in frame.schema.items():
        heading = Text(plain(name.replace("_", " ")))
        shown.add_column(heading, justify="right" if dtype.is_numeric() else "left", overflow="fold")
    for row in frame.head(most).iter_rows():
        shown.add_row(*(Text(_cell(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else 130).print(shown)
    if frame.height > most:
        say(f"... and {count(frame.height - most, 'more row')}. Add -o FILE to save them all.")


def save(frame: "pl.DataFrame", path: Path) -> None:
    """Write a command's `-o` table."""
    from forewarn.output import write_table

    refuse_input_as_output(path)
    write_table(frame, path)
    notes([f"Wrote {count(frame.height, 'row')} to {path}."])


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A function that names the step under way: a spinner on a terminal, a line in a log if work is slow."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("Working") as status:
            yield lambda step: status.update(Text(plain(step)))
        return
    from time import monotonic

    last = monotonic()

    def log(step: str) -> None:
        nonlocal last
        if monotonic() - last > 2:
            last = monotonic()
            notes([f"{step}..."])

    yield log


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "" if value != value else f"{value:.2f}"
    return "" if value is None else plain(str(value))
