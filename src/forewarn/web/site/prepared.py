"""ORM queries that are turned into SQL once, for what a whole lecture hall does at the same time.

Building a query takes the ORM several times as long as running it. So a student's requests use queries
wrapped here. The wrapped function is called once, with a placeholder for each argument, and may only
pass those on to the ORM. An argument that is a tuple, for `__in`, is built into the SQL instead.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Expression, QuerySet
from django.db.models.sql import UpdateQuery

Row = TypeVar("Row")


class _Placeholder(Expression):
    def __init__(self, place: int) -> None:
        super().__init__()
        self.place = place

    def as_sql(self, *_: Any, **__: Any) -> Any:
        return "%s", [self]


def query(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """Prepare a query for whole objects of one model, or for a `values_list` of tuples."""

    @lru_cache(maxsize=256)
    def compiled(tuples: tuple[Any, ...]) -> Any:
        found = build(*_arguments(tuples))
        compiler: Any = found.query.get_compiler(connection=connection)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        return sql, parameters, converters.items(), found.model if found.query.default_cols else None

    def run(*values: Any) -> list[Any]:
        try:
            sql, parameters, converters, model = compiled(_tuples(values))
        except EmptyResultSet:
            return []
        with connection.cursor() as cursor:
            cursor.execute(sql, _filled(parameters, values))
            rows = [list(row) for row in cursor.fetchall()]
            for place, (functions, column) in converters:
                for convert in functions:
                    for row in rows:
                        row[place] = convert(row[place], column, cursor.db)
        return [model.from_db("default", (), row) if model else tuple(row) for row in rows]

    return run


def update(build: Callable[..., tuple[QuerySet[Any], dict[str, Any]]]) -> Callable[..., None]:
    """Prepare an update of one table. `build` gives its rows, and the values to set."""

    @lru_cache(maxsize=256)
    def compiled(tuples: tuple[Any, ...]) -> Any:
        found, changes = build(*_arguments(tuples))
        statement: Any = found.query.chain(UpdateQuery)
        statement.add_update_values(changes)
        return statement.get_compiler(connection=connection).as_sql()

    def run(*values: Any) -> None:
        sql, parameters = compiled(_tuples(values))
        with connection.cursor() as cursor:
            cursor.execute(sql, _filled(parameters, values))

    return run


def _tuples(values: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(value if isinstance(value, tuple) else None for value in values)


def _arguments(tuples: Sequence[Any]) -> list[Any]:
    return [_Placeholder(place) if given is None else given for place, given in enumerate(tuples)]


def _filled(parameters: Sequence[Any], values: Sequence[Any]) -> list[Any]:
    given = (values[each.place] if isinstance(each, _Placeholder) else each for each in parameters)
    return [connection.ops.adapt_datetimefield_value(v) if isinstance(v, datetime) else v for v in given]
