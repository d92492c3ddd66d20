"""What a command prints: tables on standard output, notes and progress on standard error."""

import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from forewarn.cli.options import refuse_input_as_output
from forewarn.words import count

if TYPE_CHECKING:
    import polars as pl

SHORT = 20
# The width of tables in a file or a pipe, and that under which they are set more tightly.
WIDE, NARROW = 130, 110


def plain(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def width() -> int:
    """How many characters fit on a line of standard output."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else WIDE


def is_narrow() -> bool:
    return width() < NARROW


def wrapped(text: str, stream: TextIO) -> str:
    """Text broken between words, for a terminal. An indented line is one to copy, and stays whole."""
    if not stream.isatty():
        return text
    wrapper = textwrap.TextWrapper(
        shutil.get_terminal_size().columns, break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(line if line.startswith(" ") else wrapper.fill(line) for line in text.split("\n"))


def say(*lines: str) -> None:
    """Print part of the result."""
    for line in lines:
        click.echo(wrapped(plain(line), sys.stdout))


def notes(lines: Iterable[str]) -> None:
    """Print remarks that are no part of the result."""
    for line in lines:
        click.echo(wrapped(plain(line), sys.stderr), err=True)


def table(frame: "pl.DataFrame", most: int = SHORT) -> None:
    """Print the first rows for a person to read."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    shown = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=is_narrow())
    rows = [[_cell(value) for value in row] for row in frame.head(most).iter_rows()]
    for place, (name, dtype) in enumerate(frame.schema.items()):
        heading = plain(name.replace("_", " "))
        # Where room is short, a heading takes more lines before a cell does.
        pieces = [*heading.split(), *(line for row in rows for line in row[place].split("\n"))]
        shown.add_column(
            Text(heading),
            justify="right" if dtype.is_numeric() else "left",
            overflow="fold",
            max_width=max(map(cell_len, pieces), default=1) if is_narrow() else None,
        )
    for row in rows:
        shown.add_row(*map(Text, row))
    Console(width=width()).print(shown)
    if frame.height > most:
        say(f"... and {count(frame.height - most, 'more row')}. Add -o FILE to save them all.")


def filled(frame: "pl.DataFrame") -> "pl.DataFrame":
    """The frame without columns that say nothing: empty ones, and names that are the ids."""
    same = "name" in frame.columns and (frame["name"] == frame["student"]).all(ignore_nulls=False)
    return frame.select(column for column in frame if column.count() and not (same and column.name == "name"))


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
