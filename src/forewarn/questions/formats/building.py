"""What the readers share: a question is built from texts and answers as a platform gives them."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from forewarn.errors import ForewarnError
from forewarn.questions import model
from forewarn.questions.formats import markup
from forewarn.questions.formats.draft import Unsupported
from forewarn.questions.formats.trees import CONTROLS
from forewarn.questions.model import Choice, Draft, Key, Matching, Number, Option, Question, Several
from forewarn.questions.text import plain

# Word's HTML is many times as long as what it shows.
MAX_SOURCE = 200_000
TOO_LARGE = f"It is too large: its source has over {MAX_SOURCE:,} characters."
# A worked answer that cannot be kept is replaced by this and the reason, which importing then reports.
UNSHOWN = "\0"
_PICTURES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp", "svg": "svg+xml"}
_BLANK = re.compile("\ue004(\\d+)\ue005")
_NAMES_OTHERS = re.compile(
    r"\b(above|below|previous|preceding)\W*$"
    r"|^(both |only )?\(?[a-f]\)?((, ?| and | or | & )\(?[a-f]\)?)+( only)?\W*$",
    re.IGNORECASE,
)


class Source(NamedTuple):
    """Words in one of Moodle's formats: html, markdown, plain or its own automatic one.

    `shown` says how the result of a formula in them is shown.
    """

    words: str
    markup: str = "html"
    shown: str = "decimal"


NOTHING = Source("")


class Answer(NamedTuple):
    source: Source
    credit: float
    feedback: Source = NOTHING


class Builder:
    """This gathers one question. `fill` turns a calculated question's wildcards into values to show."""

    def __init__(self, text: Source) -> None:
        self.text = text
        self.fill: Callable[[str, str], str] | None = None
        self._language = markup.first_language(text.words[:MAX_SOURCE])
        self._remarks: list[tuple[str, Source]] = []

    def words(self, source: Source) -> str:
        if is_too_large(source.words):
            raise ForewarnError(TOO_LARGE)
        self._language = self._language or markup.first_language(source.words)
        return markup.in_language(CONTROLS.sub(" ", source.words), self._language).strip()

    def html(self, source: Source) -> str:
        shown = markup.faithful(markup.as_html(self.words(source), source.markup))
        return self.fill(shown, source.shown) if self.fill else shown

    def place_input(self) -> None:
        """Moodle puts a typed answer's input where the text has a line of five underscores."""
        words = self.words(self.text)
        lines = list(re.finditer("_{5,}", words))
        if len(lines) == 1 and not markup.in_formula(words, lines[0].start()):
            self.text = self.text._replace(
                words=words[: lines[0].start()] + blank(1) + words[lines[0].end() :]
            )

    def options(self, answers: Sequence[Answer], lowest: float = 0.0) -> tuple[Option, ...]:
        """Options left empty are dropped, as Moodle drops them."""
        options = []
        for answer in answers:
            shown = self.html(answer.source)
            if "<img" in shown or plain(shown, "html") or answer.credit > 0:
                options.append(Option(shown, min(max(answer.credit, lowest), 1.0)))
                self.remark(shown, answer.feedback)
        return tuple(options)

    def choice(
        self, answers: Sequence[Answer], *, shuffle: bool, numbering: str = "", menu: bool = False
    ) -> Choice:
        options = self.options(answers)
        return Choice(options, *_order(options, shuffle, numbering), menu=menu)

    def several(self, answers: Sequence[Answer], *, shuffle: bool, numbering: str = "") -> Several:
        options = self.options(answers, lowest=-1.0)
        # Three shares of 33.333% are the whole mark.
        if 0.98 < (total := sum(option.credit for option in options if option.credit > 0)) < 1 - 1e-12:
            options = tuple(Option(option.text, max(option.credit / total, -1)) for option in options)
        return Several(options, *_order(options, shuffle, numbering), scoring="sum")

    def true_or_false(self, truth: bool, if_true: Source, if_false: Source) -> Choice:
        answers = [
            Answer(Source("True"), float(truth), if_true),
            Answer(Source("False"), float(not truth), if_false),
        ]
        return self.choice(answers, shuffle=False)

    def matching(self, pairs: Sequence[tuple[Source, Source]]) -> Matching:
        """A pair without a prompt adds a wrong option."""
        shown = [(self.html(prompt), self.html(option)) for prompt, option in pairs]
        options = tuple(dict.fromkeys(option for _, option in shown if option))
        asked = [(prompt, option) for prompt, option in shown if "<img" in prompt or plain(prompt, "html")]
        if not all(option for _, option in asked):
            raise ForewarnError("One of its prompts has nothing to be matched with.")
        return Matching(
            tuple(prompt for prompt, _ in asked), options, tuple(options.index(option) for _, option in asked)
        )

    def short_text(self, answers: Sequence[Answer], *, match_case: bool = False) -> model.Text:
        """In Moodle's keys, * stands for anything."""
        keys = []
        for answer in answers:
            if words := self.words(answer.source):
                self.remark(markup.literal(words), answer.feedback)
                keys.append(Key(words, min(max(answer.credit, 0.0), 1.0)))
        kept = _without_last_zeros(keys)
        return model.Text(kept, match_case, wildcards=any("*" in key.value for key in kept))

    def numerical(self, answers: Sequence[Answer], keys_of: Callable[[int, float], list[Key]]) -> Number:
        """`keys_of` gives the keys of the answer at an index, with a credit."""
        keys: list[Key] = []
        for index, answer in enumerate(answers):
            words = answer.source.words.strip()
            if words == "*" and answer.credit > 0:
                raise ForewarnError("It gives marks for any number at all.")
            if words == "*":
                self.remark("Any other answer", answer.feedback)
                break
            if words:
                new = keys_of(index, min(max(answer.credit, 0.0), 1.0))
                self.remark(
                    self.fill(f"{{={words}}}", "4 figures") if self.fill else new[0].value, answer.feedback
                )
                keys += new
        return Number(_without_last_zeros(keys))

    def remark(self, answer: str, feedback: Source) -> None:
        """Feedback on a single answer joins the worked answer."""
        if feedback.words.strip():
            self._remarks.append((answer, feedback))

    def question(
        self,
        parts: Sequence[model.Part],
        feedback: Source = NOTHING,
        parameters: Sequence[model.Parameter] = (),
    ) -> Question:
        try:
            explanation = self._explanation(feedback)
        except ForewarnError as error:
            explanation = f"{UNSHOWN}{error}"
        text = _BLANK.sub(r"[[\1]]", _out_of_code(self.html(self.text)))
        return Question(text, tuple(parts), explanation, "html", tuple(parameters))

    def _explanation(self, feedback: Source) -> str:
        remarks = [(answer, self.html(remark)) for answer, remark in self._remarks]
        return self.html(feedback) + "".join(
            f"<blockquote><div>{answer}</div><div>{remark}</div></blockquote>"
            for answer, remark in remarks
            if "<img" in remark or plain(remark, "html")
        )


