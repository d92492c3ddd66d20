"""Background jobs that delete a student or a term for good. Each gives the backups that still hold them."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.models import Session

from forewarn.errors import ForewarnError
from forewarn.readers import student_rows, without_student
from forewarn.web.courses.locks import locked
from forewarn.web.courses.models import CourseTerm
from forewarn.web.lists import analysis, issued
from forewarn.web.privacy.identifiers import identifiers
from forewarn.web.site.database import writing
from forewarn.web.uploads.answers import Answers
from forewarn.web.uploads.deletion import wipe_free_space
from forewarn.web.uploads.models import Upload, UploadedFile
from forewarn.web.uploads.shelf import Shelf, path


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
    wipe_free_space()
    return _backups(partial(_holds_student, ids))


def erase_term(term_id: int) -> list[str]:
    with locked(term_id) as term, writing():
        _forget_copies(term)
        term.delete()
    wipe_free_space()
    return _backups(lambda backup: _any(backup, "SELECT 1 FROM courses_courseterm WHERE id = ?", term_id))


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
        issued.erase_student(student)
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
    term.course.results.all().delete()
    Upload.objects.filter(term__course=term.course_id, state=Upload.State.PREVIEW).delete()
    # A message that is still waiting to be shown may name a student.
    for session in Session.objects.all():
        if (content := session.get_decoded()).pop("_messages", None):
            Session.objects.save(session.pk, content, session.expire_date)
    analysis.forget()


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
        "SELECT name, content FROM uploads_uploadedfile "
        "WHERE upload_id IN (SELECT id FROM uploads_upload WHERE term_id = ?)"
    )
    return any(
        any(
            label in ids
            for (label,) in backup.execute("SELECT label FROM courses_student WHERE term_id = ?", [term])
        )
        or any(student_rows(name, content, ids) for name, content in backup.execute(files, [term]))
        for term, ids in ids_by_term.items()
    )


def _any(backup: sqlite3.Connection, query: str, *values: object) -> bool:
    return backup.execute(query, values).fetchone() is not None
