"""A question with one student's numbers, ready to show, to read answers to and to mark."""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from html import escape
from itertools import starmap

from forewarn.errors import ForewarnError
from forewarn.language import current, gettext, ngettext
from forewarn.questions import maths, terms, text
from forewarn.questions.kinds import prepare_part
from forewarn.questions.kinds.base import Fields, Form, Kind, Place, Raw, Reading, Scope
from forewarn.questions.kinds.options import WithOptions
from forewarn.questions.model import Choice, Matching, Part, Question, Several, texts
from forewarn.questions.parameters import Values, draw, formula, shuffled

# Tests draw from these, which are all tried on saving. More may be added, but none taken away.
TEST_SEEDS = range(40)

Response = list[Raw]
BLANK = re.compile(r"\[\[(\d{1,3})\]\]")
# A blank waits behind private-use characters while its text is rendered.
_HELD = re.compile("\ue002(\\d+)\ue003")
_USUAL_LETTERS = frozenset("hknrstuvwxyz")


def is_blank(response: Response | None) -> bool:
    return all(raw is None for raw in response or ())


class Variant:
    """A response has an entry for each part, in plain JSON, and None for a part left blank.

    Methods take the `name` of the first part's input. The second part's is `name-2`.
    """

    def __init__(self, question: Question, seed: int, values: Values, orders: Sequence[list[int]]) -> None:
        self.question, self.seed = question, seed
        self.scope = Scope(values, question.markup, _letters(question, values))
        self.parts = [
            prepare_part(part, self.scope, list(order))
            for part, order in zip(question.parts, orders, strict=True)
        ]
        self._keys: dict[str, list[str]] = {}
        self.orders = [part.order for part in self.parts]
        self.is_typed = any(part.is_maths for part in self.parts)
        self.guess = math.prod(part.guess for part in self.parts)
        pieces = _HELD.split(
            text.render(_hold_blanks(question, self.scope.fill(question.text)), question.markup)
        )
        self.pieces, self.blanks = pieces[::2], [int(number) - 1 for number in pieces[1::2]]
        # A student meets the blanks first, in the order of the text.
        self.as_met = list(dict.fromkeys([*self.blanks, *range(len(self.parts))]))
        if any(self.parts[at].is_block for at in self.blanks):
            # A list of options would close the paragraph around it.
            self.pieces = [re.sub(r"<(/?)p>", r"<\1div>", piece) for piece in self.pieces]

    @cached_property
    def identity(self) -> str:
        """Two seeds have the same identity if they show the same question, in any order of options."""
        return _identity(self.question, self.scope.values)

    @cached_property
    def values(self) -> dict[str, str]:
        return {name: maths.typed(self.scope.values[name]) for name in self.scope.values.parameters}

    @cached_property
    def text_html(self) -> str:
        return "____".join(self.pieces)

    @property
    def key_html(self) -> list[str]:
        if (language := current()) not in self._keys:
            self._keys[language] = [part.key_html() for part in self.parts]
        return self._keys[language]

    @cached_property
    def explanation_html(self) -> str:
        return self.scope.render(self.question.explanation)

    def options(self, part: int = 0) -> list[tuple[str, float]]:
        """List a part's options in its author's order, with their credits."""
        kind = self.parts[part]
        return list(zip(kind.options, kind.credits, strict=True)) if isinstance(kind, WithOptions) else []

    def html(
        self, name: str, response: Response | None = None, *, required: bool = False, disabled: bool = False
    ) -> str:
        """Show the text and the inputs, which hold the response. Nothing in it gives away the key."""
        name, shown, hints = escape(name), [], self._shared_hints()
        for at, (part, field, raw) in enumerate(self._each(name, response)):
            in_blank = at in self.blanks
            called = (gettext("Blank") if in_blank else gettext("Answer")) + self._number(at)
            is_hinted = any(at in parts for parts in hints.values())
            inputs = part.html(Place(field, called, in_blank, is_hinted, required, disabled), raw)
            tag = "span" if in_blank and not part.is_block else "div"
            kind = self.question.parts[at].__struct_config__.tag
            shown.append(f'<{tag} class="part part-{kind}" data-part="{at + 1}">{inputs}</{tag}>')
        filled = "".join(shown[at] + piece for at, piece in zip(self.blanks, self.pieces[1:], strict=True))
        after = "".join(inputs for at, inputs in enumerate(shown) if at not in self.blanks)
        lines = "".join(starmap(self._hint_line, hints.items()))
        hinted = lines and f'<div class="part">{lines}</div>'
        return f'<div class="text" id="{name}-text">{self.pieces[0]}{filled}</div>{hinted}{after}'

    def _shared_hints(self) -> dict[str, list[int]]:
        """Give the hints that follow the text: those that several boxes share, and those of blanks."""
        hinted: dict[str, list[int]] = {}
        for at in self.as_met if self.blanks or len(self.parts) > 1 else ():
            if hint := self.parts[at].hint:
                hinted.setdefault(hint, []).append(at)
        return {hint: parts for hint, parts in hinted.items() if len(parts) > 1 or parts[0] in self.blanks}

    def _hint_line(self, hint: str, parts: list[int]) -> str:
        """A hint names its boxes, unless it is for all of them."""
        if parts[-1] in self.blanks:
            boxes = ngettext("Blank{numbers}: ", "Blanks{numbers}: ", len(parts))
        else:
            boxes = gettext("Answers{numbers}: ")
        named = boxes.format(numbers=",".join(map(self._number, parts))) * (len(parts) < len(self.parts))
        return f'<span class="hint">{named}{hint}</span>'

    def _number(self, at: int) -> str:
        return f" {self.as_met.index(at) + 1}" if len(self.parts) > 1 else ""

    def read(self, form: Form, name: str) -> Response:
        return [part.read(form, field) for part, field, _ in self._each(name, None)]

    def fields(self, name: str, response: Response | None) -> Fields:
        """Give what a browser would post for a response."""
        given = (
            part.fields(field, raw) for part, field, raw in self._each(name, response) if raw is not None
        )
        return {field: values for fields in given for field, values in fields.items()}

    def readings(self, response: Response | None) -> list[Reading]:
        return [Reading() if raw is None else part.reading(raw) for part, _, raw in self._each("", response)]

    def problems(self, response: Response | None) -> list[maths.Unreadable]:
        return [reading.problem for reading in self.readings(response) if reading.problem]

    def marks(self, response: Response | None) -> list[float]:
        return [0.0 if raw is None else part.mark(raw) for part, _, raw in self._each("", response)]

    def mark(self, response: Response | None) -> float:
        """Mark a response from 0 to 1. What is blank or unreadable earns nothing."""
        weights = [part.weight for part in self.question.parts]
        earned = sum(weight * mark for weight, mark in zip(weights, self.marks(response), strict=True))
        return earned / sum(weights)

    def right_response(self) -> Response:
        return [part.right() for part in self.parts]

    def wrong_response(self, which: int = 0) -> Response:
        """Make up a readable response that earns as little as it can, for a simulated student."""
        response = []
        for part in self.parts:
            marked = [(part.mark(raw), raw) for raw in part.others()]
            lowest = min(mark for mark, _ in marked)
            worst = [raw for mark, raw in marked if mark == lowest]
            response.append(worst[which % len(worst)])
        return response

    def _each(self, name: str, response: Response | None) -> Iterator[tuple[Kind, str, Raw]]:
        for at, (part, raw) in enumerate(zip(self.parts, response or [None] * len(self.parts), strict=True)):
            yield part, f"{name}-{at + 1}" if at else name, raw


