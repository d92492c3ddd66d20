"""Real servers and databases for the tests."""

import os
import uuid
from contextlib import contextmanager
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, HTTPSHandler, ProxyHandler, build_opener

from benchmarks.server import Server

__all__ = ["POSTGRES", "Server", "Visitor", "new_database"]

POSTGRES = bool(os.environ.get("FOREWARN_TEST_POSTGRES"))


@contextmanager
def new_database():
    """The name of an empty PostgreSQL database, or None where the tests run on SQLite."""
    if not POSTGRES:
        yield None
        return
    import psycopg

    name = f"forewarn_{uuid.uuid4().hex}"
    with psycopg.connect(dbname="postgres", autocommit=True) as cluster:
        cluster.execute(f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE template0")
        yield name
        cluster.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Visitor:
    """The least browser that keeps cookies and sends forms."""

    def __init__(self, address, tls=None):
        self.address, self.cookies = address, CookieJar()
        handlers = ProxyHandler({}), HTTPCookieProcessor(self.cookies), HTTPSHandler(context=tls)
        self.opener = build_opener(*handlers)

    def open(self, path, **form):
        tokens = [("csrfmiddlewaretoken", c.value) for c in self.cookies if c.name == "csrftoken"]
        body = urlencode([*form.items(), *tokens]).encode() if form else None
        with self.opener.open(self.address + path, body, timeout=60) as response:
            return response.read().decode()
