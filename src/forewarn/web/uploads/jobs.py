"""Background jobs that take an upload from its preview to the term's data, and back out."""

from contextlib import suppress

from forewarn.errors import ForewarnError
from forewarn.web.courses.locks import holding, locked
from forewarn.web.courses.models import CourseTerm
from forewarn.web.mail import outbox
from forewarn.web.mail.models import Message
from forewarn.web.site import hooks
from forewarn.web.site.database import writing
from forewarn.web.uploads import removed, replacing, students
from forewarn.web.uploads.edits import Edits
from forewarn.web.uploads.models import Upload
from forewarn.web.uploads.preview import Preview
from forewarn.web.uploads.sources import Sources
from forewarn.web.uploads.versions import kept_ids
from forewarn.words import count, listing


def start(term_id: int, author: str, past_name: str, edits: Edits) -> int | None:
    """Make a preview. None means that all that was dropped in counts already."""
    with locked(term_id) as term:
        preview = Preview(Upload(term=term, author=author, past_name=past_name))
        preview.change_files(edits)
        if edits.dropped and preview.adds_nothing():
            preview.upload.delete()
            return None
        preview.leave_out_returned()
        preview.examine()
        preview.save()
        return preview.upload.pk


def revise(term_id: int, upload_id: int, edits: Edits, keep: bool) -> Upload:
    """Change a preview and read it again. Keep it if asked to, unless that would keep a reading unseen."""
    with locked(term_id) as term:
        preview = Preview(_find(term, upload_id, Upload.Status.PREVIEW))
        seen, answers = preview.found, preview.upload.answers
        preview.change_settings(edits)
        preview.change_files(edits)
        if edits.dropped:
            preview.leave_out_returned()
        reading = preview.examine()
        if (
            reading is None
            and seen["sheets"]
            and not edits.changes_files
            and preview.upload.answers != answers
        ):
            raise ForewarnError(f"With that change the files cannot be read.\n{preview.found['problem']}")
        if keep and reading and not edits.changes_files and not edits.forget and preview.is_as(seen):
            preview.keep(reading, edits)
        else:
            preview.save()
        return preview.upload


def discard(term_id: int, upload_id: int) -> None:
    """Delete a preview. This takes its turn as a job, since a colleague may be keeping it."""
    with locked(term_id) as term, writing():
        _find(term, upload_id, Upload.Status.PREVIEW).delete()


def undo(term_id: int, upload_id: int) -> str:
    """Take an upload out of the term's data, and say what cannot be taken back."""
    with locked(term_id) as term:
        upload = _find(term, upload_id, Upload.Status.KEPT)
        # No message rests on an upload whose files had all been replaced.
        cancelled = 0 if _is_replaced(upload) else _cancel_messages(upload)
        problem = _switch(upload, Upload.Status.UNDONE)
        hooks.call("upload_undone", upload)
        noted = term.students.filter(notes__written__gte=upload.changed).distinct().order_by("name", "label")
        names = listing([str(student) for student in noted], 20)
        stays = f" The notes and contacts recorded since then stay, for {names}." if names else ""
        stopped = f" Cancelled {count(cancelled, 'message')} that had not gone." if cancelled else ""
        return f"Undone. {problem or 'Anything that it replaced counts again.'}{stopped}{stays}"


def restore(term_id: int, upload_id: int) -> str:
    """Make an undone upload count again, in its old place among the others."""
    with locked(term_id) as term:
        upload = _find(term, upload_id, Upload.Status.UNDONE)
        files = list(upload.files.defer("content"))
        for other in Sources.of(term).current.values():
            # Files that were kept while it was undone may be in the same place, where the newer counts.
            for file in (file for file in files if replacing.clash(file, other)):
                older, newer = sorted([file, other], key=lambda each: each.upload.changed)
                replacing.replace(newer, [older])
                with writing():
                    newer.save(update_fields=["replaces"])
        if problem := _switch(upload, Upload.Status.KEPT):
            return f"Restored. {problem}"
        return "Restored, but a newer upload has replaced it." if _is_replaced(upload) else "It counts again."


def _is_replaced(upload: Upload) -> bool:
    counting = {file.upload_id for file in Sources.of(upload.term).current.values()}
    return upload.pk not in counting and upload.files.exists()


def _cancel_messages(upload: Upload) -> int:
    written = Message.objects.filter(student__term=upload.term, made__gte=upload.changed).exclude(batch="")
    return outbox.cancel(written, "An upload that it was written from was undone.")


def _switch(upload: Upload, status: str) -> str:
    """Keep or undo an upload. The result is empty unless the files that then count cannot be read."""
    term, reading, upload.status = upload.term, None, status
    counting = term.uploads.filter(pk__in={*kept_ids(term)} ^ {upload.pk})
    with suppress(ForewarnError):
        reading = Sources.of(term, counting).read()
    with holding(term):
        upload.save(update_fields=["status"])
        if reading:
            students.follow(term, reading, upload)
            removed.remove_unused(term, students.match(term, students.entries(reading)))
    if reading and reading.term and not any(question.blocks for question in reading.questions):
        return ""
    return "The uploads cannot be read as they now stand, so there is no list. This week says what to do."


def _find(term: CourseTerm, upload_id: int, status: str) -> Upload:
    if upload := term.uploads.filter(pk=upload_id, status=status).first():
        return upload
    raise ForewarnError("That upload has just been kept, undone or discarded.\nLook at the list of uploads.")
