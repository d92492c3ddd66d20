"""A file of questions in any format, read, checked and sorted into new, known and skipped."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import PurePath
from typing import Literal

import msgspec
from msgspec.structs import replace

from forewarn.errors import ForewarnError, InputError
from forewarn.questions import starter, text
from forewarn.questions.checking import check, check_meaning
from forewarn.questions.formats import trees
from forewarn.questions.formats.building import UNSHOWN
from forewarn.questions.formats.canvas import read_canvas_zip, read_qti
from forewarn.questions.formats.draft import Unsupported
from forewarn.questions.formats.gift import read_gift
from forewarn.questions.formats.moodle import read_moodle_xml
from forewarn.questions.formats.plain import read_plain
from forewarn.questions.model import Choice, Draft, Matching, OneOf, Part, Question, Several
from forewarn.questions.variants import TEST_SEEDS

MAX_QUESTIONS = 5000
MAX_ROWS = 200
MAX_BYTES = 200_000_000
_SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
_DOCUMENTS = (".doc", ".docx", ".odt", ".rtf", ".pdf", ".pages", ".ppt", ".pptx")


class Entry(msgspec.Struct, frozen=True):
    """This is what became of one question. Unless it was skipped, `draft` has it, checked."""

    unit: str
    title: str
    kind: str
    status: Literal["imported", "duplicate", "skipped"]
    reason: str
    place: str
    draft: Draft | None = None


def import_file(name: str, data: bytes, known: set[str] | None = None) -> list[Entry]:
    """List every question of a file. `known` has each `identity` so far, and gains those that are new."""
    known = set() if known is None else known
    if len(data) > MAX_BYTES:
        raise InputError(
            name, f"it is larger than {MAX_BYTES // 10**6} MB.", "Export a few categories at a time."
        )
    found = list(islice(_read(name, data), MAX_QUESTIONS + 1))
    if len(found) > MAX_QUESTIONS:
        problem = f"it holds more than {MAX_QUESTIONS:,} questions."
        raise InputError(name, problem, "Export a few categories at a time.")
    if not found:
        raise InputError(
            name, "it holds no questions.", "Export them as Moodle XML or GIFT, or from Canvas as QTI."
        )
    stem, seen = PurePath(name).stem[:200] or "Imported", dict[str, Draft]()
    return [_entry(one, one.unit or stem, known, seen) for one in found]


def import_starter(name: str, known: set[str]) -> list[Entry]:
    """List a starter bank's questions. The project's tests have tried them, so that is not done again."""
    seen: dict[str, Draft] = {}
    return [_entry(draft, draft.unit, known, seen, is_tried=True) for draft in starter.load(name)]


def identity(question: Question) -> str:
    """Digest what students see of a question, whatever its unit, title, key, format or order of options."""

    def words(source: str) -> str:
        shown = text.clean(text.portable(source, question.markup)).replace("&nbsp;", " ")
        shown = re.sub(r"</?(p|div|br)>", " ", re.sub("</?span>", "", shown))
        shown = re.sub(r"_{3,}|\[\[\d+\]\]", "_", shown)
        # Only code keeps its spaces.
        return shown.strip() if "<pre" in shown else " ".join(shown.split())

    def seen(part: Part) -> list[object]:
        options = [getattr(option, "text", option) for option in getattr(part, "options", ())]
        prompts = part.prompts if isinstance(part, Matching) else ()
        return [
            type(part).__name__,
            words(part.label),
            sorted(map(words, prompts)),
            sorted(map(words, options)),
        ]

    shown = [words(question.text), list(map(seen, question.parts)), question.parameters]
    return hashlib.blake2b(msgspec.json.encode(shown), digest_size=16).hexdigest()


def _kind(question: Question) -> str:
    return "blanks" if len(question.parts) > 1 else str(question.parts[0].__struct_config__.tag)


def _entry(
    found: Draft | Unsupported, unit: str, known: set[str], seen: dict[str, Draft], *, is_tried: bool = False
) -> Entry:
    if isinstance(found, Unsupported):
        return Entry(unit, found.title, found.kind, "skipped", found.reason, found.place)
    kind = _kind(found.question) if found.question.parts else ""
    try:
        question, note = (found.question, "") if is_tried else _checked(found.question)
        digest = identity(question)
        draft = replace(found, question=question, unit=unit, title=found.title or "Untitled")
        first = seen.setdefault(digest, draft)
        if first is not draft and _keys(first.question) != _keys(question):
            raise ForewarnError(f"It reads the same as {first.place}, but has another key.")
    except ForewarnError as error:
        return Entry(unit, found.title, kind, "skipped", " ".join(str(error).split("\n")), found.place)
    if digest in known or draft.origin in known:
        reason = "It is there already, and keeps its key." if first is draft else f"It repeats {first.place}."
        return Entry(unit, draft.title, kind, "duplicate", reason, draft.place, draft)
    known.add(digest)
    return Entry(unit, draft.title, kind, "imported", note, draft.place, draft)


def _checked(question: Question) -> tuple[Question, str]:
    """A fault in the worked answer alone, or in a few rows of a data set, need not cost the question."""
    if question.explanation.startswith(UNSHOWN):
        bare, note = _checked(replace(question, explanation=""))
        return (
            bare,
            f"Its worked answer is left out. {question.explanation.removeprefix(UNSHOWN)} {note}".strip(),
        )
    if not (fault := _fault(question)):
        return question, ""
    cause = fault.partition("\n")[0]
    if question.explanation and not _fault(bare := replace(question, explanation="")):
        return bare, f"Its worked answer is left out. {cause}"
    table = question.parameters[0] if len(question.parameters) == 1 else None
    if isinstance(table, OneOf) and len(table.rows) <= MAX_ROWS:

        def with_rows(*rows: tuple[str, ...]) -> Question:
            return replace(question, parameters=(OneOf(table.names, rows),))

        rows = [row for row in table.rows if not _fault(with_rows(row), [0])]
        if 2 * len(rows) >= len(table.rows) > 1 and not _fault(with_rows(*rows)):
            return with_rows(*rows), f"It keeps {len(rows)} of its {len(table.rows)} sets of values. {cause}"
    raise ForewarnError(fault)


def _fault(question: Question, seeds: Iterable[int] = TEST_SEEDS) -> str:
    try:
        check(question, seeds)
    except ForewarnError as error:
        return str(error)
    return ""


def _keys(question: Question) -> list[object]:
    """Give what earns marks, whatever the order of the options."""
    keys: list[object] = []
    for part in question.parts:
        if isinstance(part, Matching):
            keys.append({(part.prompts[at], part.options[right]) for at, right in enumerate(part.key)})
        elif isinstance(part, Choice | Several):
            keys.append({option.text for option in part.options if option.credit > 0})
        else:
            keys.append({key.value for key in part.keys if key.credit == 1})
    return keys


def _read(name: str, data: bytes) -> Iterable[Draft | Unsupported]:
    """The first bytes say what a file is, as far as they can."""
    if name.lower().endswith(_DOCUMENTS):
        remedy = "Put its questions in a spreadsheet, or in plain text with ## before each title."
        raise InputError(name, "it is a document, from which questions are not read.", remedy)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or name.lower().endswith(_SHEETS):
        return _read_packed_or_sheet(name, data)
    words = trees.decoded(name, data)
    if name.lower().endswith(".xml") or re.match(r"\s*<(\?xml|quiz|questestinterop|!--|!DOCTYPE)", words):
        root = trees.parse(name, words)
        if root.tag not in ("quiz", "questestinterop"):
            raise InputError(
                name, "it is XML, but not Moodle's or Canvas's.", "Export the questions as Moodle XML."
            )
        return read_moodle_xml(root) if root.tag == "quiz" else read_qti(root)
    is_gift = name.lower().endswith(".gift") or re.search(r"^(::.*::|\$CATEGORY:)", words, re.MULTILINE)
    if not is_gift and re.search(r"^\s{0,9}##(?!#)", words, re.MULTILINE):
        return map(_if_clear, read_plain(name, words))
    if not is_gift and re.match(r"(?i)(.*\t)?question(\t| text\t|\r?$)", words.partition("\n")[0][:500]):
        return _read_packed_or_sheet(name, data)
    if not is_gift and "{" not in words:
        remedy = (
            "Give Moodle XML, GIFT, Canvas's QTI zip, a spreadsheet, or plain text with ## before each title."
        )
        raise InputError(name, "it holds no questions in a form that is read.", remedy)
    return read_gift(words)


def _if_clear(found: Draft | Unsupported) -> Draft | Unsupported:
    """People type the formulas of a text file, where a platform's have one meaning."""
    try:
        if isinstance(found, Draft):
            check_meaning(found.question)
    except ForewarnError as error:
        return Unsupported(found.place, found.title, str(error).replace("\n", " "), found.unit)
    return found


def _read_packed_or_sheet(name: str, data: bytes) -> Iterator[Draft | Unsupported]:
    # The readers of tables are slow to load, and most imports do without them.
    from forewarn.questions.formats.sheets import read_sheets
    from forewarn.readers.tables.archives import is_archive, members

    return read_canvas_zip(name, members(name, data)) if is_archive(name, data) else read_sheets(name, data)
