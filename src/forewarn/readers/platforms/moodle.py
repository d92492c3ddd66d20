"""Moodle's quiz reports and gradebook, known by their layout in whatever language."""

import re
from dataclasses import replace

import numpy as np

from forewarn.readers.cells.marks import NAN, NUMERAL, Marks, Status, number
from forewarn.readers.cells.times import holds_times
from forewarn.readers.cells.titles import file_title, read_title
from forewarn.readers.findings import Log
from forewarn.readers.platforms.export import WHOLE, Export, title_of
from forewarn.readers.students.people import People, joined
from forewarn.readers.tables.column import Column
from forewarn.readers.tables.headings import spellings, squash
from forewarn.readers.tables.table import Table

_OUT_OF = re.compile(rf"(.*?)( ?)/ ?({NUMERAL})")
_DISPLAY = re.compile(r"(.*\S) ?[(（]([^()（）]+)[)）]", re.DOTALL)
_DISPLAYS = spellings("Real, Percentage, Letter, Prozentsatz, Porcentaje, Brut, Pourcentage, 実データ")
_UNDER_WAY = spellings(
    """In progress, Overdue, In Bearbeitung, Überfällig, En curso, En cours, In svolgimento, Bezig,
    Em progresso, Pågående, Devam etmekte, В процессе, В процесі, Σε εξέλιξη, 進行中, 진행중, 进行中"""
)
_SUSPENDED = spellings(
    "Suspended, Gesperrt, Inaktiv, Suspendido, Suspendu, Sospeso, Geschorst, Suspenso, 利用停止"
)
# A course's code, or a term such as W26, Fall 2026 or the 27 of 2026-27.
_CODE = re.compile(r"\S*\d{3}\S*|(?!QUIZ|WEEK|TEST|LAB|MOCK|FINAL)[A-Z]{3,}|([AFHSW]\w?)?[23]\d|\w+ 20\d\d")
_GRADES = "Moodle's quiz Results > Grades report"


def read_quiz_report(table: Table, log: Log) -> Export | None:
    if any(table[0][row].startswith(("$CATEGORY", "// question")) for row in range(min(len(table), 30))):
        raise Export(table, log, "", _GRADES).refusal("it is a bank of questions, with no marks in it.")
    marked = {
        p: parts for p, text in enumerate(table.folded) if "/" in text and (parts := _OUT_OF.fullmatch(text))
    }
    responses = any(re.fullmatch(r"response\d+", key) for key in table.keys)
    if not marked:
        if responses and table.find("state", "status") is not None:
            raise Export(table, log, "", _GRADES).refusal()
        return None
    total = next((place for place, parts in marked.items() if not parts[2]), min(marked))
    others = [place for place in range(len(table.headings)) if place not in marked]
    dated = [place for place in others if abs(place - total) <= 4 and holds_times(table[place])]
    exact = all(re.search(r"[.,]\d\d$", parts[3]) for parts in marked.values())
    exact = exact and any(parts[2] for parts in marked.values())
    if not (len(dated) >= 2 or total - 3 in dated or (exact and not marked[total][2])):
        return None
    # The start is the date nearest to the names, and the state stands just before it.
    start = max(dated, key=lambda place: abs(place - total), default=None)
    questions = {p: number(parts[3]) for p, parts in marked.items() if p != total and _is_question(parts)}
    questions |= {p: NAN for p, text in enumerate(table.folded) if re.fullmatch(r"#\d+", text)}
    kind = "Responses" if not questions and len(table.headings) > total + 2 else "Grades"
    export = Export(table, log, f"Moodle quiz {kind} report", _GRADES)
    export.title = title_of(_without_course(table.file), table.part and _without_course(table.part))

    lead = range(start) if start is not None and start < total else others
    _keep_last_tries(export, lead, start, total)
    if start is not None:
        export.skip_rows(~export.table[start].filled & export.table[total].filled, "summary")
    export.identify(_people(export, list(lead)))
    state = export.column(start - 1 if start and start - 1 not in export.people.places else None)
    handed_in = state.where(lambda cell: cell.casefold() == "submitted")
    totals = export.marks(total, number(marked[total][3]), Status.UNMARKED)
    totals = totals.set(handed_in & ~totals.answered, Status.UNMARKED)
    in_progress = any(squash(cell) in _UNDER_WAY for cell in state.distinct())
    finished, time = ~totals.are(Status.BLANK), export.times(start)
    for place in marked.keys() - questions.keys() - {total}:
        export.skip(place, "total")
    if questions:
        columns = {p: export.marks(p, most, Status.UNMARKED) for p, most in questions.items()}
        marks, keys = export.questions(columns)
        labels = [_label(table.headings[p]) for p, most in questions.items() if most != 0]
        keys = labels if all(labels) and len(set(labels)) == len(keys) else keys
        marks = marks.set(marks.are(Status.BLANK) & handed_in[:, None], Status.UNMARKED)
        marks = marks.set(marks.are(Status.BLANK), Status.ANSWERED)
        export.add_report(marks, keys, items=keys, finished=finished, time=time, in_progress=in_progress)
    elif totals.maximum[0] > 0:
        marks, items = Marks.beside([totals]), [table.headings[total]]
        export.add_report(marks, [WHOLE], items=items, finished=finished, time=time, in_progress=in_progress)
    return export


