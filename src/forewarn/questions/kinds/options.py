"""What the kinds with options share. A form names an option by its place as shown, which hides the key."""

import re
from collections.abc import Sequence
from html import escape
from itertools import combinations

from forewarn.errors import ForewarnError
from forewarn.language import gettext
from forewarn.questions import maths, terms, text
from forewarn.questions.kinds.base import Form, Kind, Place, Scope, is_empty
from forewarn.questions.kinds.spoken import labelled, named
from forewarn.questions.model import BasePart, Option

MAX_OPTIONS = 40
NUMBERINGS = ("", "a", "A", "1", "i", "I")
_ROMAN = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_DELIMITER = re.compile(r"\$|\\[][()]|\s|</?p>")


def numeral(place: int, numbering: str) -> str:
    if numbering == "1":
        return str(place + 1)
    tens, ones = divmod(place + 1, 10)
    small = "x" * tens + _ROMAN[ones] if numbering in "iI" else chr(97 + place % 26) * (place // 26 + 1)
    return small.upper() if numbering.isupper() else small


class WithOptions(Kind):
    def __init__(self, part: BasePart, scope: Scope, sources: Sequence[str], order: list[int]) -> None:
        super().__init__(part, scope)
        self.sources, self.order = sources, order
        self.options = [scope.render(source) for source in sources]
        self.credits = [0.0] * len(sources)

    def credits_of(self, options: Sequence[Option]) -> list[float]:
        return [float(each.credit) if self.scope.values.meet(each.when) else 0.0 for each in options]

    def picked(self, form: Form, field: str) -> list[int]:
        places = {str(place): option for place, option in enumerate(self.order)}
        return [places[value] for value in form.get(field, ()) if value in places]

    def posted(self, options: Sequence[int | None]) -> list[str]:
        return [str(self.order.index(option)) for option in options if option is not None]

    def plain_options(self) -> list[str] | None:
        """Give the options as the bare words that a menu can hold, or None if that would lose anything."""
        if any(re.search(r"<(?!/?(p|span|br)\b)", option) for option in self.options):
            return None
        return [escape(text.plain(option, "html")) for option in self.options]

    def boxes(self, place: Place, kind: str, ticked: Sequence[int], numbering: str) -> str:
        state = "" if kind == "checkbox" and not place.disabled else place.state
        numerals = [f"{numeral(at, numbering)}. " if numbering else "" for at in range(len(self.order))]
        rows = "".join(
            f'<label class="option"><input type="{kind}" name="{place.field}" value="{at}"'
            f"{' checked' if option in ticked else ''}{state}{named(numerals[at] + self.options[option])}>"
            + (f'<span class="numeral">{numerals[at]}</span>' if numbering else "")
            + f'<div class="text">{self.options[option]}</div></label>'
            for at, option in enumerate(self.order)
        )
        return self.group(place, rows)

    def group(self, place: Place, inputs: str) -> str:
        if not self.label:
            return f'<div role="group" aria-label="{place.called}">{inputs}</div>'
        label = f'<div class="label" id="{place.field}-label">{self.label}</div>'
        return f'<div role="group"{labelled(place.field, self.label)}>{label}{inputs}</div>'

    def menu(self, field: str, attributes: str, words: Sequence[str], chosen: int | None) -> str:
        entries = "".join(
            f'<option value="{at}"{" selected" if option == chosen else ""}>{words[option]}</option>'
            for at, option in enumerate(self.order)
        )
        prompt = gettext("Choose…")
        return (
            f'<select name="{field}" id="{field}"{attributes}>'
            f'<option value="">{prompt}</option>{entries}</select>'
        )

    def check(self) -> None:
        if not 2 <= len(self.options) <= MAX_OPTIONS:
            raise ForewarnError(f"It needs from 2 to {MAX_OPTIONS} options.")
        if any(map(is_empty, self.options)):
            raise ForewarnError("The question or one of its options is empty.")
        spellings = [self._spellings(option) for option in range(len(self.options))]
        for one, other in combinations(range(len(self.options)), 2):
            if self._coincide(one, other, spellings):
                remedy = ", or add a condition that keeps them apart" if self.scope.values.parameters else ""
                raise ForewarnError(f"Options {one + 1} and {other + 1} are the same.\nChange one{remedy}.")

    def _spellings(self, option: int) -> tuple[str, str]:
        """Give an option as it reads, and with its terms known only by their values."""
        source, values = self.sources[option], self.scope.values
        pieces, found = terms.split(source) if values.parameters else ((source,), ())
        valued = (
            terms.as_typed(t, values) if t.style else maths.fingerprint(values.of(t.source)) for t in found
        )
        typed = terms.fill_typed(source, values)
        return _DELIMITER.sub("", typed), _DELIMITER.sub("", "\0".join([*pieces, *valued]))

    def _coincide(self, one: int, other: int, spellings: list[tuple[str, str]]) -> bool:
        values, sources = self.scope.values, (self.sources[one], self.sources[other])
        if not values.parameters or "@{" not in "".join(sources):
            # A wrong option that its author wrote twice misleads nobody.
            return self.options[one] == self.options[other] and self.credits[one] != self.credits[other]
        if spellings[one][0] == spellings[other][0]:
            return True
        # Values that agree to a fingerprint's nine digits may still differ.
        these, those = (terms.split(source)[1] for source in sources)
        return spellings[one][1] == spellings[other][1] and all(
            this.style or maths.equivalent(values.of(this.source), values.of(that.source))
            for this, that in zip(these, those, strict=True)
        )
