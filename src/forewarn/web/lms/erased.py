"""A course's record of who was erased. No pull, class list or launch brings those people back."""

from collections.abc import Collection, Iterable
from functools import cached_property

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from forewarn.web.courses.models import CourseTerm, Student
from forewarn.web.lms.models import ErasedId


def remember(term: CourseTerm, ids: Collection[str]) -> None:
    """Record one person's ids, among which are their names. A name counts only if they have nothing else."""
    # Canvas's downloads have its id as a bare number, which could be somebody else's ID number.
    keys = {id_key(each) for each in ids if f"canvas:{each}" not in ids}
    if len(names := set(map(_name_key, ids))) == 1:
        keys |= names
    rows = [ErasedId(course_id=term.course_id, digest=_digest(key)) for key in keys]
    ErasedId.objects.bulk_create(rows, ignore_conflicts=True)


class Erasures:
    """These are a course's erased people, less any of `students`, whom staff have kept or added again."""

    def __init__(self, course_id: int, students: QuerySet[Student]) -> None:
        rows = ErasedId.objects.filter(course=course_id).values_list("digest", "kind", "link")
        self._digests = {digest for digest, _, _ in rows}
        self._links = {(f"{kind}:", link) for _, kind, link in rows if link}
        self._students = students

    def include(self, ids: Collection[str], name: str) -> bool:
        if not self._digests:
            return False
        keys = {*map(id_key, ids), _name_key(name)}
        digests = {*map(_digest, keys), *self._earlier_digests(ids)}
        return not self._digests.isdisjoint(digests) and keys.isdisjoint(self._present)

    @cached_property
    def _present(self) -> set[str]:
        rows = self._students.values_list("label", "email", "outside_ids__value")
        return {id_key(each) for row in rows for each in row if each} | {_name_key(row[0]) for row in rows}

    def _earlier_digests(self, ids: Collection[str]) -> Iterable[str]:
        for each in ids:
            yield _digest(each.casefold())
            for kind, link in self._links:
                if each.startswith(kind):
                    yield _digest(f"{link} {each.removeprefix(kind)}", "forewarn.web.lms.lti.held")


def id_key(text: str) -> str:
    """An id in the form that all its spellings share."""
    from forewarn.readers.students.identity import loose

    return loose(text)


def _name_key(name: str) -> str:
    return "name " + " ".join(sorted(name.casefold().replace(",", " ").split()))


def _digest(text: str, salt: str = "erased ids") -> str:
    return salted_hmac(salt, text, algorithm="sha256").hexdigest()
