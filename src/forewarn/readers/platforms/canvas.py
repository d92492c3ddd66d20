"""Canvas: the Student Analysis of Classic and New Quizzes, and the gradebook."""

import re
from dataclasses import replace

import numpy as np

from forewarn.readers.cells.marks import NAN, Marks, Status, number
from forewarn.readers.findings import Log
from forewarn.readers.platforms.export import REARRANGED, Export
from forewarn.readers.students.people import People
from forewarn.readers.tables.table import Table

_ANALYSIS = "Canvas's Student Analysis of a graded quiz, under Quiz Statistics or Reports"
_ASSIGNMENT = re.compile(r"(.*\S) ?[(（](\d+)[)）]", re.DOTALL)


def read_classic(table: Table, log: Log) -> Export | None:
    headings = table.headings
    asked = {
        place + 1: found[1]
        for place, heading in enumerate(headings[:-1])
        if (found := re.match(r"(\d+):", heading)) and number(headings[place + 1]) >= 0
    }
    of_items = table.has("questionid", "questiontitle") or table.has("itemid", "difficultyindex")
    if not (asked or of_items or table.has("ncorrect", "nincorrect")):
        return None
    export = Export(table, log, "Canvas Classic Quizzes student analysis", _ANALYSIS)
    if of_items:
        raise export.refusal("this is an Item Analysis, which has no students in it.")
    if not asked:
        raise export.refusal(REARRANGED)
    for place, heading in enumerate(headings):
        if re.match(r"\d+:", heading) and place + 1 not in asked:
            problem = f'the column after "{heading[:40]}" is not headed by the points that it is worth.'
            raise table.error(problem, "Use the file as it was downloaded.")
    lead = range(min(asked) - 1)
    submitted = export.first_dates(lead)
    if submitted is not None and submitted < 4 and not table.has("name"):
        raise export.refusal("this is an anonymous survey, with no students in it.")
    export.identify(_people(export, lead))
    questions = {}
    for place in asked:
        marks = export.marks(place, number(headings[place]))
        blank, answered = marks.are(Status.BLANK), export.column(place - 1).filled
        questions[place] = marks.set(blank & answered, Status.UNMARKED).set(
            blank & ~answered, Status.NOT_ASKED
        )
    marks, keys = export.questions(_awaiting_marks(export, questions), list(asked.values()))
    if not (marks.score > 0).any():
        raise export.refusal()
    attempt = lead[-1] if submitted == lead[-1] - 1 else table.find("attempt", among=lead)
    export.add_report(
        marks,
        keys,
        time=export.times(submitted),
        number=export.numbers(attempt),
        kept="best" if attempt is None else None,
    )
    return export


def _awaiting_marks(export: Export, questions: dict[int, Marks]) -> dict[int, Marks]:
    """An essay stands at 0 until it is marked, but is not counted as incorrect.

    Where a row has more such zeros than incorrect answers, they are the questions with the longest answers.
    """
    table = export.table
    places = sorted(questions, key=lambda place: table[place - 1].map(len).mean(), reverse=True)
    zeros = [(questions[p].score == 0) & (questions[p].maximum > 0) & table[p - 1].filled for p in places]
    surplus = np.sum(zeros, axis=0) - table[table.find("nincorrect")].map(number)
    waiting = dict(zip(places, zeros & (np.cumsum(zeros, axis=0) <= surplus), strict=True))
    return {place: marks.set(waiting[place], Status.UNMARKED) for place, marks in questions.items()}


