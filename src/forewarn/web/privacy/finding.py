"""Who a typed id stands for, and how to find them in a term's files."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import Q, QuerySet

from forewarn.errors import ForewarnError
from forewarn.readers.config import Config
from forewarn.readers.erasing import StudentSearch, words
from forewarn.web.courses import enrolment
from forewarn.web.courses.models import CourseTerm, OutsideId, Student
from forewarn.web.uploads import removed, students
from forewarn.web.uploads.models import RemovedStudent, Upload, UploadedFile
from forewarn.web.uploads.sources import Sources


def find(term: CourseTerm, typed: str) -> Student | None:
    """The student with this id or email, or the only one with this name."""
    if student := enrolment.find(term, typed):
        return student
    named = _namesakes(term.students.all(), words(typed), "name")
    return named[0] if len(named) == 1 else None


def other_records(term: CourseTerm, student: Student) -> dict[Student, bool]:
    """The course's records that may be of the same person, each with whether that is all but sure."""
    others = Student.objects.filter(term__course=term.course_id).exclude(pk=student.pk).select_related("term")
    ids, name = (
        [*OutsideId.objects.filter(student=student.pk or 0).values_list("value", flat=True), student.email],
        words(student.name),
    )
    entries, found = [enrolment.Entry(student.label, ids)], {}
    # Someone who typed their name in place of their id has a record under that name.
    namesakes = _namesakes(others, name, "label", "name")
    is_common = any(other.term == term and words(other.label) != name for other in namesakes)
    for other in namesakes:
        found[other] = words(other.label) == name and other.term == term and not is_common
    for each in term.course.terms.exclude(pk=term.pk):
        if same := enrolment.match(each.students.all(), entries)[0]:
            found[same] = same in namesakes or same.email == student.email != ""
    return found


def _namesakes(among: QuerySet[Student], name: frozenset[str], *fields: str) -> list[Student]:
    keys = [key for key, *texts in among.values_list("pk", *fields) if name and name in map(words, texts)]
    return list(among.filter(pk__in=keys))


@dataclass(frozen=True)
class Person:
    """Someone in one term: their `records`, if they have any, and otherwise only what was `typed`."""

    term: CourseTerm
    typed: str
    records: Sequence[Student]

    @classmethod
    def in_each_term(cls, term: CourseTerm, typed: str, keys: Sequence[int]) -> list["Person"]:
        records = list(Student.objects.filter(term__course=term.course_id, pk__in=keys))
        terms = dict.fromkeys([term, *(record.term for record in records)])
        return [cls(each, typed, [record for record in records if record.term == each]) for each in terms]

    @cached_property
    def search(self) -> StudentSearch:
        """The search for every id, email and name that they have had, unless a classmate has it too."""
        keys = [record.pk for record in self.records]
        own, others = {self.typed} if not keys else set[str](), set[str]()
        fields = ("label", "name", "email")
        for key, history, *known in self.term.students.values_list(
            "pk", "imported__history", *fields, "outside_ids__value"
        ):
            earlier = [
                value for name in fields for edit in (history or {}).get(name, ()) for value in edit[1:]
            ]
            (own if key in keys else others).update(filter(None, known + earlier * (key in keys)))
        classmates = set(map(words, others))
        return StudentSearch({each for each in own if words(each) not in classmates}, classmates)

    @property
    def removed(self) -> list[RemovedStudent]:
        """The records of them that an undo has set aside."""
        own = set(map(words, self.search.ids))
        return [
            each
            for each in removed.of(self.term)
            if not own.isdisjoint(map(words, (each.label, each.details["name"], each.details["email"])))
        ]

    def files(self) -> Iterator[tuple[UploadedFile, StudentSearch]]:
        """Each stored file, with the map of the last reading that it was part of."""
        stored = self.term.uploads.exclude(status=Upload.Status.PREVIEW)
        kept, done = Q(status=Upload.Status.KEPT), set[int]()
        states = [
            stored.filter(kept & Q(changed__lt=each.changed) | Q(pk=each.pk)) for each in stored.reverse()
        ]
        for sources in (Sources.of(self.term, uploads) for uploads in (stored.filter(kept), *states)):
            if files := [file for file in sources.current.values() if file.pk not in done]:
                search = self._by_reading(sources)
                for file in files:
                    done.add(file.pk)
                    yield file, replace(search, read=[part for part in search.read if part.file == file.path])
        for file in UploadedFile.objects.filter(upload__in=stored).exclude(Q(pk__in=done) | Q(holds="")):
            yield file, self.search

    def _by_reading(self, sources: Sources) -> StudentSearch:
        search = replace(self.search, config=Config.of(sources.settings))
        with suppress(ForewarnError):
            reading = sources.read()
            labels, ids, others = [], set(search.ids), set(search.classmates)
            enrolled = {entry.label: entry for entry in students.entries(reading)}
            everyone = sorted({label for part in reading.files for label in part.ids.drop_nulls()})
            named = [
                enrolled.get(label) or enrolment.Entry(label, reading.aliases.get(label, ()))
                for label in everyone
            ]
            for entry, student in zip(named, students.match(self.term, named), strict=True):
                known = {entry.label, *entry.ids, entry.details.get("name", "")} - {""}
                if self._is(entry, student):
                    labels.append(entry.label)
                    ids |= known
                else:
                    others |= set(map(words, known))
            ids = {each for each in ids if words(each) not in others}
            return replace(search, ids=ids, classmates=others, read=reading.files, labels=labels)
        return search

    def _is(self, entry: enrolment.Entry, student: Student | None) -> bool:
        """A file that was replaced or undone may give their number to someone of quite another name."""
        name, own = words(entry.details.get("name", "")), [words(record.name) for record in self.records]
        if entry.label.isdigit() and name and any(own) and all(map(name.isdisjoint, own)):
            return False
        ids = set(map(words, self.search.ids))
        return (
            student in self.records if student else not ids.isdisjoint(map(words, (entry.label, *entry.ids)))
        )