def _without_last_zeros(keys: list[Key]) -> tuple[Key, ...]:
    """A key with no credit matters only before another, whose answers it takes away."""
    return tuple(keys[: max((at + 1 for at, key in enumerate(keys) if key.credit), default=0)])


def is_too_large(words: str) -> bool:
    return len(words) > MAX_SOURCE and len(re.sub(r"""base64,[^"']*""", "", words)) > MAX_SOURCE


def blank(number: int) -> str:
    """Give what stands for a part's input in a text until its question is built."""
    return f"\ue004{number}\ue005"


def _out_of_code(text: str) -> str:
    """An input cannot stand in code, so the code stops before it and goes on after it."""
    return re.sub(
        r"<code>.*?</code>", lambda code: _BLANK.sub(r"</code>\g<0><code>", code[0]), text, flags=re.S
    )


def _order(options: Sequence[Option], shuffle: bool, numbering: str) -> tuple[bool, str]:
    """An option such as "a and c" or "none of the above" holds only in the author's order."""
    if shuffle and not any(_NAMES_OTHERS.search(plain(option.text, "html")) for option in options):
        return True, ""
    return False, numbering


def decimal(words: str, what: str = "An answer") -> Decimal:
    """Read a number with a decimal point or comma."""
    try:
        number = Decimal(unicodedata.normalize("NFKC", words).strip().replace(",", ".").replace("−", "-"))
        if math.isfinite(number) and abs(number.adjusted()) < 300:
            return number
    except (InvalidOperation, ValueError):
        pass
    raise ForewarnError(f"{what} is “{words.strip()[:40]}”, which is not a number.")


def written(value: Decimal) -> str:
    return f"{value:f}" if abs(value.adjusted()) < 20 else f"{value:e}".replace("+", "")


def number_key(value: Decimal, tolerance: Decimal, credit: float = 1.0) -> Key:
    return Key(written(value), credit, abs(float(tolerance)))


def picture(name: str, base64: str) -> str | None:
    """Give a picture file as an address that holds it, if it is of a kind that browsers show."""
    kind = _PICTURES.get(name.rpartition(".")[2].lower())
    return f"data:image/{kind};base64,{re.sub('[^A-Za-z0-9+/=]+', '', base64)}" if kind and base64 else None


def drafted(
    build: Callable[[], Question], *, title: str, text: Source, unit: str, place: str, kind: str
) -> Draft | Unsupported:
    """Build a question, or give the reason why it cannot be kept. Its first words stand in for a title."""
    title = " ".join(markup.in_language(title, markup.first_language(title)).split())[:200]
    title = title or plain(markup.as_html(text.words[:1000], text.markup), "html")[:60]
    try:
        return Draft(build(), title, unit, place=place)
    except ForewarnError as error:
        return Unsupported(place, title, str(error), unit, kind)


def unit_of(category: str) -> str:
    """Give a path such as $course$/top/Limits/Easy from its first name on. In it, // stands for a slash."""
    path = markup.in_language(category, markup.first_language(category)).replace("//", "\0")
    names = [name.replace("\0", "/").strip() for name in path.split("/")]
    while names and re.fullmatch(r"\$\w+\$|top|", names[0]):
        del names[0]
    if len(names) > 1 and names[0].startswith("Default for "):
        del names[0]
    return "/".join(filter(None, names))[-200:]
