"""The data folder: the database, the server's secret and the backups, all private to their owner."""

import os
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout

from forewarn.errors import ForewarnError

# With less room than this, a failure to write is put down to the disk being full.
NEARLY_FULL = 10 * 2**20


@dataclass(frozen=True)
class DataFolder:
    path: Path

    @property
    def database(self) -> Path:
        return self.path / "forewarn.sqlite3"

    @property
    def secret_file(self) -> Path:
        return self.path / "secret"

    def prepare(self) -> None:
        """Make the folder and its secret if they are missing, and close the folder to other users."""
        try:
            self._prepare()
        except OSError as error:
            raise ForewarnError(
                f"Cannot keep data in {self.path}: {error.strerror}.\n"
                "Name a folder that this user can write to, on a disk that has room."
            ) from error

    def _prepare(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        ours = self.database.exists() or self.secret_file.exists() or not any(self.path.iterdir())
        if os.name == "posix" and self.path.stat().st_mode & 0o077 and not ours:
            raise ForewarnError(
                f"{self.path} holds other files and is open to other users, so it cannot hold students' data."
                f"\nName a new folder, such as {self.path / 'forewarn-data'}."
            )
        self.path.chmod(0o700)
        if not self.secret():
            self.secret_file.touch(mode=0o600)
            self.secret_file.write_text(secrets.token_urlsafe(50))
        # SQLite would open such a file for reading, and then fail at the first answer.
        for file in self.path.glob(f"{self.database.name}*"):
            if not os.access(file, os.R_OK | os.W_OK):
                raise ForewarnError(f"{file} is read-only for this user.\nChange its owner or permissions.")

    def secret(self) -> str:
        """What signs the cookies; empty before `prepare`."""
        return self.secret_file.read_text().strip() if self.secret_file.exists() else ""

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep other servers out of the folder. The lock ends with the process, even in a crash."""
        try:
            lock = FileLock(self.path / "lock", blocking=False).acquire()
        except Timeout:
            raise ForewarnError(f"A server is already running on {self.path}.\nStop it first.") from None
        with lock:
            yield

    def remedy(self, error: BaseException | None) -> str:
        """What to do about an error from SQLite. Only a damaged database calls for a backup."""
        if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return f"It is damaged. Restore a backup with: forewarn serve {self.path} --restore FILE"
        if shutil.disk_usage(self.path).free < NEARLY_FULL or _code(error) == sqlite3.SQLITE_FULL:
            return f"The disk that holds {self.path} is full. Free some space; what was saved is safe."
        return f"Check that this user has room in {self.path}, and that no other program has its files open."

    def back_up(self, reason: str) -> Path:
        """Copy the SQLite database as it is at one instant, even while it is in use."""
        target = self._backup_name(reason)
        with self._copy_of(self.database, target.with_suffix(".part")) as copy:
            return copy.replace(target)

    def restore(self, backup: Path) -> Path | None:
        """Put a copy of a backup in the database's place. Gives the path that the old database now has."""
        with self.in_use():
            _check_backup(backup)
            with self._copy_of(backup, self.path / "restoring.part") as copy:
                replaced = self._set_aside()
                copy.replace(self.database)
        return replaced

    def _set_aside(self) -> Path | None:
        """Move the database to the backups. A sound one becomes one file; a damaged one keeps its log."""
        target = self._backup_name("before-restore")
        if self.database.exists():
            with suppress(sqlite3.Error), closing(sqlite3.connect(self.database)) as database:
                database.execute("PRAGMA journal_mode=DELETE")
        for file in list(self.path.glob(f"{self.database.name}*")):
            file.rename(f"{target}{file.name.removeprefix(self.database.name)}")
        return target if target.exists() else None

    @contextmanager
    def _copy_of(self, source: Path, target: Path) -> Iterator[Path]:
        """A finished copy of a database, which is deleted unless the caller moves it."""
        try:
            target.unlink(missing_ok=True)
            target.touch(mode=0o600)
            with closing(_read_only(source)) as original, closing(sqlite3.connect(target)) as copy:
                original.backup(copy)
                copy.execute("PRAGMA journal_mode=DELETE")
            yield target
        except sqlite3.Error as error:
            raise ForewarnError(f"{source} could not be copied: {error}.\n{self.remedy(error)}") from error
        finally:
            target.unlink(missing_ok=True)

    def _backup_name(self, reason: str) -> Path:
        """A path in the backups that is not taken, even by one made in the same second."""
        folder, moment = self.path / "backups", datetime.now(UTC)
        folder.mkdir(mode=0o700, exist_ok=True)
        while (name := folder / f"{moment:%Y-%m-%d-%H%M%S}-{reason}.sqlite3").exists():
            moment += timedelta(seconds=1)
        return name

    def backups(self) -> list[Path]:
        """Each is a whole SQLite database. Oldest first."""
        return sorted(self.path.glob("backups/*.sqlite3"))


def _check_backup(backup: Path) -> None:
    try:
        with closing(_read_only(backup)) as database:
            sound = database.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
            ours = database.execute("SELECT 1 FROM django_migrations WHERE app = 'weekly'").fetchone()
    except sqlite3.Error as error:
        problem = str(error)
    else:
        if sound and ours:
            return
        problem = "another program wrote it" if sound else "it is damaged"
    raise ForewarnError(
        f"{backup} is not a sound backup of Forewarn: {problem}.\nNothing was changed. Name another file."
    )


def _read_only(database: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)


def _code(error: BaseException | None) -> int:
    """SQLite's primary result code, which is the low byte of the extended one."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
