"""Writing to the database without keeping students waiting."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction
from django.db.models import Model

_turn = threading.RLock()


@contextmanager
def writing() -> Iterator[None]:
    """A transaction. SQLite has one writer, and threads that queue here need not sleep and poll for it."""
    with _turn if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        yield


def update_rows(
    model: type[Model], columns: Sequence[str], rows: Mapping[int, Sequence[float | str | None]]
) -> None:
    """Set plain columns by id. `bulk_update` would hold the lock far longer."""
    settings = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    statement = f"UPDATE {model._meta.db_table} SET {settings} WHERE id = %s"
    values = [(*row, key) for key, row in sorted(rows.items())]
    with writing(), connection.cursor() as cursor:
        cursor.executemany(statement, values)
