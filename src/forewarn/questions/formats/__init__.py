"""Question files to drafts: GIFT and Moodle XML."""

import chardet

from forewarn.errors import ForewarnError
from forewarn.questions.formats.draft import Draft, Unsupported
from forewarn.questions.formats.gift import read_gift
from forewarn.questions.formats.moodle import read_moodle_xml

__all__ = ["Draft", "Unsupported", "read_questions"]

MAX_QUESTIONS = 5000


def read_questions(name: str, data: bytes) -> list[Draft | Unsupported]:
    """Read every question in a file, in order, as a draft or with the reason why it cannot be asked."""
    encoding = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True)["encoding"]
    text = data.decode(encoding or "utf-8", errors="replace").lstrip("\ufeff")
    if not encoding or "\0" in text:
        raise ForewarnError(f"{name} is not a text file.\nExport the questions as GIFT or Moodle XML.")
    is_xml = name.lower().endswith(".xml") or text.lstrip().startswith(("<?xml", "<quiz"))
    found = []
    for question in read_moodle_xml(name, text) if is_xml else read_gift(text):
        found.append(question)
        if len(found) > MAX_QUESTIONS:
            raise ForewarnError(
                f"{name} holds more than {MAX_QUESTIONS:,} questions.\nExport a few categories at a time."
            )
    if not found:
        raise ForewarnError(f"{name} holds no questions.\nExport them as GIFT or Moodle XML.")
    return found
