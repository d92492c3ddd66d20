"""Background jobs that delete a student, a term or a course for good, and report what they did."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session

from forewarn.errors import ForewarnError
from forewarn.readers.erasing import words
from forewarn.web.courses.locks import course_locked, holding, locked
from forewarn.web.courses.models import Course, CourseTerm, Student
from forewarn.web.follow_up.models import Note
from forewarn.web.lists import analysis, updates
from forewarn.web.lms.erased import remember
from forewarn.web.lms.lti.held import erase_members
from forewarn.web.lms.pulls.erased import clean_fetched
from forewarn.web.mail import outbox
from forewarn.web.privacy.finding import Person
from forewarn.web.site import background, hooks
from forewarn.web.site.database import in_turns, writing
from forewarn.web.uploads import removed
from forewarn.web.uploads.deletion import wipe_free_space
from forewarn.web.uploads.models import Upload, UploadedFile
from forewarn.web.uploads.sources import Sources
from forewarn.words import count


@dataclass
class Erased:
    """What was `done`, what is `left` for staff to look at, and the `backups` that still hold the data.

    The files of `unsettled` terms read differently without the student.
    It passes through the database after the wipe, and so must not name the student.
    """

    done: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    backups: list[str] = field(default_factory=list)
    unsettled: list[CourseTerm] = field(default_factory=list)
    is_wiped: bool = False


def erase_student(term_id: int, typed: str, keys: list[int]) -> Erased:
    """Delete one person's records. These go last, so that a deletion that stops half way can be repeated."""
    erased = Erased()
    with locked(term_id) as term:
        people = Person.in_each_term(term, typed, keys)
        for person in people:
            before = _others_marks(person)
            erased.done += _erase(person)
            erased.unsettled += [person.term] * (_others_marks(person) != before)
            erased.left += (f"{person.term}: {line}" for line in _left(person))
        forget_copies(term)
    background.queue(updates.update, term.course_id, term_id)
    return finish(erased, lambda backup: any(_is_in(backup, person) for person in people))


def erase_term(term_id: int) -> Erased:
    with locked(term_id) as term:
        erased = Erased([f"{term}, with {count(term.students.count(), 'student')}"])
        delete_term(term)
        forget_copies(term)
    return finish(erased, lambda backup: _has(backup, "courses_courseterm", term_id))


def erase_course(course_id: int) -> Erased:
    erased = Erased()
    with course_locked(course_id):
        for term in CourseTerm.objects.filter(course=course_id):
            erased.done.append(f"{term}, with {count(term.students.count(), 'student')}")
            delete_term(term)
            forget_copies(term)
        with writing():
            if Course.objects.filter(pk=course_id).delete()[0]:
                erased.done.append("The question bank, and the staff's access to the course")
    return finish(erased, lambda backup: _has(backup, "courses_course", course_id))


def delete_term(term: CourseTerm) -> None:
    """Delete a term in short transactions, between which a running test can save its answers."""
    for rows in (term.uploads, term.students):
        keys = list(rows.values_list("pk", flat=True))
        in_turns(lambda some, rows=rows: rows.filter(pk__in=some).delete(), keys)  # type: ignore[misc]
    with writing():
        term.delete()


def forget_copies(term: CourseTerm) -> None:
    """Later terms' results were learned from this one, and any preview may hold anyone."""
    with writing():
        term.course.results.all().delete()
        Upload.objects.filter(term__course=term.course_id, status=Upload.Status.PREVIEW).delete()
    # A message that is still waiting to be shown may name a student.
    for session in Session.objects.all():
        if (content := session.get_decoded()).pop("_messages", None):
            with writing():
                Session.objects.save(session.pk, content, session.expire_date)
    analysis.forget()


def finish(erased: Erased, holds: Callable[[sqlite3.Connection], bool]) -> Erased:
    """Wipe the database's free space, and name each backup that holds the data or cannot be searched."""
    erased.is_wiped = wipe_free_space()
    for backup in settings.DATA_FOLDER.backups():
        opened = closing(sqlite3.connect(f"{backup.as_uri()}?mode=ro", uri=True))
        with suppress(sqlite3.Error, ForewarnError), opened as database:
            if not holds(database):
                continue
        erased.backups.append(str(backup))
    return erased


