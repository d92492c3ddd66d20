"""Gradescope: one assignment's scores, and a whole course's grades."""

import re
from collections import defaultdict

from forewarn.readers.cells.marks import NUMERAL, Status, number
from forewarn.readers.findings import Log
from forewarn.readers.platforms.export import Export
from forewarn.readers.tables.table import Table

_QUESTION = re.compile(rf".*\(({NUMERAL}) ?pts?\)")


def read_scores(table: Table, log: Log) -> Export | None:
    if not table.has("totalscore", "maxpoints"):
        return None
    export = Export(table, log, "Gradescope assignment", "Gradescope's Review Grades > Download Grades")
    worth = {
        p: number(parts[1]) for p, text in enumerate(table.folded) if (parts := _QUESTION.fullmatch(text))
    }
    export.identify(export.find_people(place for place in range(len(table.headings)) if place not in worth))
    total = table.keys.index("totalscore")
    if worth:
        marks, keys = export.questions({place: export.marks(place, most) for place, most in worth.items()})
    else:
        marks, keys = export.questions({total: export.marks(total, export.numbers(table.find("maxpoints")))})
    status = export.column(table.find("status")).edit(str.casefold)
    export.lists_class = True
    export.add_report(
        marks.set(marks.are(Status.BLANK), Status.UNMARKED),
        keys,
        finished=~status.equals("missing") & (status.filled | marks.answered.any(axis=1)),
        time=export.times(table.find("submissiontime")),
        kept="best",
    )
    return export


def read_course(table: Table, log: Log) -> Export | None:
    places = defaultdict(list)
    for place, key in enumerate(table.keys):
        places[key].append(place)
    work = [place for place, key in enumerate(table.keys) if key and f"{key}maxpoints" in places]
    if not work:
        return None
    export = Export(table, log, "Gradescope course grades", "Gradescope's Assignments > Download Grades")
    export.identify(export.find_people(place for place in range(len(table.headings)) if place not in work))
    for place in work:
        # Titles can repeat, so the nearest columns of that name belong to it.
        maximum, submitted = (
            min(places[table.keys[place] + suffix], key=lambda other: abs(other - place - 1.5), default=None)
            for suffix in ("maxpoints", "submissiontime")
        )
        marks = export.marks(place, export.numbers(maximum))
        waiting = marks.are(Status.BLANK) & export.table[submitted].filled
        time = export.times(submitted)
        export.add_column(place, table.headings[place], marks=marks.set(waiting, Status.UNMARKED), time=time)
    return export
