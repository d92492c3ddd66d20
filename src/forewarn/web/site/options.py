"""What an operator chooses for a server, and whether those choices fit together."""

import os
import socket
import ssl
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from forewarn.errors import ForewarnError
from forewarn.web.site.mail_server import MailServer


@dataclass(frozen=True)
class Options:
    folder: Path
    host: str = "127.0.0.1"
    port: int = 8000
    url: str | None = None
    certificate: Path | None = None
    key: Path | None = None
    workers: int = 1
    platforms: tuple[str, ...] = ()
    smtp: str | None = None
    mail_from: str | None = None

    @cached_property
    def ip(self) -> str:
        """The address to listen on. Of a name's addresses it is the first in IPv4, if there is one."""
        try:
            found = socket.getaddrinfo(self.host, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise ForewarnError(
                f"--host {self.host} is not a name or an IP address of this machine.\n"
                "Use --host 0.0.0.0 to listen everywhere, and give the public address with --url."
            ) from error
        return str(min(found, key=lambda entry: entry[0] != socket.AF_INET)[4][0])

    @property
    def is_local(self) -> bool:
        """Whether only this machine can connect."""
        return ip_address(self.ip).is_loopback

    @property
    def own_address(self) -> str:
        """Where the server itself listens."""
        host = socket.gethostname() if ip_address(self.ip).is_unspecified else self.host
        return f"{'https' if self.certificate else 'http'}://{in_url(host)}:{self.port}"

    @property
    def address(self) -> str:
        """Where people reach the server, with no closing slash."""
        return self.url.rstrip("/").lower() if self.url else self.own_address

    @property
    def needs_proxy(self) -> bool:
        """Whether something else must listen at the public address."""
        public, own = urlsplit(self.address), urlsplit(self.own_address)
        port = public.port or {"http": 80, "https": 443}[public.scheme]
        is_reachable = not self.is_local or public.hostname in ("localhost", self.ip, own.hostname)
        return (public.scheme, port) != (own.scheme, self.port) or not is_reachable

    @property
    def is_exposed(self) -> bool:
        """Whether codes and passwords would cross a network unencrypted."""
        return (self.needs_proxy or not self.is_local) and not self.address.startswith("https://")


def check(options: Options) -> None:
    address, database = options.address, os.environ.get("FOREWARN_DATABASE_URL")
    if not _is_address(address):
        raise ForewarnError(
            f"{options.url} is not a server's address.\nWrite it as https://quiz.example.edu."
        )
    if bool(options.certificate) != bool(options.key) or (
        options.certificate and not (options.url and address.startswith("https:"))
    ):
        raise ForewarnError("HTTPS needs --certificate, --key and an https:// --url.\nGive all three.")
    if options.certificate and options.key:
        _check_key(options.certificate, options.key)
    if options.workers > 1 and not database:
        raise ForewarnError(
            "Several processes need PostgreSQL.\nSet FOREWARN_DATABASE_URL, or drop --workers."
        )
    if database and not database.startswith(("postgres://", "postgresql://")):
        raise ForewarnError("FOREWARN_DATABASE_URL must start with postgresql://.\nUnset it to use SQLite.")
    if database and not find_spec("psycopg"):
        raise ForewarnError(
            'PostgreSQL needs its driver.\nIn Forewarn\'s folder, run: pip install ".[postgres]"'
        )
    if options.smtp:
        MailServer.parse(options.smtp, options.mail_from or "", os.environ.get("FOREWARN_SMTP_PASSWORD", ""))
        if not options.url:
            raise ForewarnError("The links in mail need the server's public address.\nGive it with --url.")


def _is_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0 and not any(url[2:])
    except ValueError:
        return False


def _check_key(certificate: Path, key: Path) -> None:
    def refuse_pass_phrase() -> str:
        raise ForewarnError(
            f"{key} has a pass phrase, which a server cannot ask for.\n"
            f"Give --key a copy without one: openssl pkey -in {key} -out plain-key.pem"
        )

    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, refuse_pass_phrase)
    except ssl.SSLError as error:
        raise ForewarnError(
            f"{certificate} and {key} are not a certificate and its key.\nGive both as PEM files."
        ) from error


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host.lower()
