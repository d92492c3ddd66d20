"""Questions to Moodle XML. What Moodle cannot hold is listed, as left out or as changed."""

import html
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import count, islice
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from forewarn.errors import ForewarnError
from forewarn.questions import maths, model, terms, text
from forewarn.questions.formats import php, trees
from forewarn.questions.formats.draft import Unsupported
from forewarn.questions.formats.importing import identity
from forewarn.questions.formats.moodle import NUMBERINGS, seal
from forewarn.questions.kinds.typed import says_none
from forewarn.questions.model import Choice, Draft, Grid, Key, Matching, Number, OneOf, Part, Several
from forewarn.questions.parameters import Values, draw, every_draw, formula
from forewarn.questions.variants import BLANK, TEST_SEEDS, has_blanks

LEFT_OUT = "Left out:"
# Moodle refuses a file with any other share of a mark.
_SHARES = [0, 0.05, 0.3, 0.4, 0.6, 0.7, 0.75, 0.8, 0.9, 2 / 3, 5 / 6, *(1 / n for n in range(1, 11))]
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|svg)(?:\+xml)?;base64,([A-Za-z0-9+/=]*)")


def moodle_xml(drafts: Iterable[Draft]) -> tuple[bytes, list[Unsupported]]:
    """Give the file, and each question that it lacks or holds otherwise, with the reason."""
    quiz, unit, losses = Element("quiz"), "", []
    for draft in drafts:
        try:
            writer = _written(draft)
        except ForewarnError as error:
            losses.append(Unsupported(draft.place, draft.title, f"{LEFT_OUT} {error}", draft.unit))
            continue
        if draft.unit != unit:
            unit = draft.unit
            _text(SubElement(quiz, "question", type="category"), "category", f"$course$/top/{unit}")
        # Moodle ignores this. By it, a bank knows its own question, though only one variant was written.
        writer.element.set("origin", f"{identity(draft.question)}-{seal(writer.element)}")
        quiz.append(writer.element)
        if writer.changes:
            losses.append(Unsupported(draft.place, draft.title, f"Changed: {' '.join(writer.changes)}", unit))
    indent(quiz)
    whole = trees.CONTROLS.sub(" ", tostring(quiz, "unicode", short_empty_elements=False))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{whole}\n'.encode(), losses


def _written(draft: Draft) -> "_Writer":
    question = draft.question
    if question.parameters:
        with suppress(ForewarnError):
            return _CalculatedWriter(draft).write()
    writer = _Writer(draft).write()
    if question.parameters:
        writer.change("Moodle cannot vary its numbers, so every student gets the same ones.")
    return writer


def _fields(parent: Element, **fields: object) -> None:
    for name, value in fields.items():
        SubElement(parent, name).text = str(value)


def _text(parent: Element, name: str, words: str, **attributes: str) -> Element:
    _fields(element := SubElement(parent, name, attributes), text=words)
    return element


def _html(parent: Element, name: str, words: str, **attributes: str) -> Element:
    """Pictures travel as files beside the text."""
    element = SubElement(parent, name, attributes, format="html")
    body, numbers = SubElement(element, "text"), count(1)

    def attach(found: re.Match[str]) -> str:
        file = f"picture{next(numbers)}.{found[1]}"
        SubElement(element, "file", name=file, path="/", encoding="base64").text = found[2]
        return f"@@PLUGINFILE@@/{file}"

    body.text = _PICTURE.sub(attach, words.replace("<span data-style=", "<span style="))
    return element


