"""Transactions, and the little SQL that is written by hand."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, Error, connection, connections, transaction
from django.db.models import Model

P = ParamSpec("P")
T = TypeVar("T")

TURN_SIZE = 100

_turn = threading.RLock()
_waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()


class _Thread(threading.local):
    """A thread's own connection, which is far quicker to reach here than through `django.db.connection`."""

    def __init__(self) -> None:
        self.database = connections[DEFAULT_DB_ALIAS]


this_thread = _Thread()


@contextmanager
def writing() -> Iterator[None]:
    """A transaction. SQLite has one writer, and threads that queue here need not sleep and poll for it."""
    with _turn if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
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
    """Make a function a transaction that is on disk when it returns.

    A disk may flush only 200 times a second. So on SQLite, the thread whose turn it is runs the
    steps of all the threads that are waiting, each under its own savepoint, and flushes once.
    """

    @wraps(step)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        if this_thread.database.vendor != "sqlite":
            with writing():
                return step(*args, **kwargs)
        if not _waiting and _turn.acquire(blocking=False):
            try:
                with transaction.atomic():
                    return step(*args, **kwargs)
            finally:
                _turn.release()
        outcome: Future[T] = Future()
        _waiting.append((partial(step, *args, **kwargs), outcome))
        with _turn:
            if not outcome.done():
                _commit_waiting()
        return outcome.result()

    return run


def _commit_waiting() -> None:
    batch = [_waiting.popleft() for _ in range(len(_waiting))]
    reports: list[Callable[[], None]] = []
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            for step, outcome in batch:
                cursor.execute("SAVEPOINT step")
                try:
                    reports.append(partial(outcome.set_result, step()))
                except Error:
                    raise
                except Exception as error:
                    cursor.execute("ROLLBACK TO step")
                    reports.append(partial(outcome.set_exception, error))
    except Error as error:
        # Nothing was stored, so nothing may be acknowledged.
        reports = [partial(outcome.set_exception, error) for _, outcome in batch]
    for report in reports:
        report()


def rows(query: str, *values: Any) -> list[tuple[Any, ...]]:
    """Run SQL for which the ORM has no words, such as a lock."""
    with connection.cursor() as cursor:
        cursor.execute(query, values)
        return list(cursor.fetchall())


def update_rows(model: type[Model], columns: Sequence[str], by_id: Mapping[int, Sequence[Any]]) -> None:
    """Set plain columns of many rows. `bulk_update` would hold the lock far longer."""
    settings = ", ".join(f'"{column}" = %s' for column in columns)
    values = [(*row, key) for key, row in sorted(by_id.items())]
    with writing(), connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {model._meta.db_table} SET {settings} WHERE id = %s", values)
