"""Any number of options, as tick boxes."""

from forewarn.errors import ForewarnError
from forewarn.language import gettext
from forewarn.questions.kinds.base import Fields, Form, Place, Reading, Scope
from forewarn.questions.kinds.options import WithOptions
from forewarn.questions.model import Several


class SeveralKind(WithOptions):
    is_block = True

    def __init__(self, part: Several, scope: Scope, order: list[int]) -> None:
        super().__init__(part, scope, [option.text for option in part.options], order)
        self.part = part
        self.credits = self.credits_of(part.options)
        self.guess = 1 / max(2 ** len(self.options) - 1, 1)

    def html(self, place: Place, raw: list[int] | None) -> str:
        hint = '<span class="hint">' + gettext("Tick all that apply.") + "</span>"
        return hint + self.boxes(place, "checkbox", raw or [], self.part.numbering)

    def read(self, form: Form, field: str) -> list[int] | None:
        return sorted(set(self.picked(form, field))) or None

    def fields(self, field: str, raw: list[int]) -> Fields:
        return {field: self.posted(raw)}

    def reading(self, raw: list[int]) -> Reading:
        return Reading("<ul>" + "".join(f"<li>{self.options[option]}</li>" for option in raw) + "</ul>")

    def mark(self, raw: list[int]) -> float:
        right, ticked = set(self.right()), set(raw)
        if self.part.scoring == "all":
            return float(ticked == right)
        if self.part.scoring == "each":
            return max(len(ticked & right) - len(ticked - right), 0) / max(len(right), 1)
        total = sum(self.credits[option] for option in ticked)
        # Thirds come from files as 0.333 or 0.33333.
        return 1.0 if total > 0.995 else max(total, 0.0)

    def right(self) -> list[int]:
        return [option for option, credit in enumerate(self.credits) if credit > 0]

    def others(self) -> list[list[int]]:
        return [[option] for option in range(len(self.options))]

    def check(self) -> None:
        super().check()
        if not self.right():
            raise ForewarnError("No option is marked as right.")
        if self.mark(self.right()) < 1:
            raise ForewarnError("The credits of its right options add up to less than 100%.")
