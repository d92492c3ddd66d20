"""Backups, a full disk, and the options that say where to listen."""

import errno
import os
import socket
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from forewarn.errors import ForewarnError
from forewarn.web.site.folder import DataFolder
from forewarn.web.site.options import Options
from forewarn.web.site.server import configure


def write(path, text):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(
            "PRAGMA journal_mode=WAL; CREATE TABLE IF NOT EXISTS django_migrations (app, name);"
            f"DELETE FROM django_migrations; INSERT INTO django_migrations VALUES ('weekly', '{text}')"
        )


def read(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("SELECT name FROM django_migrations").fetchone()[0]


@pytest.fixture
def folder(tmp_path):
    made = DataFolder(tmp_path / "data #1")
    made.prepare()
    write(made.database, "Monday")
    return made


def test_every_restore_keeps_what_it_replaces(folder):
    backup = folder.back_up("manual")
    for day in ("Tuesday", "Wednesday", "Thursday"):
        write(folder.database, day)
        replaced = folder.restore(backup)
        assert (read(folder.database), read(replaced)) == ("Monday", day)
    assert sorted(map(read, folder.backups())) == ["Monday", "Thursday", "Tuesday", "Wednesday"]
    folder.restore(replaced)
    assert read(folder.database) == "Thursday"
    assert sorted(folder.path.glob("backups/*")) == folder.backups()


def test_a_backup_replaces_a_damaged_database_or_fills_a_new_folder(folder, tmp_path):
    backup = folder.back_up("manual")
    folder.database.write_bytes(b"scribble" * 1000)
    assert folder.restore(backup).read_bytes() == b"scribble" * 1000
    elsewhere = DataFolder(tmp_path / "new")
    elsewhere.prepare()
    assert elsewhere.restore(backup) is None
    assert read(folder.database) == read(elsewhere.database) == "Monday"


@pytest.mark.parametrize(
    "spoil", [lambda _: b"", lambda _: b"student,mark\n" * 99, lambda whole: whole[:4096]]
)
def test_an_unsound_backup_changes_nothing(folder, spoil):
    backup = folder.back_up("manual")
    backup.write_bytes(spoil(backup.read_bytes()))
    with pytest.raises(ForewarnError, match="not a sound backup"):
        folder.restore(backup)
    assert (read(folder.database), folder.backups()) == ("Monday", [backup])


def test_only_a_damaged_database_is_told_to_restore(server):
    resource = pytest.importorskip("resource")
    server.environment.pop("FOREWARN_DATABASE_URL", None)
    server.run_python("")

    def complaint(*options, room=resource.RLIM_INFINITY):
        done = subprocess.run(
            server.command(*options),
            env=server.environment,
            capture_output=True,
            text=True,
            timeout=60,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        )
        assert done.returncode == 1 and "Traceback" not in done.stderr
        return " ".join(done.stderr.split())

    for text in (complaint(room=0), complaint("--backup", room=40_000)):
        assert "has room" in text and "Restore" not in text
    assert not list(server.folder.glob("backups/*"))
    (server.folder / "forewarn.sqlite3").write_bytes(b"scribble" * 1000)
    assert "--restore FILE" in complaint()


def test_a_full_disk_is_named(folder):
    with closing(sqlite3.connect(folder.database)) as database, pytest.raises(sqlite3.Error) as full:
        database.executescript("PRAGMA max_page_count=2; CREATE TABLE more (text)")
    assert "is full. Free some space" in folder.remedy(full.value)


def test_a_read_only_folder_is_named(folder, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(ForewarnError, match="sqlite3 is read-only"):
        folder.prepare()
    monkeypatch.setattr(Path, "chmod", refuse)
    with pytest.raises(ForewarnError, match=r"Cannot keep data in .*: Read-only file system"):
        folder.prepare()


def test_a_host_may_be_a_name(monkeypatch, tmp_path):
    def look_up(name, *_, **__):
        if name != "Hall":
            raise socket.gaierror
        return [(socket.AF_INET6, 1, 6, "", ("::1", 0)), (socket.AF_INET, 1, 6, "", ("127.0.1.1", 0))]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    named = Options(tmp_path, "Hall")
    assert (named.ip, named.address, named.is_exposed) == ("127.0.1.1", "http://hall:8000", False)
    with pytest.raises(ForewarnError, match="--host misspelt is not a name"):
        configure(Options(tmp_path, "misspelt"))


@pytest.mark.parametrize(
    ("host", "url", "needs_proxy"),
    [
        ("127.0.0.1", None, False),
        ("127.0.0.1", "http://localhost:8000", False),
        ("127.0.0.1", "http://quiz.example.edu:8000", True),
        ("0.0.0.0", "http://quiz.example.edu:8000", False),
        ("0.0.0.0", "http://quiz.example.edu", True),
        ("0.0.0.0", "https://quiz.example.edu:8000", True),
    ],
)
def test_whether_anything_listens_at_the_public_address(tmp_path, host, url, needs_proxy):
    assert Options(tmp_path, host, url=url).needs_proxy is needs_proxy


@pytest.mark.parametrize(
    "url", ["quiz.example.edu", "https://quiz.example.edu:port", "https://[", "https://a/b"]
)
def test_a_malformed_address_is_refused(tmp_path, url):
    with pytest.raises(ForewarnError, match="not a server's address"):
        configure(Options(tmp_path, url=url))
