"""Message templates: plain text with {placeholders}, which teachers edit and nothing executes."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from forewarn.errors import ForewarnError, InputError
from forewarn.language import gettext
from forewarn.words import listing

TEMPLATES = ("supportive", "probability", "warning")
# The message for students with no work at all, who may have left. It predicts nothing.
ENROLMENT = "enrolment"
PLACEHOLDERS = (
    "name",
    "first_name",
    "last_name",
    "student",
    "section",
    "week",
    "seen",
    "topics",
    "risk",
    "outcome",
    "sender",
    "next_step",
    "links",
)
# Only the server can fill these in. A paragraph is left out if its placeholders are all of these, and empty.
OPTIONAL = ("next_step", "links")
MAX_BYTES = 50_000
_FOLDER = Path(__file__).parent / "templates" / "messages"
# Braces around one character or a number, as in x^{2}, are text. Doubled braces count as single.
_PLACEHOLDER = re.compile(r"\{\{? *([^\W\d][^{}\n]{1,60}?) *\}\}?")
_UNCLOSED = re.compile(rf"\{{ *(?:{'|'.join(PLACEHOLDERS)})\b", re.IGNORECASE)


class Reason(StrEnum):
    """Why a student is written to."""

    STRUGGLING = "struggling"
    ABSENT = "absent"
    NO_WORK = "no work at all"
    IMPROVED = "improved"
    REMINDER = "reminder"


# The standard wording for each reason, which is a whole text in templates/messages.
WORDINGS = {
    Reason.STRUGGLING: TEMPLATES[0],
    Reason.ABSENT: "absent",
    Reason.NO_WORK: ENROLMENT,
    Reason.IMPROVED: "improved",
    Reason.REMINDER: "reminder",
}


@dataclass(frozen=True)
class Template:
    """A subject line and a message. Make one with `parse`, which checks the placeholders."""

    subject: str
    body: str

    @classmethod
    def parse(cls, text: str, source: str = "The template") -> "Template":
        """Read text that starts with a line such as `Subject: How is it going?`."""
        lines = text.removeprefix("\ufeff").splitlines()
        for row, line in enumerate(lines, start=1):
            _check_placeholders(line, source, row)
        first, _, body = "\n".join(lines).strip().partition("\n")
        subject = re.fullmatch(r"subject *[:：]\s*(\S.*)", first.strip(), re.IGNORECASE)
        if not subject or not body.strip():
            raise InputError(
                source,
                "a template needs a subject line and then a message.",
                "Start it with a line such as `Subject: How is it going?`, and write the message below.",
            )
        return cls(subject[1], body.strip())

    @property
    def text(self) -> str:
        """The template as a teacher edits it."""
        return f"Subject: {self.subject}\n\n{self.body}\n"

    def fill(self, values: Mapping[str, str]) -> tuple[str, str]:
        """The subject and the message. Braces in the values stay as they are."""
        empty = {name: "" for name in OPTIONAL if not values.get(name)}
        kept = (
            paragraph
            for paragraph in re.split(r"(?<=\n\n)", self.body)
            if not set() < {name.lower() for name in _PLACEHOLDER.findall(paragraph)} <= set(empty)
        )
        subject, body = (
            _PLACEHOLDER.sub(lambda found: {**values, **empty}[found[1].lower()], text)
            for text in (self.subject, "".join(kept).rstrip())
        )
        return subject, body


TemplateLike = Template | str | os.PathLike[str]


def as_template(template: TemplateLike) -> Template:
    """A template from its name in `TEMPLATES` or `WORDINGS`, or from a text file."""
    if isinstance(template, Template):
        return template
    if isinstance(template, str) and template.lower() in (*TEMPLATES, *WORDINGS.values()):
        paragraphs = (_FOLDER / f"{template.lower()}.txt").read_text("utf-8").strip().split("\n\n")
        return Template.parse("\n\n".join(map(gettext, paragraphs)))
    path = Path(template)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise ForewarnError(
            f"There is no template or file called {path}.\n"
            f"Give a text file of your own, or one of {listing(TEMPLATES)}."
        )
    if path.stat().st_size > MAX_BYTES:
        raise InputError(str(path), f"a template holds up to {MAX_BYTES:,} bytes.", "Save it as plain text.")

    import chardet

    data = path.read_bytes()
    encoding = chardet.detect(data, max_bytes=MAX_BYTES, prefer_superset=True)["encoding"]
    if encoding is None:
        raise InputError(str(path), "this is not a text file.", "Save it as plain text (.txt).")
    return Template.parse(data.decode(encoding, errors="replace"), str(path))


def _check_placeholders(line: str, source: str, row: int) -> None:
    for name in _PLACEHOLDER.findall(line):
        if name.lower() not in PLACEHOLDERS:
            known = listing([f"{{{known}}}" for known in PLACEHOLDERS], len(PLACEHOLDERS))
            raise InputError(source, f"there is no placeholder called {{{name}}}.", f"Use {known}.", row=row)
    if unclosed := _UNCLOSED.search(_PLACEHOLDER.sub("", line)):
        raise InputError(source, f"{unclosed[0]} is never closed.", "Add a } after it.", row=row)
