"""Output folders that can be written again, with no stale file left and no user's file lost."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path

from forewarn.errors import ForewarnError
from forewarn.output import write_file
from forewarn.words import listing


def replace_own_files(
    folder: Path,
    files: Mapping[str, bytes],
    record: str,
    *,
    exclusive: str | None = None,
    editable: str | None = None,
    keep: Callable[[str], bool] = lambda _name: False,
    check_only: bool = False,
) -> None:
    """Put `files` in place of those of the last run, whose digests are in the file called `record`.

    Any other file that is in the way, or has the `exclusive` suffix, stops the run before anything
    changes, and `check_only` goes no further than that. Only the `editable` one is simply left as the
    user has it. Files of the last run that `keep` chooses stay, edited or not, unless this run writes them.
    """
    recorded = _read_record(folder / record)
    present = {path.name: path for path in folder.glob("*")}
    own = {name for name, path in present.items() if name in recorded and _holds(path, recorded[name])}
    kept = {name: recorded[name] for name in present.keys() & recorded.keys() - files.keys() if keep(name)}
    foreign = present.keys() - own - kept.keys()
    files = {name: content for name, content in files.items() if name != editable or name not in foreign}
    in_the_way = {name for name in foreign if exclusive and name.lower().endswith(exclusive)}
    in_the_way |= {name for name in files.keys() - own if os.path.lexists(folder / name)}
    if in_the_way:
        raise ForewarnError(
            f"{folder} already holds {listing(sorted(in_the_way), 3)}, which Forewarn did not write or "
            "you have changed.\nNothing was written. Choose another folder, or move what is in the way."
        )
    if check_only:
        return
    for name in own - kept.keys():
        present[name].unlink()
    # The record comes first, so that the next run can clear up after one that was interrupted.
    digests = kept | {name: _digest(content) for name, content in files.items()}
    write_file(folder / record, json.dumps(digests, indent=1).encode())
    for name, content in files.items():
        write_file(folder / name, content)


def own_file(folder: Path, name: str, record: str) -> bytes | None:
    """What the last run wrote under that name, if it is still there unchanged."""
    digest = _read_record(folder / record).get(name)
    return (folder / name).read_bytes() if digest and _holds(folder / name, digest) else None


def _read_record(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return {}


def _holds(path: Path, digest: str) -> bool:
    return path.is_file() and _digest(path.read_bytes()) == digest


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
