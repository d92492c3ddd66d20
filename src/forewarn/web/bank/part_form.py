"""The editor's fields for one part of a question. It has every kind's, and the page shows one kind's."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from django import forms
from msgspec.structs import fields

from forewarn.errors import ForewarnError
from forewarn.questions import maths, model
from forewarn.questions.formats.plain import SETTINGS

KINDS: dict[Any, Any] = {kind.__struct_config__.tag: kind for kind in get_args(model.Part)}
_NAMES = {
    "choice": "Multiple choice",
    "several": "Several to tick",
    "matching": "Matching",
    "number": "A number",
    "expression": "An expression",
    "grid": "A vector or matrix",
    "roots": "A list of roots",
    "text": "A word or two",
}
# Each kind of row has its fields, the first of which says that it is in use, and is offered so many times.
_ROWS = {
    "options": (("option", "right", "share", "option_when"), 4),
    "pairs": (("match", "prompt"), 4),
    "keys": (("key", "credit", "within", "key_when"), 2),
}
_MOST_ROWS = 500
# A new answer starts with this form, so that 2^5 does not answer "Work out 2^5".
USUAL_FORM = "usual"


def _line(label: str, help_text: str = "") -> forms.CharField:
    return forms.CharField(label=label, required=False, help_text=help_text)


def _lines(label: str) -> forms.CharField:
    return forms.CharField(label=label, required=False, widget=forms.Textarea({"rows": 1}))


def _tick(label: str) -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False)


def _menu(label: str, choices: Mapping[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=dict(choices))


def _per_cent(label: str) -> forms.FloatField:
    return forms.FloatField(label=label, required=False, min_value=-100, max_value=100)


def _row(n: int) -> dict[str, forms.Field]:
    return {
        "option": _lines(f"Option {n}"),
        "right": _tick("Right"),
        "share": _per_cent("Part mark, %"),
        "option_when": _line("Only if"),
        "prompt": _lines(f"Item {n}"),
        "match": _lines(f"Match {n}"),
        "key": _line("Right answer" if n == 1 else f"Other answer {n - 1}"),
        "credit": _per_cent("Mark, %"),
        "within": _line("Within"),
        "key_when": _line("Only if"),
    }


def initial_of(part: model.Part) -> dict[str, Any]:
    """Give a part as the values of its fields."""
    values: dict[str, Any] = {"kind": part.__struct_config__.tag}
    for name in set(part.__struct_fields__) & set(PartForm.base_fields):
        value = getattr(part, name)
        values[name] = SETTINGS[name][1](value) if isinstance(value, tuple) else value
    rows: list[tuple[object, ...]]
    if isinstance(part, model.Choice | model.Several):
        names = _ROWS["options"][0]
        rows = [(o.text, o.credit == 1, _share(o.credit, 0, 1), o.when) for o in part.options]
    elif isinstance(part, model.Matching):
        names = _ROWS["pairs"][0]
        rows = [(part.options[right], prompt) for prompt, right in zip(part.prompts, part.key, strict=True)]
        rows += [(option, "") for place, option in enumerate(part.options) if place not in part.key]
    else:
        names = _ROWS["keys"][0]
        rows = [(key.value, _share(key.credit, 1), _within(key), key.when) for key in part.keys]
    return values | {
        f"{name}{n}": v for n, row in enumerate(rows) for name, v in zip(names, row, strict=True)
    }


def _share(credit: float, *unsaid: float) -> str:
    return "" if credit in unsaid else f"{credit * 100:.12g}"


def _within(key: model.Key) -> str:
    return "" if not key.tolerance else f"{key.tolerance * 100:.12g}%" if key.relative else str(key.tolerance)


class PartForm(forms.Form):
    kind = _menu("Kind of answer", _NAMES)
    shuffle = _tick("Shuffle the options")
    antiderivative = _tick("An antiderivative: right up to a constant")
    any_multiple = _tick("Any multiple but zero is right too")
    repeats = _tick("A repeated root must be given again")
    match_case = _tick("Capital letters count")
    form = _menu(
        "Required form",
        {
            USUAL_FORM: "Numbers worked out, expressions in any form",
            "": "Any, even the question typed back",
            **{name: words.capitalize() for name, words in maths.FORMS.items()},
        },
    )
    scoring = _menu(
        "Marking",
        {
            "all": "All or nothing",
            "each": "A share for each right tick, less one for each wrong one",
            "sum": "The sum of the part marks",
        },
    )
    label = _line("Label", "It stands before the box, such as $f'(x) =$.")
    weight = forms.FloatField(required=False, min_value=0, help_text="This part's share, beside the others'.")
    numbering = _menu("Numbering", {"": "None", **{first: f"{first}." for first in "aA1iI"}})
    menu = _tick("Show the options as a menu")
    wildcards = _tick("A * in an answer stands for anything")
    domain = _line("Compare only where", "Such as x > 0, or 0 < t < 1.")
    places = forms.IntegerField(label="Show the key to decimal places", required=False, min_value=0)
    figures = forms.IntegerField(label="Or to significant figures", required=False, min_value=1)
    units = _line("Units that may be typed", "Such as m = 1, cm = 100.")

    def __init__(self, data: Any, initial: dict[str, Any], place: int, spare: int) -> None:
        super().__init__(data, initial=initial, prefix=f"p{place + 1}" if place else None)
        if place:
            self.fields["kind"].choices = {**_NAMES, "none": "None: remove this part"}  # type: ignore[attr-defined]
        self.sizes, given = (
            {},
            {self.add_prefix(name): v for name, v in initial.items()} if data is None else data,
        )
        for rows, (names, least) in _ROWS.items():
            named = (
                re.fullmatch(self.add_prefix(rf"(?:{'|'.join(names)})(\d{{1,3}})"), n)
                for n in given
                if given[n]
            )
            used = max((int(found[1]) + 1 for found in named if found), default=0)
            self.sizes[rows] = min(max(least, used + spare), _MOST_ROWS)
        for n in range(max(self.sizes.values())):
            made = _row(n + 1)
            for names in (names for rows, (names, _) in _ROWS.items() if n < self.sizes[rows]):
                self.fields.update({f"{name}{n}": made[name] for name in names})

    def rows(self) -> dict[str, list[list[forms.BoundField]]]:
        return {
            rows: [[self[f"{name}{n}"] for name in names] for n in range(self.sizes[rows])]
            for rows, (names, _) in _ROWS.items()
        }

    def settings(self) -> Iterator[tuple[forms.BoundField, str, bool]]:
        """Give each setting's field, the kinds that have it, and whether it is seldom needed."""
        names = list(self.base_fields)[1:]
        for name in names:
            kinds = " ".join(tag for tag, kind in KINDS.items() if name in kind.__struct_fields__)
            yield self[name], kinds, names.index(name) >= names.index("label")

    def part(self, old: model.Part | None) -> model.Part | None:
        """Give the part that a valid form describes. `old` is the part that is being edited."""
        given = self.cleaned_data
        if not (kind := KINDS.get(given["kind"] or "choice")):
            return None
        values = {f.name: given[f.name] for f in fields(kind) if given.get(f.name) not in (None, "")}
        values |= {name: SETTINGS[name][0](values[name]) for name in ("domain", "units") if name in values}
        if values.get("form") == USUAL_FORM:
            values["form"] = "" if kind is model.Expression else "evaluated"
        if kind in (model.Choice, model.Several):
            values["options"] = tuple(
                model.Option(text, 1.0 if right else (share or float(bool(when)) * 100) / 100, when)
                for text, right, share, when in self._used("options")
            )
        elif kind is model.Matching:
            # Stored answers name an option by its place, so a corrected key must keep the places.
            pairs, before = self._used("pairs"), old.options if isinstance(old, model.Matching) else ()
            wanted = [option for option, _ in pairs]
            options = tuple(option for option in dict.fromkeys([*before, *wanted]) if option in wanted)
            values |= {"options": options, "prompts": tuple(prompt for _, prompt in pairs if prompt)}
            values["key"] = tuple(options.index(option) for option, prompt in pairs if prompt)
        else:
            values["keys"] = tuple(_key(*row) for row in self._used("keys"))
            if not values["keys"]:
                raise ForewarnError("Give the right answer.")
        made: model.Part = kind(**values)
        return made

    def _used(self, rows: str) -> list[list[Any]]:
        found = [
            [self.cleaned_data[f"{name}{n}"] for name in _ROWS[rows][0]] for n in range(self.sizes[rows])
        ]
        if rows == "pairs" and any(prompt and not option for option, prompt in found):
            raise ForewarnError("Each item needs its match.")
        return [[unix(v) if isinstance(v, str) else v for v in row] for row in found if row[0]]


def unix(text: str) -> str:
    return text.replace("\r\n", "\n")


def _key(value: str, credit: float | None, within: str, when: str) -> model.Key:
    is_relative = within.endswith("%")
    tolerance = SETTINGS["weight"][0](within.strip("±% ") or "0") / (100 if is_relative else 1)
    return model.Key(value, 1.0 if credit is None else credit / 100, tolerance, is_relative, when)
