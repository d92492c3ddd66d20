"""D2L Brightspace: a quiz's Attempt Details, and the grades export."""

import re

from forewarn.readers.cells.marks import NAN, NUMERAL, Status, number
from forewarn.readers.findings import Log
from forewarn.readers.platforms.export import Export
from forewarn.readers.tables.headings import fold
from forewarn.readers.tables.table import Table

_POINTS = re.compile(r"(.*\S) points grade(?: ?<(.*)>)?", re.IGNORECASE | re.DOTALL)
_DETAILS = "a Brightspace quiz's Grade > Export to CSV"


def read_attempts(table: Table, log: Log) -> Export | None:
    if not table.has("answermatch") and not table.has("qtext", "outof"):
        return None
    export = Export(table, log, "Brightspace attempt details", _DETAILS)
    score = table.find("score")
    if score is None:
        raise export.refusal()
    # "Section #" is a part of the quiz, not of the class.
    among = [place for place, key in enumerate(table.keys) if key != "section"]
    export.identify(export.find_people(among))
    marks = export.marks(score, export.numbers(table.find("outof")), Status.UNMARKED)
    attempt = table.find("attempt")
    rows, wide, keys = export.spread(
        [*export.people.codes, export.column(attempt).edit(fold).codes],
        export.column(table.find("qtext", "qtitle", "q")),
        export.column(table.find("q")),
        marks.set(marks.are(Status.BLANK), Status.UNMARKED),
    )
    ended = export.column(table.find("attemptend")).filled
    export.add_report(
        wide,
        keys,
        rows=rows,
        finished=ended if ended.any() else None,
        in_progress=bool(ended.any() and not ended.all()),
        time=export.times(table.find("attemptstart")),
        number=export.numbers(attempt),
    )
    return export


def read_grades(table: Table, log: Log) -> Export | None:
    items = {
        place: parts for place, heading in enumerate(table.headings) if (parts := _POINTS.fullmatch(heading))
    }
    if not table.has("endoflineindicator") and not any(parts[2] for parts in items.values()):
        return None
    download = "Brightspace's Grades > Export, with Points grade ticked"
    export = Export(table, log, "Brightspace grades", download)
    export.identify(export.find_people(place for place in range(len(table.headings)) if place not in items))
    for place, parts in items.items():
        details = (parts[2] or "").casefold()
        maximum = re.search(rf"max ?points:? ?({NUMERAL})", details)
        computed = details.startswith(("formula", "calculated"))
        export.add_column(place, parts[1], number(maximum[1]) if maximum else NAN, computed=computed)
    for place, key in enumerate(table.keys):
        if key.endswith("numerator") and items:
            export.add_column(place, table.headings[place], computed=True)
    return export
