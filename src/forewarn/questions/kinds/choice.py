"""One option out of several, as radio buttons or a menu."""

from forewarn.errors import ForewarnError
from forewarn.language import gettext
from forewarn.questions.kinds.base import Fields, Form, Place, Reading, Scope
from forewarn.questions.kinds.options import WithOptions
from forewarn.questions.kinds.spoken import named
from forewarn.questions.model import Choice


class ChoiceKind(WithOptions):
    def __init__(self, part: Choice, scope: Scope, order: list[int]) -> None:
        super().__init__(part, scope, [option.text for option in part.options], order)
        self.numbering = part.numbering
        self.credits = self.credits_of(part.options)
        self.words = self.plain_options() if part.menu else None
        self.is_block = self.words is None
        self.guess = self.credits.count(1) / max(len(self.credits), 1)

    def html(self, place: Place, raw: int | None) -> str:
        if self.words is None:
            return self.boxes(place, "radio", [] if raw is None else [raw], self.numbering)
        label = f'<label for="{place.field}">{self.label}</label> ' if self.label else ""
        called = named(self.label) if label else f' aria-label="{place.called}"'
        return label + self.menu(place.field, called + place.state, self.words, raw)

    def read(self, form: Form, field: str) -> int | None:
        return next(reversed(self.picked(form, field)), None)

    def fields(self, field: str, raw: int) -> Fields:
        return {field: self.posted([raw])}

    def reading(self, raw: int) -> Reading:
        return Reading(self.options[raw])

    def mark(self, raw: int) -> float:
        return max(self.credits[raw], 0.0)

    def right(self) -> int:
        return self.credits.index(max(self.credits))

    def others(self) -> list[int]:
        return list(range(len(self.options)))

    def key_html(self) -> str:
        right = [option for option, credit in zip(self.options, self.credits, strict=True) if credit == 1]
        return gettext(" or ").join(right)

    def check(self) -> None:
        super().check()
        if 1 not in self.credits:
            raise ForewarnError("No option is marked as right.")
