"""Named bytes and settings to a term, with the account of how it was read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import polars as pl

from forewarn.errors import InputError
from forewarn.readers.config import SETTINGS_FILE, Config
from forewarn.readers.findings import FileFindings, LeftOut, Log, Reading
from forewarn.readers.headings import known_headings, squash
from forewarn.readers.identity import Aliases, Register, report_matches
from forewarn.readers.loading import is_table_name, load_tables
from forewarn.readers.outcomes import count_outcomes, pass_mark_for, read_outcomes
from forewarn.readers.responses import Responses, read_responses
from forewarn.readers.roster import NUMBER, StudentTable, class_list, read_class_list, read_placement
from forewarn.readers.table import Table
from forewarn.term import STATUS, Outcome, Quiz, Settings, Term

TIDY = ("responses", "roster", "outcomes", "placement")
ANSWER_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("student", "quiz", "item", "question"), pl.Categorical()),
        "score": pl.Float64(),
        "max_score": pl.Float64(),
        "status": STATUS,
    }
)


@dataclass
class Inputs:
    """The tables of a term, each read on its own."""

    responses: list[Responses] = field(default_factory=list)
    roster: list[StudentTable] = field(default_factory=list)
    outcomes: list[StudentTable] = field(default_factory=list)
    placement: list[StudentTable] = field(default_factory=list)
    outcome: Outcome = "exam"

    def add(self, role: str, table: Table, log: Log) -> None:
        if role == "responses":
            self.responses.append(read_responses(table, log))
        elif role == "roster":
            self.roster.append(read_class_list(table, log))
        elif role == "placement":
            self.placement.append(read_placement(table, log))
        else:
            results, self.outcome = read_outcomes(table, log)
            self.outcomes.append(results)


def role_of(path: str) -> str | None:
    """Which of the tidy tables a path within a term folder names, if any."""
    stem = PurePosixPath(path).name.partition(".")[0].casefold()
    return stem if "/" not in path and stem in TIDY and is_table_name(path) else None


def read_files(
    files: Mapping[str, bytes],
    settings: Mapping[str, Any] | None = None,
    name: str = "term",
    *,
    settings_file: str = SETTINGS_FILE,
) -> Reading:
    """Read a term from its files, named as in a term folder, and the parsed contents of its term.toml.

    A fault in a file raises InputError. What only the teacher can settle comes back as questions.
    """
    log, inputs = Log(Config.of(settings or {}, settings_file)), Inputs()
    taken: dict[str, str] = {}
    for path, data in files.items():
        if role := role_of(path):
            if taken.setdefault(role, path) != path:
                raise InputError(path, f"{taken[role]} is there too.", "Keep the one that is right.")
            for table in tidy_tables(path, data, log):
                inputs.add(role, table, log)
    return assemble(inputs, log, name)


def read_roster(name: str, data: bytes) -> pl.DataFrame:
    """A class list as `student, name, email, section, joined_week, left_week, listed` and other columns."""
    log = Log(Config())
    lists = [read_class_list(table, log) for table in tidy_tables(name, data, log)]
    register = Register([each.source for each in lists], log)
    return class_list(register, lists, np.zeros(len(register.ids), dtype=np.bool_))


def tidy_tables(path: str, data: bytes, log: Log) -> list[Table]:
    """The sheet with the most usual headings, and any others laid out like it, such as one per section."""
    rule = log.config.file_rule(path)
    tables = load_tables(path, data, rule.encoding)
    named = [table for table in tables if rule.sheet and squash(table.part or "") == squash(rule.sheet)]
    best = max(named or tables, key=lambda table: known_headings(table.headings))
    alike = named or [table for table in tables if table.keys == best.keys]
    for table in tables:
        if table not in alike:
            log.add(
                FileFindings(path, part=table.part, left_out=[LeftOut("sheet", "another sheet was read")])
            )
    return [Table.stacked(alike)]


def assemble(inputs: Inputs, log: Log, name: str) -> Reading:
    """Join the tables of a term by student."""
    config = log.config
    tables = (*inputs.roster, *inputs.responses, *inputs.outcomes, *inputs.placement)
    register = Register([table.source for table in tables], log)
    report_matches(register, log)
    ids = pl.Series(register.ids, dtype=pl.String)
    coded = ids.cast(pl.Enum(ids))
    frames = [responses.answers(coded) for responses in inputs.responses]
    quizzes = [quiz for responses in inputs.responses for quiz in responses.quizzes(log)]
    for responses in inputs.responses:
        responses.source.findings.quizzes = {quiz.name: quiz.week for quiz in responses.quizzes(log)}
    enrolled = np.zeros(len(ids), dtype=np.bool_)
    for frame in frames:
        enrolled[frame["student"].to_physical().to_numpy()] = True
    answers = frames[0] if frames else pl.DataFrame(schema=ANSWER_SCHEMA)
    answers = answers.with_columns(week=pl.lit(1, pl.Int32))

    def by_id(table: StudentTable) -> pl.DataFrame:
        rows = table.by_student(register.ids)
        return rows.with_columns(student=ids.gather(rows[NUMBER])).drop(NUMBER)

    results = by_id(inputs.outcomes[0]) if inputs.outcomes else None
    file = inputs.outcomes[0].table.name if inputs.outcomes else ""
    pass_mark = config.pass_mark if not isinstance(config.pass_mark, str) else None
    if results is not None:
        pass_mark = pass_mark_for(results, file, "The scores", log, blocks=True)
    settings = Settings(
        config.weeks, pass_mark, config.outcome or inputs.outcome, config.same_questions, config.simulated
    )
    term = Term.build(
        answers,
        roster=class_list(register, inputs.roster, enrolled),
        quizzes=[*_planned(config, quizzes), *quizzes],
        outcomes=results,
        placement=by_id(inputs.placement[0]) if inputs.placement else None,
        settings=settings,
        name=name,
    )
    counts = None if results is None else count_outcomes(term, results, file, log)
    from dataclasses import replace

    term = replace(term, notes=tuple(log.notes))
    return Reading(
        None if log.blocked else term, tuple(log.files), tuple(log.questions), counts, Aliases(register)
    )


def _planned(config: Config, held: list[Quiz]) -> list[Quiz]:
    """The quizzes that the settings name and give a week, but that no file has yet."""
    used = {key for quiz in held for key in config.quiz_keys(quiz.name)}
    return [
        Quiz(name, rule.week, rule.topic, rule.kind or "check", bool(rule.open), rule.attempt or "first")
        for name, rule in config.quiz.items()
        if rule.week and name not in used and (rule.planned or "*" not in name)
    ]
