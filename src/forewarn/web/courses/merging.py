"""Making one record of a student out of two."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from forewarn.errors import ForewarnError
from forewarn.web.courses.locks import holding
from forewarn.web.courses.models import OutsideId, Student
from forewarn.web.site import hooks

_FILLED_IN = (("name", "first_name", "last_name"), ("email",), ("section",), ("code_hash", "code_start"))


def merge(kept: Student, duplicate: Student) -> None:
    """Give `kept` all that refers to `duplicate`, with its ids and the details that `kept` lacks."""
    with holding(kept.term):
        both = kept.term.students.select_for_update().in_bulk([kept.pk, duplicate.pk])
        if len(both) < 2:
            raise ForewarnError("One of the two records is gone.\nLook at the class list again.")
        kept, duplicate = both[kept.pk], both[duplicate.pk]
        hooks.call("merge_students", kept, duplicate)
        for value in {duplicate.label, *duplicate.outside_ids.values_list("value", flat=True)}:
            kept.outside_ids.update_or_create(value=value, defaults={"source": OutsideId.MERGE})
        for rows, column, clashing in _references(kept, duplicate):
            rows.exclude(pk__in=clashing).update(**{column: kept})
        for fields in _FILLED_IN:
            if not getattr(kept, fields[0]):
                vars(kept).update({name: getattr(duplicate, name) for name in fields})
        kept.other_columns = duplicate.other_columns | kept.other_columns
        kept.extra_time = max(kept.extra_time, duplicate.extra_time)
        kept.added = min(kept.added, duplicate.added)
        kept.joined_week = min(kept.joined_week or 0, duplicate.joined_week or 0) or None
        duplicate.delete()
        kept.save()
        hooks.call("class_list_changed", kept.term, {})


def _references(kept: Student, duplicate: Student) -> Iterator[tuple[QuerySet[Any], str, list[Any]]]:
    """Yield, for each table about students, the duplicate's rows, the column and the rows that clash."""
    relations: Any = Student._meta.get_fields(include_hidden=True)
    for relation in (each for each in relations if each.auto_created and not each.concrete):
        model, column = relation.related_model, relation.field.name
        rows, own = (model.objects.filter(**{column: student}) for student in (duplicate, kept))
        keys = [unique.fields for unique in model._meta.total_unique_constraints if column in unique.fields]
        clashing = []
        for key in [(column,)] if relation.one_to_one else keys:
            others = [name for name in key if name != column]
            taken = {row[1:] for row in own.values_list("pk", *others)}
            clashing += [row[0] for row in rows.values_list("pk", *others) if row[1:] in taken]
        yield rows, column, clashing
