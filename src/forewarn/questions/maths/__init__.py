"""Typed mathematics: reading it, tidying it, writing it and comparing it. Nothing typed is run as code."""

from .answers import at_commas, parse, parse_answer, parse_list
from .compare import close, equivalent, fingerprint
from .doubts import doubt_in
from .forms import FORMS, has_form
from .layouts import LAYOUTS, steps
from .numeric import evaluate
from .problems import MathsError, Undefined, Unreadable
from .texts import equivalent_texts
from .tidying import holds, rational, tidy
from .tree import Expr, cells, number, substitute, variables
from .writing import latex, typed

__all__ = [
    "FORMS",
    "LAYOUTS",
    "Expr",
    "MathsError",
    "Undefined",
    "Unreadable",
    "at_commas",
    "cells",
    "close",
    "doubt_in",
    "equivalent",
    "equivalent_texts",
    "evaluate",
    "fingerprint",
    "has_form",
    "holds",
    "latex",
    "number",
    "parse",
    "parse_answer",
    "parse_list",
    "rational",
    "steps",
    "substitute",
    "tidy",
    "typed",
    "variables",
]
