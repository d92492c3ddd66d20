"""Background jobs that take an upload from its preview to the term's data, and back out."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from django.utils import timezone

from forewarn.errors import ForewarnError
from forewarn.web.courses.locks import locked
from forewarn.web.courses.models import CourseTerm, Plan
from forewarn.web.site.database import writing
from forewarn.web.uploads import arrivals, enrolment, findings, terms
from forewarn.web.uploads.answers import Answers, overlaid
from forewarn.web.uploads.models import Contents, Upload, UploadedFile
from forewarn.web.uploads.shelf import Shelf


@dataclass(frozen=True)
class Edits:
    """What a form asks of a preview. `holds` says anew what its files hold; "" takes one out."""

    dropped: Sequence[tuple[str, bytes]] = ()
    dropped_hold: str = Contents.QUIZZES
    holds: Mapping[int, str] = field(default_factory=dict)
    answers: Answers = field(default_factory=dict)


def start(term_id: int, author: str, past_name: str, edits: Edits) -> int | None:
    """Make a preview. None means that the term already has all that was dropped in."""
    with locked(term_id) as term:
        upload = Upload(term=term, author=author, past_name=past_name)
        _apply(upload, edits)
        if edits.dropped and _adds_nothing(upload):
            upload.delete()
            return None
        _examine(upload)
        return upload.pk


def revise(term_id: int, upload_id: int, edits: Edits, keep: bool) -> Upload:
    """Change a preview and read it again. Keep it if asked to, unless that would keep a reading unseen."""
    with locked(term_id) as term:
        upload = _find(term, upload_id, Upload.State.PREVIEW)
        _apply(upload, edits)
        _examine(upload, keep=keep and not edits.dropped and not edits.holds)
        return upload


def undo(term_id: int, upload_id: int) -> None:
    """Take an upload out of the term's data. Whatever it replaced counts again."""
    _switch(term_id, upload_id, Upload.State.KEPT, Upload.State.UNDONE)


def restore(term_id: int, upload_id: int) -> None:
    """Make an undone upload count again, in its old place among the others."""
    _switch(term_id, upload_id, Upload.State.UNDONE, Upload.State.KEPT)


def _switch(term_id: int, upload_id: int, old: str, new: str) -> None:
    with locked(term_id) as term:
        upload = _find(term, upload_id, old)
        with writing():
            term.uploads.filter(pk=upload.pk).update(state=new)
        # The files that now count may not be readable on their own. The week's page then says why.
        with suppress(ForewarnError):
            named = enrolment.enrol(term, terms.read(term, Shelf.of(term)))
            if new == Upload.State.UNDONE:
                enrolment.drop_others(term, named.values(), since=upload.changed)


def _find(term: CourseTerm, upload_id: int, state: str) -> Upload:
    if upload := term.uploads.filter(pk=upload_id, state=state).first():
        return upload
    raise ForewarnError("That upload has just been kept, undone or discarded.\nLook at the list of uploads.")


def _shelf(upload: Upload) -> Shelf:
    return Shelf() if upload.past_name else Shelf.of(upload.term)


def _apply(upload: Upload, edits: Edits) -> None:
    arrival = arrivals.sort(edits.dropped, edits.dropped_hold)
    upload.answers = overlaid(overlaid(upload.answers, arrival.answers), edits.answers)
    upload.changed = timezone.now()
    with writing():
        upload.save()
        for file_id, holds in edits.holds.items():
            chosen = upload.files.filter(pk=file_id)
            if holds:
                chosen.update(holds=holds)
            else:
                chosen.delete()
        known, earlier = _digests(upload), list(upload.files.values_list("pk", flat=True))
        for file in arrival.files:
            if (file.digest, file.holds) not in known:
                known.add((file.digest, file.holds))
                # A corrected file takes the place of the one that the preview found fault with.
                upload.files.filter(name=file.name, pk__in=earlier).delete()
                file.upload = upload
                file.save()


def _digests(upload: Upload) -> set[tuple[str, str]]:
    """The files that there is no need to store again."""
    kept = {(file.digest, file.holds) for file in _shelf(upload).files}
    return kept | set(upload.files.values_list("digest", "holds"))


def _adds_nothing(upload: Upload) -> bool:
    if upload.past_name:
        finished = upload.term.course.terms.filter(plan__finished=True)
        kept = UploadedFile.objects.filter(upload__state=Upload.State.KEPT, upload__term__in=finished)
        return not upload.files.exclude(digest__in=kept.values("digest")).exists()
    shelf = _shelf(upload)
    return not upload.files.exists() and shelf.plus((), upload.answers).settings == shelf.settings


def _examine(upload: Upload, *, keep: bool = False) -> None:
    files = list(upload.files.all())
    term = _past_term(upload) if upload.past_name else upload.term
    found, reading = findings.examine(
        term, _shelf(upload), files, upload.answers, past=bool(upload.past_name)
    )
    with writing():
        UploadedFile.objects.bulk_update(files, ["apart"])
        if keep and reading:
            if upload.past_name:
                settings = reading.require().settings
                term.weeks, term.simulated = settings.weeks, settings.simulated
                term.save()
                Plan.objects.create(term=term, finished=True)
            upload.term, upload.state, upload.summary = term, Upload.State.KEPT, found["summary"]
        upload.findings = "" if upload.state == Upload.State.KEPT else json.dumps(found, default=str)
        upload.save()
    if keep and reading:
        enrolment.enrol(term, reading)


def _past_term(upload: Upload) -> CourseTerm:
    """A term, not yet saved, that comes before all of the course's others."""
    course = upload.term.course
    return CourseTerm(
        course=course,
        name=upload.past_name,
        start=course.terms.earliest("start").start - timedelta(weeks=52),
    )
