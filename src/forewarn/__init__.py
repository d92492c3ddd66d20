"""Which students are heading for a failed final exam, why, and how far to trust that.

Names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forewarn import irt as irt
    from forewarn import questions as questions
    from forewarn.errors import ForewarnError as ForewarnError
    from forewarn.errors import InputError as InputError
    from forewarn.evaluation import backtest as backtest
    from forewarn.evaluation import impact as impact
    from forewarn.evaluation import study as study
    from forewarn.measures import abilities as abilities
    from forewarn.measures import items as items
    from forewarn.output import write_table as write_table
    from forewarn.readers import check as check
    from forewarn.readers import read_term as read_term
    from forewarn.readers import term_from_frames as term_from_frames
    from forewarn.readers import write_term as write_term
    from forewarn.report import drafts as drafts
    from forewarn.report import figures as figures
    from forewarn.report import report_html as report_html
    from forewarn.report import write_drafts as write_drafts
    from forewarn.report import write_report as write_report
    from forewarn.report import write_study as write_study
    from forewarn.risk import Forecast as Forecast
    from forewarn.risk import forecast as forecast
    from forewarn.risk.forecasting import features as features
    from forewarn.simulate import simulate_term as simulate_term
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
    "risk.forecasting": ("features",),
    "evaluation": ("backtest", "impact", "study"),
    "report": ("drafts", "report_html", "write_drafts", "write_report", "write_study"),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
_MODULES = {"irt": "irt", "questions": "questions", "figures": "report.figures"}
__all__ = sorted([*_HOME_OF, *_MODULES])


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return import_module(f"forewarn.{_MODULES[name]}")
    if name in _HOME_OF:
        return getattr(import_module(f"forewarn.{_HOME_OF[name]}"), name)
    raise AttributeError(f"module 'forewarn' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
