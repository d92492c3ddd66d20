"""Moodle's GIFT text format."""

import re
from collections.abc import Iterator

from forewarn.questions.formats.draft import (
    Choice,
    Draft,
    Text,
    Unsupported,
    multiple_choice,
    only_multiple_choice,
    title_of,
    unit_of,
)

# An escaped character waits as a private-use one, so that it is not taken for syntax.
_ESCAPED = {character: chr(0xF0000 + place) for place, character in enumerate("~=#{}:\\")}
_RESTORED = str.maketrans({held: character for character, held in _ESCAPED.items()})
# People type LaTeX without GIFT's escapes. Inside a formula, nothing is syntax and \neq is no new line.
_FORMULA = re.compile(
    r"\\\\?\(.{1,2000}?\\\)|\\\\?\[.{1,2000}?\\\]|\$\$.{1,2000}?\$\$|\$(?!\s)[^$\n]{1,2000}(?<!\s)\$(?!\d)"
)
_FORMAT = re.compile(r"\s*\[(html|moodle|plain|markdown)\]")
_WEIGHT = re.compile(r"\s*%(-?\d+(?:[.,]\d+)?)%")
_TRUTH = {"T": True, "TRUE": True, "F": False, "FALSE": False}


def read_gift(text: str) -> Iterator[Draft | Unsupported]:
    unit = ""
    for line, block in _blocks(text):
        if block.upper().startswith("$CATEGORY:"):
            category, _, block = block.partition("\n")
            unit, line = unit_of(category.partition(":")[2]), line + 1
        if block:
            yield _question(_hold(block), unit, f"line {line}")


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Yield each run of lines between blank ones, without comments, and where it starts."""
    first, lines = 0, list[str]()
    for number, line in enumerate([*re.split(r"\r\n|\r|\n", text), ""], start=1):
        if line.lstrip().startswith("//"):
            continue
        if line.strip():
            first = first if lines else number
            lines.append(line)
        elif lines:
            yield first, "\n".join(lines).strip()
            lines = []


def _hold(block: str) -> str:
    def in_formula(found: re.Match[str]) -> str:
        formula = found[0]
        # A formula that escapes nothing was typed as plain LaTeX, and stands as it is.
        if re.search(r"(?<!\\)[{}=]", formula) or not re.search(r"\\[~=#{}:]|\\\\[a-zA-Z(\[]", formula):
            whole = formula.count("{") == formula.count("}") and not re.search(r"(?<!\\)~.*\$$", formula)
            return formula.translate(str.maketrans(_ESCAPED)) if whole else formula
        return re.sub(r"\\(?=n[a-z])|(\\[~=#{}:\\])", lambda pair: pair[1] or _ESCAPED["\\"], formula)

    held = _FORMULA.sub(in_formula, block)
    return re.sub(r"\\([~=#{}:\\n])", lambda escape: _ESCAPED.get(escape[1], "\n"), held)


def _text(held: str, default: str) -> Text:
    given = _FORMAT.match(held)
    return Text(held[given.end() if given else 0 :].translate(_RESTORED), given[1] if given else default)


def _question(block: str, unit: str, place: str) -> Draft | Unsupported:
    name = ""
    if block.startswith("::") and "::" in block[2:]:
        name, _, block = block[2:].partition("::")
    before, opening, rest = block.partition("{")
    answers, closing, after = rest.partition("}")
    text = _text(f"{before}_____{after}" if after.strip() else before, "moodle")
    title = title_of(name.translate(_RESTORED), text)
    answers, _, general = answers.partition("####")
    if not opening:
        return Unsupported(place, title, "It has no answers in { }.")
    if not closing or "{" in rest or "}" in after:
        unpaired = "Its braces do not pair up. Leave a blank line between questions, and none inside one."
        return Unsupported(place, title, unpaired)
    truth = _true_or_false(answers, text.format)
    if not truth and (kind := _other_kind(answers.strip())):
        return Unsupported(place, title, only_multiple_choice(kind))
    choices = truth or [_choice(part, text.format) for part in re.split(r"(?=[~=])", answers)[1:]]
    if not truth and (problem := _doubt(answers, choices)):
        return Unsupported(place, title, problem)
    feedback = _text(general, text.format)
    return multiple_choice(title, text, choices, feedback, shuffle=not truth, unit=unit, place=place)


def _other_kind(answers: str) -> str | None:
    if not answers:
        return "an essay question"
    if answers.startswith("#"):
        return "a numerical question"
    if "~" not in answers:
        return "a matching question" if "->" in answers else "a short-answer question"
    return None


def _doubt(answers: str, choices: list[Choice]) -> str | None:
    """Say why these options may not be the ones that were meant, if there is a reason."""
    right = [choice for choice in choices if choice.credit >= 1]
    if not right and sum(choice.credit > 0 for choice in choices) > 1:
        return only_multiple_choice("a question with several answers to tick")
    lines = [line.strip() for line in answers.strip().split("\n")]
    one_per_line = sum(line.startswith(("~", "=")) for line in lines) > 1
    inside_a_line = one_per_line and any(re.search("[~=]", line[1:]) for line in lines)
    if not lines[0].startswith(("~", "=")) or (len(right) > 1 and (inside_a_line or not one_per_line)):
        return r"An = or ~ seems to be part of an option's text. Write it as \= or \~."
    return None


def _choice(part: str, default: str) -> Choice:
    weight = _WEIGHT.match(part, 1)
    credit = float(weight[1].replace(",", ".")) / 100 if weight else float(part[0] == "=")
    words, _, feedback = part[weight.end() if weight else 1 :].partition("#")
    return Choice(_text(words, default), credit, _text(feedback, default))


def _true_or_false(answers: str, default: str) -> list[Choice] | None:
    word, if_wrong, if_right, *_ = [*answers.split("#"), "", ""]
    truth = _TRUTH.get(word.strip().upper())
    if truth is None:
        return None
    return [
        Choice(
            Text(str(option), default),
            float(option == truth),
            _text(if_right if option == truth else if_wrong, default),
        )
        for option in (True, False)
    ]
