"""The points at which two expressions are compared.

Smooth expressions that agree at a few arbitrary points agree everywhere. A root, logarithm or absolute value
can change its formula or lose its value where its argument passes zero, so each stretch between gets a point.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from .numeric import Formula, Point, compiled, floats
from .tree import COUNTERS, ONE, Expr, as_power, factors, literal, node, unsigned, variables, walk

Domain = Mapping[str, tuple[float, float]]

_SMOOTH = (0.7310586, -1.3862071, 1.9134172)
_BROKEN = (*_SMOOTH, -0.4217593, -2.6457119, 3.8729417, -5.1961083, 0.1353719, 7.3890137)
_WHOLE = (3.0, 2.0, 4.0, 7.0, 5.0, 6.0, 9.0, 8.0)
_WIDE = tuple(sign * 1.0137 * 1.21**step for step in range(-40, 60) for sign in (1, -1))
_BREAK_AT_ZERO = (
    "sqrt",
    "cbrt",
    "ln",
    "log",
    "abs",
    "sign",
    "floor",
    "ceil",
    "min",
    "max",
    "arctan",
    "arccot",
)
_BREAK_AT_ONE = ("arcsin", "arccos", "arcsec", "arccsc", "arccosh", "arctanh")
_MOST_BREAKS = 12
_FAR = 1000.0


def _far_changes(formula: Formula, name: str) -> Iterator[float]:
    """A point far out is given if the sign there is not what it is at the last of the usual points."""
    for side in (1, -1):
        with suppress(ArithmeticError, ValueError):
            if formula({name: side * _FAR})[0] * formula({name: side * max(_BROKEN)})[0] < 0:
                yield side * _FAR


def _zeros(expr: Expr, name: str) -> Iterator[float]:
    """Each factor is taken for a quadratic through three of its values. If it is not one, no harm is done."""
    _, above, below = factors(expr)
    for factor in above + below:
        base = as_power(factor)[0]
        if base.op == "var":
            yield 0.0
        elif base.op in ("abs", "sqrt") or base != factor:
            yield from _zeros(base.args[0] if base == factor else base, name)
        elif base.args:
            formula = compiled(base, floats(False))
            yield from _far_changes(formula, name)
            try:
                left, middle, right = (formula({name: x})[0] for x in (1.0, 2.0, 3.0))
            except (ArithmeticError, ValueError):
                continue
            a, b = (left + right) / 2 - middle, (right - left) / 2
            if abs(a) > 1e-9 * abs(b) and (square := b * b - 4 * a * middle) >= 0:
                yield from (2 + (sign * math.sqrt(square) - b) / (2 * a) for sign in (1, -1))
            elif b:
                yield 2 - middle / b


def _survey(answer: Expr, key: Expr) -> tuple[set[str], set[str], set[Expr]]:
    """The result is the variables, those that count whole steps, and the arguments whose sign matters."""
    names, whole, critical = set(), set[str](), set()
    for expr in (answer, key):
        for part in walk(expr):
            op, args, text = part
            if op == "var":
                names.add(text)
            elif op == "factorial" or (op == "pow" and args[0].op == "neg" and literal(args[0])):
                whole |= variables(part) if expr is key else variables(part) & COUNTERS
            elif op in _BREAK_AT_ZERO or (
                op == "pow" and args[0].op != "e" and not unsigned(args[1]).text.isdigit()
            ):
                critical.add(args[0])
            elif op in _BREAK_AT_ONE:
                critical |= {node("add", args[0], ONE), node("add", args[0], node("neg", ONE))}
    return names, whole, critical


def _between(breaks: Sequence[float]) -> list[float]:
    edges = [breaks[0] - 2.3, *breaks, breaks[-1] + 2.9] if breaks else []
    return [low + share * (high - low) for low, high in pairwise(edges) for share in (0.3819661, 0.8284271)]


def _within(values: list[float], low: float, high: float) -> list[float]:
    start = low if math.isfinite(low) else min(high, 0) - 9
    width = (high if math.isfinite(high) else max(low, 0) + 9) - start
    spread = [start + width * share for share in (0.4142136, 0.0901699, 0.7320508, 0.9544512, 0.2360680)]
    return spread + [value for value in values if low < value < high]


def sample(answer: Expr, key: Expr, domain: Domain, *, wide: bool = False) -> list[Point]:
    """The points are always the same for the same pair. `wide` gives many more, to find a narrow domain."""
    names, whole, critical = _survey(answer, key)
    breaks: dict[str, set[float]] = {name: set() for name in names}
    broken = False
    for argument in critical:
        inside = variables(argument)
        broken = broken or bool(inside)
        if len(inside) == 1:
            breaks[min(inside)].update(round(zero, 9) for zero in _zeros(argument, min(inside)))
    columns = {}
    for place, name in enumerate(sorted(names)):
        base = _WIDE if wide else _BROKEN if broken else _SMOOTH
        values = [value * (1 + 0.0731 * math.sqrt(place)) for value in base]
        ends = [end for end in domain.get(name, ()) if breaks[name] and math.isfinite(end)]
        if (edges := sorted({*breaks[name], *ends})[:_MOST_BREAKS]) != [0]:
            values += _between(edges)
        if name in domain:
            values = _within(values, *domain[name])
        if name in whole:
            low, high = domain.get(name, (0, math.inf))
            values = [n for n in _WHOLE if low <= n <= high] or [float(round(value)) for value in values]
        columns[name] = values
    if len(columns) < 2:
        return [{name: value} for name, values in columns.items() for value in values] or [{}]
    count = max(map(len, columns.values())) * (3 if broken and not wide else 1)
    points: list[Point] = [
        {
            name: values[_shuffled(row, place, len(values))]
            for place, (name, values) in enumerate(columns.items())
        }
        for row in range(count)
    ]
    # Some points have every variable positive, or a product of many roots might never have a value.
    positive: list[Point] = [
        {name: x if name in domain else abs(x) for name, x in point.items()} for point in points[:3]
    ]
    return [*points, *positive] if broken else points


def _shuffled(row: int, place: int, size: int) -> int:
    """Each variable goes through all its values, in step with no other variable."""
    return (row + place * (1 + row // size) + place * place * (row // size // 2)) % size
