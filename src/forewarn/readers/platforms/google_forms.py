"""A Google Forms quiz: its own download, or the linked spreadsheet, which has only totals."""

import re

from forewarn.readers.cells.marks import NUMERAL, Marks, Status
from forewarn.readers.cells.times import holds_times
from forewarn.readers.findings import Log
from forewarn.readers.platforms.export import WHOLE, Export
from forewarn.readers.tables.headings import spellings
from forewarn.readers.tables.table import Table

_TIMESTAMP = spellings("timestamp, Zeitstempel, Horodateur, Marca temporal, Отметка времени, タイムスタンプ")
_TOTAL = spellings("total score, score, Punktzahl, puntuación, スコア")
_SCORE = re.compile(rf"(--|-?{NUMERAL}) / {NUMERAL}")


def read_quiz(table: Table, log: Log) -> Export | None:
    stamp = table.find(*_TIMESTAMP)
    if stamp is None and not holds_times(table[0]):
        return None
    scored = [
        place
        for place in range(len(table.headings))
        if any(_SCORE.fullmatch(cell) for cell in table[place].values[:20])
        and 2 * table[place].where(_SCORE.fullmatch).sum() > table[place].filled.sum()
    ]
    total = table.find(*_TOTAL)
    if stamp is None and not scored:
        return None
    export = Export(table, log, "Google Forms quiz", "a Google Forms quiz's Responses > Download responses")
    scores = [place for place in scored if table.folded[place].endswith("]")]
    graded = [place for place in scores if not all(c.endswith("/ 0") for c in table[place].distinct())]
    total = next((place for place in scored if place not in scores), None) if total is None else total
    if not graded and (scores or total is None):
        raise export.refusal()
    answers = {place - 1 for place in graded}
    free = [p for p, text in enumerate(table.folded) if not text.endswith("]") and p not in answers]
    export.identify(export.form_people(free))
    time = export.times(stamp or 0)
    if scores:
        titles = [table.folded[place] for place in scores]
        marks, keys = export.questions({place: export.marks(place) for place in scores}, titles)
        export.add_report(marks.set(marks.are(Status.BLANK), Status.NOT_ASKED), keys, time=time)
    elif total is not None and not ((marks := export.marks(total)).maximum == 0).all():
        marks = Marks.beside([marks.set(marks.are(Status.BLANK), Status.UNMARKED)])
        export.add_report(marks, [WHOLE], items=[table.headings[total]], time=time)
    return export
