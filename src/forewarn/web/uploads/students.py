"""Keeping the term's students in step with the people whom its uploads name."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from forewarn.readers import Reading, term_files
from forewarn.term import ROSTER_SCHEMA, Term
from forewarn.web.courses import enrolment
from forewarn.web.courses.enrolment import DETAILS, Entry
from forewarn.web.courses.locks import holding
from forewarn.web.courses.models import CourseTerm, OutsideId, Student
from forewarn.web.uploads import removed
from forewarn.web.uploads.models import ImportedStudent, Upload
from forewarn.web.uploads.versions import kept_ids

LATE = "late"


class Edit(NamedTuple):
    """An upload has `given` a field a value in place of the one `before`. `own` is staff's last."""

    upload: int
    given: Any
    before: Any
    own: Any


def entries(reading: Reading) -> list[Entry]:
    rows = reading.proposed.roster.select("student", *DETAILS).iter_rows(named=True)
    return [Entry.of_row(row, reading.aliases.get(row["student"], ())) for row in rows]


def match(term: CourseTerm, named: list[Entry]) -> list[Student | None]:
    """The student behind each entry. Someone who is known by name alone is matched by that name."""
    everyone = term.students.all() if term.pk else Student.objects.none()
    found = enrolment.match(everyone, named)
    others = set(everyone.exclude(name="")) - set(found) if None in found else set()
    names = Counter([*(student.name for student in others), *(each.details.get("name") for each in named)])
    by_name = {student.name: student for student in others if names[student.name] == 2}
    for place, entry in enumerate(named):
        namesake = by_name.get(entry.details.get("name", ""))
        if namesake and not found[place] and namesake.name in (entry.label, namesake.label):
            found[place] = namesake
    return found


def follow(
    term: CourseTerm, reading: Reading, upload: Upload | None = None, joined: Mapping[str, int] | None = None
) -> None:
    """Bring the students into line with a reading, now that `upload` has been kept or undone.

    `joined` gives, by id, the weeks in which its preview said that students joined.
    """
    with holding(term):
        _follow(term, reading, upload, joined or {})


def _follow(term: CourseTerm, reading: Reading, upload: Upload | None, joined: Mapping[str, int]) -> None:
    named, kept = entries(reading), [0, *kept_ids(term)]
    found, source = match(term, named), f"upload:{upload.pk}" if upload else "upload"
    new = {entry.label for entry, student in zip(named, found, strict=True) if student is None}
    if returning := [each for each in removed.of(term) if each.label in new]:
        removed.bring_back(term, returning, upload.pk if upload and upload.pk in kept else kept[-1])
        found = match(term, named)
    imported = ImportedStudent.objects.filter(student__term=term).select_related("student").in_bulk()
    records, wanted = [], []
    for entry, student in zip(named, found, strict=True):
        student = student or Student(label=entry.label)
        record = imported.pop(student.pk, None) or ImportedStudent(only_in_files=not student.pk)
        record.upload_id = record.upload_id if student.pk else kept[-1] or None
        given = {"joined_week": _joined_week(record, joined.get(entry.label), upload, kept), **entry.details}
        given["label"] = entry.label if record.only_in_files else None
        wanted.append(Entry(student.label, (entry.label, *entry.ids), _take(student, record, given, kept)))
        records.append(record)
    working = set(term.students.exclude(attempts=None).values_list("pk", flat=True))
    for record in imported.values():
        # Someone whom no file names any more keeps the details that were last given, and has left.
        edits = [(name, Edit(*edit)) for name, some in record.history.items() for edit in some]
        said = {name: e.given for name, e in edits if e.upload in kept or record.upload_id not in kept}
        given = said | {"left_week": None if record.pk in working else 1} if record.only_in_files else {}
        wanted.append(Entry(record.student.label, (), _take(record.student, record, given, kept)))
        records.append(record)
    for record, student in zip(records, enrolment.enrol(term, wanted, source).students, strict=True):
        record.student = student
    ImportedStudent.objects.bulk_create(
        {record.pk: record for record in records}.values(),
        update_conflicts=True,
        unique_fields=["student"],
        update_fields=["history"],
    )
    if upload and upload.pk not in kept:
        ids = OutsideId.objects.filter(student__term=term, source=source)
        for value in set(ids.values_list("value", flat=True)) - {v for e in wanted for v in e.ids}:
            ids.filter(value=value).delete()


def enrolled_by_staff(term: CourseTerm) -> dict[str, bytes]:
    """The file of a class list of those whom staff enrolled, as they would be with no upload."""
    columns = [name for name in DETAILS if name not in ("first_name", "last_name")]
    rows = []
    for row in term.students.exclude(imported__only_in_files=True).values(
        "label", "imported__history", *columns
    ):
        history = row["imported__history"] or {}
        rows.append([row["label"], *(_own(history.get(name), row[name]) or None for name in columns)])
    roster = pl.DataFrame(rows, {name: ROSTER_SCHEMA[name] for name in ("student", *columns)}, orient="row")
    answers = pl.DataFrame(schema={"student": str, "week": int, "item": str, "score": float})
    files = term_files(Term.build(answers, roster=roster))
    return {name: content for name, content in files.items() if name.startswith("roster")}


def merge_students(kept: Student, duplicate: Student) -> None:
    """A merged student depends on the files only if both of their records did."""
    both = ImportedStudent.objects.filter(student__in=[kept, duplicate])
    if both.filter(only_in_files=True).count() < 2:
        both.update(only_in_files=False)
    both.filter(student=duplicate).delete()


def _joined_week(record: ImportedStudent, week: int | None, upload: Upload | None, kept: list[int]) -> Any:
    """Record a late joiner's `week`, and give the one that holds. On an undo it passes to a later upload."""
    edits = [Edit(*edit) for edit in record.history.get(LATE, ())]
    if upload and upload.pk not in kept and upload.pk < kept[-1]:
        week = next((edit.given for edit in edits if edit.upload == upload.pk), None)
    if week:
        edits.append(Edit(kept[-1], week, None, None))
        record.history[LATE] = edits
    return next((edit.given for edit in reversed(edits) if edit.upload in kept), None)


def _take(
    student: Student, record: ImportedStudent, said: Mapping[str, Any], kept: list[int]
) -> dict[str, Any]:
    """The student's details once the edits of undone uploads are taken back and what is new is copied."""
    details = {}
    for name in ("label", *DETAILS):
        edits = [Edit(*edit) for edit in record.history.pop(name, ())]
        held, given = getattr(student, name), said.get(name)
        while edits and edits[-1].upload not in kept and edits[-1].given != given:
            undone = edits.pop()
            held = undone.before if held == (undone.own if undone.given is None else undone.given) else held
        if given != (edits[-1].given if edits else None):
            edits.append(Edit(kept[-1], given, held, _own(edits, held)))
            held = edits[-1].own if given is None else given
        record.history |= {name: edits} if edits else {}
        details[name] = held
    return details


def _own(edits: list[Any] | None, held: Any) -> Any:
    """What a field would hold if no file had spoken of it."""
    return last.own if edits and (last := Edit(*edits[-1])).given == held is not None else held
