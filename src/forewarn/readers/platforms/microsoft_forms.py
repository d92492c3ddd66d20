"""A Microsoft Forms quiz. Headings can be half translated, so columns pair by position."""

import re
from dataclasses import replace

from forewarn.readers.cells.marks import Status
from forewarn.readers.cells.times import holds_times
from forewarn.readers.findings import Log
from forewarn.readers.platforms.export import REARRANGED, Export
from forewarn.readers.students.people import counts_rows
from forewarn.readers.tables.table import Table

_POINTS = ("points", "punkte", "puntos", "punti", "punten", "pontos", "点数")
_PREFIXED = re.compile(r"([^\d]{1,25}?) [-–] ?(.*)")


def read_quiz(table: Table, log: Log) -> Export | None:
    named = table.has("starttime", "completiontime")
    dated = len(table.headings) > 5 and holds_times(table[1]) and holds_times(table[2])
    parts = [_PREFIXED.fullmatch(text) for text in table.folded]
    # With its times deleted, the file still has each question's points beside its answers.
    beside = zip(parts[1:], table.folded, strict=False)
    if not (named or dated or any(this and this[1] in _POINTS and this[2] == text for this, text in beside)):
        return None
    points: dict[int, str] = {}
    for place, (this, following) in enumerate(zip(parts, [*parts[1:], None], strict=True)):
        paired = this and following and this[2] == following[2] and place - 1 not in points
        if this and (paired or this[1] in _POINTS) and this[1] != "feedback":
            points[place] = this[2]
    if not points and not named and table.keys[0] != "id":
        return None
    export = Export(table, log, "Microsoft Forms quiz", "a Microsoft Forms quiz's Responses > Open in Excel")
    if named and table.keys.index("starttime") > min(points, default=len(parts)):
        raise export.refusal(REARRANGED)
    graded = {p: title for p, title in points.items() if table[p].filled.any()}
    counter = table.find("id") or (0 if named or dated or table.has("id") or counts_rows(table[0]) else None)
    free = [p for p in range(len(parts)) if p not in (counter, *points) and p - 1 not in points]
    free = [place for place in free if place + 1 not in graded or table[place + 1].distinct() == ["0"]]
    people = export.form_people(free)
    if people.email.filled.any():
        # The email comes from signing in, so it goes before whatever was typed.
        email_first = sorted(people.ids, key=lambda heading: "@" not in "".join(people.ids[heading].values))
        people = replace(people, ids={heading: people.ids[heading] for heading in email_first}, typed=False)
    graded = {place: title for place, title in graded.items() if place - 1 not in people.places}
    for place in points.keys() - graded.keys():
        export.skip(place, "no_points")
    if not graded:
        raise export.refusal()
    export.identify(people)
    questions = {}
    for place in graded:
        marks, answered = export.marks(place), export.column(place - 1).filled
        # Where some blank answer was given 0, a blank without points was skipped by a branch.
        blank = Status.NOT_ASKED if (marks.answered & ~answered).any() else Status.ANSWERED
        empty = marks.are(Status.BLANK)
        questions[place] = marks.set(empty & answered, Status.UNMARKED).set(empty & ~answered, blank)
    marks, keys = export.questions(questions, list(graded.values()))
    export.add_report(marks, keys, time=export.times(1 if dated and not named else table.find("starttime")))
    return export
