"""Deleting uploaded files for good."""

from django.db import connection

from forewarn.errors import ForewarnError
from forewarn.web.courses.locks import locked
from forewarn.web.site.database import writing
from forewarn.web.uploads.models import Upload


def erase_upload(term_id: int, upload_id: int) -> None:
    """Delete an upload that has been undone."""
    with locked(term_id) as term, writing():
        term.uploads.filter(pk=upload_id, state=Upload.State.UNDONE).delete()
    wipe_free_space()


def wipe_free_space() -> None:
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
