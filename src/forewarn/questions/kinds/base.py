"""What every kind of part does, once it has its variant's numbers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, ClassVar, NamedTuple

from math_core import LatexError

from forewarn.language import gettext, gettext_noop
from forewarn.questions import maths, terms, text
from forewarn.questions.model import BasePart
from forewarn.questions.parameters import Values

Form = Mapping[str, Sequence[str]]
Fields = dict[str, list[str]]
# One part's answer as it was given, in plain JSON. It is None if the part was left blank.
Raw = Any

PROBLEMS = {
    "form": gettext_noop("Write your answer as {wanted}."),
    "empty cell": gettext_noop("Fill in every box. Type 0 for a zero."),
    "cell": gettext_noop("Row {row}, column {column}: {problem}"),
    "changed": gettext_noop("This answer does not fit the question. Give it again."),
}


class Unfit(maths.Unreadable):
    """An answer is not what its part asks for, whether or not its value is right."""

    def __str__(self) -> str:
        return gettext(PROBLEMS[self.code]).format(**self.values)


class Reading(NamedTuple):
    """How an answer is read, or why it cannot be. It does not tell whether the answer is right."""

    html: str = ""
    problem: maths.Unreadable | None = None


class Place(NamedTuple):
    """This gives the name of a part's inputs, what to call them, and their further attributes."""

    field: str
    called: str
    in_blank: bool
    is_hinted: bool
    required: bool
    disabled: bool

    @property
    def state(self) -> str:
        return " disabled" if self.disabled else " required" if self.required else ""


@dataclass(frozen=True)
class Scope:
    """A variant's values, the markup of its texts, and the letters that an answer may use."""

    values: Values
    markup: text.Markup
    letters: tuple[str, ...]

    def fill(self, source: str) -> str:
        return terms.fill(source, self.values, self.markup)

    def render(self, source: str) -> str:
        return source and text.render(self.fill(source), self.markup)

    def inline(self, source: str) -> str:
        """Render a text without the paragraph around it, if it has just one."""
        shown = self.render(source)
        return shown[3:-4] if re.fullmatch(r"<p>((?!<p>).)*</p>", shown, re.DOTALL) else shown


def is_empty(shown: str) -> bool:
    return not ("<math" in shown or "<img" in shown or text.plain(shown, "html"))


def mathml(latex: str) -> str:
    try:
        return text.latex_as_mathml(latex)
    except LatexError:
        return escape(latex)


class Kind(ABC):
    """A part of one variant. `order` lists its options as shown."""

    is_block: bool = False
    is_maths: ClassVar[bool] = False
    guess: float = 0.0

    def __init__(self, part: BasePart, scope: Scope) -> None:
        self.scope = scope
        self.label = scope.inline(part.label)
        self.order: list[int] = []

    @property
    def hint(self) -> str:
        """This is worded when it is shown, since readers of every language share a variant."""
        return ""

    @abstractmethod
    def html(self, place: Place, raw: Raw) -> str:
        """Show the inputs, filled in with an answer."""

    @abstractmethod
    def read(self, form: Form, field: str) -> Raw:
        """Take this part's answer from a posted form."""

    @abstractmethod
    def fields(self, field: str, raw: Raw) -> Fields:
        """Give what a browser would post for an answer."""

    @abstractmethod
    def reading(self, raw: Raw) -> Reading:
        """Show an answer that is not blank."""

    @abstractmethod
    def mark(self, raw: Raw) -> float:
        """Mark an answer that is not blank, from 0 to 1."""

    @abstractmethod
    def right(self) -> Raw:
        """Give an answer that earns the full mark."""

    @abstractmethod
    def others(self) -> list[Raw]:
        """Give some readable answers, which are mostly wrong."""

    @abstractmethod
    def check(self) -> None:
        """Raise `ForewarnError` if this variant of the part is not fit to ask."""

    def key_html(self) -> str:
        return self.reading(self.right()).html
