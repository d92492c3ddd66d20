"""How a term ended, from a file of results: marks, pass or fail in any usual spelling, or letter grades."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from forewarn.arrays import FloatArray
from forewarn.readers.cells.marks import STATUS_OF, Marks, Status, mark, number, read_marks
from forewarn.readers.cells.titles import read_title, title_and_maximum
from forewarn.readers.findings import Log
from forewarn.readers.notices import Notice
from forewarn.readers.patterns import matches
from forewarn.readers.students.people import WITHDRAWN
from forewarn.readers.tables.headings import fold, spellings, squash
from forewarn.readers.tables.table import Table
from forewarn.readers.tidy.roster import StudentTable, listed_students
from forewarn.readers.tidy.scales import LETTERS, holds_letters, letter
from forewarn.term import Outcome
from forewarn.words import listing

_PASSED = spellings(
    """passed, pass, pass/fail, p/f, passed exam, exam passed, passed course, outcome, result, exam result,
    final result, course result, bestanden, Ergebnis, résultat, resultado, aprobado, 合否, status"""
)
_FAILED = spellings("failed, fail")
_SCORE = spellings(
    """score, exam score, exam mark, final exam score, final exam mark, final exam, exam, exam grade, mark,
    marks, points, final mark, final score, final, grade, final grade, letter grade, course grade, Punkte,
    Klausur, Note, nota, 点数, 得点, 期末試験, 成績, 評価"""
)
_OF_THE_COURSE = spellings("passed course, course result, final grade, letter grade, course grade")
PASS, FAIL, AWAY, WITHDREW, UNKNOWN, UNREADABLE = range(6)
_VERDICTS = {
    PASS: """1, true, t, yes, y, pass, passed, p, s, satisfactory, credit, cr, distinction, merit, ja, j,
        bestanden, be, wahr, oui, vrai, admis, réussi, sí, aprobado, apto, 合, 合格, 可, 良, 優, 秀""",
    FAIL: """0, false, no, n, fail, failed, f, u, unsatisfactory, no credit, nc, np, no pass, not passed, wf,
        nein, nicht bestanden, nb, durchgefallen, falsch, non, faux, ajourné, échec, suspenso, reprobado,
        no apto, 否, 不合格, 不可""",
    WITHDREW: ",".join(WITHDRAWN),
    UNKNOWN: "i, inc, incomplete, ip, au, audit, deferred, unknown",
}
_VERDICT_OF = {word: verdict for verdict, words in _VERDICTS.items() for word in spellings(words)}
_OUT_OF = spellings("out of, max, maximum, max score, max points, points possible")


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A file of results. `rows` gives `passed`, `score` and `withdrew`, and `name` heads the marks."""

    rows: StudentTable
    name: str
    out_of: float
    outcome: Outcome


def read_outcomes(table: Table, log: Log) -> Outcomes:
    table, source = listed_students(table, "exam results", log)
    places = _columns(table, [p for p in range(len(table.headings)) if p not in source.people.places], log)
    score, verdict = np.full(len(table), np.nan), np.full(len(table), UNKNOWN)
    outcome: Outcome = "exam"
    name, out_of = "", np.nan
    for place in places:
        if _holds_marks(table, place):
            said = table[place].map(_aside, np.int8)
            name, (score, out_of) = table.headings[place], _scores(table, place)
            said[said == UNREADABLE] = UNKNOWN
        else:
            said = _verdicts(table, place, log)
        verdict = np.where(verdict == UNKNOWN, said, verdict)
        lettered = holds_letters(table[place]) and "exam" not in table.keys[place]
        outcome = "course" if table.keys[place] in _OF_THE_COURSE or lettered else outcome
        source.findings.columns[place].role = "exam"
    unused = [p for p in range(len(table.headings)) if p not in places and p not in source.people.places]
    for place in unused:
        source.findings.skip_column(table.headings[place], "not_result")
    if names := [table.headings[place] for place in unused if _holds_exam_marks(table, place)]:
        log.note("exam_unused", names=names, source=listing([f'"{table.headings[p]}"' for p in places]))
    unknown = (verdict == UNKNOWN) | ((verdict == WITHDREW) & (log.config.withdrawn == "unknown"))
    values = pl.DataFrame({"passed": verdict == PASS, "score": score, "withdrew": verdict == WITHDREW})
    values = values.with_columns(pl.when(pl.Series(~unknown)).then("passed"), pl.col("score").fill_nan(None))
    return Outcomes(StudentTable(table, source, values), name, out_of, outcome)


