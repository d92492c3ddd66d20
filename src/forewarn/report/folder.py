"""Output folders that can be written again, with no stale file left and no user's file lost."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

from forewarn.errors import ForewarnError
from forewarn.output import write_file
from forewarn.words import listing


def replace_own_files(
    folder: Path, files: Mapping[str, bytes], record: str, *, exclusive: str, editable: str
) -> None:
    """Put `files` in place of those of the last run, whose digests are in the file called `record`.

    Any other file that is in the way, or has the `exclusive` suffix, stops the run before anything
    changes. Only the `editable` one is simply left as the user has it.
    """
    recorded = _read_record(folder / record)
    present = {path.name: path for path in folder.glob("*")}
    own = [name for name, path in present.items() if name in recorded and _holds(path, recorded[name])]
    foreign = present.keys() - own
    files = {name: content for name, content in files.items() if name != editable or name not in foreign}
    in_the_way = [
        name
        for name in sorted(foreign | files.keys())
        if (name.lower().endswith(exclusive) and name in foreign)
        or (name in files and name not in own and os.path.lexists(folder / name))
    ]
    if in_the_way:
        raise ForewarnError(
            f"{folder} already holds {listing(in_the_way, 3)}, which Forewarn did not write or you have changed.\n"
            "Nothing was written. Choose another folder, or move what is in the way."
        )
    for name in own:
        present[name].unlink()
    # The record comes first, so that the next run can clear up after one that was interrupted.
    digests = {name: _digest(content) for name, content in files.items()}
    write_file(folder / record, json.dumps(digests, indent=1).encode())
    for name, content in files.items():
        write_file(folder / name, content)


def _read_record(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return {}


def _holds(path: Path, digest: str) -> bool:
    return path.is_file() and _digest(path.read_bytes()) == digest


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
