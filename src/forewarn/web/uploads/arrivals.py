"""Sorting what a teacher drops in: tables, a zipped term folder, a term.toml."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import PurePosixPath

from django.conf import settings

from forewarn.errors import ForewarnError, InputError
from forewarn.readers import parse_settings
from forewarn.readers.config import Config
from forewarn.readers.tables.loading import is_archive, is_table_name, members
from forewarn.web.uploads.answers import Answers, overlaid, storable
from forewarn.web.uploads.models import Contents, UploadedFile

Named = tuple[str, bytes]


@dataclass
class Arrival:
    files: list[UploadedFile] = field(default_factory=list)
    answers: Answers = field(default_factory=dict)


def sort(dropped: Sequence[Named], holds: str) -> Arrival:
    """Each file `holds` what the teacher said, unless it is named as in a term folder."""
    arrival = Arrival()
    for path, content in _unpacked(dropped):
        name = PurePosixPath(path).name[-200:]
        if name.casefold().endswith(".toml"):
            answers = storable(parse_settings(content, name))
            Config.of(answers, name)
            arrival.answers = overlaid(arrival.answers, answers)
        elif is_table_name(name):
            stem = name.partition(".")[0].casefold()
            named = stem if stem in Contents.values else Contents.QUIZZES if stem == "responses" else holds
            digest = sha256(content).hexdigest()
            arrival.files.append(UploadedFile(name=name, holds=named, digest=digest, content=content))
        else:
            raise InputError(name, "this is not a table.", "Upload CSV, Excel or Parquet files, or a zip.")
    return arrival


def _unpacked(dropped: Sequence[Named]) -> Iterator[Named]:
    """A zip of a term folder gives its files. Any other zip is one download, and stays whole."""
    for name, content in dropped:
        inside = members(name, content) if is_archive(name, content) else {}
        marks = [_folder_of(path) for path in inside]
        folders = {folder for folder in marks if folder is not None}
        if not folders:
            yield name, content
        elif len(folders) > 1:
            raise ForewarnError(f"{name} holds several terms.\nUnzip it, and upload one term at a time.")
        elif sum(map(len, inside.values())) > 4 * settings.MAX_UPLOAD_BYTES:
            raise ForewarnError(f"{name} is too large once unzipped.\nUpload its files in smaller parts.")
        else:
            yield from ((p, c) for p, c in inside.items() if is_table_name(p) or p.endswith("term.toml"))


def _folder_of(path: str) -> PurePosixPath | None:
    """The term folder that a file's name or place gives away."""
    file = PurePosixPath(path.casefold())
    if "__macosx" in file.parts:
        return None
    if file.parent.name == Contents.QUIZZES:
        return file.parent.parent
    return file.parent if file.name == "term.toml" or file.stem == "responses" else None
