"""A question is tried before it is saved, so that no student meets a variant that is broken."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from forewarn.errors import ForewarnError
from forewarn.questions import maths, text
from forewarn.questions.kinds.base import is_empty
from forewarn.questions.kinds.grid import MAX_SIDE
from forewarn.questions.kinds.options import NUMBERINGS
from forewarn.questions.kinds.typed import MathsKind
from forewarn.questions.model import (
    Choice,
    Matching,
    Number,
    OneOf,
    Part,
    Question,
    Range,
    Several,
    formulas,
    names_of,
    texts,
)
from forewarn.questions.parameters import MAX_TRIES, draw, formula
from forewarn.questions.variants import BLANK, TEST_SEEDS, Variant, has_blanks, prepare, variant_of

MAX_PARTS = 50
MAX_PARAMETERS = 50
MAX_KEYS = 500
# With more tries than this for a variant, some seed would run out of them.
MAX_MEAN_TRIES = 200
MAX_CHARACTERS = 20_000
MAX_PICTURE_BYTES = 1_500_000
_PICTURE = re.compile(text.EMBEDDED_IMAGE.pattern + "[A-Za-z0-9+/=]*")
_POWER_OF_TEN = re.compile(r"(?<![\w.])([2-9]|[1-9]\d+)e([-+])([1-9]\d*)(?![.\d])")
_SPEAKS_OF_E = re.compile(
    r"(?<![A-Za-z])(?:[a-z]?e\s*\^|(?:exp|ln|log|sinh|cosh|tanh)(?![a-z]{2}))|[$(]e[$\\]"
)


def check(question: Question, seeds: Iterable[int] = TEST_SEEDS) -> None:
    """Raise `ForewarnError`, with the numbers that fail, unless every seed gives a question fit to ask."""
    _check_texts(question)
    _check_parameters(question)
    for part in question.parts:
        _check_part(part)
    first: dict[str, Variant] = {}
    tried: set[tuple[str, ...]] = set()
    spare = MAX_TRIES
    for seed in seeds if question.parameters else [0]:
        values = draw(question, seed)
        if (spare := spare + MAX_MEAN_TRIES - values.tries) < 0:
            raise ForewarnError(
                "Its conditions are met too rarely.\nLoosen one, or work one parameter out from the others."
            )
        if (numbers := tuple(values.drawn().values())) in tried:
            continue
        tried.add(numbers)
        variant = _checked(variant_of(question, seed, values))
        twin = first.setdefault(variant.identity, variant)
        if twin is not variant and variant.mark(twin.right_response()) < 1:
            raise variant.scope.values.blame(
                ForewarnError(
                    "The key depends on a parameter that students are not shown.\n"
                    "Show its value in the question, as in @{a}."
                )
            )


def check_meaning(question: Question, before: Question | None = None) -> None:
    """Raise `ForewarnError` if a formula that a person typed, and `before` lacks, can be read in two ways.

    It is apart from `check`, since a stored question keeps the reading under which it was answered.
    """
    names = (*(name for each in question.parameters for name in names_of(each)), *question.variables)
    settled, written = set(formulas(before) if before else ()), dict.fromkeys(formulas(question))
    for source in (source for source in written if source not in settled and source.strip("-.0123456789")):
        for found in _POWER_OF_TEN.finditer(source):
            if found[3] == "1" or any(map(_SPEAKS_OF_E.search, [*texts(question), *written])):
                raise ForewarnError(
                    f"“{found[0]}” can be read in two ways.\n"
                    f"Write {found[1]}e {found[2]} {found[3]}, or {found[0].upper()} for a power of ten."
                )
        doubt = None
        with suppress(ForewarnError):
            doubt = maths.doubt_in([formula(f"[{source}]" if "," in source else source, names)])
        if doubt:
            raise ForewarnError(str(doubt).replace(". ", ".\n", 1))


def prepare_checked(question: Question, seed: int) -> Variant:
    """Prepare a variant that `check` may never have tried, or raise `ForewarnError` if it is not fit."""
    return _checked(prepare(question, seed))


def _checked(variant: Variant) -> Variant:
    try:
        _check_variant(variant)
    except ForewarnError as error:
        raise variant.scope.values.blame(error) from error
    return variant


def _check_variant(variant: Variant) -> None:
    question = variant.question
    if is_empty(variant.text_html):
        raise ForewarnError("The question or one of its options is empty.")
    for at, count in Counter(variant.blanks).items():
        if count > 1:
            raise ForewarnError(f"The blank [[{at + 1}]] appears twice.\nGive each blank its own number.")
    if any(piece.rfind("<") > piece.rfind(">") for piece in variant.pieces):
        raise ForewarnError("A blank stands inside a picture or a link.\nMove it into the text.")
    for span in text.FORMULA.finditer(variant.scope.fill(question.text)) if has_blanks(question) else ():
        for number in () if span["code"] else BLANK.findall(span[0]):
            if int(number) - 1 in set(range(len(variant.parts))) - set(variant.blanks):
                raise ForewarnError(
                    f"The blank [[{number}]] stands inside a formula.\nEnd the formula before it."
                )
    for at, part in enumerate(variant.parts):
        try:
            if isinstance(part, MathsKind):
                _check_letters(part)
            part.check()
        except ForewarnError as error:
            raise ForewarnError(f"Part {at + 1}: {error}" if len(variant.parts) > 1 else error) from error
    _ = variant.key_html, variant.explanation_html


def _check_letters(part: MathsKind) -> None:
    used = {letter for value in part.key for letter in maths.variables(value)}
    if strange := sorted(used - {*part.scope.letters, "C", "c"}):
        raise ForewarnError(
            f"The key uses {strange[0]}, which is neither a parameter nor in the question.\n"
            f"Give it a value, or name it among the question's variables."
        )


def _check_texts(question: Question) -> None:
    if not 1 <= len(question.parts) <= MAX_PARTS:
        raise ForewarnError(f"It needs from 1 to {MAX_PARTS} answers.")
    if not sum(part.weight for part in question.parts) > 0:
        raise ForewarnError("At least one of its parts needs a weight above 0.")
    whole = " ".join([*texts(question), question.explanation])
    if len(whole) > MAX_PICTURE_BYTES * 4 / 3 or len(_PICTURE.sub("", whole)) > MAX_CHARACTERS:
        raise ForewarnError(
            f"It is too large. A question can hold {MAX_CHARACTERS:,} characters "
            f"and {MAX_PICTURE_BYTES / 1e6:g} MB of pictures."
        )
    if question.markup == "html" and re.search(r"<(audio|video|iframe|object|embed|svg|math)\b", whole, re.I):
        raise ForewarnError("It holds sound, video, SVG, MathML or an embedded page, which are not shown.")
    if question.parameters and (unclosed := re.search(r"@\{(?![^{}]*\}).{0,40}", whole)):
        raise ForewarnError(
            f"The term “{unclosed[0]}” is not closed, or has braces in it.\n"
            "Write it as a student would type it, such as @{x^(a + 1)}."
        )


def _check_parameters(question: Question) -> None:
    names = [name for each in question.parameters for name in names_of(each)] + list(question.variables)
    if len(names) > MAX_PARAMETERS:
        raise ForewarnError(f"It has more than {MAX_PARAMETERS} parameters.")
    for name, count in Counter(names).items():
        if count > 1:
            raise ForewarnError(f"The name {name} is given twice.\nRename one.")
        if not _is_name(name):
            raise ForewarnError(f"“{name}” cannot be a name.\nUse a letter, then any letters and digits.")
    for each in question.parameters:
        if isinstance(each, OneOf) and {len(row) for row in each.rows} != {len(each.names)}:
            raise ForewarnError(f"Each choice of {', '.join(each.names)} needs {len(each.names)} values.")
        if isinstance(each, Range) and (
            len(each.shape) > 2 or not all(0 < n <= MAX_SIDE for n in each.shape)
        ):
            raise ForewarnError(f"{each.name} can have from 1 to {MAX_SIDE} rows and columns.")


def _is_name(name: str) -> bool:
    try:
        parsed = maths.parse(name, [name], author=True)
    except maths.Unreadable:
        return False
    return name.isidentifier() and (parsed.op, parsed.text) == ("var", name)


def _check_part(part: Part) -> None:
    if not 0 <= part.weight < math.inf:
        raise ForewarnError("A weight must be a number of 0 or more.")
    if isinstance(part, Matching):
        return
    if isinstance(part, Choice | Several):
        credits = [option.credit for option in part.options]
        if part.numbering not in NUMBERINGS:
            raise ForewarnError(f"Options are numbered from one of: {', '.join(NUMBERINGS[1:])}.")
    else:
        credits = [key.credit for key in part.keys]
        if len(part.keys) > MAX_KEYS:
            raise ForewarnError(f"A part can accept up to {MAX_KEYS} answers.")
        if not all(0 <= key.tolerance < math.inf for key in part.keys):
            raise ForewarnError("A tolerance must be a number of 0 or more.")
    if not all(-1 <= credit <= 1 for credit in credits):
        raise ForewarnError("A credit must be from -100% to 100%.")
    if isinstance(part, Number):
        if not all(name and 0 < count < math.inf for name, count in part.units):
            raise ForewarnError("Each unit needs a name and a number above 0.")
        if not all(0 <= digits <= 30 for digits in (part.places or 0, part.figures or 0)):
            raise ForewarnError("A key can be shown to at most 30 digits.")
