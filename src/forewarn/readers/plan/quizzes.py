"""Exports and gradebooks to quizzes: each counted once, in its week, with the exam set aside."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, IntArray
from forewarn.readers.findings import Log
from forewarn.readers.notices import Notice
from forewarn.readers.plan import attempts
from forewarn.readers.plan.closing import closings
from forewarn.readers.plan.dates import settle_dates, term_span, within_term
from forewarn.readers.plan.downloads import Download, current_downloads, downloads_of
from forewarn.readers.plan.entries import Entry, entries_for, for_each
from forewarn.readers.plan.exam import exam_results, find_exam
from forewarn.readers.plan.repeats import pool_files, without_repeated_columns
from forewarn.readers.plan.roles import counted
from forewarn.readers.plan.rows import answer_frame, answer_rows
from forewarn.readers.plan.saved import confirm_same_term, remember, with_former_names
from forewarn.readers.plan.versions import merge_versions
from forewarn.readers.plan.weeks import assign_weeks
from forewarn.readers.platforms.assessment import Assessment
from forewarn.readers.platforms.export import Export
from forewarn.readers.students.identity import NOBODY, Register, Source
from forewarn.readers.tables.limits import MAX_MARK_COLUMNS, MAX_QUIZZES, check_limit
from forewarn.readers.tidy.results import Results
from forewarn.term import Attempt, Quiz


@dataclass(frozen=True, eq=False)
class Planned:
    """`answers` has the register's numbers as `student`. `names` are all that the settings may use."""

    answers: pl.DataFrame | None = None
    quizzes: list[Quiz] = field(default_factory=list)
    results: Results | None = None
    names: list[str] = field(default_factory=list)


def current_works(
    exports: dict[Export, Source], register: Register, log: Log
) -> tuple[list[Assessment], list[Download]]:
    """The work in the downloads that count, without other terms' attempts and people who are no students."""
    works = [work for export, source in exports.items() for work in export.assessments_of(source.student)]
    check_limit("The term", len(works), MAX_MARK_COLUMNS, "quizzes and columns of marks in all its files")
    works = [work.without(work.student == NOBODY, "not_student") for work in works]
    works = settle_dates([work for work in works if len(work)], log)
    downloads = current_downloads(downloads_of(list(exports), works, len(register.ids), log.config), log)
    listing = [
        s for s in register.sources if s.role in ("roster", "gradebook") and not s.findings.replaced_by
    ]
    works = [work for work in works if work.findings.replaced_by is None]
    span = term_span(works, register.among(source.student for source in listing))
    confirm_same_term(works, span[0] if span else None, log)
    works = within_term(works, *span, log) if span else works
    return [work for work in works if len(work)], downloads


def plan_quizzes(
    works: list[Assessment],
    downloads: list[Download],
    ids: list[str],
    enrolled: BoolArray,
    section: IntArray,
    given: list[Quiz],
    log: Log,
    *,
    results_file: str | None,
) -> Planned:
    """`given` are the quizzes of a table of answers, and `results_file` has the outcomes, if any."""
    config, in_gradebooks = log.config, np.zeros(len(ids), dtype=np.bool_)
    works = with_former_names(pool_files(works, downloads, log), config)
    check_limit("The term", len(works), MAX_QUIZZES, "quizzes and columns of marks")
    names = [name for work in works for name in work.names]
    excluded = dict.fromkeys(work for work in works if config.excludes(*work.names))
    for work in excluded:
        work.leave_out("excluded")
        work.show("ignored", quiz=work.title)
    works = [attempts.with_stated_maxima(work, log) for work in works if work not in excluded]
    tried = {work.origins[0]: work for work in works if not work.is_column}
    works = [attempts.one_each(work, ids, log) for work in works]
    for work in works:
        in_gradebooks[work.student] |= work.is_column

    exam = find_exam(works, log, has_outcomes=results_file is not None)
    others = merge_versions([work for work in works if work not in exam], log)
    others = without_repeated_columns(others, tried, len(ids), log)
    results = None if results_file else exam_results(exam, _weekly(others), ids, enrolled, log)
    _set_aside(exam, others, results_file, log)
    sure_of_exam = config.pass_mark is not None or any(work.named.final for work in exam)
    finished = log.finished or results_file is not None or (results is not None and sure_of_exam)

    entries = entries_for(others, [quiz.name for quiz in given], config)
    names += [name for work in others for name in work.names]
    entries = counted(entries, log, finished=finished)
    assign_weeks(entries, [quiz.week for quiz in given], log, finished=finished)
    for entry in entries:
        if not entry.held:
            entry.work.leave_out("not_held")
    held = sorted((entry for entry in entries if entry.held), key=lambda entry: entry.week or 0)
    closing = closings(held, enrolled, section, log, finished=finished)
    parts, guessed = [], []
    for entry in held:
        attempts.refuse_impossible(entry.work)
        _ask_about_stray_mark(entry, log)
        entry.work, inferred = attempts.with_maxima(attempts.counting_up(entry.work, log))
        guessed += [entry.name] * inferred
        parts.append(answer_rows(entry.work, entry.name, closing[entry], in_gradebooks))
        for origin in entry.work.origins:
            origin.findings.quizzes[entry.name] = entry.week or 0
    if guessed:
        log.note("no_maximum", names=guessed)
    for entry in entries:
        entry.show("quiz" if entry.kind == "check" else entry.kind)
    remember(held, log)
    quizzes = [
        Quiz(e.name, e.week, e.rule.topic, e.kind, e in closing and closing[e].open, _attempt(e))
        for e in entries
        if e.week
    ]
    return Planned(answer_frame(parts) if parts else None, quizzes, results, names)


def _ask_about_stray_mark(entry: Entry, log: Log) -> None:
    """With no stated maximum, a slip such as 77 for 7 would become it."""
    work = entry.work
    if len(work.keys) == 1 and len(work.scored) >= 8 and np.isnan(work.marks.maximum).all():
        second, first = np.argsort(np.nan_to_num(work.total))[-2:]
        if work.total[first] >= attempts.OTHER_SCALE * work.total[second]:
            values = {
                "row": int(work.attempts.row[first]),
                "high": work.total[first],
                "next": work.total[second],
            }
            notice, typed = (
                Notice("stray_mark", {"name": entry.name, **values}),
                ("quiz", entry.key, "max_score"),
            )
            log.ask(work.file, notice, {}, None, typed=[typed], base=for_each([entry]))


def _weekly(works: list[Assessment]) -> list[Assessment]:
    return [work for work in works if work.named.role == "quiz"]


def _attempt(entry: Entry) -> Attempt:
    return (entry.rule.attempt if entry.work.is_column else None) or entry.work.kept or "first"


def _set_aside(exam: list[Assessment], others: list[Assessment], results_file: str | None, log: Log) -> None:
    """Report the exam's columns, and any exam marks that the results do not use."""
    for work in exam:
        attempts.refuse_impossible(work)
        work.leave_out("exam")
        work.show("exam", quiz=work.title)
    finals = [work for work in others if work.named.role == "exam" and work.named.final]
    finals = [work for work in finals if log.config.quiz_rule(*work.names).kind is None]
    if unused := [work.title for work in (exam if results_file else []) + finals if len(work.scored)]:
        log.note("exam_unused", names=unused, source=results_file or "the columns named as the exam")
