"""Moodle's XML export."""

import html
import math
import re
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

from forewarn.errors import ForewarnError, InputError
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

_REMEDY = "Export the questions again in the Moodle XML format."
_IMAGE_TYPES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp"}


def read_moodle_xml(name: str, text: str) -> Iterator[Draft | Unsupported]:
    # Moodle declares no entities, and they are how a small file expands without bound.
    if "<!ENTITY" in text:
        raise InputError(name, "it declares XML entities, which are not read.", _REMEDY)
    try:
        root = fromstring(text.lstrip())
    except ParseError as error:
        raise InputError(name, "the XML is broken here.", _REMEDY, row=error.position[0]) from error
    if root.tag != "quiz":
        raise InputError(name, "it is XML, but not Moodle's.", _REMEDY)
    unit, number = "", 0
    for question in root.iterfind("question"):
        if question.get("type") == "category":
            unit = unit_of(question.findtext("category/text", ""))
        else:
            number += 1
            yield _question(question, unit, f"question {number}")


def _question(question: Element, unit: str, place: str) -> Draft | Unsupported:
    kind, text = question.get("type", "unknown"), _text(question.find("questiontext"), "html")
    title = title_of(question.findtext("name/text", ""), text)
    if kind not in ("multichoice", "truefalse"):
        return Unsupported(place, title, only_multiple_choice(f"of the type “{kind[:40]}”"))
    if not _flag(question, "single"):
        return Unsupported(place, title, only_multiple_choice("a question with several answers to tick"))
    choices = []
    for answer in question.iterfind("answer"):
        option = _text(answer, text.format)
        if kind == "truefalse":
            option = option._replace(source=option.source.strip().capitalize())
        try:
            credit = float(answer.get("fraction", "0").replace(",", ".")) / 100
        except ValueError:
            credit = math.nan
        if math.isnan(credit):
            return Unsupported(place, title, "An option's fraction is not a number.")
        choices.append(Choice(option, credit, _text(answer.find("feedback"), text.format)))
    feedback = _text(question.find("generalfeedback"), text.format)
    shuffle = kind == "multichoice" and _flag(question, "shuffleanswers")
    return multiple_choice(title, text, choices, feedback, shuffle=shuffle, unit=unit, place=place)


def _flag(question: Element, name: str) -> bool:
    return question.findtext(name, "true").strip().lower() not in ("false", "0")


def _text(field: Element | None, default: str) -> Text:
    """Give a field's words, with the pictures that come with it embedded."""
    if field is None:
        return Text("", default)
    files = {file.get("path", "/") + file.get("name", ""): file.text or "" for file in field.iterfind("file")}

    def embed(link: re.Match[str]) -> str:
        path = unquote(html.unescape(link[1]).partition("?")[0])
        kind = _IMAGE_TYPES.get(path.rpartition(".")[2].lower())
        if not kind or path not in files:
            return link[0]
        # Each picture is embedded once, so a short text cannot multiply a large one.
        return f"data:image/{kind};base64,{''.join(files.pop(path).split())}"

    words = field.find("text")
    source = "" if words is None else _inner(words)
    return Text(re.sub(r"@@PLUGINFILE@@([^\"'\s>]+)", embed, source), field.get("format", default))


def _inner(words: Element) -> str:
    """Moodle wraps HTML in CDATA; in a file written by hand it may stand as elements."""
    try:
        return (words.text or "") + "".join(tostring(child, encoding="unicode") for child in words)
    except RecursionError:
        raise ForewarnError(f"A question's text is nested too deeply.\n{_REMEDY}") from None