def prepare(question: Question, seed: int = 0, orders: Sequence[list[int]] | None = None) -> Variant:
    """Give the variant of a seed, which is the same for ever. `orders` replaces the order of its options."""
    return variant_of(question, seed, draw(question, seed), orders)


def variant_of(
    question: Question, seed: int, values: Values, orders: Sequence[list[int]] | None = None
) -> Variant:
    orders = orders or [_order(part, f"{seed}/{at}") for at, part in enumerate(question.parts)]
    try:
        return Variant(question, seed, values, orders)
    except ForewarnError as error:
        raise values.blame(error) from error


def _identity(question: Question, values: Values) -> str:
    shown = "\0".join(terms.fill_typed(source, values) for source in texts(question))
    return hashlib.blake2b(shown.encode(), digest_size=8).hexdigest()


def _order(part: Part, label: str) -> list[int]:
    if not isinstance(part, Choice | Several | Matching):
        return []
    is_shuffled = isinstance(part, Matching) or part.shuffle
    return shuffled(label, len(part.options)) if is_shuffled else list(range(len(part.options)))


def has_blanks(question: Question) -> bool:
    """In a plain multiple-choice question, [[1]] is just text."""
    first = question.parts[0]
    return len(question.parts) > 1 or not isinstance(first, Choice) or first.menu


def _hold_blanks(question: Question, source: str) -> str:
    source = re.sub("[\ue002\ue003]|&#0*5734[67];?|&#[xX]0*[eE]00[23];?", "", source)
    if "[[" not in source or not has_blanks(question):
        return source
    spans = [span.span() for span in text.FORMULA.finditer(source)]

    def hold(blank: re.Match[str]) -> str:
        if any(start < blank.start() < end for start, end in spans):
            return blank[0]
        if not 1 <= int(blank[1]) <= len(question.parts):
            raise ForewarnError(f"There is no answer for the blank {blank[0]}.\nNumber the blanks from 1.")
        return f"\ue002{blank[1]}\ue003"

    return BLANK.sub(hold, source)


def _letters(question: Question, values: Values) -> tuple[str, ...]:
    """Find the letters that an answer may use. They come from what is shown, so they betray no key."""
    if question.variables or all(isinstance(part, Choice | Several | Matching) for part in question.parts):
        return question.variables
    found = {"x"}
    for source in texts(question):
        found |= _written_letters(source)
        for term in terms.split(source)[1] if question.parameters else ():
            found |= maths.variables(formula(term.source, values.names))
    for value in values.known.values():
        found |= maths.variables(value)
    return tuple(sorted(found - values.parameters.keys()))


@lru_cache(maxsize=4000)
def _written_letters(source: str) -> frozenset[str]:
    """Find the letters in a text's formulas, and those that stand alone among its words."""
    bare = " x ".join(terms.split(source)[0]).replace("$ x ", "$x").replace(" x $", "x$")
    formulas = " ".join(span[0] for span in text.FORMULA.finditer(bare) if not span["code"])
    greek = set(re.findall(r"\\(alpha|beta|gamma|theta|lambda|mu|phi|omega)\b", formulas))
    symbols = re.sub(r"\\(?:begin|end|text|operatorname)\{[^{}]*\}|\\[A-Za-z]+", " ", formulas)
    alone = set(re.findall(r"(?<![\w'’\\])[a-z](?![\w'’])", bare)) & _USUAL_LETTERS
    return frozenset(greek | alone | set(re.findall("[A-Za-z]", symbols)) - set("deiC"))
