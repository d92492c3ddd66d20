"""A question on its way into the bank, and what the two Moodle formats have in common."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from forewarn.questions.text import TAGS, Markup, markdown_as_html, plain

_TAG = re.compile(
    rf"</?(?:{'|'.join(sorted(TAGS))}|font|center|h1|h2|script|style|iframe|audio|video|object|svg)"
    r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))*\s*/?>|(<)""",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Draft:
    """`credits` gives each option's share of the mark. `place` says where in its file it stands."""

    title: str
    text: str
    options: Sequence[str]
    credits: Sequence[float]
    explanation: str = ""
    markup: Markup = "markdown"
    shuffle: bool = True
    unit: str = ""
    place: str = ""


@dataclass(frozen=True)
class Unsupported:
    place: str
    title: str
    reason: str


class Text(NamedTuple):
    """Words in one of Moodle's formats: html, markdown, plain or its own automatic one."""

    source: str
    format: str

    @property
    def is_pure_markdown(self) -> bool:
        return self.format == "markdown" and all(found[1] for found in _TAG.finditer(self.source))

    def as_html(self) -> str:
        source = self.source.strip()
        if self.format == "html" or not source:
            return source
        if self.format == "markdown":
            return markdown_as_html(source)
        if self.format.startswith("plain"):
            return html.escape(source, quote=False).replace("\n", "<br>")
        # The automatic format allows tags, but people also type x<y in it.
        return _TAG.sub(lambda found: "&lt;" if found[1] else found[0], source).replace("\n", "<br>")


class Choice(NamedTuple):
    text: Text
    credit: float
    feedback: Text


def multiple_choice(
    title: str, text: Text, choices: Sequence[Choice], feedback: Text, *, shuffle: bool, unit: str, place: str
) -> Draft:
    """Make a draft whose parts share one markup. Feedback on single options joins the worked answer."""
    remarks = [choice for choice in choices if choice.feedback.source.strip()]
    parts = [text, feedback, *(choice.text for choice in choices), *(choice.feedback for choice in remarks)]
    markdown = all(part.is_pure_markdown for part in parts if part.source.strip())

    def source(part: Text) -> str:
        return part.source.strip() if markdown else part.as_html()

    template = "\n\n- {}: {}" if markdown else "\n<blockquote><div>{}</div><div>{}</div></blockquote>"
    explanation = source(feedback) + "".join(
        template.format(source(choice.text), source(choice.feedback)) for choice in remarks
    )
    return Draft(
        title=title,
        text=source(text),
        options=[source(choice.text) for choice in choices],
        credits=[min(max(choice.credit, 0.0), 1.0) for choice in choices],
        explanation=explanation.strip(),
        markup="markdown" if markdown else "html",
        shuffle=shuffle,
        unit=unit,
        place=place,
    )


def title_of(title: str, text: Text) -> str:
    return (
        " ".join(title.split())[:200] or plain(Text(text.source[:1000], text.format).as_html(), "html")[:60]
    )


def unit_of(category: str) -> str:
    """Give the last part of a path such as $course$/top/Limits, in which // stands for a slash."""
    parts = [part.replace("\0", "/").strip() for part in category.replace("//", "\0").split("/")]
    names = [part for part in parts if part and part != "top" and not re.fullmatch(r"\$\w+\$", part)]
    return names[-1][:200] if names else ""


def only_multiple_choice(kind: str) -> str:
    return f"It is {kind}. Check tests ask multiple-choice and true/false questions with one answer."
