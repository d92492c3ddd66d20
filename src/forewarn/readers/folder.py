"""A term's files on disk or in a zip, and its term.toml."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from forewarn.errors import InputError
from forewarn.output import write_file
from forewarn.readers.config import SETTINGS_FILE, parse_settings
from forewarn.readers.inputs import role_of
from forewarn.readers.questions import Changes, change, changed
from forewarn.readers.tables.archives import is_archive, members
from forewarn.readers.tables.limits import MAX_BYTES, MAX_FILES, check_limit
from forewarn.readers.tables.loading import to_utf8
from forewarn.words import natural_key

_INNER = ("quizzes", "outcomes")
_LONG_TABLES = ["saved_weeks", "saved_ids"]


@dataclass(frozen=True)
class TermFiles:
    """`files` give each file's bytes by its path in the term. A `lone` file is the whole term."""

    name: str
    files: Mapping[str, Callable[[], bytes]]
    settings_path: Path
    settings: dict[str, Any]
    lone: bool

    @classmethod
    def at(cls, path: Path) -> "TermFiles":
        if not path.exists():
            raise InputError(str(path), "there is no such file or folder.", "Check the path.")
        if path.is_dir():
            _refuse_part_of_term(path.resolve())
            found = (each for each in path.iterdir() if each.name.casefold() == SETTINGS_FILE)
            settings = next(found, path / SETTINGS_FILE)
            return cls(text(path.resolve().name), _folder_files(path), settings, _settings(settings), False)
        shared, own = path.with_name(SETTINGS_FILE), path.with_suffix(".toml")
        settings, name = shared if shared.is_file() and not own.is_file() else own, text(path.name)
        content = partial(_content, name, path)
        if path.suffix.casefold() == ".zip" and (inside := unzipped_term(name, content())):
            stated = parse_settings(inside.pop(SETTINGS_FILE, b""), f"{name} [{SETTINGS_FILE}]")
            files = {file: partial(inside.__getitem__, file) for file in inside}
            return cls(text(path.stem), files, own, changed(stated, _settings(own)), False)
        return cls(text(path.stem), {name: content}, settings, _settings(settings), True)

    def save(self, *changes: Changes) -> None:
        """Write changes into the settings, keeping the teacher's comments and order."""
        import tomlkit

        path = self.settings_path
        before = to_utf8(path.name, path.read_bytes())[0].decode() if path.is_file() else ""
        document, wanted = tomlkit.parse(before), changed(parse_settings(before.encode()), *changes)
        long = [key for key in _LONG_TABLES if key in wanted and key not in document]
        for each in changes:
            change(document, {key: value for key, value in each.items() if key not in long})
        for key in long:
            # Unless it is parsing, the library searches the whole table before it adds each key.
            table = tomlkit.table()
            table.value.parsing(True)
            table.update(wanted[key])
            document[key] = table
        after = tomlkit.dumps(document)
        if parse_settings(after.encode()) != wanted:
            # Tables cannot always be added beside dotted keys, so those that change are written afresh.
            document = tomlkit.parse(before)
            for key in [key for key in wanted if wanted[key] != document.get(key)]:
                document.pop(key, None)
                document[key] = wanted[key]
            after = tomlkit.dumps(document)
        if after != before:
            write_file(path, after.encode())


def unzipped_term(name: str, data: bytes) -> dict[str, bytes] | None:
    """The files of a zipped term folder by their paths in it, or None for a zip that is only a download."""
    inside = members(name, data) if is_archive(name, data) else {}
    paths = {PurePosixPath(path): content for path, content in inside.items() if "__MACOSX" not in path}
    roots = {root for path in paths if (root := _root(path)) is not None}
    roots = {root for root in roots if roots.isdisjoint(root.parents)}
    if len(roots) > 1:
        raise InputError(name, "it holds several terms.", "Unzip it, and give one term at a time.")
    for root in roots:
        files = {path.relative_to(root): content for path, content in paths.items() if root in path.parents}
        kept = sorted((path for path in files if _belongs(path)), key=_in_order)
        return {SETTINGS_FILE if str(p).casefold() == SETTINGS_FILE else str(p): files[p] for p in kept}
    return None


def text(name: str) -> str:
    """A file's name without the stray bytes that a narrow locale leaves in it."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def _root(path: PurePosixPath) -> PurePosixPath | None:
    """The term folder that a file's name or place gives away."""
    for folder in path.parents:
        if folder.name.casefold() in _INNER:
            return folder.parent
    return path.parent if path.name.casefold() == SETTINGS_FILE or role_of(path.name) else None


def _belongs(path: PurePosixPath) -> bool:
    return path.parts[0].casefold() in _INNER if path.parts[1:] else bool(path.suffix)


def _in_order(path: PurePosixPath) -> tuple[object, str]:
    """A copy such as "Quiz (1).csv" comes after "Quiz.csv", and so is proposed as the newer download."""
    return natural_key(str(path.with_suffix(""))), path.suffix


def _folder_files(folder: Path) -> dict[str, Callable[[], bytes]]:
    top = list(folder.iterdir())
    inner = [
        path for each in top if each.is_dir() and each.name.casefold() in _INNER for path in each.rglob("*")
    ]
    paths = {
        PurePosixPath(path.relative_to(folder).as_posix()): path for path in top + inner if path.is_file()
    }
    kept = sorted(filter(_belongs, paths), key=_in_order)
    check_limit(str(folder), len(kept), MAX_FILES, "files")
    return {text(str(file)): partial(_content, text(str(file)), paths[file]) for file in kept}


def _settings(path: Path) -> dict[str, Any]:
    if not path.is_file() and (saved := path.with_name(f"{path.name}.txt")).is_file():
        raise InputError(
            text(str(saved)), "an editor added .txt to its name.", f"Rename it {text(path.name)}."
        )
    return parse_settings(_content(path.name, path), text(str(path))) if path.is_file() else {}


def _content(name: str, path: Path) -> bytes:
    check_limit(name, path.stat().st_size, MAX_BYTES, "bytes")
    return path.read_bytes()


def _refuse_part_of_term(folder: Path) -> None:
    """Read on its own, a term's quizzes/ would lose the roster and the settings beside it."""
    for path in sorted(folder.parent.iterdir()) if folder.name.casefold() == "quizzes" else ():
        if role_of(path.name) or path.name.casefold() == SETTINGS_FILE:
            raise InputError(
                text(str(folder)),
                f"this is only part of a term, without its {text(path.name)}.",
                f"Give the folder above it, {text(str(folder.parent))}.",
            )
