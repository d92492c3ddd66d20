"""What a workbook shows beyond its cells' values: pictures, charts, equations, and raised or lowered text.

A question would lose these, so the reader of spreadsheets skips the rows that have them.
"""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from forewarn.errors import InputError
from forewarn.questions.formats import trees

# A picture in a cell is a value with metadata, or comes from a formula.
_IN_CELL = re.compile(rb'<c r="[A-Z]+(\d{1,7})"(?:[^<>]* vm=|[^<>]*><f\b[^<>]*>[^<]*\b(?:IMAGE|DISPIMG)\()')
_OLD_EXCEL_PICTURE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff[\xdb\xe0\xe1]| EMF\0")


@dataclass
class Unread:
    """`drawings` has the first and last row of each, by sheet. `raised` has texts, less their spaces."""

    drawings: defaultdict[str, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    raised: set[str] = field(default_factory=set)


def unread(name: str, data: bytes) -> Unread:
    """The workbook must have been loaded already, which holds it to the limits on size."""
    if data.startswith(b"\xd0\xcf\x11\xe0") and _OLD_EXCEL_PICTURE.search(data):
        raise InputError(name, "it has pictures, whose rows cannot be told.", "Save it as .xlsx.")
    if not data.startswith(b"PK\x03\x04"):
        return Unread()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "content.xml" in archive.namelist():
            return _of_open_document(name, _tree(name, archive, "content.xml"))
        return _of_excel(name, archive)


def _unanchored(name: str, sheet: str) -> InputError:
    problem = f"a picture on the sheet “{sheet}” belongs to no row."
    return InputError(name, problem, "Anchor it to its question's cell, or remove it.")


def _tree(name: str, archive: zipfile.ZipFile, path: str) -> Element:
    with suppress(KeyError):
        return trees.parse(name, archive.read(path).decode("utf-8-sig", errors="replace"))
    return Element("missing")


def _named(root: Element, *tags: str) -> Iterator[Element]:
    """Each program gives Excel's tags other prefixes."""
    return (element for element in root.iter() if element.tag.rpartition(":")[2] in tags)


def _links(name: str, archive: zipfile.ZipFile, path: str) -> dict[str, tuple[str, str]]:
    """Give the kind and the path of each part to which a part refers, by its id."""
    folder, file = posixpath.split(path)
    return {
        link.get("Id", ""): (
            posixpath.basename(link.get("Type", "")),
            posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"),
        )
        for link in _tree(name, archive, f"{folder}/_rels/{file}.rels")
    }


def _of_excel(name: str, archive: zipfile.ZipFile) -> Unread:
    found, parts = Unread(), _links(name, archive, "xl/workbook.xml")
    titles = {
        parts[value][1]: sheet.get("name", "")
        for sheet in _named(_tree(name, archive, "xl/workbook.xml"), "sheet")
        for key, value in sheet.items()
        if key.endswith(":id") and value in parts and parts[value][0] == "worksheet"
    }
    for path in {"xl/sharedStrings.xml", *titles}.intersection(archive.namelist()):
        content = archive.read(path)
        if re.search(rb"(?:super|sub)script", content):
            found.raised |= {
                "".join("".join(text.itertext()).split())
                for text in _named(_tree(name, archive, path), "si", "is")
                if any(shift.get("val") != "baseline" for shift in _named(text, "vertAlign"))
            }
        if path in titles:
            found.drawings[titles[path]] += [(int(row), int(row)) for row in _IN_CELL.findall(content)]
    drawings = {
        part: title
        for path, title in titles.items()
        for kind, part in _links(name, archive, path).values()
        if kind == "drawing"
    }
    for part, title in drawings.items():
        for anchor in _named(_tree(name, archive, part), "oneCellAnchor", "twoCellAnchor", "absoluteAnchor"):
            rows = [int(row.text) + 1 for row in _named(anchor, "row") if row.text and row.text.isdecimal()]
            if not rows:
                raise _unanchored(name, title)
            # A picture that fills its cell ends at the very top of the next row.
            ends_on_line = [offset.text for offset in _named(anchor, "rowOff")][1:] == ["0"]
            found.drawings[title].append((rows[0], max(rows[0], rows[-1] - ends_on_line)))
    return found


def _of_open_document(name: str, root: Element) -> Unread:
    found = Unread()
    shifted = {
        style.get("style:name")
        for style in root.iter("style:style")
        for settings in style
        if not re.match(r"0%", settings.get("style:text-position", "0%"))
    }
    for table in root.iter("table:table"):
        title, last = table.get("table:name", ""), 0
        if any(child.tag == "table:shapes" and len(child) for child in table):
            raise _unanchored(name, title)
        for row in table.iter("table:table-row"):
            first, last = last + 1, last + int(row.get("table:number-rows-repeated", 1))
            for cell in row:
                for drawing in (each for each in cell if each.tag.startswith("draw:")):
                    end = re.search(r"\d{1,7}$", drawing.get("table:end-cell-address", ""))
                    found.drawings[title].append((first, max(last, int(end[0]) if end else 0)))
                if any(span.get("text:style-name") in shifted for span in cell.iter("text:span")):
                    lines = (line for line in cell if line.tag == "text:p")
                    found.raised.add(
                        "".join("".join(text for line in lines for text in line.itertext()).split())
                    )
    return found
