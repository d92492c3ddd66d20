"""WeBWorK's scoring files, in which a problem's status is the share of its value."""

from dataclasses import replace

import numpy as np

from forewarn.readers.cells.marks import NAN, Status, number
from forewarn.readers.cells.times import read_times
from forewarn.readers.findings import Log
from forewarn.readers.platforms.export import Export
from forewarn.readers.tables.column import Column
from forewarn.readers.tables.headings import squash
from forewarn.readers.tables.table import Table


def read_scores(table: Table, log: Log) -> Export | None:
    above = {squash(cell): row for row in table.above for cell in (row[0], row[-1])}
    if "probvalue" not in above:
        return None
    export = Export(table, log, "WeBWorK scores", "WeBWorK's Scoring Tools file for a set")
    export.identify(export.find_people())
    export.lists_class = True
    blank = [""] * len(table.headings)
    sets, closes, values = above.get("setname", blank), above.get("closedate", blank), above["probvalue"]
    problems = [place for place, key in enumerate(table.keys) if key == "status"]
    for name in dict.fromkeys(sets[place] for place in problems):
        places = [place for place in problems if sets[place] == name]
        questions = {}
        for place in places:
            shares, value = export.marks(place), number(values[place])
            points = np.round(shares.score * value, 9)
            marks = replace(shares, score=points, maximum=np.full(len(points), value))
            questions[place] = marks.set(marks.are(Status.BLANK), Status.NOT_ASKED)
        closing = read_times(Column([closes[places[0]]], np.zeros(len(export.table), dtype=np.int32)))
        export.add_report(
            *export.questions(questions), title=name.replace("_", " "), time=closing, kept="best"
        )
    for place, key in enumerate(table.keys):
        if key == "total" and sets[place] and not problems:
            maximum = number(values[place])
            export.add_column(place, sets[place].replace("_", " "), maximum if maximum > 0 else NAN)
    return export
