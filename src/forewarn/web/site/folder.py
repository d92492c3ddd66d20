"""The data folder: the database, the server's secret and the backups, all private to their owner."""

import os
import secrets
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from forewarn.errors import ForewarnError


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

    def secret(self) -> str:
        """What signs the cookies; empty before `prepare`."""
        return self.secret_file.read_text().strip() if self.secret_file.exists() else ""

    def back_up(self, reason: str) -> Path:
        """Copy the SQLite database as it is at one instant, even while it is in use."""
        target = self.path / "backups" / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S}-{reason}.sqlite3"
        target.parent.mkdir(mode=0o700, exist_ok=True)
        unfinished = target.with_suffix(".part")
        unfinished.touch(mode=0o600)
        with closing(sqlite3.connect(self.database)) as live, closing(sqlite3.connect(unfinished)) as copy:
            live.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")
        return unfinished.replace(target)

    def backups(self) -> list[Path]:
        """Each is a whole SQLite database. Oldest first."""
        return sorted(self.path.glob("backups/*.sqlite3"))
