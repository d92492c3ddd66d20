"""Terms from a path, from named bytes or from data frames."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import polars as pl

from forewarn.errors import ForewarnError, InputError
from forewarn.readers.assemble import assemble
from forewarn.readers.config import SETTINGS_FILE, Config, parse_settings
from forewarn.readers.findings import KEYWORDS, Log, Reading
from forewarn.readers.inputs import Inputs, read_inputs, role_of
from forewarn.readers.tables.limits import MAX_BYTES, MAX_FILES, check_limit
from forewarn.readers.tables.loading import frame_table
from forewarn.readers.tidy.responses import is_responses
from forewarn.term import Term
from forewarn.words import natural_key


class PandasFrame(Protocol):
    """What is used of a pandas frame, so that pandas need not be installed."""

    @property
    def index(self) -> Any: ...
    def reset_index(self) -> Any: ...
    def items(self) -> Any: ...


Frame: TypeAlias = pl.DataFrame | pl.LazyFrame | PandasFrame
TermLike: TypeAlias = Term | str | os.PathLike[str] | Frame


def check(path: str | os.PathLike[str]) -> Reading:
    """Read a term folder or one file, and say what each file was taken for. No file is changed."""
    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(str(path), "there is no such file or folder.", "Check the path.")
    if path.is_dir():
        _refuse_part_of_term(path.resolve())
        paths, name = _folder_files(path), path.resolve().name
        settings = next(
            (p for p in path.iterdir() if p.name.casefold() == SETTINGS_FILE), path / SETTINGS_FILE
        )
    else:
        paths, name = {path.name: path}, path.stem
        shared, own = path.with_name(SETTINGS_FILE), path.with_suffix(".toml")
        settings = shared if shared.is_file() and not own.is_file() else own

    if not settings.is_file() and (saved := settings.with_name(f"{settings.name}.txt")).is_file():
        raise InputError(
            _text(str(saved)), "an editor added .txt to its name.", f"Rename it {_text(settings.name)}."
        )
    paths, name = {_text(file): place for file, place in paths.items()}, _text(name)
    stated = parse_settings(settings.read_bytes(), str(settings)) if settings.is_file() else {}
    log = Log(Config.of(stated, _text(str(settings))))
    inputs = read_inputs(
        ((file, partial(_content, file, place)) for file, place in paths.items()), log, lone=not path.is_dir()
    )
    reading = assemble(inputs, log, name)
    if reading.term is not None and not reading.term.quizzes and not reading.questions:
        reasons = [
            f"{file.name}, {each}" for file in reading.files for each in file.left_out if each.what != "rows"
        ]
        remedy = "A term is a folder with responses.csv or with downloads in quizzes/, or one gradebook file."
        raise InputError(str(path), "there are no quiz results here.", "\n".join([*reasons[:5], remedy]))
    return reading


def read_files(
    files: Mapping[str, bytes], settings: Mapping[str, Any] | None = None, name: str = "term"
) -> Reading:
    """Read a term from its files, named as in a term folder, and the parsed contents of its term.toml.

    Of two downloads that do not show which is newer, the later in `files` counts.
    A fault in a file raises InputError. What only the teacher can settle comes back as questions.
    """
    log = Log(Config.of(settings or {}))
    inputs = read_inputs(((path, partial(files.__getitem__, path)) for path in files), log)
    return assemble(inputs, log, name)


def read_term(path: str | os.PathLike[str], *, finished: bool = False) -> Term:
    """Read a term folder, or one gradebook, export or table of answers.

    With `finished`, an open question about the exam or its pass mark is an error and not just a note.
    """
    return check(path).require(finished=finished)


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
    log, inputs = Log(Config.of(settings, KEYWORDS)), Inputs()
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
    return assemble(inputs, log, name).require()


def as_term(term: TermLike, *, finished: bool = False) -> Term:
    """A Term from a Term, a path or a frame of answers. `finished` is as in `read_term`."""
    if isinstance(term, Term):
        return term
    if isinstance(term, str | os.PathLike):
        return read_term(term, finished=finished)
    return term_from_frames(term)


def _refuse_part_of_term(folder: Path) -> None:
    """Read on its own, a term's quizzes/ would lose the roster and the settings beside it."""
    if folder.name.casefold() != "quizzes":
        return
    for path in sorted(folder.parent.iterdir()):
        if role_of(path.name) or path.name.casefold() == SETTINGS_FILE:
            raise InputError(
                _text(str(folder)),
                f"this is only part of a term, without its {_text(path.name)}.",
                f"Give the folder above it, {_text(str(folder.parent))}.",
            )


def _text(name: str) -> str:
    """A file's name without the stray bytes that a narrow locale leaves in it."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def _content(name: str, path: Path) -> bytes:
    check_limit(name, path.stat().st_size, MAX_BYTES, "bytes")
    return path.read_bytes()


def _folder_files(folder: Path) -> dict[str, Path]:
    top = sorted(folder.iterdir())
    paths = [path for path in top if path.is_file() and path.suffix]
    downloads = [path for path in top if path.is_dir() and path.name.casefold() == "quizzes"]
    paths += sorted(path for inner in downloads for path in inner.rglob("*") if path.is_file())
    check_limit(str(folder), len(paths), MAX_FILES, "files")
    # "Quiz (1).csv" comes after "Quiz.csv", and so counts as the newer download.
    paths.sort(key=lambda path: natural_key(path.with_suffix("").as_posix()))
    return {path.relative_to(folder).as_posix(): path for path in paths}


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
