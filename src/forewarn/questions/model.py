"""A question as its author wrote it: plain data, which is stored as JSON."""

import re
from collections.abc import Iterator
from typing import Literal

import msgspec

from forewarn.questions import maths

TERM = re.compile(r"@\{([^{}]*)\}")


class Data(msgspec.Struct, frozen=True, omit_defaults=True):
    """Fields at their defaults are not stored, so a default must never change."""


class Range(Data, frozen=True, tag="range"):
    """A parameter is drawn from `low` to `high`, both included. With a `shape`, each entry is drawn.

    The bounds, the step and what is excluded are formulas, which may use earlier parameters.
    """

    name: str
    low: str
    high: str
    step: str = "1"
    excluded: tuple[str, ...] = ()
    shape: tuple[int, ...] = ()


class OneOf(Data, frozen=True, tag="one of"):
    """One row is drawn, which has a formula for each of the names."""

    names: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


class Derived(Data, frozen=True, tag="derived"):
    name: str
    formula: str


Parameter = Range | OneOf | Derived


class Option(Data, frozen=True):
    """An option earns its credit in the variants that meet the condition `when`, or in all without one."""

    text: str
    credit: float = 0.0
    when: str = ""


class Key(Data, frozen=True):
    """An answer that earns credit. The first key that an answer matches decides its mark.

    A number may be off by `tolerance`, which is a share of the key if `relative`. With a condition
    `when`, the key holds only in the variants that meet it.
    """

    value: str
    credit: float = 1.0
    tolerance: float = 0.0
    relative: bool = False
    when: str = ""


class BasePart(Data, frozen=True, kw_only=True, tag_field="kind"):
    """`label` stands before the part's input. `weight` is its share of the question's mark."""

    label: str = ""
    weight: float = 1.0


class Choice(BasePart, frozen=True, tag="choice"):
    """One option is chosen. `numbering` is the first option's letter, if any: a, A, 1, i or I."""

    options: tuple[Option, ...]
    shuffle: bool = True
    numbering: str = ""
    menu: bool = False


class Several(BasePart, frozen=True, tag="several"):
    """Any options are ticked, and those with a credit above 0 are right.

    By `scoring`, the mark is 1 for "all" the right ones and no other; or "each" right tick earns an
    equal share, which each wrong one loses; or it is the "sum" of the credits, kept between 0 and 1.
    """

    options: tuple[Option, ...]
    shuffle: bool = True
    numbering: str = ""
    scoring: Literal["all", "each", "sum"] = "all"


class Matching(BasePart, frozen=True, tag="matching"):
    """Each prompt is given one of the options. `key` has the right option's index for each prompt."""

    prompts: tuple[str, ...]
    options: tuple[str, ...]
    key: tuple[int, ...]


class Text(BasePart, frozen=True, tag="text"):
    r"""A word or two. With `wildcards`, * in a key stands for anything, and \* for a star."""

    keys: tuple[Key, ...]
    match_case: bool = False
    wildcards: bool = False


class Number(BasePart, frozen=True, tag="number"):
    """The key is shown to so many decimal `places` or significant `figures`, which do not affect marks.

    `units` are those that may follow the number, each with how many of it make one of the key's.
    """

    keys: tuple[Key, ...]
    form: str = ""
    places: int | None = None
    figures: int | None = None
    units: tuple[tuple[str, float], ...] = ()


class Expression(BasePart, frozen=True, tag="expression"):
    """`domain` gives a variable and the formulas of its lowest and highest value. "" is no limit."""

    keys: tuple[Key, ...]
    form: str = ""
    antiderivative: bool = False
    domain: tuple[tuple[str, str, str], ...] = ()


class Grid(BasePart, frozen=True, tag="grid"):
    """A key is a vector or a matrix. With `any_multiple`, it may be multiplied by any number but 0."""

    keys: tuple[Key, ...]
    form: str = ""
    any_multiple: bool = False


class Roots(BasePart, frozen=True, tag="roots"):
    """A key lists values, such as "a, -b", or is "none". With `repeats`, a double root is given twice."""

    keys: tuple[Key, ...]
    form: str = ""
    repeats: bool = False


Typed = Text | Number | Expression | Grid | Roots
Part = Choice | Several | Matching | Typed


