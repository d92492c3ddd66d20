"""Background jobs that delete a student or a term for good. Each gives the backups that still hold them."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection

from forewarn.errors import ForewarnError
from forewarn.readers import student_rows, without_student
from forewarn.web.database import writing
from forewarn.web.models import CourseTerm
from forewarn.web.weekly import analysis
from forewarn.web.weekly.answers import Answers
from forewarn.web.weekly.identifiers import identifiers
from forewarn.web.weekly.locks import locked
from forewarn.web.weekly.models import Result, Upload, UploadedFile
from forewarn.web.weekly.shelf import Shelf, path


def erase_student(term_ids: Sequence[int], label: str) -> list[str]:
    """Delete the student with this id from some terms of one course: all of it, or on an error nothing."""
    with locked(term_ids[0]) as first:
        terms = list(first.course.terms.filter(pk__in=term_ids))
        ids = {term.pk: identifiers(term, label) for term in terms}
        contents = {key: content for t in terms for key, content in _rewritten(t, ids[t.pk]).items()}
        with writing():
            for key, content in contents.items():
                UploadedFile.objects.filter(pk=key).update(content=content)
            UploadedFile.objects.filter(pk__in=[key for key in contents if not contents[key]]).delete()
            for term in terms:
                _remove(term, label, ids[term.pk])
            _forget_copies(first)
    _wipe_free_space()
    return _backups(partial(_holds_student, ids))


def erase_term(term_id: int) -> list[str]:
    with locked(term_id) as term, writing():
        _forget_copies(term)
        term.delete()
    _wipe_free_space()
    return _backups(lambda backup: _any(backup, "SELECT 1 FROM web_courseterm WHERE id = ?", term_id))


def erase_upload(term_id: int, upload_id: int) -> None:
    """Delete an upload that has been undone."""
    with locked(term_id) as term, writing():
        term.uploads.filter(pk=upload_id, state=Upload.State.UNDONE).delete()
    _wipe_free_space()


def _rewritten(term: CourseTerm, ids: set[str]) -> dict[int, bytes]:
    """The files that name the student, replaced and undone ones too, without their rows."""
    files = UploadedFile.objects.filter(upload__term=term).exclude(upload__state=Upload.State.PREVIEW)
    answers = Shelf.of(term).settings
    return {
        file.pk: cleaned
        for file in files.iterator(chunk_size=1)
        if (cleaned := without_student(path(file), bytes(file.content), ids, answers)) != bytes(file.content)
    }


def _remove(term: CourseTerm, label: str, ids: set[str]) -> None:
    for upload in term.uploads.all():
        if (answers := _not_about(upload.answers, ids)) != upload.answers:
            term.uploads.filter(pk=upload.pk).update(answers=answers)
    if student := term.students.filter(label=label).first():
        for issued in term.lists.all():
            issued.risks.pop(str(student.pk), None)
            issued.reasons.pop(str(student.pk), None)
            issued.yet_to_sit = [key for key in issued.yet_to_sit if key != str(student.pk)]
            issued.save(update_fields=["risks", "reasons", "yet_to_sit"])
        student.delete()


def _not_about(answers: Answers, ids: set[str]) -> Answers:
    """Two settings can name students."""
    kept = dict(answers)
    if isinstance(same := kept.get("same_student"), Mapping):
        kept["same_student"] = {a: b for a, b in same.items() if a not in ids and str(b) not in ids}
    if barred := kept.get("not_students"):
        kept["not_students"] = [
            each for each in (barred if isinstance(barred, list) else [barred]) if str(each) not in ids
        ]
    return kept


def _forget_copies(term: CourseTerm) -> None:
    """Later terms' results were learned from this one, and any preview may hold anyone."""
    Result.objects.filter(term__course=term.course_id).delete()
    Upload.objects.filter(term__course=term.course_id, state=Upload.State.PREVIEW).delete()
    term.course.touch()
    # A message that is still waiting to be shown may name a student.
    for session in Session.objects.all():
        if (content := session.get_decoded()).pop("_messages", None):
            Session.objects.save(session.pk, content, session.expire_date)
    analysis.forget()


def _wipe_free_space() -> None:
    """Deleted rows live on in a database's free pages, and in SQLite's write-ahead log."""
    if connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        if connection.vendor == "sqlite" and cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise ForewarnError(
                "It is deleted, but another program has the database open, so its log still holds a copy.\n"
                "Close that program, then restart the server."
            )


def _backups(holds: Callable[[sqlite3.Connection], bool]) -> list[str]:
    """One that cannot be searched is named too."""

    def suspect(backup: Path) -> bool:
        try:
            with closing(sqlite3.connect(f"{backup.as_uri()}?mode=ro", uri=True)) as database:
                return holds(database)
        except (sqlite3.Error, ForewarnError):
            return True

    return [str(backup) for backup in settings.DATA_FOLDER.backups() if suspect(backup)]


def _holds_student(ids_by_term: Mapping[int, set[str]], backup: sqlite3.Connection) -> bool:
    files = (
        "SELECT name, content FROM weekly_uploadedfile "
        "WHERE upload_id IN (SELECT id FROM weekly_upload WHERE term_id = ?)"
    )
    return any(
        any(
            label in ids
            for (label,) in backup.execute("SELECT label FROM web_student WHERE term_id = ?", [term])
        )
        or any(student_rows(name, content, ids) for name, content in backup.execute(files, [term]))
        for term, ids in ids_by_term.items()
    )


def _any(backup: sqlite3.Connection, query: str, *values: object) -> bool:
    return backup.execute(query, values).fetchone() is not None
