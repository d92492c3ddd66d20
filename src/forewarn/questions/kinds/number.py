"""A number, exact or within a tolerance. "none" is an answer too, as for a limit that does not exist."""

from fractions import Fraction
from html import escape

from forewarn.errors import ForewarnError
from forewarn.language import gettext, sentences
from forewarn.questions import maths, terms
from forewarn.questions.kinds.base import Scope, mathml
from forewarn.questions.kinds.typed import MathsKind, Values, says_none
from forewarn.questions.maths import Expr
from forewarn.questions.model import Key, Number
from forewarn.questions.parameters import formula


class NumberKind(MathsKind):
    def __init__(self, part: Number, scope: Scope) -> None:
        self.part = part
        super().__init__(part, scope)

    @property
    def hint(self) -> str:
        is_rounded = self.main.tolerance or "." in self.main.value or "round" in self.main.value
        is_exact = not is_rounded and self.form in ("", "evaluated")
        wanted = gettext("Give the exact value.") if is_exact else super().hint
        if not self.part.units:
            return wanted
        unit = escape(self.part.units[0][0])
        return sentences(wanted, gettext("Without a unit, it is read in {unit}.").format(unit=unit))

    def key_of(self, source: str) -> Values:
        if says_none(source):
            return ()
        value = self.value_of(source)
        if letters := sorted(maths.variables(value)):
            raise ForewarnError(
                f"The key “{source}” is not a number, since {letters[0]} is not a parameter.\n"
                f"Give {letters[0]} a value, or ask for an expression."
            )
        if value.op == "list":
            raise ForewarnError(f"The key “{source}” is not one number.\nAsk for a vector or for roots.")
        return (value,)

    def parse(self, raw: str) -> Values:
        if says_none(raw):
            return ()
        for unit, count in sorted(self.part.units, key=lambda pair: -len(pair[0])):
            bare = raw.removesuffix(unit) if raw.endswith(unit) else raw.removeprefix(unit)
            if bare != raw and bare.strip():
                try:
                    value = self.one(bare, ())
                except maths.Unreadable:
                    continue
                share = {"a": value, "b": maths.number(Fraction(str(count)))}
                return (value if count == 1 else maths.substitute(formula("a/b", ()), share),)
        return (self.one(raw, ()),)

    def matches(self, answer: Values, value: Values, key: Key) -> bool:
        return self.same(answer[0], value[0], key) if answer and value else answer == value

    def key_html(self) -> str:
        units = self.part.units
        near = self._decimal(self.key[0]) if self.key else ""
        return (mathml(near) if near else self.show(self.key)) + (f" {escape(units[0][0])}" if units else "")

    def _decimal(self, key: Expr) -> str:
        """Write the key as a decimal if it may be rounded, or if it comes from decimals and is one."""
        part = self.part
        try:
            if part.places is not None or part.figures:
                return terms.decimal(key, places=part.places, figures=part.figures)
            near = terms.decimal(key)
        except maths.Undefined:
            return ""
        if self.main.tolerance:
            return near if len(near) <= 8 else terms.decimal(key, figures=6)
        has_decimals = "." in "".join([self.main.value, *self.scope.values.drawn().values()])
        is_one = maths.rational(key) == Fraction(near) and part.form != "fraction"
        return near if has_decimals and is_one else ""
