"""How a term ended, from a file of results: marks, pass or fail in any usual spelling, or letter grades."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from forewarn.readers.cells.marks import STATUS_OF, Marks, Status, mark, number, read_marks
from forewarn.readers.cells.titles import read_title
from forewarn.readers.config import matches
from forewarn.readers.findings import Log, OutcomeCounts
from forewarn.readers.tables.headings import fold, spellings, squash
from forewarn.readers.tables.table import Table
from forewarn.readers.tidy.roster import WITHDRAWN, StudentTable, listed_students
from forewarn.readers.tidy.scales import (
    LETTERS,
    are_german_grades,
    are_grades,
    ask_which_way,
    holds_letters,
    letter,
    lower_is_better,
)
from forewarn.term import OUTCOME_NAMES, Outcome, Term
from forewarn.words import count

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
IMPLAUSIBLE_FAIL_RATE = 0.7
# Where more results than this go against the exam mark, something besides the exam decided them.
CONTRARY = 0.03


@dataclass(frozen=True, eq=False)
class Results:
    """`table` has `student, passed, score, withdrew`; `passed` is null where the pass mark decides."""

    table: pl.DataFrame
    file: str
    pass_mark: float | None
    outcome: Outcome


def read_outcomes(table: Table, log: Log) -> tuple[StudentTable, Outcome]:
    """Each row's `passed`, `score` and whether the student `withdrew`, and what was passed or failed."""
    table, source = listed_students(table, "outcomes", log)
    places = _columns(table, [p for p in range(len(table.headings)) if p not in source.people.places], log)
    score = np.full(len(table), np.nan)
    verdict = np.full(len(table), UNKNOWN)
    outcome: Outcome = "exam"
    for place in places:
        if _holds_marks(table, place):
            said = table[place].map(_aside, np.int8)
            column = table[place].edit(lambda cell: cell if _aside(cell) == UNREADABLE else "")
            only = replace(table, columns=[column], headings=[table.headings[place]])
            score = read_marks(only, 0).score
            said[said == UNREADABLE] = UNKNOWN
        else:
            said = _verdicts(table, place, log)
        verdict = np.where(verdict == UNKNOWN, said, verdict)
        if table.keys[place] in _OF_THE_COURSE or (
            holds_letters(table[place]) and "exam" not in table.keys[place]
        ):
            outcome = "course"
    for place, heading in enumerate(table.headings):
        if place not in places and place not in source.people.places:
            source.findings.skip_column(heading, "not the result")
    unknown = (verdict == UNKNOWN) | ((verdict == WITHDREW) & (log.config.withdrawn == "unknown"))
    values = pl.DataFrame({"passed": verdict == PASS, "score": score, "withdrew": verdict == WITHDREW})
    values = values.with_columns(pl.when(pl.Series(~unknown)).then("passed"), pl.col("score").fill_nan(None))
    return StudentTable(table, source, values), outcome


def pass_mark_for(
    results: pl.DataFrame, file: str, what: str, log: Log, *, maximum: float = np.nan, blocks: bool
) -> float | None:
    """The pass mark in points. It is never assumed: without one, marks that need it raise a question."""
    pass_mark = log.config.pass_mark
    if isinstance(pass_mark, str):
        # Marks with no stated maximum are percentages only if the teacher says so, as this does.
        return number(pass_mark[:-1]) * (maximum if maximum > 0 else 100) / 100
    marks = results["score"].drop_nulls().to_numpy()
    if pass_mark is None and (results["passed"].is_null() & results["score"].is_not_null()).any():
        scale = f" out of {maximum:g}" if maximum > 0 else ""
        half = (maximum if maximum > 0 else float(marks.max())) / 2
        log.ask(
            file,
            f"what is the pass mark? {what} run from {marks.min():g} to {marks.max():g}{scale}.",
            ("pass_mark",),
            round(half) or half,
            blocks=blocks,
            blocks_outcomes=True,
            noted=True,
        )
    return pass_mark


def counting_up(results: Results, log: Log) -> Results:
    """Results in which higher is better. Marks that run the other way are mirrored about the pass mark."""
    table, score, passed = results.table, pl.col("score"), pl.col("passed")
    marks = table["score"].drop_nulls().to_numpy()
    shown = log.config.lower_is_better is None and runs_backwards(table)
    if not len(marks) or not (shown or lower_is_better("exam", log)):
        return results
    middle = results.pass_mark or (marks.min() + marks.max()) / 2
    table = table.with_columns(
        passed.fill_null(pl.when(score <= 0).then(False)),
        score=pl.when(score > 0).then((2 * middle - score).round(9)),
    )
    return replace(results, table=table)


def runs_backwards(outcomes: pl.DataFrame) -> bool:
    """Whether the marks are grades in which all who passed have a lower one than all who failed."""
    score, passed = pl.col("score"), pl.col("passed")
    lower = outcomes.select(score.filter(passed).max() < score.filter(~passed & (score > 0)).min()).item()
    return bool(lower) and are_grades(outcomes["score"].drop_nulls().to_numpy())