class _Writer:
    """This writes one variant of a question."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.question = draft, draft.question
        self.values = draw(self.question, 0)
        self.element = Element("question")
        self.changes: list[str] = []

    def change(self, what: str) -> None:
        self.changes += [what] * (what not in self.changes)

    def shown(self, source: str) -> str:
        return text.portable(terms.fill(source, self.values, self.question.markup), self.question.markup)

    def inline(self, source: str) -> str:
        return re.sub(r"^<p>((?:(?!</?p>).)*)</p>$", r"\1", self.shown(source), flags=re.DOTALL)

    def write(self) -> "_Writer":
        question, first = self.question, self.question.parts[0]
        words = self.shown(question.text)
        _text(self.element, "name", self.draft.title or "Untitled")
        if len(question.parts) > 1 or isinstance(first, Grid) or getattr(first, "menu", False):
            self.head("cloze", self.cloze(words))
        else:
            words = words.replace("[[1]]", "_____") if has_blanks(question) else words
            self.single(first, words + (self.shown(first.label) if first.label else ""))
        return self

    def head(self, kind: str, words: str) -> None:
        self.element.set("type", kind)
        _html(self.element, "questiontext", words)
        _html(self.element, "generalfeedback", self.shown(self.question.explanation))

    def answer(self, words: str, credit: float, *, is_html: bool = False) -> Element:
        share = min(_SHARES, key=lambda share: abs(share - abs(credit))) * (-1 if credit < 0 else 1)
        if abs(share - credit) > 1e-4:
            self.change("Part marks are rounded to those that Moodle offers.")
        write = _html if is_html else _text
        answer = write(self.element, "answer", words, fraction=f"{100 * share:.7g}")
        _html(answer, "feedback", "")
        return answer

    def single(self, part: Part, words: str) -> None:
        if isinstance(part, Choice | Several):
            self.head("multichoice", words)
            numbering = {ours: theirs for theirs, ours in NUMBERINGS.items()}.get(part.numbering, "none")
            single, shuffle = int(isinstance(part, Choice)), int(part.shuffle)
            _fields(self.element, single=single, shuffleanswers=shuffle, answernumbering=numbering)
            for option, credit in zip(part.options, self.credits(part), strict=True):
                self.option(option.text, credit)
        elif isinstance(part, Matching):
            self.head("matching", words)
            _fields(self.element, shuffleanswers=1)
            spare = [("", at) for at in range(len(part.options)) if at not in part.key]
            for prompt, right in [*zip(part.prompts, part.key, strict=True), *spare]:
                match = self.inline(part.options[right])
                if re.search(r"<|\\[(\[]", match):
                    self.change("Moodle's menus show no formulas, pictures or styles.")
                _text(_html(self.element, "subquestion", self.shown(prompt)), "answer", match)
        elif isinstance(part, model.Text):
            self.head("shortanswer", words)
            _fields(self.element, usecase=int(part.match_case))
            for pattern, credit in self.patterns(part):
                self.answer(pattern, credit)
        else:
            part = _number(part)
            self.head("numerical", words)
            for key in self.keys(part.keys):
                self.number(part, key)
            units = SubElement(self.element, "units") if part.units else None
            for name, multiplier in part.units:
                assert units is not None
                _fields(SubElement(units, "unit"), multiplier=multiplier, unit_name=name)
            _fields(
                self.element, unitgradingtype=0, unitpenalty=0, showunits=0 if part.units else 3, unitsleft=0
            )

    def option(self, source: str, credit: float) -> None:
        self.answer(self.shown(source), credit, is_html=True)

    def number(self, part: Number, key: Key) -> None:
        value, tolerance = self.decimal(self.value(key), key)
        _fields(self.answer(value, key.credit), tolerance=tolerance)

    def value(self, key: Key) -> maths.Expr:
        if says_none(key.value):
            raise ForewarnError("Moodle's numerical answers cannot be “none”.")
        return self.values.of(key.value)

    def keys(self, keys: Sequence[Key]) -> list[Key]:
        return [key for key in keys if self.values.meet(key.when)]

    def credits(self, part: Choice | Several) -> list[float]:
        credits = [option.credit * self.values.meet(option.when) for option in part.options]
        if isinstance(part, Choice) or part.scoring == "sum":
            return credits
        if not 1 <= (right := sum(credit > 0 for credit in credits)) <= 10:
            raise ForewarnError("Moodle needs from 1 to 10 right options.")
        if part.scoring == "all" and right > 1:
            self.change("Moodle gives part marks for ticking some of the right options.")
        return [
            1 / right if credit > 0 else -1.0 if part.scoring == "all" else -1 / right for credit in credits
        ]

    def patterns(self, part: model.Text) -> list[tuple[str, float]]:
        filled = [(terms.fill_typed(key.value, self.values), key.credit) for key in self.keys(part.keys)]
        return [(words if part.wildcards else words.replace("*", r"\*"), credit) for words, credit in filled]

    def decimal(self, value: maths.Expr, key: Key) -> tuple[str, str]:
        """Give a key and its tolerance as decimals, which are all that Moodle's students can type."""
        try:
            written = terms.decimal(value, figures=15)
        except ForewarnError:
            raise ForewarnError("Moodle's numerical answers are real numbers, and this is not one.") from None
        written = written.rstrip("0").rstrip(".") if "." in written else written
        tolerance = key.tolerance * (abs(float(written)) if key.relative else 1)
        if not tolerance and maths.rational(value) != Fraction(written):
            tolerance = abs(float(written)) / 1000
            self.change("Moodle takes no fractions or roots, so it asks for a decimal within 0.1%.")
        return written, f"{tolerance:.12g}"

    def cloze(self, words: str) -> str:
        weights = [part.weight for part in self.question.parts]
        scale = 1 if all(weight % 1 == 0 for weight in weights) else 100
        fields = [self.embedded(part, round(part.weight * scale)) for part in self.question.parts]
        labels = [f"{self.inline(part.label)} " if part.label else "" for part in self.question.parts]
        unplaced = dict(enumerate(map(str.__add__, labels, fields), start=1))
        words = BLANK.sub(lambda blank: unplaced.pop(int(blank[1]), blank[0]), words)
        return words + "".join(f"<div>{field}</div>" for field in unplaced.values())

    def embedded(self, part: Part, weight: int) -> str:
        def field(kind: str, answers: Iterable[tuple[str, float]]) -> str:
            written = (
                ("=" if credit == 1 else f"%{100 * credit:.7g}%")
                + re.sub("([}#])", r"\\\1", html.unescape(words) if kind.startswith("SA") else words)
                .replace(r"&\#", "&#")
                .replace("~", "&#126;")
                .replace("&lt;", "&lt; ")
                for words, credit in answers
            )
            return f"{{{weight}:{kind}:{'~'.join(written)}}}"

        def numbers(answers: Iterable[tuple[maths.Expr, Key]]) -> str:
            return field("NM", [(":".join(self.decimal(value, key)), key.credit) for value, key in answers])

        if isinstance(part, Choice | Several):
            options = [self.inline(option.text) for option in part.options]
            menu = isinstance(part, Choice) and part.menu and not re.search(r"<|\\[(\[]", "".join(options))
            kind = "MR" if isinstance(part, Several) else "MC" if menu else "MCV"
            return field(kind + "S" * part.shuffle, zip(options, self.credits(part), strict=True))
        if isinstance(part, model.Text):
            return field(
                "SAC" if part.match_case else "SA", [(html.escape(w), c) for w, c in self.patterns(part)]
            )
        if isinstance(part, Matching):
            raise ForewarnError("Moodle cannot have matching as one part of a question.")
        if isinstance(part, Grid) and not part.any_multiple:
            key = next(key for key in self.keys(part.keys) if key.credit == 1)
            self.change("Moodle marks each entry of a vector or matrix by itself.")
            rows = (
                "".join(f"<td>{numbers([(cell, key)])}</td>" for cell in row)
                for row in maths.cells(self.value(key))
            )
            return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
        return numbers((self.value(key), key) for key in self.keys(_number(part).keys))


