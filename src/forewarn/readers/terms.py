"""Terms from a path, from named bytes or from data frames."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import polars as pl

from forewarn.errors import ForewarnError, InputError
from forewarn.readers.assemble import assemble
from forewarn.readers.config import Config
from forewarn.readers.findings import Log, Reading
from forewarn.readers.folder import TermFiles, text
from forewarn.readers.inputs import Inputs, read_inputs
from forewarn.readers.questions import Changes, changed
from forewarn.readers.tables.loading import frame_table, load_tables
from forewarn.readers.tidy.responses import is_responses
from forewarn.term import Term


class PandasFrame(Protocol):
    """What is used of a pandas frame, so that pandas need not be installed."""

    @property
    def index(self) -> Any: ...
    def reset_index(self) -> Any: ...
    def items(self) -> Any: ...


Frame: TypeAlias = pl.DataFrame | pl.LazyFrame | PandasFrame
TermLike: TypeAlias = Term | str | os.PathLike[str] | Frame


def check(
    path: str | os.PathLike[str],
    *,
    save: bool = False,
    answers: Mapping[int, object] | None = None,
    finished: bool = False,
) -> Reading:
    """Read a term folder, a zip of one or one file, and say what each file and column was taken for.

    `answers` holds answers by the number of their question, from 1. With `save`, they are written to
    term.toml together with the rest of the plan, proposals included; otherwise no file is changed.
    A term is `finished` if it is to serve as a past term, and is then asked for its exam.
    """
    path = Path(path).expanduser()
    term, load = TermFiles.at(path), cache(load_tables) if save or answers else load_tables

    def read(*changes: Changes) -> Reading:
        config = Config.of(changed(term.settings, *changes), text(str(term.settings_path)))
        log = Log(config, finished, arrived={}, load=load)
        reading = assemble(read_inputs(term.files.items(), log, lone=term.lone), log, term.name)
        _require_quizzes(reading, text(str(path)))
        return replace(reading, path=text(str(path)))

    shown = read()
    if strangers := [number for number in answers or () if not 1 <= number <= len(shown.questions)]:
        raise ForewarnError(
            f"There is no question {strangers[0]}.\nRun `forewarn check` to see what is open."
        )
    changes = []
    for number, answer in (answers or {}).items():
        shown.questions[number - 1].apply(term.settings, answer)
        changes.append(shown.questions[number - 1].changes(answer))
    reading = read(*changes) if changes else shown
    if not save:
        return reading
    # What an answer has brought up is shown before it can be accepted.
    seen = [(question.file, question.notice) for question in shown.questions]
    if reading.plan and all((q.file, q.notice) in seen for q in reading.questions if q.default is not None):
        changes.append(reading.plan)
        # With nothing asked, the plan only records what has just been read.
        reading = read(*changes) if reading.questions else replace(reading, plan={})
    term.save(*changes)
    return reading


def read_files(
    files: Mapping[str, bytes],
    settings: Mapping[str, Any] | None = None,
    name: str = "term",
    *,
    arrived: Mapping[str, int] | None = None,
    finished: bool = False,
) -> Reading:
    """Read a term from its files, named as in a term folder, and the parsed contents of its term.toml.

    `arrived` numbers the upload that brought each file. Without it, of two downloads that do not show which
    is newer, the later in `files` counts. `finished` is as in `check`.
    A fault in a file raises InputError. What only the teacher can settle comes back as questions.
    """
    log = Log(Config.of(settings or {}), finished, arrived)
    return assemble(read_inputs(((path, partial(files.__getitem__, path)) for path in files), log), log, name)


def read_term(path: str | os.PathLike[str], *, finished: bool = False) -> Term:
    """Read a term folder, or one gradebook, export or table of answers. An open question is an error.

    Unless the term is `finished`, a question about the exam is only a note, and leaves it with no outcomes.
    """
    return check(path, finished=finished).require(finished=finished)


def term_from_frames(
    responses: Frame,
    roster: Frame | None = None,
    outcomes: Frame | None = None,
    placement: Frame | None = None,
    *,
    name: str = "term",
    **settings: Any,
) -> Term:
    """A term from pandas or Polars frames, checked as files are. Keywords are the keys of term.toml.

    `responses` has a row per answer or, like a sheet of your own, a row per student.
    """
    log, inputs = Log(Config.of(settings, "term_from_frames()")), Inputs()
    frames = {"responses": responses, "roster": roster, "outcomes": outcomes, "placement": placement}
    for role, frame in frames.items():
        if frame is not None:
            table = frame_table(role, _polars(frame))
            if len(table) and role == "responses" and not is_responses(table) and not table.has("score"):
                inputs.add_download([table], log)
            elif len(table):
                inputs.add(role, table, log)
            elif role == "responses":
                raise table.error("the frame is empty.", "Give it a row for each answer.")
    inputs.report_refusals(log)
    return assemble(inputs, log, name).require()


def as_term(term: TermLike, *, finished: bool = False) -> Term:
    """A Term from a Term, a path or a frame of answers. `finished` is as in `read_term`."""
    if isinstance(term, Term):
        return term
    if isinstance(term, str | os.PathLike):
        return read_term(term, finished=finished)
    return term_from_frames(term)


def _require_quizzes(reading: Reading, path: str) -> None:
    """A term with no marks is an error, unless an answer may yet bring some."""
    if not reading.proposed.held and not any(question.blocks for question in reading.questions):
        left_out = [
            f"{file.name}, {each}" for file in reading.files for each in file.left_out if not each.rows
        ]
        left_out += [
            f'"{quiz.name}" is practice' for quiz in reading.proposed.quizzes if quiz.kind == "practice"
        ]
        remedy = "A term is a folder with responses.csv or with downloads in quizzes/, or one gradebook file."
        raise InputError(path, "there are no quiz results here.", "\n".join([*left_out[:5], remedy]))


def _polars(frame: Frame) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()
    if not hasattr(frame, "reset_index"):
        raise ForewarnError(
            f"A {type(frame).__name__} is not a term.\nPass a Term, a path, or a pandas or Polars frame."
        )
    # Column by column, since converting a whole pandas frame needs pyarrow.
    columns = {}
    for heading, values in (frame.reset_index() if any(frame.index.names) else frame).items():
        codes, distinct = values.factorize()
        text = [
            str(value).removesuffix(".0") if isinstance(value, float) else str(value) for value in distinct
        ]
        columns[str(heading)] = pl.Series([*text, None], dtype=pl.String).gather(codes)
    return pl.DataFrame(columns)
