"""The tables of a term, joined by student."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from forewarn.errors import InputError
from forewarn.readers.config import Config
from forewarn.readers.enrolment import enrolment, record_rows
from forewarn.readers.findings import Log, Reading
from forewarn.readers.inputs import Inputs, tidy_table
from forewarn.readers.notices import Notice
from forewarn.readers.patterns import Patterns, is_pattern
from forewarn.readers.students.identity import Aliases, Register, Source, report_matches
from forewarn.readers.tables.column import Column
from forewarn.readers.tidy.responses import Responses
from forewarn.readers.tidy.results import count_outcomes, from_files, settled
from forewarn.readers.tidy.roster import class_list, detail, one_spelling, read_class_list, with_leavers
from forewarn.term import STATUS, Quiz, Settings, Term

if TYPE_CHECKING:
    from forewarn.readers.plan.quizzes import Planned

_NO_ANSWERS = pl.DataFrame(
    schema={"student": pl.Int32, "quiz": pl.String, "item": pl.String, "score": pl.Float64, "status": STATUS}
)


def read_roster(name: str, data: bytes) -> pl.DataFrame:
    """A class list as `student, name, email, section, joined_week, left_week, listed` and other columns."""
    log = Log(Config())
    roster = read_class_list(tidy_table(name, data, log), log)
    register = Register([roster.source], log)
    everyone = np.ones(len(register.ids), dtype=np.bool_)
    return with_leavers(class_list(register, roster, everyone, ~everyone), register, log)


def assemble(inputs: Inputs, log: Log, name: str) -> Reading:
    """The term as it is with every proposal accepted, and as it is without."""
    config = log.config
    if inputs.exports:
        from forewarn.readers.plan import quizzes as plan
        from forewarn.readers.plan.sheet_layout import tell_sections_apart

        tell_sections_apart(inputs.exports, log)
    exports = {
        each: Source(
            each.people, each.findings, "gradebook" if each.lists_class else "answers", each.lists_class
        )
        for each in inputs.exports
    }
    tables = [inputs.roster, *(each.rows for each in inputs.outcomes), inputs.placement, inputs.lottery]
    tidy = [each.source for each in (*inputs.responses, *tables) if each is not None]
    register = Register([*exports.values(), *tidy], log)
    ids = register.ids
    works, downloads = plan.current_works(exports, register, log) if exports else ([], [])
    record_rows(register, {source: export.table for export, source in exports.items()}, inputs)
    enrolled, in_gradebook = enrolment(register, inputs, works, downloads, log)
    report_matches(register, enrolled, log)

    given = [quiz for responses in inputs.responses for quiz in responses.quizzes(log)]
    results = from_files(inputs.outcomes, ids, log) if inputs.outcomes else None
    planned: Planned | None = None
    if works:
        sections = one_spelling(Column.of(["", *detail(register, "section").fill_null("")])).codes[1:] - 1
        file = results.file if results else None
        planned = plan.plan_quizzes(works, downloads, ids, enrolled, sections, given, log, results_file=file)
    if results := results or (planned.results if planned else None):
        results = settled(results, log, blocks="term" if inputs.outcomes else "outcomes")
    names = [quiz for each in inputs.responses for quiz in each.weeks] + (planned.names if planned else [])
    term = Term.build(
        _answers(inputs.responses, planned.answers if planned else None, ids, log),
        roster=class_list(register, inputs.roster, enrolled, in_gradebook),
        quizzes=[*_to_come(names, log), *given, *(planned.quizzes if planned else ())],
        outcomes=results.table if results else None,
        placement=inputs.placement.by_id(ids) if inputs.placement else None,
        lottery=inputs.lottery.by_id(ids) if inputs.lottery else None,
        settings=Settings(
            config.weeks,
            results.pass_mark if results else None if isinstance(config.pass_mark, str) else config.pass_mark,
            results.outcome if results else config.outcome or "exam",
            config.same_questions,
            config.simulated,
            config.no_result or ("unknown" if config.exam_blanks == "unknown" else None),
        ),
        name=name,
    )
    # In a finished term leavers stay to the end, since dating them by their last answer would be hindsight.
    left = max((quiz.week for quiz in term.quizzes), default=0) + 1 if term.has_outcomes else 1
    term = replace(term, roster=with_leavers(term.roster, register, log, left))
    counts = count_outcomes(term, results, log) if results else None
    questions = sorted(
        log.questions, key=lambda question: (not question.blocks, not question.blocks_outcomes)
    )
    waiting = [Notice("results_wait", {"question": each}) for each in questions if each.blocks_outcomes]
    term = replace(term, notes=tuple(map(str, [*log.notices, *waiting])))
    sure = replace(term, outcomes=term.outcomes.clear()) if waiting else term
    return Reading(
        None if any(question.blocks for question in questions) else sure,
        term,
        tuple(log.files),
        tuple(questions),
        tuple(log.notices),
        log.plan,
        counts,
        Aliases(register),
        log.finished,
    )


def _answers(
    tidy: list[Responses], downloaded: pl.DataFrame | None, ids: list[str], log: Log
) -> pl.DataFrame:
    frames = [responses.answers(log) for responses in tidy] + ([] if downloaded is None else [downloaded])
    answers = frames[0] if frames else _NO_ANSWERS
    if len(frames) > 1:
        coded = [
            frame.with_columns(pl.col(pl.Enum).exclude("status").cast(pl.String).cast(pl.Categorical))
            for frame in frames
        ]
        answers = pl.concat(coded, how="diagonal")
    if len(tidy) > 1:
        answers = answers.unique(maintain_order=True)
        for row in answers.filter(pl.struct("student", "quiz", "item").is_duplicated()).head(1).to_dicts():
            files = " and ".join(each.table.name for each in tidy if row["quiz"] in each.weeks)
            problem = (
                f'student {ids[row["student"]]} has conflicting answers to "{row["item"]}" of {row["quiz"]}.'
            )
            raise InputError(
                files, problem, "Keep the one that counts, or name the quizzes in a quiz column."
            )
    students = pl.Series(ids, dtype=pl.String)
    # Term.build takes each row's week from its quiz.
    return answers.with_columns(
        student=students.cast(pl.Enum(students)).gather(answers["student"]), week=pl.lit(1, pl.Int32)
    )


def _to_come(names: list[str], log: Log) -> list[Quiz]:
    """The quizzes that the settings give a week but no file has yet. Likely slips of the pen are noted."""
    config, known = log.config, set(names)
    used = set(Patterns(config.quiz).fitting(names))
    unused = {
        name: rule
        for name, rule in config.quiz.items()
        # What had marks when the plan was saved and is gone now has been removed, and is not to come.
        if name not in known and not 0 < (rule.week or 0) <= config.saved_week
        if rule.planned or name not in used
    }
    slips = {
        name: nearest
        for name, rule in unused.items()
        if not rule.planned and (nearest := _nearest(name, names))
    }
    read = [findings.name.removeprefix("quizzes/") for findings in log.files]
    listed = [*config.include, *config.exclude]
    known.update(Patterns(listed).fitting(names + read))
    patterns = [pattern for pattern in listed if pattern not in known]
    slips |= {pattern: nearest for pattern in patterns if (nearest := _nearest(pattern, names))}
    for name, nearest in list(slips.items())[:3]:
        log.note("misspelt_name", name=name, nearest=nearest, source=config.source)
    if unknown := [pattern for pattern in patterns if pattern not in slips and not config.saved_week]:
        log.note("unknown_name", names=unknown, source=config.source)
    return [
        Quiz(name, rule.week, rule.topic, rule.kind or "check", bool(rule.open), rule.attempt or "first")
        for name, rule in unused.items()
        if rule.week and name not in slips and (rule.planned or not is_pattern(name))
    ]


def _nearest(name: str, names: list[str]) -> str | None:
    """The most similar name with the same numbers: "Quiz 9" is a quiz to come, not a slip for "Quiz 8"."""
    from difflib import get_close_matches

    alike = [other for other in names if re.findall(r"\d+", other) == re.findall(r"\d+", name)]
    return next(iter(get_close_matches(name, alike, n=1)), None)