def _number(part: Part) -> Number:
    if isinstance(part, Number):
        return part
    what = {"Grid": "a vector up to a multiple", "Roots": "a list in any order"}.get(type(part).__name__)
    raise ForewarnError(f"Moodle cannot mark {what or 'an expression'} without a plug-in.")


class _CalculatedWriter(_Writer):
    """This writes a calculated question, or raises `ForewarnError` if more than plain numbers varies."""

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        question = self.question
        is_table = [type(parameter) for parameter in question.parameters] == [OneOf]
        draws = every_draw(question) if is_table else (draw(question, seed) for seed in TEST_SEEDS)
        self.rows: list[Values] = [values for values in islice(draws, 100) if values]
        self.used: set[str] = set()

    def formula(self, source: str) -> str:
        parsed = formula(source, self.values.names)
        if not maths.variables(parsed) <= self.values.parameters.keys():
            raise ForewarnError("It shows algebra.")
        self.used |= maths.variables(parsed)
        return php.written(parsed)

    def shown(self, source: str) -> str:
        pieces, found = terms.split(source)
        wildcards = []
        for term, after in zip(found, pieces[1:], strict=True):
            written = self.formula(term.source)
            plain = r"\d+(\.\d+)?" if not term.style or after.lstrip().startswith(("^", "!")) else ".*"
            if term.layout or not all(re.fullmatch(plain, terms.as_typed(term, row)) for row in self.rows):
                raise ForewarnError("A term needs to be tidied.")
            places = re.search(r"(\d+)\s*place", term.style.lower())
            written = f"round({written},{places[1]})" if places else written
            wildcard = written if re.fullmatch(r"\{\w+\}", written) else f"{{={written}}}"
            is_bare = term.setting == "formula" and not re.search(r"^\s*\}", after)
            wildcards.append(f"{{{wildcard}}}" if is_bare else wildcard)
        whole = text.portable("\ue004".join(pieces), self.question.markup)
        # Moodle would take LaTeX's {a} for a wildcard.
        first, *rest = re.sub(rf"\{{(?==|(?:{'|'.join(self.values.parameters)})\}})", "{ ", whole).split(
            "\ue004"
        )
        if len(rest) != len(wildcards):
            raise ForewarnError("A term stands where it is not shown.")
        return first + "".join(map(str.__add__, wildcards, rest))

    def write(self) -> "_Writer":
        part, *others = self.question.parts
        varying = part.options if isinstance(part, Choice | Several) else getattr(part, "keys", ())
        if others or not isinstance(part, Number | Choice | Several) or any(one.when for one in varying):
            raise ForewarnError("It is no calculated question.")
        super().write()
        kind = {"numerical": "calculated", "multichoice": "calculatedmulti"}.get(self.element.get("type", ""))
        if not kind or not self.used:
            raise ForewarnError("It is no calculated question.")
        self.element.set("type", kind)
        definitions = SubElement(self.element, "dataset_definitions")
        for name in (name for name in self.values.parameters if name in self.used):
            self.data_set(SubElement(definitions, "dataset_definition"), name, kind)
        return self

    def data_set(self, definition: Element, name: str, kind: str) -> None:
        column = [terms.decimal(row[name]) for row in self.rows]
        if [maths.rational(row[name]) for row in self.rows] != list(map(Fraction, column)):
            raise ForewarnError("A value is no decimal.")
        places = max(len(value.partition(".")[2]) for value in column)
        settings = {"status": "private", "name": name, "distribution": "uniform", "decimals": str(places)}
        for field, words in (
            settings | {"minimum": min(column, key=float), "maximum": max(column, key=float)}
        ).items():
            _text(definition, field, words)
        _fields(definition, type=kind, itemcount=len(column), number_of_items=len(column))
        items = SubElement(definition, "dataset_items")
        for number, value in enumerate(column, start=1):
            _fields(SubElement(items, "dataset_item"), number=number, value=value)

    def option(self, source: str, credit: float) -> None:
        """Moodle shows all of an option's formulas to one precision."""
        styles = {
            term.style.lower().strip(": ")
            for term in terms.split(source)[1]
            if term.style or not term.source.isalnum()
        }
        style = (
            re.fullmatch(r"(\d+)\s*(place|figure)s?", styles.pop())
            if len(styles - {"decimal"}) == 1
            else None
        )
        unrounded = re.sub(r":\s*\d+\s*places?\s*\}", ": decimal}", source, flags=re.I)
        answer = self.answer(self.shown(unrounded), credit, is_html=True)
        if not style and "{=" in answer.findtext("text", ""):
            raise ForewarnError("An option has no one precision.")
        self.precision(
            answer, Key(""), int(style[1]) if style else 2, figures=bool(style and style[2] == "figure")
        )

    def number(self, part: Number, key: Key) -> None:
        self.value(key)
        if any(self.decimal(row.of(key.value), key)[1] != "0" for row in self.rows) and not key.tolerance:
            key = Key(key.value, key.credit, 0.001, relative=True)
        length = part.figures or (4 if part.places is None else part.places)
        self.precision(
            self.answer(self.formula(key.value), key.credit), key, length, figures=part.places is None
        )

    def precision(self, answer: Element, key: Key, length: int, *, figures: bool) -> None:
        # Moodle works in floating point, where an exact key needs a little room.
        tolerance, kind = (key.tolerance, 1 if key.relative else 2) if key.tolerance else (1e-9, 2)
        _fields(answer, tolerance=tolerance, tolerancetype=kind)
        _fields(answer, correctanswerformat=2 if figures else 1, correctanswerlength=length)