def read_gradebook(table: Table, log: Log) -> Export | None:
    shown = {p: parts for p, heading in enumerate(table.headings) if (parts := _DISPLAY.fullmatch(heading))}
    stamps = [
        table[p] for p in range(len(table.headings)) if shown and p not in shown and _holds_stamp(table[p])
    ]
    if not shown or not (any(squash(parts[2]) in _DISPLAYS for parts in shown.values()) or stamps):
        return None
    export = Export(table, log, "Moodle gradebook", "Moodle's Grades > Export, with Real ticked")
    export.title = "Grades"  # The rest of the file's name is the course's.
    # "Nummer (ID)" and "Apellido(s)" have brackets too.
    shown = {place: parts for place, parts in shown.items() if parts[2].casefold() not in ("id", "s")}
    people = _people(export, [p for p in range(len(table.headings)) if p not in shown], given_first=True)
    export.identify(replace(people, left=people.left | table[table.find(*_SUSPENDED)].filled))
    if stamps:
        export.downloaded = number(stamps[-1].distinct()[0]) / 86_400
    items: list[tuple[str, dict[str, int]]] = []
    for place, parts in shown.items():
        if not items or items[-1][0] != parts[1] or parts[2] in items[-1][1]:
            items.append((parts[1], {}))
        items[-1][1][parts[2]] = place
    for title, displays in items:
        cells = {
            p: Marks.of(export.table[p]) for name, p in displays.items() if name.casefold() != "feedback"
        }
        numeric = [place for place, marks in cells.items() if marks.answered.any()]
        percent = next((place for place in numeric if (cells[place].maximum == 100).any()), None)
        points = next((place for place in numeric if place != percent), None)
        if points is not None and percent is not None:
            export.add_column(points, title, _maximum(cells[points], cells[percent]))
        elif cells:
            export.add_column(min(numeric or cells), title)
    return export


def _holds_stamp(column: Column) -> bool:
    """Whether a column is the Unix time of the download, which may tick on while the rows are written."""
    times = [number(cell) for cell in column.take(slice(20)).distinct()]
    return 0 < len(times) <= min(2, len(column) - 1) and all(1e9 < time < 1e10 for time in times)


def _is_question(parts: re.Match[str]) -> bool:
    return bool(parts[2] or re.fullmatch(r"\w{1,3}\.? ?\d+\w?", parts[1]))


def _people(export: Export, lead: list[int], *, given_first: bool = False) -> People:
    """In a language with no known headings, two names come first, and then what tells students apart."""
    table = export.table
    people = export.find_people(lead)
    if people.name.filled.any() or lead[:2] != [0, 1] or people.places & {0, 1}:
        return people
    given, family = (table[0], table[1]) if given_first else (table[1], table[0])
    name = joined([given, family])
    ids = (
        place
        for place in lead[2:4]
        if place not in people.places
        and 10 * len(cells := table[place].distinct()) >= 9 * len(name.distinct())
        and all(re.fullmatch(r"\S*\d\S*", cell) for cell in cells[:50])
    )
    people = export.find_people(lead, first=next(ids, None))
    return replace(
        people, name=name, first_name=given, last_name=family, roles={**people.roles, 0: "name", 1: "name"}
    )


