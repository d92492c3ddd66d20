"""PrairieLearn's instance questions: a row per student, instance and question."""

import re
from dataclasses import replace

import numpy as np

from forewarn.readers.cells.marks import Status
from forewarn.readers.findings import Log
from forewarn.readers.platforms.export import Export
from forewarn.readers.tables.column import Column
from forewarn.readers.tables.headings import fold
from forewarn.readers.tables.table import Table


def read_questions(table: Table, log: Log) -> Export | None:
    if not table.has("assessmentinstance"):
        return None
    download = "PrairieLearn's instance_questions.csv, under an assessment's Downloads"
    export = Export(_a_row_each(table), log, "PrairieLearn instance questions", download)
    points = table.find("questionpoints")
    if points is None or table.has("submissiondate"):
        raise export.refusal("this PrairieLearn download does not have each question's points once.")
    people = export.find_people(first=export.table.find("uin"))
    # Somebody who is no longer enrolled has the role None.
    export.identify(replace(people, left=export.table[table.find("role")].edit(fold).equals("none")))
    marks = export.marks(points, export.numbers(table.find("maxpoints")))
    if table.has("maxmanualpoints", "lastmanualgrader"):
        # Points stand at 0 until a marker has been. A question on which no time was spent has no answer.
        manual, given, spent = (
            export.numbers(table.find(key)) for key in ("maxmanualpoints", "manualpoints", "durationseconds")
        )
        marked = export.column(table.find("lastmanualgrader")).filled | (given > 0)
        marks = marks.set((manual > 0) & ~marked & (spent != 0), Status.UNMARKED)
    instance, question = table.find("assessmentinstance"), export.column(table.find("question"))
    rows, wide, keys = export.spread(
        [*export.people.codes, export.column(instance).edit(fold).codes],
        question,
        export.table[None],
        marks.set(marks.are(Status.BLANK), Status.UNMARKED),
    )
    names = export.column(table.find("assessment")).distinct()
    if len(names) > 1:
        raise export.refusal("it mixes several assessments.")
    export.add_report(
        wide,
        keys,
        title=names[0] if names else None,
        rows=rows,
        time=export.times(table.find("date")),
        number=export.numbers(instance),
    )
    return export


def _a_row_each(table: Table) -> Table:
    """Group work with the group's rows repeated for each of its members."""
    place = table.find("usernames")
    if place is None:
        return table
    members = [re.findall(r"[^\s,;\"'\[\]{}]+", cell) for cell in table[place].to_list()]
    each = table.take(np.repeat(np.arange(len(table)), [len(names) for names in members]))
    uids = Column.of(name for names in members for name in names)
    return replace(each, headings=[*each.headings, "UID"], columns=[*each.columns, uids])
