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
    """Six rows stand over the headings, in any language: blank, set, problem, date, time and value."""
    top = table.above[-6:]
    english = any("probvalue" in (squash(row[0]), squash(row[-1])) for row in top[5:])
    labelled = len(top) == 6 and len(table.headings) > 5 and all(row[0] and not any(row[1:5]) for row in top)
    if not english and not (labelled and top[1][5] and number(top[5][5]) >= 0):
        return None
    _, sets, problems, closes, _, values = top
    export = Export(_realigned(table), log, "WeBWorK scores", "WeBWorK's Scoring Tools file for a set")
    export.identify(export.find_people(first=None if english else 0))
    export.lists_class = True
    valued = [place for place, name in enumerate(sets) if name and number(values[place]) >= 0]
    # Problem 1.1 is a step towards problem 1, and counts only in the adjusted status of that one.
    statuses = [place for place in valued if problems[place].isdigit()]
    for name in dict.fromkeys(sets[place] for place in statuses):
        places = [place for place in statuses if sets[place] == name]
        questions, tried = {}, np.zeros(len(export.table), dtype=np.bool_)
        for place in places:
            # After the status may come an adjusted status, and the counts of right and wrong tries.
            more = [p for p, problem in enumerate(problems) if problem == problems[place] and not sets[p]]
            shares, value = export.marks(more[0] if len(more) % 2 else place), number(values[place])
            points = np.round(shares.score * value, 9)
            marks = replace(shares, score=points, maximum=np.full(len(points), value))
            questions[place] = marks.set(marks.are(Status.BLANK), Status.NOT_ASKED)
            tried |= len(more) < 2 or (points > 0) | (export.numbers(more[-2]) + export.numbers(more[-1]) > 0)
        closing = read_times(Column([closes[places[0]]], np.zeros(len(export.table), dtype=np.int32)))
        export.add_report(
            *export.questions(questions),
            title=name.replace("_", " "),
            finished=tried,
            time=closing,
            kept="best",
        )
    for place in () if statuses else valued:
        # A set's total may be followed by its index, which measures tries.
        if table.keys[place] == "total" or (not english and sets[place] != sets[place - 1]):
            maximum = number(values[place]) or NAN
            export.add_column(place, sets[place].replace("_", " "), maximum, outside_id=sets[place])
    return export


def _realigned(table: Table) -> Table:
    """WeBWorK never quotes, so that each comma in a name pushes the rest of the row to the right."""
    width = max(place for place, heading in enumerate(table.headings) if heading) + 1
    if width == len(table.headings):
        return table
    rows = []
    for row in zip(*(column.to_list() for column in table.columns), strict=True):
        commas = sum(map(bool, row[width:]))
        rows.append([*row[:2], ", ".join(row[2 : 3 + commas]), *row[3 + commas : width + commas]])
    columns = list(map(Column.of, zip(*rows, strict=True)))
    return replace(table, headings=table.headings[:width], columns=columns)