def _scores(table: Table, place: int) -> tuple[FloatArray, float]:
    """The marks, and what they are out of by the heading, another column or cells such as 45/80."""
    column = table[place].edit(lambda cell: cell if _aside(cell) == UNREADABLE else "")
    only = replace(table, columns=[column], headings=[table.headings[place]])
    marks = read_marks(only, 0)
    maxima = np.fmax(marks.maximum, Marks.of(table[table.find(*_OUT_OF)]).score)
    values, times = np.unique(maxima[maxima > 0], return_counts=True)
    stated = title_and_maximum(table.headings[place], marks.score)[1]
    out_of = stated if stated > 0 or not len(values) else float(values[times.argmax()])
    return np.where((maxima > 0) & (maxima != out_of), marks.score * out_of / maxima, marks.score), out_of


def _holds_exam_marks(table: Table, place: int) -> bool:
    title = read_title(table.headings[place])
    named = title.role == "exam" or (title.role == "total" and "exam" in title.core)
    return named and bool(Marks.of(table[place]).answered.any()) and _holds_marks(table, place)


def verdict_marks(table: Table, place: int, log: Log) -> Marks | None:
    """A sheet's column of passes and fails, or of the exam's letter grades, as 1 and 0, if this is one."""
    column = table[place]
    if _holds_the_result_in_letters(table, place, log):
        said = _verdicts(table, place, log, blocks="outcomes")
        said[~column.filled & (said != UNKNOWN).any()] = AWAY
    elif table.keys[place] in _PASSED[:-1] and column.distinct() and not holds_letters(column):
        said = column.map(_verdict, np.int8)
    else:
        return None
    if (said == UNREADABLE).any():
        return None
    marks = Marks((said == PASS).astype(np.float64), np.ones(len(said)), np.zeros(len(said), dtype=np.int8))
    return marks.set(said == UNKNOWN, Status.UNMARKED)


def _holds_the_result_in_letters(table: Table, place: int, log: Log) -> bool:
    """Whether a column has the exam's letter grades or, with no exam, the course's, and they are needed."""
    role = read_title(table.headings[place]).role
    if role not in ("exam", "total") or any(file.kind == "exam results" for file in log.files):
        return False
    if log.config.exam:
        wanted = matches(log.config.exam, [table.headings[place]])
    else:
        # In a running term, a plain "Grade" is the standing so far.
        ended = re.search("final|course", table.folded[place]) or log.config.pass_grade or log.finished
        ended = ended and not re.search("current|running|so far|to date", table.folded[place])
        no_exam = all(read_title(heading).role != "exam" for heading in table.headings)
        wanted = role == "exam" or (bool(ended) and no_exam)
    return wanted and holds_grades(table, place)


def holds_grades(table: Table, place: int) -> bool:
    """Whether a sheet's column holds letter grades, and not the letters of versions, rooms or groups."""
    labels = re.search("version|variant|form|group|gruppe|room|seat|section|answer", table.folded[place])
    # A lone A among numbers is more likely an absence.
    return not labels and holds_letters(table[place]) and not Marks.of(table[place]).answered.any()


