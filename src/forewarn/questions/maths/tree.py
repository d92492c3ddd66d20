"""An expression is an immutable tree, which keeps the shape in which it was typed."""

import math
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from .problems import Undefined

MOST_DIGITS = 4000
MOST_NODES = 5000
MOST_LEVELS = 60
RELATIONS = ("==", "!=", "<", "<=", ">", ">=")
# These letters usually stand for whole numbers.
COUNTERS = frozenset("jkmn")


class Expr(NamedTuple):
    """`op` is num, var, pi, e, i, oo, add, neg, mul, div, pow, list, a relation or a function's name.

    A num has its digits in `text`, with no sign, and a var its name. A difference is a sum with a neg.
    """

    op: str
    args: tuple["Expr", ...] = ()
    text: str = ""


def node(op: str, *args: Expr) -> Expr:
    return Expr(op, args)


def variable(name: str) -> Expr:
    return Expr("var", (), name)


def number(value: int | Fraction | float, *, decimal: bool = False) -> Expr:
    """A fraction is written as a decimal only if that is asked for and is exact. A float always is."""
    if isinstance(value, float):
        if not math.isfinite(value):
            raise Undefined("value")
        return number(Fraction(str(value)), decimal=True)
    top, bottom = int(value.numerator), int(value.denominator)
    if top < 0:
        return node("neg", number(-value, decimal=decimal))
    if max(top, bottom).bit_length() > MOST_DIGITS * math.log2(10):
        raise Undefined("large")
    if bottom == 1:
        return Expr("num", (), str(top))
    if decimal and 10**100 % bottom == 0:
        return Expr("num", (), f"{Decimal(f'{top * 10**100 // bottom}e-100'):f}".rstrip("0"))
    return node("div", number(top), number(bottom))


ZERO, ONE, TWO = number(0), number(1), number(2)
PI, E, INFINITY = Expr("pi"), Expr("e"), Expr("oo")
TRUE, FALSE = Expr("true"), Expr("false")


def literal(expr: Expr) -> Fraction | None:
    """A number or a quotient of numbers, with any sign, gives its value. Anything else gives None."""
    if expr.op == "num":
        return Fraction(int(expr.text)) if expr.text.isdigit() else Fraction(expr.text)
    if expr.op == "neg":
        value = literal(expr.args[0])
        return None if value is None else -value
    if expr.op == "div" and (top := literal(expr.args[0])) is not None and (bottom := literal(expr.args[1])):
        return top / bottom
    return None


def walk(expr: Expr) -> list[Expr]:
    """The list holds every node, each before those below it."""
    found = [expr]
    for part in found:
        found += part.args
    return found


def variables(expr: Expr) -> frozenset[str]:
    return frozenset([part.text for part in walk(expr) if part.op == "var"])


def contains(expr: Expr, *ops: str) -> bool:
    return bool([part for part in walk(expr) if part.op in ops])


def oversized(expr: Expr) -> bool:
    """A tree is oversized if it has too many nodes or levels to work on quickly."""
    level, nodes = [expr], 0
    for _ in range(MOST_LEVELS):
        level = [arg for part in level for arg in part.args]
        nodes += len(level)
        if not level or nodes > MOST_NODES:
            break
    return bool(level)


def substitute(expr: Expr, values: Mapping[str, Expr | int | Fraction | float]) -> Expr:
    """Each named variable is replaced by its value, and nothing is worked out."""
    if expr.op == "var" and expr.text in values:
        value = values[expr.text]
        return value if isinstance(value, Expr) else number(value)
    return Expr(expr.op, tuple(substitute(arg, values) for arg in expr.args)) if expr.args else expr


def cells(expr: Expr) -> list[list[Expr]]:
    """A matrix gives its rows, a vector one column, and anything else one cell."""
    rows = expr.args if expr.op == "list" else (expr,)
    return [list(row.args) if row.op == "list" else [row] for row in rows]


def factors(expr: Expr) -> tuple[int, list[Expr], list[Expr]]:
    """A product or quotient is taken apart into its sign, the factors above the line and those below."""
    if expr.op not in ("neg", "mul", "div"):
        return 1, [expr], []
    sign = -1 if expr.op == "neg" else 1
    above: list[Expr] = []
    below: list[Expr] = []
    for place, arg in enumerate(expr.args):
        inner, top, bottom = factors(arg)
        if expr.op == "div" and place:
            top, bottom = bottom, top
        sign *= inner
        above += top
        below += bottom
    return sign, above, below


def unsigned(expr: Expr) -> Expr:
    return expr.args[0] if expr.op == "neg" else expr


def terms(expr: Expr) -> tuple[Expr, ...]:
    return expr.args if expr.op == "add" else (expr,)


def as_power(expr: Expr) -> tuple[Expr, Expr]:
    return (expr.args[0], expr.args[1]) if expr.op == "pow" else (expr, ONE)
