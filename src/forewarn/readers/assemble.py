"""The tables of a term, joined by student."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray
from forewarn.errors import InputError
from forewarn.readers.config import Config, matches
from forewarn.readers.downloads import Downloads
from forewarn.readers.findings import Log, Reading
from forewarn.readers.inputs import Inputs, tidy_table
from forewarn.readers.students.identity import Aliases, Register, Source, report_matches
from forewarn.readers.tables.column import Column
from forewarn.readers.tidy.outcomes import (
    Results,
    about_the_course,
    count_outcomes,
    counting_up,
    pass_mark_for,
)
from forewarn.readers.tidy.responses import Responses
from forewarn.readers.tidy.roster import class_list, detail, one_spelling, read_class_list, with_withdrawals
from forewarn.term import STATUS, Quiz, Settings, Term
from forewarn.words import listing

if TYPE_CHECKING:
    from forewarn.readers.platforms.assessment import Assessment

_NO_ANSWERS = pl.DataFrame(
    schema={"student": pl.Int32, "quiz": pl.String, "item": pl.String, "score": pl.Float64, "status": STATUS}
)


def read_roster(name: str, data: bytes) -> pl.DataFrame:
    """A class list as `student, name, email, section, joined_week, left_week, listed` and other columns."""
    log = Log(Config())
    roster = read_class_list(tidy_table(name, data, log), log)
    register = Register([roster.source], log)
    everyone = np.ones(len(register.ids), dtype=np.bool_)
    return class_list(register, roster, everyone, ~everyone)


def assemble(inputs: Inputs, log: Log, name: str) -> Reading:
    config = log.config
    sources = [
        Source(
            export.people,
            export.findings,
            "gradebook" if export.lists_class else "answers",
            export.lists_class,
        )
        for export in inputs.exports
    ]
    tidy = [each.source for each in (inputs.roster, inputs.outcomes, inputs.placement) if each is not None]
    register = Register([*sources, *(each.source for each in inputs.responses), *tidy], log)
    ids = register.ids
    works = [
        w for e, source in zip(inputs.exports, sources, strict=True) for w in e.assessments_of(source.student)
    ]
    if works:
        from forewarn.readers.downloads.quizzes import current_works

        works = current_works(works, _listed(register), log)
    enrolled, in_gradebook = _enrolment(register, inputs, works)
    report_matches(register, enrolled, log)
    if log.blocked:
        return Reading(None, tuple(log.files), log.by_urgency)
    if works and inputs.roster is None and not in_gradebook.any():
        log.notes.append("There is no roster, so students who never started a quiz are invisible.")

    quizzes = [quiz for responses in inputs.responses for quiz in responses.quizzes(log)]
    results = _stated_results(inputs, ids, log)
    downloads = Downloads()
    if works:
        from forewarn.readers.downloads.quizzes import read_downloads

        sections = one_spelling(Column.of(["", *detail(register, "section").fill_null("")])).codes[1:] - 1
        taken = [quiz.name for quiz in quizzes]
        downloads = read_downloads(works, ids, enrolled, sections, taken, log, has_outcomes=bool(results))
    if results := results or downloads.results:
        results = counting_up(results, log)
        if config.outcome is None and about_the_course(results.table, results.pass_mark):
            results = replace(results, outcome="course")
    stated_mark = None if isinstance(config.pass_mark, str) else config.pass_mark
    term = Term.build(
        _answers(inputs.responses, downloads.answers, ids, log),
        roster=class_list(register, inputs.roster, enrolled, in_gradebook),
        quizzes=[
            *_planned([[quiz] for each in inputs.responses for quiz in each.weeks] + downloads.names, log),
            *quizzes,
            *downloads.quizzes,
        ],
        outcomes=results.table if results else None,
        placement=inputs.placement.by_id(ids) if inputs.placement else None,
        settings=Settings(
            config.weeks,
            results.pass_mark if results else stated_mark,
            config.outcome or (results.outcome if results else "exam"),
            config.same_questions,
            config.simulated,
            config.no_result,
        ),
        name=name,
    )
    if inputs.roster:
        term = with_withdrawals(term, inputs.roster, ids, log)
    counts = count_outcomes(term, results, log) if results else None
    term = replace(term, notes=tuple(log.notes))
    return Reading(None if log.blocked else term, tuple(log.files), log.by_urgency, counts, Aliases(register))


def _listed(register: Register) -> BoolArray:
    """Who is in the class list or a gradebook."""
    return register.among(
        source.student for source in register.sources if source.role in ("roster", "gradebook")
    )


def _enrolment(register: Register, inputs: Inputs, works: "list[Assessment]") -> tuple[BoolArray, BoolArray]:
    """Who is in the roster or in any row that counts, and who of those is in a gradebook."""

    books = {export.findings for export in inputs.exports if export.lists_class}
    tidy = [each.source.student for each in inputs.responses]
    tidy += [inputs.roster.source.student] if inputs.roster else []
    listed = [work.student for work in works if work.origins[0].findings in books]
    return register.among([*tidy, *(work.student for work in works)]), register.among(listed)


def _stated_results(inputs: Inputs, ids: list[str], log: Log) -> Results | None:
    if inputs.outcomes is None:
        return None
    table, file = inputs.outcomes.by_id(ids), inputs.outcomes.table.name
    return Results(table, file, pass_mark_for(table, file, "The scores", log, blocks=True), inputs.outcome)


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


def _planned(known: list[list[str]], log: Log) -> list[Quiz]:
    """The quizzes that the settings give a week but no file has yet. Likely slips of the pen are noted."""
    config, names = log.config, [name for each in known for name in each]
    used = {key for each in known for key in config.quiz_keys(*each)}
    unused = {name: rule for name, rule in config.quiz.items() if name not in used}
    meant = {name: _nearest(name, names) for name, rule in unused.items() if not rule.planned}
    slips: dict[str, str | None] = {name: nearest for name, nearest in meant.items() if nearest}
    slips |= {p: _nearest(p, names) for p in (*config.include, *config.exclude) if not matches([p], names)}
    if slips:
        name, nearest = next(iter(slips.items()))
        hint = f' By "{name}", did you mean "{nearest}"?' if nearest else ""
        quoted = listing([f'"{name}"' for name in slips], 3)
        log.notes.append(f"No quiz or column fits {quoted} in {config.source}.{hint}")
    return [
        Quiz(name, rule.week, rule.topic, rule.kind or "check", bool(rule.open), rule.attempt or "first")
        for name, rule in unused.items()
        if rule.week and name not in slips and (rule.planned or "*" not in name)
    ]


def _nearest(name: str, names: list[str]) -> str | None:
    """The most similar name with the same numbers: "Quiz 9" is a quiz to come, not a slip for "Quiz 8"."""
    from difflib import get_close_matches

    alike = [other for other in names if re.findall(r"\d+", other) == re.findall(r"\d+", name)]
    return next(iter(get_close_matches(name, alike, n=1)), None)