def _others_marks(person: Person) -> set[tuple[Any, ...]]:
    """The classmates' marks as the files are now read, which is none while a question is open."""
    with suppress(ForewarnError):
        answers, own = Sources.of(person.term).read().require().answers, set(map(words, person.search.ids))
        others = [label for label in answers["student"].unique() if words(label) not in own]
        return set(answers.filter(answers["student"].is_in(others)).select("student", "week", "score").rows())
    return set()


def _erase(person: Person) -> list[str]:
    contents, known = {}, {*person.search.ids, *(each.label for each in person.removed)}
    for file, search in person.files():
        known.update(search.ids)
        with suppress(ForewarnError):
            if (cleaned := search.without(file.path, bytes(file.content))) != bytes(file.content):
                contents[file.pk] = cleaned
    for key, content in contents.items():
        with writing():
            # An emptied file stays as the record of what it replaced.
            UploadedFile.objects.filter(pk=key).update(content=content, **({} if content else {"holds": ""}))
    ids = set(map(words, person.search.ids))
    with holding(person.term, *person.records):
        for upload in person.term.uploads.all():
            person.term.uploads.filter(pk=upload.pk).update(answers=_not_about(upload.answers, ids))
        listed = erase_members(person.term, known, person.records)
        remember(person.term, {*known, *listed})
        removed.of(person.term).filter(pk__in=[each.key for each in person.removed]).delete()
        outbox.erase_mentions(person.term.pk, person.search.names)
        for student in person.records:
            hooks.call("erase_student", student)
        Student.objects.filter(pk__in=[student.pk for student in person.records]).delete()
        clean_fetched(person.term)
    done = [f"{count(len(person.records), 'record')}, with answers, notes and risks"] * bool(person.records)
    done += [f"their rows in {count(len(contents), 'uploaded file')}"] * bool(contents)
    done += ["what a learning platform had said of them"] * bool(listed)
    return [f"{person.term}: {line}" for line in done]


def _not_about(answers: Mapping[str, Any], ids: set[frozenset[str]]) -> dict[str, Any]:
    """Two settings can name students."""
    kept = dict(answers)
    if isinstance(same := kept.get("same_student"), Mapping):
        kept["same_student"] = {a: b for a, b in same.items() if ids.isdisjoint([words(a), words(str(b))])}
    if barred := kept.get("not_students"):
        barred = barred if isinstance(barred, list) else [barred]
        kept["not_students"] = [each for each in barred if words(str(each)) not in ids]
    return kept


def _left(person: Person) -> Iterator[str]:
    """Look for the person again, now that they should be gone."""
    term, search = person.term, person.search
    for file, again in person.files():
        try:
            if search.names(file.name) or any(again.find(file.path, bytes(file.content))):
                yield f"{file.name} still names them. Undo its upload, and then delete it."
        except ForewarnError:
            yield f"{file.name} cannot be searched. Undo its upload, and then delete it."
    if any(
        search.names(json.dumps(each, ensure_ascii=False)) for each in term.uploads.values_list("answers")
    ):
        yield "an answer about the files still names them. Undo its upload, and then delete it."
    for note in Note.objects.filter(student__term=term).select_related("student"):
        if search.names(note.text):
            yield f"a note on {note.student} names them. Remove it, or ask its author to correct it."
    for student in person.records:
        if student.name and student.name not in search.ids:
            yield "another record has the same name, so the files were not searched for that name."


def _is_in(backup: sqlite3.Connection, person: Person) -> bool:
    uploads = "SELECT id FROM uploads_upload WHERE term_id = ?"
    files = (
        f"SELECT name, content FROM uploads_uploadedfile WHERE length(content) AND upload_id IN ({uploads})"
    )
    return any(_has(backup, "courses_student", student.pk) for student in person.records) or any(
        any(person.search.find(*file)) for file in backup.execute(files, [person.term.pk])
    )


def _has(backup: sqlite3.Connection, table: str, key: int) -> bool:
    return backup.execute(f"SELECT 1 FROM {table} WHERE id = ?", [key]).fetchone() is not None
