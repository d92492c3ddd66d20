"""Sums, products and powers of tidy expressions are built so that they are tidy too.

Numbers are worked out exactly and like terms gathered. Nothing is multiplied out, reordered or cancelled
across a fraction's line, since that may be just what the question asks for.
"""

import math
from collections.abc import Iterable
from fractions import Fraction

from .problems import Undefined
from .tree import (
    INFINITY,
    MOST_DIGITS,
    ONE,
    ZERO,
    E,
    Expr,
    as_power,
    contains,
    factors,
    literal,
    node,
    number,
    terms,
    unsigned,
)

MINUS_ONE, HALF = number(-1), number(Fraction(1, 2))
Parts = tuple[Fraction, tuple[Expr, ...], tuple[Expr, ...]]


def has_decimal(parts: Iterable[Expr]) -> bool:
    """A result is written as a decimal if one of the numbers that made it was."""
    return any("." in p.text or (p.op in ("neg", "mul", "div", "add") and has_decimal(p.args)) for p in parts)


def split(expr: Expr) -> Parts:
    """A term is taken apart into its coefficient, and its other factors above and below the line."""
    sign, above, below = factors(expr)
    (top, above_line), (bottom, below_line) = _numbers_apart(above), _numbers_apart(below)
    if not bottom:
        raise Undefined("value")
    return Fraction(sign * top, bottom), above_line, below_line


def _numbers_apart(side: list[Expr]) -> tuple[int | Fraction, tuple[Expr, ...]]:
    """Whole numbers are multiplied as such, which is many times quicker than as fractions."""
    product: int | Fraction = 1
    for factor in side:
        if factor.op == "num":
            product *= int(factor.text) if factor.text.isdigit() else Fraction(factor.text)
    return product, tuple([factor for factor in side if factor.op != "num"])


def term(coefficient: Fraction, above: Iterable[Expr], below: Iterable[Expr], decimal: bool = False) -> Expr:
    """This undoes `split`."""
    if not coefficient:
        return ZERO
    size = unsigned(signed := number(coefficient, decimal=decimal))
    sides = []
    for digits, rest in zip(size.args or (size, ONE), (above, below), strict=True):
        found = [digits] * (digits != ONE) + list(rest)
        sides.append(node("mul", *found) if len(found) > 1 else found[0] if found else ONE)
    expr = sides[0] if sides[1] == ONE else node("div", *sides)
    return node("neg", expr) if signed.op == "neg" else expr


def add(*parts: Expr) -> Expr:
    gathered: dict[tuple[frozenset[Expr], frozenset[Expr]], Parts] = {}
    flat = [one for part in parts for one in terms(part) if one != ZERO]
    for one in flat:
        coefficient, above, below = split(one)
        like = frozenset(above), frozenset(below)
        before, above, below = gathered.get(like, (Fraction(0), above, below))
        gathered[like] = before + coefficient, above, below
    if endless := {one for one in flat if one in (INFINITY, node("neg", INFINITY))}:
        if len(endless) > 1:
            raise Undefined("value")
        return endless.pop()
    decimal = has_decimal(flat)
    found = [one for parts in gathered.values() if parts[0] for one in terms(term(*parts, decimal))]
    return node("add", *found) if len(found) > 1 else found[0] if found else ZERO


def _gathered(side: tuple[Expr, ...]) -> Expr:
    """Powers of one base are joined, as are square roots of numbers. Constants come first."""
    exponents: dict[Expr, list[Expr]] = {}
    radicand = Fraction(1)
    for factor in side:
        if factor.op == "sqrt" and (value := literal(factor.args[0])) and value > 0:
            radicand *= value
        else:
            base, exponent = as_power(factor)
            exponents.setdefault(base, []).append(exponent)
    found = [base if each == [ONE] else power(base, add(*each)) for base, each in exponents.items()]
    found.sort(key=lambda f: 0 if f.op in ("pi", "e", "i") else 1 if as_power(f)[0].op == "var" else 2)
    return node("mul", ONE if radicand == 1 else root(radicand, 2), *found)


