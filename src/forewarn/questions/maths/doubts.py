"""Typing such as e^2x or 1/2x has two likely readings, so whoever typed it is asked for brackets.

It is still read from left to right, which is how an answer that nobody mended is marked.
"""

from collections.abc import Iterable, Sequence

from .problems import Unreadable
from .tokens import Token
from .tree import COUNTERS, ONE, Expr, unsigned, variables, walk


class Doubtful(Expr):
    """This is the left-to-right reading. It equals the plain expression, and also holds what to ask."""

    doubt: Unreadable


def doubted(expr: Expr, doubt: Unreadable) -> Expr:
    marked = Doubtful(*expr)
    marked.doubt = doubt
    return marked


def doubt_in(values: Iterable[Expr]) -> Unreadable | None:
    return next((part.doubt for value in values for part in walk(value) if isinstance(part, Doubtful)), None)


def two_readings(head: Sequence[Token], middle: Sequence[Token], tail: Sequence[Token]) -> Unreadable:
    """The middle belongs either to the head or to the tail."""
    first, second, third = (
        "".join(" " * token.spaced + token.typed for token in piece) for piece in (head, middle, tail)
    )
    return Unreadable(
        "brackets",
        text=(first + second + third).strip(),
        first=f"({(first + second).strip()}){third}",
        second=f"{first.strip()}({(second + third).strip()})",
    )


def may_join_exponent(base: Expr, exponent: Expr, following: Token) -> bool:
    """The next factor may be part of the exponent in e^2x, e^-kt, x^2n and x^2x, but not in x^2y."""
    letters = variables(base)
    if not letters:
        return unsigned(exponent).op == "num" or following.kind == "var" or following.value in ("pi", "i")
    return following.kind == "var" and (following.value in COUNTERS - letters or following.value == base.text)


def may_be_fraction(exponent: Expr) -> bool:
    """Nobody writes a first power, so x^1/2 is a root. But x^3/3 is a third of a cube."""
    return unsigned(exponent) == ONE
