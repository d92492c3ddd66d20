"""Transactions, and plain SQL for what a whole lecture hall does at once.

Building a query in the ORM takes about ten times as long as running it. So students' requests use
the functions here, in SQL that SQLite and PostgreSQL share. Everything else uses the ORM.
"""

import json
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from functools import cache, partial, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import Error, connection, transaction
from django.db.models import DateTimeField, JSONField, Model

M = TypeVar("M", bound=Model)
P = ParamSpec("P")
T = TypeVar("T")

TURN_SIZE = 100

_turn = threading.RLock()
_waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()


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
        if connection.vendor != "sqlite":
            with writing():
                return step(*args, **kwargs)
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
        with transaction.atomic():
            for step, outcome in batch:
                try:
                    with transaction.atomic():
                        reports.append(partial(outcome.set_result, step()))
                except Error:
                    raise
                except Exception as error:
                    reports.append(partial(outcome.set_exception, error))
    except Error as error:
        # Nothing was stored, so nothing may be acknowledged.
        reports = [partial(outcome.set_exception, error) for _, outcome in batch]
    for report in reports:
        report()


def rows(query: str, *values: object) -> list[tuple[Any, ...]]:
    """The result of a query, in which a JSON column is still text."""
    with connection.cursor() as cursor:
        cursor.execute(query, _adapted(values))
        return list(cursor.fetchall())


def execute(statement: str, *values: object) -> int:
    """Run a statement inside a transaction, and give the number of rows that it changed."""
    with connection.cursor() as cursor:
        cursor.execute(statement, _adapted(values))
        return int(cursor.rowcount)


def fetch(model: type[M], where: str, *values: object, lock: bool = False) -> list[M]:
    """The objects that match an SQL condition. `lock` keeps other writers from them until the commit."""
    select, names, converters = _reader(model)
    # On SQLite a writing transaction already has the whole database to itself.
    locking = " FOR UPDATE" if lock and connection.features.has_select_for_update else ""
    found = []
    for row in map(list, rows(f"{select} WHERE {where}{locking}", *values)):
        for place, convert in converters:
            if row[place] is not None:
                row[place] = convert(row[place])
        found.append(model.from_db("default", names, row))
    return found


def placeholders(values: Sequence[object]) -> str:
    """What goes inside `IN (...)`."""
    return ", ".join(["%s"] * len(values)) or "NULL"


def update_rows(model: type[Model], columns: Sequence[str], by_id: Mapping[int, Sequence[Any]]) -> None:
    """Set plain columns of many rows. `bulk_update` would hold the lock far longer."""
    settings = ", ".join(f'"{column}" = %s' for column in columns)
    values = [(*row, key) for key, row in sorted(by_id.items())]
    with writing(), connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {model._meta.db_table} SET {settings} WHERE id = %s", values)


def _adapted(values: Sequence[Any]) -> list[Any]:
    return [connection.ops.adapt_datetimefield_value(v) if isinstance(v, datetime) else v for v in values]


@cache
def _reader(model: type[Model]) -> tuple[str, list[str], list[tuple[int, Callable[[Any], Any]]]]:
    fields = model._meta.concrete_fields
    kinds: dict[type, Callable[[Any], Any]] = {
        JSONField: json.loads,
        DateTimeField: lambda moment: moment.replace(tzinfo=moment.tzinfo or UTC),
    }
    columns = ", ".join(f'"{field.column}"' for field in fields)
    converters = [(place, kinds[type(field)]) for place, field in enumerate(fields) if type(field) in kinds]
    return f"SELECT {columns} FROM {model._meta.db_table}", [field.attname for field in fields], converters