def multiply(*parts: Expr) -> Expr:
    coefficient, above, below = split(node("mul", *parts))
    if INFINITY in above + below:
        if not coefficient or (INFINITY in above and INFINITY in below):
            raise Undefined("value")
        if above + below == (INFINITY,):
            return term(Fraction(1 if coefficient > 0 else -1), above, ()) if above else ZERO
    if len(above) > 1 or len(below) > 1:
        more, above, below = split(node("div", _gathered(above), _gathered(below)))
        coefficient *= more
    for shared in [factor for factor in above if factor in below and not contains(factor, "var")]:
        above, below = (tuple(factor for factor in side if factor != shared) for side in (above, below))
    return term(coefficient, above, below, has_decimal(parts))


def negate(expr: Expr) -> Expr:
    return multiply(MINUS_ONE, expr)


def subtract(left: Expr, right: Expr) -> Expr:
    return add(left, *map(negate, terms(right)))


def divide(top: Expr, bottom: Expr) -> Expr:
    return multiply(node("div", top, bottom))


def _extracted(whole: int, degree: int) -> tuple[int, int]:
    """The result is a and b, where the number is b times a to the degree."""
    if whole.bit_length() < 1000 and (near := round(whole ** (1 / degree))) ** degree == whole:
        return near, 1
    outside, trial = 1, 2
    while trial < 1000 and trial**degree <= whole:
        if whole % trial**degree:
            trial += 1
        else:
            outside, whole = outside * trial, whole // trial**degree
    return outside, whole


def root(value: Fraction, degree: int, decimal: bool = False) -> Expr:
    """A square or cube root is left with the smallest whole number under it."""
    name = "sqrt" if degree == 2 else "cbrt"
    if value < 0:
        return node(name, number(value)) if degree == 2 else negate(root(-value, degree, decimal))
    outside, inside = _extracted(value.numerator * value.denominator ** (degree - 1), degree)
    if decimal and inside != 1:
        return node(name, number(value, decimal=True))
    surd = [node(name, number(inside))] * (inside != 1)
    return term(Fraction(outside, value.denominator), surd, (), decimal)


def _rational_power(base: Fraction, exponent: Fraction) -> Fraction | None:
    if not base and exponent < 0:
        raise Undefined("value")
    if abs(exponent) * Fraction(math.log10(max(abs(base.numerator), base.denominator))) > MOST_DIGITS:
        raise Undefined("large")
    if (degree := exponent.denominator) > 1:
        if degree > 100 or (base < 0 and degree % 2 == 0):
            return None
        (top, left), (bottom, right) = (_extracted(abs(n), degree) for n in base.as_integer_ratio())
        if left != 1 or right != 1:
            return None
        base = Fraction(top if base > 0 else -top, bottom)
    return base**exponent.numerator


def power(base: Expr, exponent: Expr) -> Expr:
    value, times = literal(base), literal(exponent)
    if times == 1:
        return base
    if times == 0 or value == 1:
        return ONE
    if value is not None and times is not None:
        if (exact := _rational_power(value, times)) is not None:
            return number(exact, decimal=has_decimal([base]))
        if times.denominator == 2 and value > 0:
            return multiply(number(value ** math.floor(times)), root(value, 2))
    if base == E:
        count, above, below = split(exponent)
        if [f.op for f in above] == ["ln"] and not below and (literal(above[0].args[0]) or 0) > 0:
            return power(above[0].args[0], number(count))
    if times is not None and times.denominator == 1 and not contains(base, "var"):
        whole = times.numerator
        if base.op == "i":
            return term(Fraction(-1 if whole % 4 > 1 else 1), [base] * (whole % 2), ())
        if base.op == "sqrt" and (literal(base.args[0]) or 0) > 0:
            return power(base.args[0], number(times / 2))
        if base.op == "pow" and base.args[0] == E:
            return power(E, multiply(base.args[1], exponent))
        if base.op in ("neg", "mul", "div"):
            sign, *sides = factors(base)
            top, bottom = (multiply(*[power(f, exponent) for f in side]) for side in sides)
            return multiply(number(sign ** (whole % 2)), divide(top, bottom))
    return node("pow", base, exponent)
