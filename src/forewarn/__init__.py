"""Which students are heading for a failed final exam, why, and how far to trust that.

Names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forewarn.errors import ForewarnError as ForewarnError
    from forewarn.errors import InputError as InputError
    from forewarn.output import write_table as write_table
    from forewarn.term import Quiz as Quiz
    from forewarn.term import Settings as Settings
    from forewarn.term import Term as Term

_HOMES = {
    "errors": ("ForewarnError", "InputError"),
    "term": ("Quiz", "Settings", "Term"),
    "output": ("write_table",),
    "readers": ("check", "read_term", "term_from_frames", "write_term"),
    "simulate": ("simulate_term",),
    "measures": ("abilities", "items"),
    "risk": ("Forecast", "forecast"),
    "evaluation": ("backtest", "study"),
    "report": ("drafts", "report_html", "write_drafts", "write_report", "write_study"),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
_MODULES = {"irt": "irt", "figures": "report.figures"}
__all__ = sorted([*_HOME_OF, *_MODULES])


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return import_module(f"forewarn.{_MODULES[name]}")
    if name in _HOME_OF:
        return getattr(import_module(f"forewarn.{_HOME_OF[name]}"), name)
    raise AttributeError(f"module 'forewarn' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
