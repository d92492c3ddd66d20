"""ORM queries that are turned into SQL once, for what a whole lecture hall does at the same time.

Building a query and its objects takes the ORM ten times as long as running it. So a student's requests
use queries wrapped here. The wrapped function is called once, with a placeholder for each argument, and
may only pass those on to the ORM. An argument that is a tuple, for `__in`, is built into the SQL instead.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Expression, Model, QuerySet
from django.db.models.base import ModelState
from django.db.models.sql import UpdateQuery

from forewarn.web.site.database import this_thread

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
        names = (
            [column.target.attname for column, *_ in compiler.select] if found.query.default_cols else None
        )
        return _Statement(sql, parameters), converters.items(), found.model, names

    def run(*values: Any) -> list[Any]:
        try:
            statement, converters, model, names = compiled(_tuples(values))
        except EmptyResultSet:
            return []
        database = this_thread.database
        rows = statement.run(database, values)
        if converters:
            rows = [_converted(row, converters, database) for row in rows]
        return [_object(model, names, row) for row in rows] if names else rows

    return run


def update(build: Callable[..., tuple[QuerySet[Any], dict[str, Any]]]) -> Callable[..., None]:
    """Prepare an update of one table. `build` gives its rows, and the values to set."""

    @lru_cache(maxsize=256)
    def compiled(tuples: tuple[Any, ...]) -> Any:
        found, changes = build(*_arguments(tuples))
        statement: Any = found.query.chain(UpdateQuery)
        statement.add_update_values(changes)
        return _Statement(*statement.get_compiler(connection=connection).as_sql())

    def run(*values: Any) -> None:
        compiled(_tuples(values)).run(this_thread.database, values)

    return run


def insert(model: type[Model]) -> Callable[[Model], None]:
    """Prepare the storing of a new object, which then has its id."""
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    names, places = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    sql = f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({places}) RETURNING id"

    def run(new: Model) -> None:
        database = this_thread.database
        values = [field.get_db_prep_save(getattr(new, field.attname), database) for field in fields]
        ((new.pk,),) = _execute(database, sql, values)

    return run


class _Statement:
    def __init__(self, sql: str, parameters: Sequence[Any]) -> None:
        self.sql, self.constants = sql, list(parameters)
        self.gaps = [
            (gap, each.place) for gap, each in enumerate(parameters) if isinstance(each, _Placeholder)
        ]

    def run(self, database: Any, values: Sequence[Any]) -> list[Any]:
        filled = self.constants.copy()
        for gap, place in self.gaps:
            value = values[place]
            filled[gap] = (
                database.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value
            )
        return _execute(database, self.sql, filled)


def _execute(database: Any, sql: str, values: list[Any]) -> list[Any]:
    """Use the driver's own cursor. Django's wrapper around it takes longer than a simple query."""
    if database.vendor != "sqlite" or database.connection is None or database.queries_logged:
        with database.cursor() as cursor:
            cursor.execute(sql, values)
            return list(cursor.fetchall()) if cursor.description else []
    with database.wrap_database_errors:
        return list(database.connection.execute(_with_question_marks(sql, len(values)), values))


@lru_cache(maxsize=1024)
def _with_question_marks(sql: str, count: int) -> str:
    return sql % (("?",) * count)


def _converted(row: Sequence[Any], converters: Any, database: Any) -> tuple[Any, ...]:
    cells = list(row)
    for place, (functions, column) in converters:
        for convert in functions:
            cells[place] = convert(cells[place], column, database)
    return tuple(cells)


def _object(model: type[Model], names: Sequence[str], row: Sequence[Any]) -> Model:
    """Make an object as unpickling does, without the signals and checks of its constructor."""
    made, state = model.__new__(model), ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    made.__dict__.update(zip(names, row, strict=True), _state=state)
    return made


def _tuples(values: Sequence[Any]) -> tuple[Any, ...]:
    return tuple([value if type(value) is tuple else None for value in values])


def _arguments(tuples: Sequence[Any]) -> list[Any]:
    return [_Placeholder(place) if given is None else given for place, given in enumerate(tuples)]
