"""What the kinds that are typed share: a box, keys with credits, and marking by the first that matches."""

import re
import unicodedata
from abc import abstractmethod
from functools import cached_property, lru_cache
from html import escape
from typing import ClassVar, Generic, TypeVar

from forewarn.errors import ForewarnError
from forewarn.language import gettext
from forewarn.questions import maths
from forewarn.questions.kinds.base import Fields, Form, Kind, Place, Raw, Reading, Scope, Unfit, mathml
from forewarn.questions.kinds.spoken import named
from forewarn.questions.maths import Expr
from forewarn.questions.model import Expression, Grid, Key, Number, Roots, Typed
from forewarn.questions.parameters import NoValue

MAX_TYPED = 300
Answer = TypeVar("Answer")
# Mathematics is one value, a grid's cells row by row, or the roots.
Values = tuple[Expr, ...]

# A mark must not depend on the page's language, so the Japanese counts everywhere.
NONE = re.compile(
    r"none|no(?:real)?(?:solution|root|limit)s?|dne|does(?:not|n['’]?t)exist|undefined|emptyset|\{\}|∅|ø"
    r"|(?:実数)?解?(?:なし|無し)|存在しない"
)

# An answer is read for its preview, and again for its mark.
_parse_answer = lru_cache(maxsize=2048)(maths.parse_answer)


def says_none(typing: str) -> bool:
    return bool(NONE.fullmatch(re.sub(r"[\s.。]", "", unicodedata.normalize("NFKC", typing).casefold())))


def typing_in(form: Form, field: str) -> str:
    """Take what was typed, less what no database stores. One character too many is kept, to be refused."""
    typing = next(iter(form.get(field, ())[-1:]), "").strip()[: MAX_TYPED + 1]
    typing = "".join(each if each.isprintable() else " " for each in typing)
    return typing if len(typing) > MAX_TYPED else typing.strip()


class TypedKind(Kind, Generic[Answer]):
    def __init__(self, part: Typed, scope: Scope) -> None:
        super().__init__(part, scope)
        self.keys: list[tuple[Key, Answer]] = []
        for key in part.keys:
            try:
                if scope.values.meet(key.when):
                    self.keys.append((key, self.key_of(key.value)))
            except NoValue:
                # A further answer that has no value in this variant is one that nobody can give.
                if key.credit == 1 and not any(earlier.credit == 1 for earlier, _ in self.keys):
                    raise
        full = [pair for pair in self.keys if pair[0].credit == 1]
        if not full:
            raise ForewarnError("No answer earns the full mark.")
        self.main, self.key = full[0]

    @abstractmethod
    def key_of(self, source: str) -> Answer:
        """Work out a key for this variant."""

    @abstractmethod
    def parse(self, raw: Raw) -> Answer:
        """Read an answer, or raise `Unreadable`."""

    @abstractmethod
    def matches(self, answer: Answer, value: Answer, key: Key) -> bool:
        """Say whether an answer is the `value` that a key has in this variant."""

    @abstractmethod
    def show(self, answer: Answer) -> str:
        """Give an answer as HTML."""

    @abstractmethod
    def source(self, answer: Answer) -> str:
        """Write an answer as a key."""

    @abstractmethod
    def fingerprint(self, answer: Answer) -> str:
        """Give what equal answers have in common."""

    def misfit(self, answer: Answer) -> Unfit | None:
        """Say why an answer that can be read is still not what was asked for."""
        return None

    def doubt(self, answer: Answer) -> maths.Unreadable | None:
        """Say how else the typing could be meant. An answer that stays so is marked as it is shown."""
        return None

    def slips(self) -> dict[str, str]:
        """Describe some common slips, each with the key that would accept it in every variant."""
        return {}

    def understand(self, raw: Raw) -> Answer:
        if any(len(typing) > MAX_TYPED for typing in ([raw] if isinstance(raw, str) else raw)):
            raise maths.Unreadable("long", most=MAX_TYPED)
        return self.parse(raw)

    def reading(self, raw: Raw) -> Reading:
        try:
            answer = self.understand(raw)
        except maths.Unreadable as problem:
            return Reading("", problem)
        return Reading(self.show(answer), self.doubt(answer) or self.misfit(answer))

    def mark(self, raw: Raw) -> float:
        try:
            answer = self.understand(raw)
        except maths.Unreadable:
            return 0.0
        return 0.0 if self.misfit(answer) else self.credit(answer)

    def credit(self, answer: Answer) -> float:
        matched = (key.credit for key, value in self.keys if self.matches(answer, value, key))
        return max(float(next(matched, 0)), 0.0)

    def read(self, form: Form, field: str) -> Raw:
        return typing_in(form, field) or None

    def fields(self, field: str, raw: Raw) -> Fields:
        return {field: [raw]}

    def right(self) -> Raw:
        return self.source(self.key)

    def key_html(self) -> str:
        return self.show(self.key)

    def check(self) -> None:
        right = self.right()
        if problem := self.reading(right).problem:
            raise ForewarnError(
                f"The key, {self.source(self.key)}, would not be taken from a student: “{problem}”\n"
                "Write the key as a student should, or require no form."
            )
        if self.mark(right) < 1:
            raise ForewarnError(
                f"The key, {self.source(self.key)}, does not earn the full mark.\n"
                "See that it has a value, and that no earlier answer covers it."
            )

    def html(self, place: Place, raw: Raw) -> str:
        hidden, hint = " hidden" * place.is_hinted, self.hint
        hint = hint and f'<span id="{place.field}-hint"{hidden}><span class="hint">{hint}</span></span>'
        shown, problem = Reading() if raw is None else self.reading(raw)
        shown = shown if self.is_maths else ""
        described = f"{place.field}-hint " * bool(hint) + f"{place.field}-reading"
        attributes = f' aria-describedby="{described}"{place.state}' + ' aria-invalid="true"' * bool(problem)
        words = gettext("Read as")
        return (
            f'{self.inputs(place, raw, attributes)}{hint}<span class="reading{" problem" * bool(problem)}" '
            f'data-words="{words}" id="{place.field}-reading" role="status">'
            f"{escape(str(problem)) if problem else shown}</span>"
        )

    def inputs(self, place: Place, raw: Raw, attributes: str) -> str:
        if place.in_blank and not self.label:
            return self.box(place.field, raw or "", f' aria-label="{place.called}"{attributes}')
        label = f'<label for="{place.field}">{self.label or place.called}</label> '
        return label + self.box(place.field, raw or "", named(self.label) + attributes)

    def box(self, field: str, typing: str, attributes: str) -> str:
        return (
            f'<input type="text" class="typed{" maths" * self.is_maths}" name="{field}" id="{field}" '
            f'value="{escape(typing)}" maxlength="{MAX_TYPED}" autocomplete="off" autocapitalize="none" '
            f'autocorrect="off" spellcheck="false"{attributes}>'
        )


