"""Real servers and databases for the tests."""

import os
import uuid
from contextlib import contextmanager

from benchmarks.server import Server

__all__ = ["POSTGRES", "Server", "new_database"]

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
