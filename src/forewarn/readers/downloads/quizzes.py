"""Exports and gradebooks to quizzes: each counted once, in its week, with the exam set aside."""

from forewarn.arrays import BoolArray, IntArray
from forewarn.readers.cells.marks import Status
from forewarn.readers.downloads import Downloads
from forewarn.readers.downloads.attempts import (
    counting_up,
    one_each,
    refuse_impossible,
    with_maxima,
    with_stated_maxima,
)
from forewarn.readers.downloads.closing import closings
from forewarn.readers.downloads.dates import settle_dates, within_term
from forewarn.readers.downloads.exam import find_exam
from forewarn.readers.downloads.repeats import pool_files, without_old_gradebooks, without_twins
from forewarn.readers.downloads.rows import answer_frame, answer_rows
from forewarn.readers.downloads.schedule import assign_weeks
from forewarn.readers.downloads.totals import without_totals
from forewarn.readers.downloads.versions import merge_versions
from forewarn.readers.findings import Log
from forewarn.readers.platforms.assessment import Assessment
from forewarn.readers.students.identity import NOBODY
from forewarn.readers.tables.limits import MAX_QUIZZES, check_limit
from forewarn.term import Kind, Quiz
from forewarn.words import listing

_KINDS: dict[str, Kind] = {"exam": "midterm", "midterm": "midterm", "practice": "practice"}


def current_works(works: list[Assessment], listed: BoolArray, log: Log) -> list[Assessment]:
    """The works without old gradebooks, other terms' attempts and people who are not students."""
    check_limit("The term", len(works), MAX_QUIZZES, "quizzes and columns of marks")
    works = [work.without(work.student == NOBODY, "not a student, by the settings") for work in works]
    works = without_old_gradebooks([work for work in works if len(work)], len(listed))
    return [work for work in within_term(settle_dates(works, log), listed, log) if len(work)]


def read_downloads(
    works: list[Assessment],
    ids: list[str],
    enrolled: BoolArray,
    section: IntArray,
    taken: list[str],
    log: Log,
    *,
    has_outcomes: bool,
) -> Downloads:
    """`taken` are the names of the quizzes that a table of answers supplies."""
    size, names = len(ids), [work.names for work in works]
    works = pool_files([with_stated_maxima(work, log) for work in _wanted(works, log)], size)
    tried = {work.origins[0].findings: work for work in works if not work.is_column}
    exam = find_exam([one_each(work, ids, log) for work in works], log)
    for work in exam.columns:
        refuse_impossible(work, log)
        work.leave_out("the exam, which is never an input")
    results = None if has_outcomes else exam.results(ids, enrolled, log)

    works = without_twins(merge_versions(without_totals(exam.others, log), size, log), tried, size)
    weeks = assign_weeks(works, log, alone=not taken)
    held = {work: week for work, week in weeks.items() if len(work.scored) or _handed_in(work)}
    closing = closings(held, enrolled, section, log, finished=has_outcomes or results is not None)
    quizzes: list[Quiz] = []
    parts, guessed = [], []
    for work in sorted(weeks, key=weeks.__getitem__):
        rule, name = log.config.quiz_rule(*work.names), _free_name(work, [*taken, *(q.name for q in quizzes)])
        kind = rule.kind or _KINDS.get(work.named.role, "check")
        is_open = work in held and closing[work].open
        attempt = (rule.attempt if work.is_column else None) or work.kept or "first"
        quizzes.append(Quiz(name, weeks[work], rule.topic, kind, is_open, attempt))
        if work not in held:
            work.leave_out("not held yet")
            continue
        refuse_impossible(work, log)
        for origin in work.origins:
            origin.findings.quizzes[name] = weeks[work]
        filled, inferred = with_maxima(counting_up(work, log))
        guessed += [f'"{name}"'] * inferred
        parts.append(answer_rows(filled, name, closing[work], works))
    if guessed:
        log.notes.append(
            f"No maximum is given for {listing(guessed, 3)}, so the highest score seen was used."
        )
    return Downloads(
        answer_frame(parts) if parts else None, quizzes, results, names + [w.names for w in works]
    )


def _wanted(works: list[Assessment], log: Log) -> list[Assessment]:
    unwanted = [work for work in works if log.config.excludes(*work.names)]
    for work in unwanted:
        work.leave_out("excluded by the settings")
    return [work for work in works if work not in unwanted]


def _handed_in(work: Assessment) -> bool:
    """Whether students have done the work, though none has a mark yet."""
    return bool((work.marks.are(Status.UNMARKED).all(axis=1) & work.attempts.finished).any())


def _free_name(work: Assessment, taken: list[str]) -> str:
    numbered = (f"{work.title} ({copy})" for copy in range(2, len(taken) + 3))
    options = (work.title, *filter(None, [work.origins[0].heading]), *numbered)
    return next(name for name in options if name not in taken)
