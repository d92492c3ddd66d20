"""Questions as plain text that a teacher can read and edit. docs/reference/questions.md describes it."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from msgspec.structs import fields

from forewarn.errors import ForewarnError
from forewarn.questions import maths, model
from forewarn.questions.formats.draft import Unsupported
from forewarn.questions.model import Derived, Draft, Key, OneOf, Option, Parameter, Part, Question, Range

KINDS: dict[str, type[Part]] = {
    "choice": model.Choice,
    "several": model.Several,
    "matching": model.Matching,
    "text": model.Text,
    "number": model.Number,
    "expression": model.Expression,
    "antiderivative": model.Expression,
    "vector": model.Grid,
    "matrix": model.Grid,
    "roots": model.Roots,
}

_HEADING = re.compile(r"\s*(##?)(?!#)\s*(.*)")
_KEYWORD = re.compile(r"([A-Za-z]+(?: [A-Za-z]+)?)\s*:\s*(.*)")
_LET = re.compile(r"let\s+(\w+(?:\s*,\s*\w+)*)\s*=\s*([^$@]*)", re.IGNORECASE)
_WHERE = re.compile(r"where\s+([^$@]*)", re.IGNORECASE)
_RANGE = re.compile(
    r"(?:(?P<rows>\d)\s*(?:[x×]\s*(?P<columns>\d)\s+matrix|[- ]\s*vector)\s+of\s+)?"
    r"(?P<low>.+?)\s*(?:\.{2,3}|…)\s*(?P<high>.+?)(?:\s+step\s+(?P<step>.+?))?(?:\s+except\s+(?P<excluded>.+))?",
    re.IGNORECASE,
)
_NUMBER = r"[-+]?\d*[.,]?\d+(?:e[-+]?\d{1,3})?"
_CREDIT = re.compile(
    rf"\[\s*(?:(?P<tick>x)|(?P<share>{_NUMBER})\s*%)?\s*(?:if\s+(?P<when>(?:[^][]|\[(?:[^][]|\[[^][]*\])*\])+))?\]\s*",
    re.IGNORECASE,
)
_WITHIN = re.compile(rf"\s+within\s+({_NUMBER})\s*(%?)$", re.IGNORECASE)
_ARROW = re.compile(r"(?:^|\s)(?:->|→)\s")


def _items(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in maths.at_commas(text) if item.strip())


def _number(text: str, per: int = 1) -> float:
    if not re.fullmatch(_NUMBER, text.strip(), re.IGNORECASE) or len(text) > 40:
        raise ForewarnError(f"“{text}” is not a number.\nWrite one such as 2 or 0.5.")
    return float(Decimal(text.replace(",", ".")) / per)


def _figure(number: float, per: int = 1) -> str:
    return f"{(Decimal(repr(number)) * per).normalize():f}"


def _among(*words: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text.lower() not in words:
            raise ForewarnError(f"“{text}” is not understood here.\nWrite one of: {', '.join(words)}.")
        return text.lower()

    return read


def _yes(text: str) -> bool:
    return _among("yes", "no", "true", "false")(text) in ("yes", "true")


def _digits(text: str) -> int:
    return int(_among(*map(str, range(16)))(text))


def _domain(text: str) -> tuple[tuple[str, str, str], ...]:
    limits = []
    for item in _items(text):
        sides = [side.strip() for side in re.split("[<>]=?|[≤≥]", item)]
        if len(sides) == 2:
            # The variable comes first, as in x > a, unless that side is plainly a number, as in 0 < x.
            sides.insert(0 if sides[0].isidentifier() else 2, "")
        sides = sides[::-1] if re.search("[>≥]", item) else sides
        if len(sides) != 3 or not sides[1].isidentifier() or not (sides[0] or sides[2]):
            raise ForewarnError(f"“{item}” is not a domain.\nWrite it as x > 0, x < 1 or 0 < x < 1.")
        limits.append((sides[1], sides[0], sides[2]))
    return tuple(limits)


def _domain_text(limits: Iterable[tuple[str, str, str]]) -> str:
    def written(name: str, low: str, high: str) -> str:
        if not low:
            return f"{name} < {high or 'oo'}"
        return f"{low} < {name} < {high}" if high else f"{name} > {low}"

    return ", ".join(written(*limit) for limit in limits)


def _units(text: str) -> tuple[tuple[str, float], ...]:
    pairs = (item.partition("=") for item in _items(text))
    return tuple((name.strip(), _number(count or "1")) for name, _, count in pairs)


_FLAG = _yes, lambda value: "yes" if value else "no"
# A part's settings, by their fields' names, each with its reader and its writer.
SETTINGS: dict[str, tuple[Callable[[str], Any], Callable[[Any], str]]] = {
    "label": (str, str),
    "weight": (_number, _figure),
    "form": (lambda text: "-".join(text.lower().split()), str),
    "domain": (_domain, _domain_text),
    "places": (_digits, str),
    "figures": (_digits, str),
    "units": (_units, lambda units: ", ".join(f"{name} = {_figure(count)}" for name, count in units)),
    "numbering": (str, str),
    "scoring": (_among("all", "each", "sum"), str),
    **dict.fromkeys(("shuffle", "menu", "match_case", "wildcards", "any_multiple", "repeats"), _FLAG),
}
KEYWORDS = [*KINDS, *(name.replace("_", " ") for name in SETTINGS), "also", "worked"]
KEYWORDS += ["level", "variables", "markup"]


def _parameter(names: tuple[str, ...], text: str) -> Parameter:
    if listed := re.match(r"one\s+of\b:?", text, re.IGNORECASE):
        items = _items(text[listed.end() :])
        rows = tuple((item,) if len(names) == 1 else _items(item[1:-1]) for item in items)
        if {len(row) for row in rows} == {len(names)}:
            return OneOf(names, rows)
    if listed or len(names) > 1:
        raise ForewarnError(
            "Each choice needs a value for each name.\n"
            "Write “let a = one of 2, 5” or “let a, b = one of (3, 4), (5, 12)”."
        )
    if span := _RANGE.fullmatch(text):
        shape = tuple(int(side) for side in span.group("rows", "columns") if side)
        excluded = _items(span["excluded"] or "")
        return Range(names[0], span["low"], span["high"], span["step"] or "1", excluded, shape)
    return Derived(names[0], text)


@dataclass
class _PartLines:
    """`entries` are the keys, options or pairs. Each is a list of lines, as is the label."""

    kind: str
    entries: list[list[str]] = field(default_factory=list)
    label: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)

    def part(self) -> Part:
        kind: Any = KINDS[self.kind]
        entries = ["\n".join(lines).strip() for lines in self.entries]
        settings = {**self.settings, "label": "\n".join(self.label).strip()}
        if self.kind == "antiderivative":
            settings["antiderivative"] = True
        content: tuple[object, ...]
        if kind is model.Matching:
            pairs = [[side.strip() for side in _ARROW.split(entry, maxsplit=1)] for entry in entries]
            options = tuple(dict.fromkeys(option for _, option in pairs))
            asked = [(prompt, options.index(option)) for prompt, option in pairs if prompt]
            content = tuple(prompt for prompt, _ in asked), options, tuple(place for _, place in asked)
        else:
            content = (tuple(map(_option if kind in (model.Choice, model.Several) else self._key, entries)),)
        part: Part = kind(*content, **settings)
        return part

    def _key(self, text: str) -> Key:
        credit, when = 1.0, ""
        if (tag := _CREDIT.match(text)) and (tag["share"] or tag["when"]):
            credit, when, text = _number(tag["share"] or "100", 100), tag["when"] or "", text[tag.end() :]
        if self.kind != "text" and (within := _WITHIN.search(text)):
            tolerance = _number(within[1], 100 if within[2] else 1)
            return Key(text[: within.start()], credit, tolerance, bool(within[2]), when.strip())
        return Key(text, credit, when=when.strip())


def _option(text: str) -> Option:
    tag = _CREDIT.match(text)
    assert tag
    credit = _number(tag["share"], 100) if tag["share"] else float(bool(tag["tick"] or tag["when"]))
    return Option(text[tag.end() :], credit, (tag["when"] or "").strip())


class _Reader:
    """It takes the lines of one question in turn. `open` is the text that a further line would continue."""

    def __init__(self, lines: list[str]) -> None:
        # "Let x = 3" is a sentence, unless the question shows parameters and has no other way to get them.
        has_terms = any("@{" in line for line in lines)
        self.lets_in_capitals = has_terms and not any(line.lstrip().startswith("let ") for line in lines)
        self.text: list[str] = []
        self.worked: list[str] = []
        self.open = self.text
        self.parameters: list[Parameter] = []
        self.conditions: list[str] = []
        self.parts: list[_PartLines] = []
        self.settings: dict[str, Any] = {}
        self.level: int | None = None

    def take(self, line: str) -> None:
        bare = line.strip()
        in_prose = self.open is self.text or self.open is self.worked
        if bare.startswith("//") or not (bare or in_prose):
            return
        keyword = _KEYWORD.fullmatch(line.lstrip())
        if bare.startswith(":"):
            self.open.append(line.lstrip()[1:].removeprefix(" "))
        elif keyword and (keyword[1] if self.open is self.worked else keyword[1].lower()) in KEYWORDS:
            self._keyword(keyword[1].lower(), keyword[2])
        elif self.open is not self.worked and self._parameters(bare):
            pass
        elif in_prose:
            self.open.append(line.rstrip())
        else:
            self._entry(line.lstrip(), keyword[1].lower() if keyword else "")

    def _parameters(self, line: str) -> bool:
        """Take a line that draws or limits a parameter. "Let x = 3." and "Where is it?" are sentences."""
        is_sentence = line.endswith((".", "?", ",", ":"))
        if (let := _LET.fullmatch(line)) and (line[0] == "l" or self.lets_in_capitals) and not is_sentence:
            self.parameters.append(_parameter(_items(let[1]), let[2].strip()))
            return True
        where = _WHERE.fullmatch(line)
        if where and self.parameters and not is_sentence and re.search("[=<>≠≤≥]", line):
            self.conditions.append(where[1].strip())
            return True
        if where and self.parameters and line[0] == "w" and not "".join(self.text):
            raise ForewarnError("This condition cannot be read.\nWrite a comparison, as in “where a != b”.")
        if re.match(r"let\s+\w+\s+(in|from|be|:=)\s.*\.\.", line, re.IGNORECASE):
            raise ForewarnError("This parameter cannot be read.\nWrite it as “let a = 2..9”.")
        return False

    def _keyword(self, word: str, value: str) -> None:
        if word in KINDS:
            self.parts.append(_PartLines(word))
            self.open = []
            if word not in ("choice", "several", "matching"):
                self._keyword("also", value)
            elif value:
                raise ForewarnError(f"Nothing may follow “{word}:”.\nPut each option on a line of its own.")
        elif word == "worked":
            self.open = self.worked
            self.worked.append(value)
        elif word == "level":
            self.level = int(_among(*"12345")(value.strip()))
        elif word == "variables":
            self.settings[word] = tuple(value.replace(",", " ").split())
        elif word == "markup":
            self.settings[word] = _among("markdown", "html")(value.strip())
        elif not self.parts:
            raise ForewarnError(
                f"“{word}:” comes before any answer.\n"
                "Move it below its answer. If it is part of the question's text, put a colon before it."
            )
        else:
            self._setting(self.parts[-1], word, value)

    def _setting(self, part: _PartLines, word: str, value: str) -> None:
        name = "keys" if word == "also" else word.replace(" ", "_")
        if name not in KINDS[part.kind].__struct_fields__:
            raise ForewarnError(f"“{word}:” does not go with “{part.kind}:”.\nRemove the line.")
        if not value:
            raise ForewarnError("Nothing follows the colon.\nPut the answer or the setting on the same line.")
        self.open = [value]
        if word == "also":
            part.entries.append(self.open)
        elif word == "label":
            part.label = self.open
        else:
            part.settings[name] = SETTINGS[name][0](value.strip())

    def _entry(self, line: str, word: str) -> None:
        part = self.parts[-1]
        if part.kind in ("choice", "several"):
            fits, remedy = _CREDIT.match(line), "Start a right option with [x], and a wrong one with [ ]."
        elif part.kind == "matching":
            fits, remedy = _ARROW.search(line), "Write each pair as “question -> answer”."
        else:
            fits, remedy = None, "Put the question's text above its answer, and “worked:” before a solution."
        if not fits:
            near = difflib.get_close_matches(word, KEYWORDS, 1)
            remedy = f"Did you mean “{near[0]}:”?" if near else remedy
            raise ForewarnError(f"“{line[:60]}” is not understood.\n{remedy}")
        self.open = [line]
        part.entries.append(self.open)

    def question(self) -> Question:
        if not self.parts:
            raise ForewarnError(
                "The question has no answer.\nAdd a line such as “number: 12”, “expression: 2x” or “choice:”."
            )
        return Question(
            text="\n".join(self.text).strip(),
            parts=tuple(part.part() for part in self.parts),
            explanation="\n".join(self.worked).strip(),
            parameters=tuple(self.parameters),
            conditions=tuple(self.conditions),
            **self.settings,
        )


class _Fault(ForewarnError):
    def __init__(self, line: int, cause: ForewarnError) -> None:
        super().__init__(f"Line {line}: {cause}")
        self.line, self.cause = line, cause


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text.lstrip("\ufeff"))


def _read(lines: list[str], first: int) -> tuple[Question, int | None]:
    reader = _Reader(lines)
    for number, line in enumerate(lines, first):
        try:
            reader.take(line)
        except ForewarnError as error:
            raise _Fault(number, error) from error
    try:
        return reader.question(), reader.level
    except ForewarnError as error:
        raise _Fault(max(first - 1, 1), error) from error


def read_question(text: str) -> Question:
    """Read one question without its heading, or raise `ForewarnError` with the line at fault."""
    return _read(_lines(text), 1)[0]


def read_plain(name: str, text: str) -> Iterator[Draft | Unsupported]:
    """Read a file's questions, which are not yet checked. One that cannot be read does not stop the rest."""
    lines = _lines(text)
    headings = [(at, found) for at, line in enumerate(lines) if (found := _HEADING.fullmatch(line))]
    starts = [(-1, "#", ""), *((at, found[1], found[2].strip()) for at, found in headings)]
    unit = ""
    for (at, marks, title), end in zip(starts, [*(at for at, _ in headings), len(lines)], strict=True):
        body = lines[at + 1 : end]
        if marks == "#":
            unit, title = title, ""
            # Words under a unit's heading are a note, unless they are a question that lacks its own.
            if not any((word := _KEYWORD.match(line.strip())) and word[1].lower() in KINDS for line in body):
                continue
        try:
            question, level = _read(body, at + 2)
            yield Draft(question, title, unit, level, f"line {max(at + 1, 1)}")
        except _Fault as fault:
            yield Unsupported(f"line {fault.line}", title, f"{name}, line {fault.line}: {fault.cause}", unit)


