"""Transactions that write."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction

_turn = threading.RLock()


@contextmanager
def writing() -> Iterator[None]:
    """A transaction. SQLite has one writer, and threads that queue here need not sleep and poll for it."""
    with _turn if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        yield
