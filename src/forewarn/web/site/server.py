"""Setting the server up in a folder, and running it."""

import os
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import django
from django.conf import settings
from django.core.management import call_command
from django.core.management.base import SystemCheckError
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from granian import Granian
from granian.constants import Interfaces, SSLProtocols
from granian.log import LogLevels

from forewarn.connectors.client import origin
from forewarn.errors import ForewarnError
from forewarn.web.site import hooks
from forewarn.web.site.folder import DataFolder
from forewarn.web.site.options import Options, check, in_url
from forewarn.web.site.processes import Workers

CONNECTIONS = 16_384


def configure(options: Options) -> None:
    """Make the data folder and load Django. The settings reach other processes through the environment."""
    check(options)
    os.umask(0o077)
    DataFolder(options.folder).prepare()
    os.environ.update(
        DJANGO_SETTINGS_MODULE="forewarn.web.site.settings",
        FOREWARN_DATA=str(options.folder.absolute()),
        FOREWARN_URL=options.address if options.url else "",
        FOREWARN_CERTIFICATE=str(options.certificate or ""),
        FOREWARN_PLATFORMS=" ".join(map(origin, options.platforms)),
        FOREWARN_SMTP=options.smtp or "",
        FOREWARN_MAIL_FROM=options.mail_from or "",
        FOREWARN_HOST=in_url(options.host) if options.is_local else "*",
    )
    django.setup()


def migrate() -> Path | None:
    """Bring the database up to date. Gives the backup that was made first, if it needed one."""
    try:
        return _migrate()
    except DatabaseError as error:
        on_sqlite = connection.vendor == "sqlite"
        remedy = settings.DATA_FOLDER.remedy(error.__cause__) if on_sqlite else "Check FOREWARN_DATABASE_URL."
        raise ForewarnError(f"The database cannot be opened: {str(error).strip()}\n{remedy}") from error


def _migrate() -> Path | None:
    executor = MigrationExecutor(connection)
    applied = set(executor.loader.applied_migrations)
    if applied - set(executor.loader.graph.nodes):
        raise ForewarnError("A later version of Forewarn wrote this database.\nUpgrade Forewarn to open it.")
    backup = None
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        if applied and connection.vendor == "sqlite":
            backup = back_up("before-upgrade")
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    call_command("clearsessions")
    return backup


def back_up(reason: str) -> Path:
    if connection.vendor != "sqlite":
        raise ForewarnError("The data is in PostgreSQL.\nBack it up with pg_dump.")
    folder: DataFolder = settings.DATA_FOLDER
    return folder.back_up(reason)


def sole_server() -> AbstractContextManager[None]:
    """Refuse a second server on one SQLite database. Several may share PostgreSQL."""
    folder: DataFolder = settings.DATA_FOLDER
    return folder.in_use() if connection.vendor == "sqlite" else nullcontext()


def restore(backup: Path) -> Path | None:
    if connection.vendor != "sqlite":
        raise ForewarnError("The data is in PostgreSQL.\nRestore it with pg_restore.")
    folder: DataFolder = settings.DATA_FOLDER
    replaced = folder.restore(backup)
    hooks.call("restored")
    return replaced


def check_deployment() -> None:
    """Django's own check of a public server, with warnings taken as failures."""
    try:
        call_command("check", deploy=True, fail_level="WARNING")
    except SystemCheckError as error:
        raise ForewarnError(f"{error}\nGive the server an https:// address with --url.") from error


def check_port(options: Options) -> None:
    """Granian would share a port with another Granian, and the two would split the students."""
    family = socket.AF_INET6 if ":" in options.ip else socket.AF_INET
    try:
        socket.create_server((options.ip, options.port), family=family).close()
    except OSError as error:
        raise ForewarnError(
            f"Cannot listen on {options.host}, port {options.port}: {error.strerror}.\n"
            "Stop the other server, or choose another --host or --port."
        ) from error


def run(options: Options, on_start: Callable[[], None]) -> None:
    """Serve until interrupted."""
    _raise_open_file_limit()
    connection.close()
    server = Granian(
        "forewarn.web.site.gateway:Gateway",
        address=options.ip,
        port=options.port,
        interface=Interfaces.RSGI,
        websockets=False,
        workers=options.workers,
        backlog=CONNECTIONS,
        backpressure=CONNECTIONS,
        respawn_failed_workers=True,
        workers_kill_timeout=3,
        log_level=LogLevels.error,
        ssl_cert=options.certificate,
        ssl_key=options.key,
        ssl_protocol_min=SSLProtocols.tls12,
        static_path_route=[f"{settings.STATIC_URL}{path.name}" for path in settings.STATIC_FOLDERS],
        static_path_mount=settings.STATIC_FOLDERS,
        static_path_expires=200 * 24 * 3600,
    )
    server.on_startup(threading.Thread(target=_when_listening, args=[options, on_start], daemon=True).start)
    workers = Workers(options.workers)
    server.on_startup(workers.start)
    try:
        server.serve(target_loader=_load)
    finally:
        workers.stop()


def _load(target: str) -> Any:
    """Granian's own loader would look for the application in the working folder."""
    return resolve_name(target)()


def _when_listening(options: Options, announce: Callable[[], None]) -> None:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.ip, options.ip)
    while True:
        with suppress(OSError), socket.create_connection((host, options.port), timeout=1):
            break
        time.sleep(0.05)
    announce()


def _raise_open_file_limit() -> None:
    """Each student's connection is an open file, and the usual limit is 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        # macOS reports no hard limit, but refuses more than 10,240.
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 4 * CONNECTIONS)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