def _columns(table: Table, free: list[int], log: Log) -> list[int]:
    """The column of verdicts and the column of marks or grades, whichever there are."""
    verdicts = table.find(*_PASSED, *_FAILED, among=free)
    named = table.find(*map(squash, log.config.exam or ()), among=free)
    marks = table.find(*_SCORE, among=free) if named is None else named
    by_name = [place for place in free if _holds_exam_marks(table, place)]
    marks = by_name[0] if marks is None and len(by_name) == 1 else marks
    if verdicts is not None and table.keys[verdicts] == "status" and marks is not None:
        verdicts = None
    if found := [place for place in (verdicts, marks) if place is not None]:
        return found
    possible = [
        place
        for place in free
        if table[place].distinct() and (_holds_marks(table, place) or _holds_verdicts(table, place))
    ]
    if not possible:
        table.need("passed", (), "A table of outcomes needs a student column, and passed, score or both.")
    if len(possible) == 1 and re.search("exam|final|mark|score|grade|result|pass", table.keys[possible[0]]):
        return possible
    options = {table.headings[place]: {"exam": (table.headings[place],)} for place in possible}
    log.ask(table.name, Notice("which_result"), options, table.headings[possible[-1]])
    return possible[-1:]


def _holds_marks(table: Table, place: int) -> bool:
    if table.keys[place] in ("passed", "pass", "passfail", *_FAILED):
        return False
    marks = Marks.of(table[place])
    binary = np.isin(marks.score[marks.answered], (0, 1)).all() and table.keys[place] in _PASSED
    return not binary and marks.answered.sum() >= marks.are(Status.WORDS).sum() - _asides(table, place)


def _asides(table: Table, place: int) -> int:
    return int(table[place].where(lambda cell: _VERDICT_OF.get(squash(cell)) in (WITHDREW, UNKNOWN)).sum())


def _holds_verdicts(table: Table, place: int) -> bool:
    return holds_letters(table[place]) or all(
        _verdict(cell) != UNREADABLE for cell in table[place].distinct()
    )


def _aside(cell: str) -> int:
    """What a cell among marks says in place of one."""
    verdict = UNREADABLE if mark(cell)[2] == Status.ANSWERED else _verdict(cell)
    return AWAY if fold(cell) == "np" else verdict


def _verdict(cell: str) -> int:
    if (value := number(cell)) == value:
        return PASS if value == 1 else FAIL if value == 0 else UNREADABLE
    if squash(cell) in _VERDICT_OF:
        return _VERDICT_OF[squash(cell)]
    state = STATUS_OF.get(fold(cell).rstrip("."))
    return UNREADABLE if state is None else AWAY if state == Status.ABSENT else UNKNOWN


def _verdicts(
    table: Table, place: int, log: Log, *, blocks: Literal["term", "outcomes"] = "term"
) -> np.typing.NDArray[np.int8]:
    column, lowest = table[place], letter(log.config.pass_grade or "")
    letters = holds_letters(table[place])
    if letters and lowest not in LETTERS:
        if table.find(*_PASSED[:3]) in (None, place):
            seen = {letter(cell) for cell in column.distinct()}
            grades = [grade.upper() for grade in LETTERS if grade in seen and grade != "f"]
            notice = Notice("pass_grade", {"name": table.headings[place]})
            options = {grade: {"pass_grade": grade} for grade in grades}
            log.ask(table.name, notice, options, None, typed=[("pass_grade",)], blocks=blocks)
        return np.full(len(table), UNKNOWN, dtype=np.int8)

    def read(cell: str) -> int:
        if letters and letter(cell) in LETTERS:
            return PASS if LETTERS.index(letter(cell)) <= LETTERS.index(lowest) else FAIL
        verdict = _verdict(cell)
        return {PASS: FAIL, FAIL: PASS}.get(verdict, verdict) if table.keys[place] in _FAILED else verdict

    said = column.map(read, np.int8)
    table.refuse(
        said == UNREADABLE,
        lambda at: f'"{column[at][:40]}" under "{table.headings[place]}" is neither a pass nor a fail.',
        "Write pass or fail, yes or no, 1 or 0, or W for withdrawn. Marks go in a column headed score.",
    )
    return said