def read_new_quizzes(table: Table, log: Log) -> Export | None:
    starts = [place for place, key in enumerate(table.keys) if key == "itemid"]
    if not starts or not table.has("earnedpoints"):
        return None
    export = Export(table, log, "Canvas New Quizzes student analysis", _ANALYSIS)
    if table.keys.index("earnedpoints") < starts[0]:
        raise export.refusal(REARRANGED)
    lead = range(starts[0])
    export.identify(_people(export, lead))
    questions, keys, untried = {}, [], []
    for start, stop in zip(starts, [*starts[1:], len(table.keys)], strict=True):
        points = table.find("earnedpoints", among=reversed(range(start, stop)))
        if points is None:
            continue
        status = export.column(table.find("status", among=range(points, stop))).edit(str.casefold)
        marks = export.marks(points)
        hidden = status.equals("not shown") | (~status.filled & ~marks.answered)
        waiting = status.where(lambda cell: re.search("ungraded|not graded|need|wait|pending|manual", cell))
        marks = marks.set(waiting | marks.are(Status.BLANK), Status.UNMARKED).set(hidden, Status.NOT_ASKED)
        if hidden.all() or export.table[start + 1].where(lambda cell: cell.casefold() == "stimulus").any():
            export.skip(points, "no_points")
            continue
        questions[points] = marks
        keys.append(min(export.column(start).distinct(), default=""))
        untried.append(status.equals("not attempted"))
    marks, keys = export.questions(questions, keys)
    if (export.numbers(table.find("pointspossible")) == 0).all():
        raise export.refusal()
    # "Not Attempted" is a blank answer as far as NoResponse counts it, and otherwise a question not drawn.
    skipped, blanks = np.column_stack(untried), export.numbers(table.find("noresponse"))[:, None]
    undrawn = skipped & (skipped.sum(axis=1, keepdims=True) > blanks) & ((blanks == 0) | ~marks.answered)
    export.add_report(
        marks.set(skipped & ~marks.answered, Status.ANSWERED).set(undrawn, Status.NOT_ASKED),
        keys,
        time=export.times(table.find("submitted", among=lead)),
        number=export.numbers(table.find("attempt", among=lead)),
    )
    return export


def read_gradebook(table: Table, log: Log) -> Export | None:
    titles = {
        p: found for p, heading in enumerate(table.headings) if (found := _ASSIGNMENT.fullmatch(heading))
    }
    rest = [place for place in range(len(table.headings)) if place not in titles]
    sis = [p for p in rest if re.search(r"(?<![a-z])(id)?sis", table.folded[p]) and "id" in table.keys[p]]
    sis = [place for place in sis if "(read only)" not in table[place].values]
    computed = table.has("currentscore") or any("(read only)" in table[place].values for place in rest)
    if not (titles and (sis or computed)) and not (sis and computed):
        return None
    export = Export(table, log, "Canvas gradebook", "Canvas's Grades > Export > Export Entire Gradebook")
    own = table.find("id")
    if own is None and not sis:
        headers = table[rest[0]].where(lambda cell: cell.casefold() in ("", "points possible"))
    else:
        headers = ~np.any([table[p].filled for p in (1 if own is None and 1 in rest else own, *sis)], axis=0)
    headers &= np.arange(len(table)) < 3
    maxima = {
        place: next((n for row in np.flatnonzero(headers) if (n := number(table[place][row])) >= 0), NAN)
        for place in titles
    }
    export.skip_rows(headers, "maxima_row")
    logins = [export.table[place].where(lambda cell: re.fullmatch("[0-9a-f]{40}", cell)) for place in sis]
    test = np.any([export.table[None].filled, *logins], axis=0)
    export.skip_rows(test & (test.sum() == 1), "test_student")
    export.identify(_people(export, rest))
    for place, title in titles.items():
        export.add_column(place, title[1], maxima[place], outside_id=title[2])
    for place in rest:
        if place > max(titles, default=0) and place not in export.people.places and table.headings[place]:
            export.add_column(place, table.headings[place], computed=True)
    return export


def _people(export: Export, lead: range | list[int]) -> People:
    """The registrar's id comes first. Where headings are translated, name and Canvas's own id lead."""
    table = export.table
    own = table.find("id", among=lead)
    sis = [p for p in lead[:5] if "sis" in table.keys[p] and not re.search("section|login", table.keys[p])]
    first = table.find("sisid", "sisuserid", among=lead)
    first = sis[0] if first is None and sis and sis[0] in (2, 3) else first
    if own is None and len(lead) > 2 and 1 in lead and all(cell.isdigit() for cell in table[1].distinct()):
        own = 1
    people = export.find_people(lead, first=first if table[first].filled.any() else own, local=own)
    if not people.name.filled.any() and own == 1:
        return replace(people, name=table[0], roles={**people.roles, 0: "name"})
    return people
