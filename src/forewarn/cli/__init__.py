"""The command line. Each command is a module of `commands`, and imports its work only when run."""

import pkgutil
import sys
from importlib import import_module

import click

from forewarn.cli import commands, show
from forewarn.errors import ForewarnError

# What Click puts before a message.
_ERROR = "Error: "


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except ForewarnError as error:
            raise click.ClickException(show.wrapped(f"{_ERROR}{error}", sys.stderr)[len(_ERROR) :]) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(
                f"{place}{error.strerror or error}.\n"
                "Check the path and its permissions, and close the file in any other program."
            ) from error


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="forewarn")
def main() -> None:
    """Find out, weeks ahead, which students are heading for a failed final exam.

    New here? Run `forewarn serve --demo` for the browser, or `forewarn demo` for the terminal.
    """


for _module in pkgutil.iter_modules(commands.__path__):
    main.add_command(import_module(f"{commands.__name__}.{_module.name}").command, _module.name)