class MathsKind(TypedKind[Values]):
    is_maths: ClassVar[bool] = True
    # A slip's key is this pattern around each value of the right one.
    SLIPS: ClassVar[dict[str, str]] = {
        "the key with the wrong sign": "-({})",
        "twice the key": "2*({})",
        "half the key": "({})/2",
        "one over the key": "1/({})",
        "the key plus 1": "({}) + 1",
        "the key less 1": "({}) - 1",
    }

    def __init__(self, part: Number | Expression | Grid | Roots, scope: Scope) -> None:
        super().__init__(part, scope)
        self.form = part.form
        if part.form and part.form not in maths.FORMS:
            raise ForewarnError(f"There is no form “{part.form}”.\nUse one of: {', '.join(maths.FORMS)}.")

    @property
    def hint(self) -> str:
        return gettext("Give {wanted}.").format(wanted=gettext(maths.FORMS[self.form])) if self.form else ""

    def value_of(self, source: str) -> Expr:
        """Work out a formula of a key. One without variables must come to a number."""
        value = self.scope.values.of(source)
        try:
            for row in maths.cells(value):
                for cell in row:
                    if not maths.variables(cell):
                        maths.evaluate(cell)
        except maths.Undefined as error:
            raise NoValue(source, error) from error
        return value

    def one(self, typing: str, letters: tuple[str, ...]) -> Expr:
        return self.defined(_parse_answer(typing, self.guide, letters))

    @cached_property
    def guide(self) -> Expr:
        """The key decides only whether an equation is wanted, and whether 2e-3 means 2e less 3."""
        return self.key[0] if len(self.key) == 1 else Expr("add", self.key)

    def defined(self, value: Expr) -> Expr:
        try:
            if not maths.variables(value):
                maths.evaluate(value)
        except maths.Undefined as error:
            raise maths.Unreadable(error.code, **error.values) from error
        return value

    def same(self, answer: Expr, value: Expr, key: Key) -> bool:
        if not key.tolerance or maths.variables(value) or maths.variables(answer):
            return maths.equivalent(answer, value)
        size = abs(maths.evaluate(value)) if key.relative else 1
        return maths.close(answer, value, key.tolerance * size)

    def doubt(self, answer: Values) -> maths.Unreadable | None:
        return maths.doubt_in(answer)

    def misfit(self, answer: Values) -> Unfit | None:
        if self.form and not all(maths.has_form(value, self.form) for value in answer):
            return Unfit("form", form=self.form, wanted=gettext(maths.FORMS[self.form]))
        return None

    def show(self, answer: Values) -> str:
        # Without its braces, a minus after the space would be set as a subtraction.
        each = [f"{{{one}}}" if at else one for at, one in enumerate(map(maths.latex, answer))]
        return mathml(r",\ ".join(each)) if answer else gettext("none")

    def source(self, answer: Values) -> str:
        return ", ".join(map(maths.typed, answer)) or "none"

    def fingerprint(self, answer: Values) -> str:
        return "|".join(map(maths.fingerprint, answer))

    def slips(self) -> dict[str, str]:
        if not self.key:
            return {}
        patterns = dict(self.SLIPS)
        values = self.scope.values
        for name in [name for name in values.drawn() if maths.rational(values[name]) is not None][:4]:
            patterns |= {f"the key times {name}": f"{name}*({{}})", f"the key over {name}": f"({{}})/{name}"}
        return {slip: self.slipped(pattern) for slip, pattern in patterns.items()}

    def slipped(self, pattern: str) -> str:
        return pattern.format(self.main.value)

    def others(self) -> list[Raw]:
        return ["0", "1", "2", "3"]
