"""A variant with its key, and perhaps a student's response, for `bank/marked.html`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from forewarn.language import gettext, gettext_noop
from forewarn.questions import Response, Variant, is_blank, model
from forewarn.questions.kinds.options import numeral
from forewarn.questions.kinds.typed import TypedKind


@dataclass(frozen=True)
class Option:
    numeral: str
    html: str
    credit: float
    is_right: bool
    chosen: bool


@dataclass(frozen=True)
class Part:
    """A part lists its `options` as they were shown, or else has a `reading` of what was `typed`.

    `keys` are all the typed answers that its key names, with their credits.
    """

    label: str
    share: float
    credit: float
    options: list[Option]
    typed: str
    reading: str
    problem: str
    key: str
    keys: list[tuple[str, model.Key]]


def is_right(part: model.Part, credit: float) -> bool:
    """Say whether an option with this credit is one that a student should pick."""
    return credit > 0 if isinstance(part, model.Several) else credit == 1


@dataclass(frozen=True)
class Marked:
    variant: Variant
    response: Response | None = None
    voided: bool = False

    @cached_property
    def credit(self) -> float:
        return self.variant.mark(self.response)

    @property
    def verdict(self) -> str:
        if self.voided:
            return gettext_noop("Not counted")
        if is_blank(self.response):
            return gettext_noop("Not answered") if self.response is None else gettext_noop("Did not know")
        return {1.0: gettext_noop("Right"), 0.0: gettext_noop("Wrong")}.get(
            self.credit, gettext_noop("Partly right")
        )

    @property
    def parts(self) -> Iterator[Part]:
        variant, written = self.variant, self.variant.question.parts
        marks, readings = variant.marks(self.response), variant.readings(self.response)
        for number, at in enumerate(variant.as_met, start=1):
            part, kind = written[at], variant.parts[at]
            raw = self.response[at] if self.response else None
            given = raw if isinstance(raw, list) else [] if raw is None else [raw]
            listed = []
            if isinstance(part, model.Choice | model.Several):
                for place, option in enumerate(kind.order):
                    html, credit = variant.options(at)[option]
                    letter = part.numbering and numeral(place, part.numbering)
                    listed.append(Option(letter, html, credit, is_right(part, credit), option in given))
            noun = gettext("Blank") if at in variant.blanks else gettext("Answer")
            called = f"{noun} {number}" if len(written) > 1 else ""
            yield Part(
                label=kind.label or called,
                share=part.weight / sum(each.weight for each in written),
                credit=marks[at],
                options=listed,
                typed=", ".join(given) if kind.is_maths else "",
                reading=readings[at].html,
                problem=str(readings[at].problem or ""),
                key=variant.key_html[at],
                keys=[(kind.show(value), key) for key, value in kind.keys]
                if isinstance(kind, TypedKind)
                else [],
            )
