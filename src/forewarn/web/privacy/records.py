"""Everything that the server holds on one student, as a file to hand to them."""

import json
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder

from forewarn.web.courses.locks import locked
from forewarn.web.lms.lti.held import unconfirmed
from forewarn.web.privacy.finding import Person
from forewarn.web.site import hooks


def export(term_id: int, typed: str, keys: list[int]) -> bytes:
    """A background job: what is held on the students with these keys, who are one person, as JSON."""
    with locked(term_id) as term:
        terms = [held for person in Person.in_each_term(term, typed, keys) for held in _held(person)]
    everything = {"student": typed, "terms": terms}
    return json.dumps(everything, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2).encode()


def _held(person: Person) -> list[dict[str, Any]]:
    """A row that only mentions them may be about someone else, and so is counted but not given."""
    files, ids = [], set(person.search.ids)
    for file, search in person.files():
        ids.update(search.ids)
        rows, mentions = search.find(file.path, bytes(file.content))
        about = {"file": file.name, "uploaded": file.upload.changed, "state": file.upload.status}
        files += [about | {"rows": rows, "mentions_in_other_rows": mentions}] if rows or mentions else []
    records = [
        {key: value for part in hooks.call("student_records", student) for key, value in part.items()}
        for student in person.records
    ]
    records += [{"details": {"id": each.label} | each.details} for each in person.removed]
    listed = unconfirmed(person.term, ids, person.records)
    first, *others = records or [{}]
    where = {"course": person.term.course.name, "term": person.term.name}
    return [where | {"uploaded_files": files} | listed | first, *(where | other for other in others)]