class Question(Data, frozen=True):
    """`[[1]]` in the text places the first part's input. If there are parameters, `@{a + 1}` shows a value.

    `variables` are the letters that an answer may use. By default, they are those in its formulas.
    """

    text: str
    parts: tuple[Part, ...]
    explanation: str = ""
    markup: Literal["markdown", "html"] = "markdown"
    parameters: tuple[Parameter, ...] = ()
    conditions: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()


class Draft(Data, frozen=True):
    """A question on its way into a bank. `level` is the author's guess, from 1 (very easy) to 5 (hard)."""

    question: Question
    title: str = ""
    unit: str = ""
    level: int | None = None
    place: str = ""
    # The identity of the question from which this one was exported, if that is known.
    origin: str = ""


def to_json(question: Question) -> object:
    """Give a question as lists and dictionaries, for a JSON column."""
    return msgspec.json.decode(msgspec.json.encode(question))


def from_json(stored: object) -> Question:
    return msgspec.convert(stored, Question)


def names_of(parameter: Parameter) -> tuple[str, ...]:
    return parameter.names if isinstance(parameter, OneOf) else (parameter.name,)


def texts(question: Question) -> Iterator[str]:
    """Give every text that a student sees while answering."""
    yield question.text
    for part in question.parts:
        yield part.label
        if isinstance(part, Choice | Several):
            yield from (option.text for option in part.options)
        elif isinstance(part, Matching):
            yield from (*part.prompts, *part.options)


def formulas(question: Question) -> Iterator[str]:
    """Give every formula that the author wrote, whether in a parameter, a condition, a term or a key."""
    for each in question.parameters:
        for sources in _sources(each).values():
            yield from sources
    yield from question.conditions
    for text in (*texts(question), question.explanation) if question.parameters else ():
        yield from (term.partition(":")[0] for term in TERM.findall(text))
    for part in question.parts:
        if isinstance(part, Number | Expression | Grid | Roots):
            yield from (key.value for key in part.keys)
        if not isinstance(part, Matching):
            yield from (each.when for each in (part.keys if isinstance(part, Typed) else part.options))


def _sources(parameter: Parameter) -> dict[str, list[str]]:
    """Give the formulas from which each of a parameter's names gets its value."""
    if isinstance(parameter, OneOf):
        columns = enumerate(parameter.names)
        return {
            name: [source for row in parameter.rows for source in row[at : at + 1]] for at, name in columns
        }
    if isinstance(parameter, Range):
        return {parameter.name: [parameter.low, parameter.high, parameter.step, *parameter.excluded]}
    return {parameter.name: [parameter.formula]}


def wording(question: Question) -> Question:
    """Strip a question down to what students saw. If two give the same, one only corrects the other."""

    def seen(part: Part) -> Part:
        if isinstance(part, Choice | Several):
            options = tuple(Option(option.text) for option in part.options)
            return type(part)(options, numbering=part.numbering, label=part.label)
        if isinstance(part, Matching):
            return Matching(part.prompts, part.options, (), label=part.label)
        return type(part)((), label=part.label)

    parts = tuple(map(seen, question.parts))
    shown = _shown_parameters(question)
    return Question(question.text, parts, "", question.markup, shown, question.conditions)


def _shown_parameters(question: Question) -> tuple[Parameter, ...]:
    """Leave out the parameters, and the columns of a table, that only keys and the worked answer use."""
    sources = {name: found for each in question.parameters for name, found in _sources(each).items()}
    terms = [term for text in texts(question) for term in TERM.findall(text)] if sources else []
    waiting = [term.partition(":")[0] for term in terms] + list(question.conditions)
    shown: set[str] = set()
    while waiting:
        try:
            used = maths.variables(maths.parse(waiting.pop(), [*sources, *question.variables], author=True))
        except maths.Unreadable:
            return question.parameters
        for name in used.intersection(sources) - shown:
            shown.add(name)
            waiting += sources[name]

    def trimmed(table: OneOf) -> OneOf:
        columns = (sources[name] for name in table.names if name in shown)
        # The first name stays in any case, since the row is drawn by it.
        names = (table.names[0], *(name for name in table.names if name in shown))
        return OneOf(names, tuple(zip(*columns, strict=False)))

    kept = (each for each in question.parameters if shown.intersection(names_of(each)))
    return tuple(trimmed(each) if isinstance(each, OneOf) else each for each in kept)