def write_plain(drafts: Iterable[Draft]) -> str:
    blocks, unit = [], ""
    for draft in drafts:
        if draft.unit != unit:
            unit = draft.unit
            blocks.append(f"# {' '.join(unit.split())}\n")
        level = f"level: {draft.level}\n" if draft.level else ""
        blocks.append(f"## {' '.join(draft.title.split())}\n{level}{write_question(draft.question)}")
    return "\n".join(blocks)


def write_question(question: Question) -> str:
    lines = ["markup: html"] if question.markup == "html" else []
    lines += [f"variables: {', '.join(question.variables)}"] if question.variables else []
    lines += map(_parameter_line, question.parameters)
    lines += (f"where {condition}" for condition in question.conditions)
    lines += map(_prose, _lines(question.text))
    for part in question.parts:
        lines += ("\n: ".join(_lines(line)) for line in _part_lines(part))
    if question.explanation:
        first, *rest = _lines(question.explanation)
        lines += [f"worked: {first}", *map(_prose, rest)]
    return "\n".join(lines) + "\n"


def _prose(line: str) -> str:
    """Put a colon before a line of text that would be read as something else."""
    bare = line.strip()
    keyword = _KEYWORD.match(bare)
    is_special = re.match(r"[:#]|//|(let|where)\s[^$@]*$", bare, re.IGNORECASE) or line != line.rstrip()
    return f": {line}" if is_special or (keyword and keyword[1].lower() in KEYWORDS) else line


