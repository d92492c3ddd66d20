"""Sorting what a teacher drops in: tables, a zipped term folder, a file of settings."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import PurePosixPath

from django.conf import settings as server

from forewarn.errors import ForewarnError, InputError
from forewarn.readers import changed, parse_settings, read_files, unzipped_term
from forewarn.readers.config import Config
from forewarn.readers.inputs import role_of
from forewarn.readers.tables.loading import is_table_name
from forewarn.web.uploads.changes import Settings
from forewarn.web.uploads.models import Contents, UploadedFile


def unpack(dropped: Sequence[tuple[str, bytes]], holds: str) -> tuple[list[UploadedFile], Settings]:
    """Each file `holds` what the teacher said, unless it is named as in a term folder."""
    files, settings = [], Settings()
    for name, content in dropped:
        if name.casefold().endswith(".toml"):
            settings = changed(settings, _settings(content, name))
        elif not is_table_name(name) and len(dropped) > 1:
            files.append(_file(name, b"", ""))
        elif not is_table_name(name):
            raise InputError(name, "this is not a table.", "Upload CSV, Excel or Parquet files, or a zip.")
        elif inside := unzipped_term(name, content):
            if sum(map(len, inside.values())) > 4 * server.MAX_UPLOAD_BYTES:
                raise InputError(name, "it is too large once unzipped.", "Upload its files in smaller parts.")
            settings = changed(settings, _settings(inside.pop("term.toml", b""), name))
            files += _folder({path: data for path, data in inside.items() if is_table_name(path)}, settings)
        else:
            files.append(_file(name, content, role_of(name) or holds))
    return files, settings


def _settings(content: bytes, name: str) -> Settings:
    Config.of(settings := parse_settings(content, name), name)
    return settings


def _folder(inside: dict[str, bytes], settings: Settings) -> list[UploadedFile]:
    """A table that lies loose in a term folder counts only where the command line would read it."""
    loose = {path for path in inside if "/" not in path and not role_of(path)}
    unread = set[str]()
    with suppress(ForewarnError):
        parts = read_files(inside, settings, arrived={}).files if loose else ()
        unread = loose - {part.file for part in parts if part.kind != "not read"}
    files = [_file(p, data, "" if p in unread else role_of(p) or "quizzes") for p, data in inside.items()]
    for path, file in zip(inside, files, strict=True):
        file.path = "" if path in loose else path
    return files


def _file(path: str, content: bytes, holds: str) -> UploadedFile:
    holds = Contents.QUIZZES if holds == "responses" else holds
    name, digest = PurePosixPath(path).name[-200:], sha256(content).hexdigest()
    return UploadedFile(name=name, holds=holds, digest=digest, content=content)
