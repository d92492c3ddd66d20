"""Transactions, and the little SQL that is written by hand."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.models import Model

P = ParamSpec("P")
T = TypeVar("T")

TURN_SIZE = 100

_turn = threading.RLock()


class _Thread(threading.local):
    """A thread's own connection, which is far quicker to reach here than through `django.db.connection`."""

    def __init__(self) -> None:
        self.database = connections[DEFAULT_DB_ALIAS]
        self.shared: ExitStack | None = None


this_thread = _Thread()


@contextmanager
def writing() -> Iterator[None]:
    """A transaction. SQLite has one writer, and threads that queue here need not sleep and poll for it."""
    with _turn if this_thread.database.vendor == "sqlite" else nullcontext(), transaction.atomic():
        yield


def in_turns(write: Callable[[Sequence[T]], None], things: Sequence[T]) -> None:
    """Write many things in short transactions, for a job that is safe to repeat if it stops half way."""
    for start in range(0, len(things), TURN_SIZE):
        began = time.monotonic()
        with writing():
            write(things[start : start + TURN_SIZE])
        # Another process polls for SQLite's lock, and would never find it free without a gap.
        time.sleep(time.monotonic() - began)


def durably(step: Callable[P, T]) -> Callable[P, T]:
    """Make a function, which must be safe to repeat, a transaction that is on disk before any reply."""

    @wraps(step)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        if this_thread.shared and not this_thread.database.in_atomic_block:
            this_thread.shared.enter_context(writing())
            # A full disk can undo the whole transaction in silence. Releasing this savepoint then fails.
            this_thread.shared.callback(transaction.savepoint_commit, transaction.savepoint())
        with writing():
            return step(*args, **kwargs)

    return run


@contextmanager
def one_flush() -> Iterator[None]:
    """Have the `durably` steps within share one commit, as a disk may flush only 200 times a second.

    If this raises a `DatabaseError`, nothing that happened within may be acknowledged.
    """
    try:
        with ExitStack() as this_thread.shared:
            yield
    finally:
        this_thread.shared = None


def rows(query: str, *values: Any) -> list[tuple[Any, ...]]:
    """Run SQL for which the ORM has no words, such as a lock."""
    with connection.cursor() as cursor:
        cursor.execute(query, values)
        return list(cursor.fetchall())


@contextmanager
def among_workers(name: str, *, wait: bool = True) -> Iterator[bool]:
    """Hold a lock that ends with its process. Without `wait`, this gives False if another worker has it.

    SQLite has one worker, whose jobs run in turn, so it needs none.
    """
    if connection.vendor != "postgresql":
        yield True
        return
    take = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
    is_ours = rows(f"SELECT {take}(hashtextextended(%s, 0))", name)[0][0] is not False
    try:
        yield is_ours
    finally:
        if is_ours:
            rows("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", name)


def update_rows(model: type[Model], columns: Sequence[str], by_id: Mapping[int, Sequence[Any]]) -> None:
    """Set plain columns of many rows. `bulk_update` would hold the lock far longer."""
    settings = ", ".join(f'"{column}" = %s' for column in columns)
    values = [(*row, key) for key, row in sorted(by_id.items())]
    with writing(), connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {model._meta.db_table} SET {settings} WHERE id = %s", values)
