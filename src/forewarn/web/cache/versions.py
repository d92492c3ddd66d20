"""A version is a digest of the rows that some work reads, so no change to them can go unnoticed."""

import hashlib
from typing import Any, NamedTuple

import msgspec
from django.core.exceptions import EmptyResultSet
from django.db.models import QuerySet

from forewarn.web.site.database import rows


class Version(NamedTuple):
    """The data that staff change, apart from that which students change all through a test.

    `in_flux` says that students are at work, so that a result would be out of date as soon as it was made.
    """

    staff: str
    students: str
    in_flux: bool = False


def digest(*parts: object) -> str:
    """A text that differs whenever the parts do. A query stands for its rows, so it must have an order."""
    found = [_rows(part) if isinstance(part, QuerySet) else part for part in parts]
    return hashlib.sha256(msgspec.msgpack.encode(found)).hexdigest()


def all_but(query: QuerySet[Any], *unread: str) -> QuerySet[Any]:
    """The query's rows in order, with every field but those named. A field that is added later counts."""
    names = [field.name for field in query.model._meta.concrete_fields if field.name not in unread]
    return query.order_by("pk").values_list(*names)


def _rows(query: QuerySet[Any]) -> list[Any]:
    """The rows as the database gives them, which is several times quicker than parsing their JSON."""
    try:
        sql, values = query.query.sql_with_params()
    except EmptyResultSet:
        return []
    return rows(sql, *values)
