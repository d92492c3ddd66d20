import os
import sys
import webbrowser
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from forewarn.cli import show
from forewarn.errors import ForewarnError

if TYPE_CHECKING:
    from forewarn.web.site.options import Options

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
WEB_EXTRA = (
    "cryptography",
    "django",
    "django_tasks_db",
    "filelock",
    "granian",
    "joserfc",
    "markdown_it",
    "math_core",
    "msgspec",
    "nh3",
)


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--demo", is_flag=True, help="Open a simulated course in your browser.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True, metavar="P")
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Where to listen; 0.0.0.0 is everywhere."
)
@click.option("--url", envvar="FOREWARN_URL", help="The public address, such as https://quiz.example.edu.")
@click.option("--certificate", type=FILE, help="Serve HTTPS with this certificate chain (PEM).")
@click.option("--key", type=FILE, help="The certificate's private key (PEM).")
@click.option(
    "--workers", type=click.IntRange(1, 64), default=1, metavar="N", help="Processes, on PostgreSQL."
)
@click.option(
    "--allow-platform",
    "platforms",
    multiple=True,
    envvar="FOREWARN_PLATFORMS",
    metavar="URL",
    help="A Moodle or Canvas that the server may call. Repeat it for each.",
)
@click.option(
    "--smtp", envvar="FOREWARN_SMTP", metavar="URL", help="Send mail through smtp://USER@HOST:PORT."
)
@click.option("--mail-from", envvar="FOREWARN_MAIL_FROM", metavar="ADDRESS", help="Whom mail comes from.")
@click.option("--check", is_flag=True, help="Run Django's deployment check on these options, and stop.")
@click.option("--backup", is_flag=True, help="Copy the database to DIR/backups, and stop.")
@click.option("--restore", type=FILE, help="Go back to a backup, keeping the database it replaces, and stop.")
@click.option("--reset-password", metavar="EMAIL", help="Print a link to set a new password, and stop.")
def command(
    folder: Path | None,
    demo: bool,
    check: bool,
    backup: bool,
    restore: Path | None,
    reset_password: str | None,
    **network: Any,
) -> None:
    """Give check tests and follow up students, in the browser.

    DIR holds the data, and is made if it is missing.  [default: forewarn-data]
    """
    if not all(find_spec(name) for name in WEB_EXTRA):
        raise ForewarnError('The server is an extra.\nIn Forewarn\'s folder, run: pip install ".[web]"')
    from forewarn.web.site import server
    from forewarn.web.site.folder import DataFolder
    from forewarn.web.site.options import Options

    with ExitStack() as cleanup:
        if demo:
            os.environ.pop("FOREWARN_DATABASE_URL", None)
            network["smtp"] = None
            folder = folder or Path(cleanup.enter_context(TemporaryDirectory(prefix="forewarn-demo-")))
        options = Options(folder or Path("forewarn-data"), **network)
        exists = DataFolder(options.folder).database.exists() or "FOREWARN_DATABASE_URL" in os.environ
        if demo and exists:
            raise ForewarnError(
                f"{folder} already holds a database.\nName a new folder for the demo, or none."
            )
        if (backup or reset_password) and not exists:
            raise ForewarnError(f"{options.folder} holds no database.\nName the folder that the server uses.")
        server.configure(options)
        if check:
            server.check_deployment()
        elif backup:
            show.say(str(server.back_up("manual")))
        elif restore:
            replaced = server.restore(restore)
            show.say(f"Restored {restore}. Start the server to use it.")
            if replaced:
                show.say(f"The database that it replaced is now {replaced}")
        elif reset_password:
            from forewarn.web.accounts.resets import reset_link

            show.say(options.address + reset_link(reset_password))
        else:
            server.check_port(options)
            cleanup.enter_context(server.sole_server())
            _serve(options, demo)


def _serve(options: "Options", demo: bool) -> None:
    from forewarn.web.courses import invitations
    from forewarn.web.site import server

    if backup := server.migrate():
        show.notes([f"Upgraded the database. It was first copied to {backup}."])
    lines = [f"Forewarn is at {options.own_address if options.needs_proxy else options.address}/"]
    if options.needs_proxy:
        lines.append(f"{options.address}/ works only once a proxy passes its requests on to that address.")
        lines.append("To do without a proxy, listen at the public address with --host and --port.")
    lines.append(f"Its data is in {options.folder}. Ctrl+C stops it.")
    page = None
    if demo:
        from forewarn.web.demo.course import build_demo

        with show.progress() as progress:
            progress("Simulating a course")
            credentials = build_demo()
        page = options.address + credentials.teacher_path
        lines += [
            "\nThe course and its students are simulated.",
            f"Teacher: {page}",
            f"  or at {options.address}/staff/ as {credentials.email}, password {credentials.password}",
            f"Student: {options.address}{credentials.student_path} with room code {credentials.room_code}",
        ]
    elif path := invitations.first_instructor():
        lines.append(
            f"\nSet up the first instructor at this link, which works once:\n{options.address}{path}"
        )
    if options.is_exposed:
        show.notes(["Warning: without HTTPS, others on the network can read passwords, codes and answers."])

    def announce() -> None:
        show.say(*lines)
        if page and options.is_local and not options.url and _has_browser():
            webbrowser.open(page)

    server.run(options, on_start=announce)


def _has_browser() -> bool:
    """On Linux with no desktop, Python would start a text browser in the server's own terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