def about_the_course(outcomes: pl.DataFrame, pass_mark: float | None) -> bool:
    """Whether `passed` goes against the exam mark too often to be the exam's own result."""
    if pass_mark is None:
        return False
    contrary = outcomes.select(pl.col("passed") != (pl.col("score") >= pass_mark)).to_series().drop_nulls()
    return bool(contrary.sum() >= max(3, CONTRARY * len(contrary)))


def count_outcomes(term: Term, results: Results, log: Log) -> OutcomeCounts | None:
    """Count how the enrolled ended, and stop where a pass mark gives a rate that is hard to believe."""
    if not term.has_outcomes:
        return None
    ended = term.outcomes.join(term.roster.select("student", "left_week"), on="student")
    ended = ended.join(results.table.select("student", "withdrew", given="passed"), on="student", how="left")
    ended = ended.with_columns(pl.col("withdrew").fill_null(False))
    has_marks = ended["score"].is_not_null().any()
    failed, left = (
        ~pl.col("passed"),
        pl.col("withdrew") | (pl.col("left_week").is_not_null() & pl.col("score").is_null()),
    )
    away = failed & ~left & pl.col("score").is_null() & has_marks
    passes, fails, no_shows, withdrawals = ended.select(
        a=pl.col("passed").sum(), b=(failed & ~left & ~away).sum(), c=away.sum(), d=(failed & left).sum()
    ).row(0)
    known = passes + fails + no_shows + withdrawals
    counts = OutcomeCounts(
        term.settings.outcome, passes, fails, no_shows, withdrawals, term.roster.height - known
    )
    if counts.unknown:
        who = count(counts.unknown, "student")
        log.notes.append(f"The outcome is unknown for {who}, left out of learning.")
    by_mark = ended.filter(pl.col("given").is_null())["score"].drop_nulls().to_numpy()
    if are_grades(by_mark) and (are_german_grades(by_mark) or _run_against_quizzes(term)):
        ask_which_way(results.file, "the exam marks", "exam", log)
    if (
        len(by_mark)
        and term.settings.pass_mark is not None
        and not (log.config.fail_rate_checked or log.blocked)
    ):
        too_many = 1 - passes / known > IMPLAUSIBLE_FAIL_RATE and (known >= 10 or (known >= 5 and not passes))
        too_few = not fails and known >= 10 and term.settings.pass_mark < by_mark.max() / 10
        if too_many and are_grades(by_mark) and log.config.lower_is_better is None:
            ask_which_way(results.file, "the exam marks", "both", log)
        elif too_many or too_few:
            log.ask(
                results.file,
                f"a fail rate of {1 - passes / known:.0%} in {OUTCOME_NAMES[counts.outcome]} is implausible "
                f"({counts}). The pass mark is {term.settings.pass_mark:g}, and marks run from "
                f"{by_mark.min():g} to {by_mark.max():g}. Correct pass_mark, or name every version of the "
                "exam under exam. Or is this rate right?",
                ("fail_rate_checked",),
                True,
                candidates=(True,),
                blocks=True,
            )
    return counts


def _run_against_quizzes(term: Term) -> bool:
    """Whether those with better quiz marks have lower exam marks, beyond chance."""
    shares = term.answers.filter(pl.col("max_score") > 0).group_by("student")
    means = shares.agg(share=(pl.col("score") / pl.col("max_score")).mean()).cast({"student": pl.String})
    both = means.join(term.outcomes.filter(pl.col("score") > 0), on="student").drop_nulls("share")
    return both.height > 5 and bool(both.select(pl.corr("share", "score")).item() * both.height**0.5 < -2)


def verdict_marks(table: Table, place: int, log: Log) -> Marks | None:
    """A sheet's column of passes and fails, or of the exam's letter grades, as 1 and 0, if this is one."""
    column = table[place]
    if _holds_the_result_in_letters(table, place, log):
        said = _verdicts(table, place, log, blocks=False)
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
    if role not in ("exam", "total") or any(file.kind == "outcomes" for file in log.files):
        return False
    if log.config.exam:
        wanted = matches(log.config.exam, [table.headings[place]])
    else:
        wanted = role == "exam" or all(read_title(heading).role != "exam" for heading in table.headings)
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
    headings = tuple(table.headings[place] for place in possible)
    wording = 'there is no "passed" or "score" column. Which column holds the result?'
    log.ask(table.name, wording, ("exam",), headings[-1], candidates=headings, blocks=True)
    return []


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


def _verdicts(table: Table, place: int, log: Log, *, blocks: bool = True) -> np.typing.NDArray[np.int8]:
    column, lowest = table[place], letter(log.config.pass_grade or "")
    letters = holds_letters(table[place])
    if letters and lowest not in LETTERS:
        if table.find(*_PASSED[:3]) in (None, place):
            seen = {letter(cell) for cell in column.distinct()}
            grades = tuple(grade.upper() for grade in LETTERS if grade in seen and grade != "f")
            wording = f'"{table.headings[place]}" holds letter grades. Which is the lowest that passes?'
            log.ask(
                table.name,
                wording,
                ("pass_grade",),
                grades[-1],
                candidates=grades,
                blocks=blocks,
                blocks_outcomes=True,
            )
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
