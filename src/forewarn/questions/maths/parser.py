"""Tokens become a tree, by recursive descent.

Products and quotients go from left to right, and a power takes one item: 1/2x is (1/2)x, and e^2x is (e^2)x.
Such a reading is marked as doubtful: see `doubts`.
The parser is written by hand because bars and functions without brackets need context that an LALR
grammar lacks, and because Lark's LALR parser alone takes most of the time that an answer may cost.
"""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from itertools import pairwise

from .doubts import doubted, may_be_fraction, may_join_exponent, two_readings
from .numeric import too_large
from .problems import Unreadable
from .tokens import AUTHORS, INVERTIBLE, TRIGONOMETRIC, Token, plain, tokens
from .tree import ONE, PI, RELATIONS, E, Expr, node, number, oversized, walk

MOST_TYPED = 400
MOST_AUTHORED = 4000
MOST_NESTED = 30
_CLOSING = {"(": ")", "[": "]", "{": "}", "|": "|"}
_OPERANDS = frozenset(("num", "var", "constant", "function", "(", "[", "{"))


def _joined(op: str, parts: list[Expr]) -> Expr:
    return parts[0] if len(parts) == 1 else Expr(op, tuple(parts))


class _Parser:
    def __init__(self, found: list[Token], *, author: bool, lists: bool, nest_bars: bool) -> None:
        self.tokens, self.place, self.next = found, 0, found[0]
        self.author, self.lists, self.nest_bars = author, lists, nest_bars
        self.open: list[str] = []
        self.depth = 0
        # These are the places at which a doubtful piece starts, and at which its middle and its tail do.
        self.doubtful: tuple[int, int, int] | None = None
        self.doubt: Unreadable | None = None

    def take(self) -> Token:
        token = self.next
        self.place += 1
        self.next = self.tokens[self.place]
        return token

    def skip(self, kind: str) -> bool:
        return self.next.kind == kind and bool(self.take())

    def stuck(self) -> Unreadable:
        kind, typed = self.next.kind, self.next.typed
        if kind == "end":
            return Unreadable("unfinished", text=self.tokens[self.place - 1].typed)
        if kind in (")", "]", "}") and not self.open:
            return Unreadable("unopened", text=typed)
        if kind in (",", ";", "±", "or", "and") and not self.author:
            return Unreadable("several", text=typed)
        return Unreadable("unexpected", text=typed)

    def whole(self, relations: bool) -> Expr:
        expr = self.either() if relations else self.sum()
        if self.next.kind != "end":
            raise self.stuck()
        return doubted(expr, self.doubt) if self.doubt else expr

    def suspect(self, start: int, middle: int) -> None:
        """What was read since `middle` may belong with the next factor, unless brackets say otherwise."""
        self.doubtful = self.doubtful or (start, middle, self.place)

    def ends_bare(self) -> bool:
        return self.tokens[self.place - 1].kind not in _CLOSING.values() and not self.next.spaced

    def over_number(self) -> bool:
        return self.next.kind == "/" and self.tokens[self.place + 1].kind == "num"

    def series(self, separator: str, item: Callable[[], Expr]) -> list[Expr]:
        items = [item()]
        while self.skip(separator):
            items.append(item())
        return items

    def either(self) -> Expr:
        return _joined("or", self.series("or", lambda: _joined("and", self.series("and", self.relation))))

    def relation(self) -> Expr:
        negated = self.skip("not")
        expr, links = self.sum(), []
        while self.next.kind in RELATIONS:
            links.append(node(self.take().kind, expr, expr := self.sum()))
        expr = _joined("and", links or [expr])
        return node("not", expr) if negated else expr

    def sum(self) -> Expr:
        found: list[Expr] = []
        while not found or self.next.kind in ("+", "-"):
            minus = self.next.kind in ("+", "-") and self.take().kind == "-"
            found.append(node("neg", self.product()) if minus else self.product())
        return _joined("add", found)

    def product(self) -> Expr:
        start, found = self.place, [self.signed(self.power)]
        while True:
            kind, place = self.next.kind, self.place
            doubtful, self.doubtful = self.doubtful, None
            if kind == "*":
                self.take()
                found.append(self.signed(self.power))
            elif kind == "/":
                self.take()
                found = [node("div", _joined("mul", found), self.signed(self.power))]
                # The space in 1/2 x sets the fraction apart, but those in 1 / 2 x do not.
                if self.factor_follows() and self.next.spaced <= self.tokens[place + 1].spaced:
                    self.suspect(start, place + 1)
            elif self.factor_follows():
                self.check_adjacent()
                found.append(self.power())
            else:
                kind = "end"
            if doubtful and not self.doubt:
                pieces = (self.tokens[left:right] for left, right in pairwise((*doubtful, self.place)))
                self.doubt = two_readings(*pieces)
            if kind == "end":
                return _joined("mul", found)

    def factor_follows(self) -> bool:
        return self.next.kind in _OPERANDS or (self.next.kind == "|" and self.bar_opens())

    def bar_opens(self) -> bool:
        if self.open[-1:] != ["|"]:
            return True
        before, after = self.tokens[self.place - 1], self.tokens[self.place + 1]
        return self.nest_bars and before.kind in ("num", "function") and after.kind in _OPERANDS

    def check_adjacent(self) -> None:
        """A number may follow another item with no sign between only where a product is surely meant."""
        before = self.tokens[self.place - 1]
        if self.next.kind != "num" or (self.next.spaced and self.tokens[self.place + 1].kind == "^"):
            return
        if before.kind == "num":
            raise Unreadable("numbers", first=before.typed, second=self.next.typed)
        if before.kind in ("var", "constant") and not self.next.spaced:
            raise Unreadable("digit", letter=before.typed, number=self.next.typed)

    def signed(self, item: Callable[[], Expr]) -> Expr:
        self.depth += 1
        if self.depth > MOST_NESTED:
            raise Unreadable("deep")
        if self.next.kind in ("+", "-"):
            expr = node("neg", self.signed(item)) if self.take().kind == "-" else self.signed(item)
        else:
            expr = item()
        self.depth -= 1
        return expr

    def power(self) -> Expr:
        start, expr = self.place, self.atom()
        while self.author and self.next.kind == "[" and not self.next.spaced and self.indexable(expr):
            expr = node("index", expr, *self.bracketed(several=True))
        if self.skip("!"):
            expr = node("factorial", expr)
        if not self.skip("^"):
            return expr
        middle, exponent = self.place, self.signed(self.power)
        if self.ends_bare() and (
            may_join_exponent(expr, exponent, self.next)
            if self.next.kind in _OPERANDS
            else self.over_number() and may_be_fraction(exponent)
        ):
            self.suspect(start, middle)
        return node("pow", expr, exponent)

    def indexable(self, expr: Expr) -> bool:
        """A[1] is an entry of A, but A[[1], [2]] and 2[1, 2] are products."""
        return expr.op != "num" and self.tokens[self.place + 1].kind != "["

    def atom(self) -> Expr:
        kind = self.next.kind
        if kind in ("num", "var"):
            return Expr(kind, (), self.take().value)
        if kind == "constant":
            return Expr(self.take().value)
        if kind == "function":
            return self.function()
        if kind == "[" and self.lists:
            return node("list", *self.bracketed(several=True))
        if kind in _CLOSING:
            (inner,) = self.bracketed(several=False)
            return node("abs", inner) if kind == "|" else inner
        raise self.stuck()

    def bracketed(self, *, several: bool) -> list[Expr]:
        opening = self.take().kind
        self.open.append(opening)
        if len(self.open) > MOST_NESTED:
            raise Unreadable("deep")
        item = self.either if self.author else self.sum
        items = self.series(",", item) if several else [item()]
        if not self.skip(_CLOSING[opening]):
            if self.next.kind in ("end", ")", "]", "}"):
                raise Unreadable("unclosed", text=opening, closing=_CLOSING[opening])
            raise self.stuck()
        self.open.pop()
        return items

    def function(self) -> Expr:
        start, token = self.place, self.take()
        name, base = token.value, None
        if name == "frac":
            return node("div", self.signed(self.atom), self.signed(self.atom))
        if name in ("log2", "log10"):
            name, base = "log", number(int(name[3:]))
        elif name == "log" and self.skip("_"):
            base = self.signed(self.atom)
        exponent = self.signed(self.atom) if self.skip("^") else None
        if exponent == node("neg", ONE):
            if name not in INVERTIBLE:
                raise Unreadable("unexpected", text=f"{token.typed}^-1")
            name, exponent = "arc" + name, None
        middle = self.place
        if self.next.kind in ("(", "{"):
            several, first = self.author or name == "log" or name in AUTHORS, self.tokens[self.place + 1]
            if several and first.kind == "num" and "," in first.typed:
                raise Unreadable("comma", text=first.typed)
            args = self.bracketed(several=several)
        elif name in ("sqrt", "cbrt") or self.next.kind in ("[", "|"):
            args = [self.signed(self.power if name in ("sqrt", "cbrt") else self.atom)]
            if self.ends_bare() and (self.next.kind == "var" or self.next.value == "pi"):
                self.suspect(start, middle)
        else:
            args = [self.signed(lambda: self.bare_argument(name))]
            if self.ends_bare() and self.over_number():
                self.suspect(start, middle)
        args += [base] if base else []
        fewest, most = AUTHORS.get(name, (1, 2 if name == "log" else 1))
        if not fewest <= len(args) <= most:
            raise Unreadable("arguments", text=token.typed)
        if name == "log" and args[1:] in ([], [E]):
            name, args = "ln", args[:1]
        expr = node("pow", E, *args) if name == "exp" else node(name, *args)
        return node("pow", expr, exponent) if exponent else expr

    def bare_argument(self, name: str) -> Expr:
        """In sin 2x cos x, the argument 2x runs to the next function, e, bracket, or space after a letter."""
        found = [self.power()]
        while True:
            numeric = all(part.op in ("num", "pi") for part in found)
            letter = self.next.kind == "var" or self.next.value == "pi"
            angle = numeric and name in TRIGONOMETRIC
            if (letter and (angle or not self.next.spaced)) or (angle and self.next.kind == "("):
                found.append(self.power())
            elif angle and PI in found and self.skip("/"):
                return node("div", _joined("mul", found), self.signed(self.power))
            else:
                return _joined("mul", found)


