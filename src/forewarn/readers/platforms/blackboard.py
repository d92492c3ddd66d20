"""Blackboard: a test's results, a row per student or per question, and the Grade Center."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from forewarn.readers.cells.marks import NUMERAL, Marks, Status, number
from forewarn.readers.findings import Log
from forewarn.readers.platforms.export import Export, occurrence
from forewarn.readers.tables.column import Column, groups
from forewarn.readers.tables.table import Table

_ITEM = re.compile(
    rf"(.*\S) ?\[[^\[\]:]+: ?([^\d\[\]]*)((?:\d+,(?=\d{{3}}))*{NUMERAL}) ?([^\[\]]*)\](?: ?\|(\d+))?",
    re.DOTALL,
)


def read_results(table: Table, log: Log) -> Export | None:
    slots = [key.removeprefix("autoscore") for key in table.keys if re.fullmatch(r"autoscore\d*", key)]
    if not slots and not table.has("questionid1", "answer1"):
        return None
    export = Export(table, log, "Blackboard test results", "a Blackboard test's Download Results")
    if not slots:
        raise export.refusal()
    _identify(export, range(len(table.headings)))
    slots.sort(key=lambda slot: int(slot or 0))
    height = len(export.table)
    marks = Marks.beside([_marks(export, slot) for slot in slots])
    marks = Marks(marks.score.T.ravel(), marks.maximum.T.ravel(), marks.state.T.ravel())
    text = Column.stacked([export.column(table.find(f"question{slot}")) for slot in slots])
    if slots == [""]:
        slot = export.column(table.find("questionid", "question"))
        who = groups(*export.people.codes)[1]
        attempt = [who, occurrence(who, slot.codes)]
    else:
        slot = Column(slots, np.repeat(np.arange(len(slots)), height))
        attempt = [np.tile(np.arange(height), len(slots))]
    # A student who drew fewer questions than others has empty columns for the rest.
    unasked = ~text.filled & np.isnan(marks.maximum) & ~marks.answered
    rows, wide, keys = export.spread(
        attempt, text, slot, replace(marks, maximum=np.where(unasked, 0, marks.maximum))
    )
    export.add_report(wide, keys, rows=rows)
    return export


def read_grade_center(table: Table, log: Log) -> Export | None:
    items = {
        place: parts
        for place, heading in enumerate(table.headings)
        if (parts := _ITEM.fullmatch(heading)) and re.search(r"(?i)\[total pts|\|\d+$", heading)
    }
    if not items:
        return None
    export = Export(
        table, log, "Blackboard Grade Center", "Blackboard's Grade Center > Work Offline > Download"
    )
    rest = [place for place in range(len(table.headings)) if place not in items]
    _identify(export, rest)
    for place, parts in items.items():
        points = number(re.sub(r",(?=\d{3}$)", "", parts[3]))
        maximum = 100 if parts[4].casefold().startswith("percent") else points
        export.add_column(place, parts[1], maximum, computed=bool(parts[2].strip()), outside_id=parts[5])
    return export


def _identify(export: Export, among: Iterable[int]) -> None:
    username = export.table.find("username")
    export.skip_rows(export.table[username].where(lambda cell: cell.endswith("_previewuser")), "test_student")
    export.identify(export.find_people(among, first=username))


def _marks(export: Export, slot: str) -> Marks:
    """The manual score wherever there is one, 0 included."""
    table = export.table
    maximum = export.numbers(table.find(f"possiblepoints{slot}"))
    marks = export.marks(table.keys.index(f"autoscore{slot}"), maximum, Status.UNMARKED)
    if (place := table.find(f"manualscore{slot}")) is not None:
        manual = export.marks(place, maximum, Status.UNMARKED)
        score = np.where(manual.answered, manual.score, marks.score)
        marks = replace(marks, score=score, state=np.where(manual.answered, manual.state, marks.state))
    unanswered = export.column(table.find(f"answer{slot}")).equals("<Unanswered>")
    marks = marks.set(marks.are(Status.BLANK) & unanswered, Status.ANSWERED)
    return marks.set(marks.are(Status.BLANK), Status.UNMARKED)