def _keep_last_tries(export: Export, lead: range | list[int], start: int | None, total: int) -> None:
    """With "all tries", an attempt's first row says whose it is and its last row has the total."""
    table = export.table
    early = ~table[total].filled & table[start].filled
    if early.any():
        continued = np.concatenate([[False], early[:-1]])
        opening = np.maximum.accumulate(np.where(continued, 0, np.arange(len(table))))
        columns: list[Column] = list(table.columns)
        for place in [*lead, start or 0]:
            same = table[0].codes == table[0].codes[opening]
            borrowed = ~table[place].filled & (same | ~table[0].filled)
            columns[place] = table[place].take(np.where(borrowed, opening, np.arange(len(table))))
        export.table = replace(table, columns=columns)
        export.skip_rows(early, "earlier_try")


def _label(heading: str) -> str:
    """The 3 of "Q. 3 /1.00", or the 1a that a teacher has put in its place."""
    found = re.search(r"\d[\w.()]*", heading.partition("/")[0])
    return found[0] if found else ""


def _without_course(path: str) -> str:
    """A report's path with only the quiz left of <course>-<quiz>-grades, whose last word is translated.

    Either name may have hyphens. After the first part, only what looks like a code or a term is the course's.
    """
    folder, slash, name = path.rpartition("/")
    parts = re.split(r"(?<=\S)-(?=\S)", file_title(name))
    downloaded = bool(re.search(r"(?i)\S-(grades|responses)", name))
    translated = len(parts) > 2 and re.fullmatch(r"[^\d ]{2,}", parts[-1])
    if not downloaded and translated and read_title(parts[-1]).role in ("quiz", "total"):
        downloaded = bool(parts.pop())
    if len(parts) > 1 and not _is_teachers_own(parts):
        parts = parts[downloaded:]
        while len(parts) > 1 and (
            _CODE.fullmatch(parts[0])
            or (re.fullmatch(r"[A-Z]?\d{0,2}[A-Z]?", parts[0]) and _is_work(parts[1:]))
        ):
            parts.pop(0)
    return folder + slash + "-".join(parts) + ".csv" * ("." in name)


def _is_teachers_own(parts: list[str]) -> bool:
    """Whether a file was renamed without its course, as in "week-3", "Mock-exam" or "Quiz 3-Limits"."""
    first = parts[0]
    if re.fullmatch(r"20\d\d", first) and parts[1].isdigit():
        return len(parts) == 3 or not _is_work(parts[3:])
    if first.isalpha() and not first.isupper() and parts[1][0].islower():
        return True
    counted = re.fullmatch(r"[^\W\d]{2,} ?\d?\d?", first) and _is_work([f"{first} 1"])
    return bool(counted) and (first.casefold().startswith("week") or not _is_work(parts[1:]))


def _is_work(parts: list[str]) -> bool:
    title = read_title("-".join(parts))
    return title.names_week or bool(title.word) or title.role in ("exam", "midterm")


def _maximum(points: Marks, percent: Marks) -> float:
    """The roundest maximum that gives the best student's percentage."""
    usable = points.answered & (percent.score > 0)
    if not usable.any():
        return NAN
    best = int(np.where(usable, percent.score, 0).argmax())
    exact = float(100 * points.score[best] / percent.score[best])
    slack = exact * (0.006 / abs(points.score[best] or 1) + 0.006 / percent.score[best])
    if float(percent.score[best]).is_integer() and not (percent.score[usable] % 1).any():
        slack = exact * 0.5 / percent.score[best]
    return next((round(exact, n) for n in (0, 1) if abs(round(exact, n) - exact) <= slack), round(exact, 2))
