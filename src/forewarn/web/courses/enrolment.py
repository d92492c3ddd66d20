"""Who is who in a term: the one way to recognise a student, and the one way to add or update one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from forewarn.errors import ForewarnError
from forewarn.web.courses import sections
from forewarn.web.courses.locks import holding
from forewarn.web.courses.models import CourseTerm, OutsideId, Student
from forewarn.web.site import hooks

MAX_STUDENTS = 20_000
MAX_ID_LENGTH = 200
LAST_WEEK = 1000
WEEKS = ("joined_week", "left_week")
DETAILS = ("name", "first_name", "last_name", "email", "section", *WEEKS)


@dataclass(frozen=True)
class Entry:
    """One person as a file or a form names them. `details` holds the fields of `Student` to set."""

    label: str
    ids: Sequence[str] = ()
    details: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of_row(cls, row: Mapping[str, Any], ids: Sequence[str] = ()) -> "Entry":
        """Make the entry for a row of `Term.roster`. Its empty cells erase nothing."""
        given = {k: v for k, v in row.items() if v is not None and k not in ("student", "listed")}
        details = {column: given.pop(column) for column in DETAILS if column in given}
        return cls(row["student"], ids, details | {"other_columns": given})


@dataclass(frozen=True)
class Enrolled:
    """`students` has the student of each entry, in the entries' order."""

    students: list[Student]
    added: list[Student]
    changed: list[Student]


def match(students: QuerySet[Student], entries: Sequence[Entry]) -> list[Student | None]:
    """Find the student behind each entry.

    An exact id comes first. Another id, another spelling or an email counts only if it fits one
    student and one entry. Two entries get the same student only if staff have merged their records.
    """
    from forewarn.readers.students.identity import loose

    by_pk = students.in_bulk()
    outside = list(OutsideId.objects.filter(student__in=students).values_list("student", "value", "source"))
    exact = {value: pk for pk, value, source in outside if source == OutsideId.MERGE}
    exact |= {student.label: pk for pk, student in by_pk.items()}
    found = [exact.get(entry.label) for entry in entries]
    if None in found:
        owners: dict[str, set[int]] = defaultdict(set)
        known = [(pk, value) for pk, s in by_pk.items() for value in (s.label, s.email) if value]
        for pk, value in known + [(pk, value) for pk, value, _ in outside]:
            owners[loose(value)].add(pk)
        keys = [[loose(key) for key in (e.label, *e.ids, e.details.get("email")) if key] for e in entries]
        uses, taken = Counter(key for own in keys for key in set(own)), set(found)
        for place, own in enumerate(keys):
            fitting = [pk for key in own if uses[key] == 1 == len(owners[key]) for pk in owners[key] - taken]
            if found[place] is None and fitting:
                found[place] = fitting[0]
                taken.add(fitting[0])
    return [None if pk is None else by_pk.get(pk) for pk in found]


def find(term: CourseTerm, typed: str) -> Student | None:
    """Find the student whom a typed id or email stands for."""
    return match(term.students.all(), [Entry(typed)])[0]


def enrol(term: CourseTerm, entries: Sequence[Entry], source: str = "") -> Enrolled:
    """Add or update the student of each entry, and record their new ids as coming from `source`."""
    check(entries)
    with holding(term):
        matched = match(term.students.all(), entries)
        before = dict(term.students.values_list("pk", "section"))
        students = [s or Student(term=term, label=e.label) for e, s in zip(entries, matched, strict=True)]
        differ = [student for e, student in zip(entries, students, strict=True) if _update(student, e)]
        added, changed = [s for s in students if not s.pk], list({s.pk: s for s in differ if s.pk}.values())
        check_size(term.students.count() + len(added))
        fields = ["label", *DETAILS, "other_columns"]
        Student.objects.bulk_create(
            changed, update_conflicts=True, unique_fields=["id"], update_fields=fields
        )
        Student.objects.bulk_create(added)
        _record_ids(term, entries, students, source)
        if added or changed:
            renamed = sections.renamed(before, {student.pk: student.section for student in changed})
            sections.keep_tutors(term, renamed)
            hooks.call("class_list_changed", term, renamed)
    return Enrolled(students, added, changed)


def check(entries: Sequence[Entry]) -> None:
    """Refuse entries that cannot be stored."""
    check_size(len(entries))
    for entry in entries:
        others = entry.details.get("other_columns", {})
        texts = (entry.label, *entry.details.values(), *others, *others.values())
        if len(entry.label) > MAX_ID_LENGTH or any(isinstance(text, str) and "\0" in text for text in texts):
            raise ForewarnError("The class list holds something that is not text.\nSave it as CSV or Excel.")
        if not all(0 <= (entry.details.get(column) or 0) <= LAST_WEEK for column in WEEKS):
            raise ForewarnError(f"{entry.label} joins or leaves in no real week.\nGive a week of the term.")


def check_size(students: int) -> None:
    if students > MAX_STUDENTS:
        raise ForewarnError(
            f"That makes {students:,} students, and a term can hold {MAX_STUDENTS:,}.\n"
            "Split the course, or use the command line."
        )


def _update(student: Student, entry: Entry) -> bool:
    """Set the entry's details, and say whether any changed. A new name drops the old name's parts."""
    values = dict(entry.details)
    values["other_columns"] = student.other_columns | values.get("other_columns", {})
    if values.get("name", student.name) != student.name:
        values = {"first_name": "", "last_name": ""} | values
    differs = any(getattr(student, name) != value for name, value in values.items())
    vars(student).update(values)
    return differs


def _record_ids(term: CourseTerm, entries: Sequence[Entry], students: list[Student], source: str) -> None:
    """An id that is some student's label stands for that student alone."""
    labels, stored = (
        set(term.students.values_list("label", flat=True)),
        OutsideId.objects.filter(student__term=term),
    )
    stored.filter(value__in=term.students.values("label")).delete()
    named = {(s.pk, value) for e, s in zip(entries, students, strict=True) for value in (e.label, *e.ids)}
    OutsideId.objects.bulk_create(
        OutsideId(student_id=pk, value=value, source=source)
        for pk, value in sorted(named - set(stored.values_list("student", "value")))
        if value not in labels and "\0" not in value and len(value) <= MAX_ID_LENGTH
    )