def limited(text: str, most: int) -> str:
    """The text is made plain, and refused if it is empty or too long."""
    # A raised dot is a decimal point in Britain, and what a Japanese keyboard's / key types.
    if len(text) <= most and re.fullmatch(r"[\Wー]*\d+[·・･]\d+\s*", text):
        raise Unreadable("comma", text=text.strip())
    if len(text) > most or len(text := plain(text)) > most:
        raise Unreadable("long", most=most)
    if not text:
        raise Unreadable("empty")
    return text


def read(text: str, names: Iterable[str], *, author: bool = False, allowed: Collection[str] = ()) -> Expr:
    """Plain text is parsed. A student may use lists and relations only if they are `allowed`."""
    found = tokens(text, frozenset(names), author=author, allowed=allowed)
    if len(found) == 1:
        raise Unreadable("empty")

    def attempt(nest_bars: bool) -> Expr:
        parser = _Parser(found, author=author, lists=author or "list" in allowed, nest_bars=nest_bars)
        return parser.whole(author or any(op in allowed for op in RELATIONS))

    expr = None
    if text.count("|") > 2:
        # A bar closes where it can, unless that fails or leaves a bare number in bars, as in |2|x| - 1|.
        with suppress(Unreadable):
            expr = attempt(False)
        if expr is None or any(part.op == "abs" and part.args[0].op == "num" for part in walk(expr)):
            with suppress(Unreadable):
                expr = attempt(True)
    expr = expr or attempt(False)
    if len(found) > MOST_NESTED and oversized(expr):
        raise Unreadable("deep")
    for part in walk(expr):
        if part.op in ("pow", "factorial") and part.args[0].op != "var" and too_large(part):
            raise Unreadable("large")
    return expr