def _parameter_line(parameter: Parameter) -> str:
    if isinstance(parameter, Derived):
        return f"let {parameter.name} = {parameter.formula}"
    if isinstance(parameter, OneOf):
        rows = (row[0] if len(row) == 1 else f"({', '.join(row)})" for row in parameter.rows)
        return f"let {', '.join(parameter.names)} = one of {', '.join(rows)}"
    shape = ("", "{}-vector of ", "{}x{} matrix of ")[len(parameter.shape)].format(*parameter.shape)
    step = f" step {parameter.step}" if parameter.step != "1" else ""
    excluded = f" except {', '.join(parameter.excluded)}" if parameter.excluded else ""
    return f"let {parameter.name} = {shape}{parameter.low}..{parameter.high}{step}{excluded}"


def _tag(credit: float, when: str) -> str:
    share = "" if credit == 1 and when else f"{_figure(credit, 100)}%"
    return "[" + f"{share} if {when}".lstrip() + "]" if when else f"[{share}]"


def _part_lines(part: Part) -> Iterator[str]:
    word = next(word for word, kind in KINDS.items() if isinstance(part, kind))
    if isinstance(part, model.Choice | model.Several):
        yield f"{word}:"
        for option in part.options:
            usual = None if option.when else {0.0: "[ ]", 1.0: "[x]"}.get(option.credit)
            yield f"{usual or _tag(option.credit, option.when)} {option.text}"
    elif isinstance(part, model.Matching):
        yield f"{word}:"
        for prompt, place in zip(part.prompts, part.key, strict=True):
            yield f"{_prompt(prompt)} -> {part.options[place]}"
        yield from (f"-> {option}" for place, option in enumerate(part.options) if place not in part.key)
    else:
        if isinstance(part, model.Expression) and part.antiderivative:
            word = "antiderivative"
        elif isinstance(part, model.Grid) and not re.match(r"\[[^[]", part.keys[0].value):
            word = "matrix"
        for key in part.keys:
            is_usual = key.credit == 1 and not key.when and not _CREDIT.match(key.value)
            within = f" within {_figure(key.tolerance, 100 if key.relative else 1)}{'%' * key.relative}"
            tag = "" if is_usual else f"{_tag(key.credit, key.when)} "
            yield f"{word}: {tag}{key.value}{within if key.tolerance else ''}"
            word = "also"
    for setting in fields(part):
        if setting.name in SETTINGS and (value := getattr(part, setting.name)) != setting.default:
            yield f"{setting.name.replace('_', ' ')}: {SETTINGS[setting.name][1](value)}"


def _prompt(prompt: str) -> str:
    """Put a prompt on one line, with a character reference for what would be read as something else."""
    line = _ARROW.sub(" &rarr; ", " ".join(_lines(prompt))).strip()
    return line if _prose(line) == line else f"&#{ord(line[0])};{line[1:]}"
