"""An author's expression, with its parameters put in, is tidied into what a mathematician would write."""

import operator
from fractions import Fraction
from functools import lru_cache, reduce

from .algebra import cancelled, derivative, expand, shortest
from .arithmetic import MINUS_ONE, divide, multiply, power, subtract
from .functions import apply
from .matrices import operate, plus, raised, times
from .numeric import evaluate, infinite
from .problems import Undefined
from .tree import (
    FALSE,
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    Expr,
    contains,
    literal,
    node,
    oversized,
    substitute,
    walk,
)

_OF_LISTS = frozenset(
    (
        "index",
        "identity",
        "det",
        "inv",
        "trace",
        "transpose",
        "rref",
        "rank",
        "dot",
        "cross",
        "augment",
        "norm",
        "len",
        "sum",
    )
)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MOST_DERIVATIVES = 10


def _equal(left: Expr, right: Expr) -> bool:
    if left == right or "list" in (left.op, right.op):
        return (
            left.op == right.op
            and len(left.args) == len(right.args)
            and all(map(_equal, left.args, right.args))
        )
    difference = expand(subtract(left, right))
    if literal(difference) is not None or contains(difference, "var"):
        return difference == ZERO
    return evaluate(difference) == 0


def holds(condition: Expr) -> bool:
    """A condition is decided, once its parameters have been put in."""
    op, args, _ = condition
    if op in ("and", "or"):
        return (all if op == "and" else any)(map(holds, args))
    if op == "not":
        return not holds(args[0])
    if op in ("==", "!="):
        return _equal(tidy(args[0]), tidy(args[1])) == (op == "==")
    if op in _ORDERS:
        difference = tidy(node("add", args[0], node("neg", args[1])))
        exact = literal(difference)
        return bool(_ORDERS[op](evaluate(difference).real if exact is None else exact, 0))
    if op == "if":
        return holds(args[1] if holds(args[0]) else args[2])
    if condition not in (TRUE, FALSE):
        raise Undefined("condition")
    return condition == TRUE


def _of_variable(op: str, expr: Expr, name: Expr, value: Expr = ONE) -> Expr:
    if name.op != "var":
        raise Undefined("variable", text=op)
    if op == "subs":
        return tidy(substitute(expr, {name.text: value}))
    if (order := literal(value)) not in range(_MOST_DERIVATIVES + 1):
        raise Undefined("exact", text=op)
    for _ in range(int(order or 0)):
        expr = cancelled(tidy(derivative(expr, name.text)))
    return expr


# A question's variants share most of their parts, such as sin(3x).
@lru_cache(maxsize=10_000)
def _tidy(expr: Expr) -> Expr:
    found = _folded(expr)
    ops = {part.op for part in walk(found)} if found.op in ("add", "neg", "mul", "div", "pow") else set()
    return shortest(found) if "add" in ops and ops.isdisjoint(("var", "i", "oo", "list")) else found


def _folded(expr: Expr) -> Expr:
    op = expr.op
    if not expr.args:
        return multiply(expr) if "." in expr.text else expr
    if op == "if":
        return _tidy(expr.args[1] if holds(expr.args[0]) else expr.args[2])
    if op in (*RELATIONS, "and", "or", "not") and not contains(expr, "var"):
        return TRUE if holds(expr) else FALSE
    args = [_tidy(arg) for arg in expr.args]
    lists = [arg.op == "list" for arg in args]
    if op in (*RELATIONS, "and", "or", "not", "list"):
        return node(op, *args)
    if op == "add":
        return plus(*args)
    if op == "neg":
        return times(MINUS_ONE, args[0])
    if op == "mul":
        return reduce(times, args) if any(lists) else multiply(*args)
    if op == "div" and not lists[1]:
        return times(divide(ONE, args[1]), args[0]) if lists[0] else divide(*args)
    if op == "pow" and not lists[1]:
        return raised(*args) if lists[0] else power(*args)
    if op == "expand":
        return cancelled(expand(args[0]))
    if op in ("diff", "subs"):
        return _of_variable(op, *args)
    return operate(op, *args) if op in _OF_LISTS or any(lists) else apply(op, *args)


def tidy(expr: Expr) -> Expr:
    """What is constant is worked out exactly, and so are the author's functions. It may raise Undefined."""
    if oversized(expr) or oversized(expr := _tidy(expr)):
        raise Undefined("large")
    return expr


def rational(expr: Expr) -> Fraction | None:
    """The result is the exact value, or None if the expression does not come to a rational number."""
    if (value := literal(expr)) is not None or infinite(expr):
        return value
    try:
        return literal(tidy(expr))
    except Undefined:
        return None
