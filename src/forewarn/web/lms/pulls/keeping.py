"""Jobs that make an upload of what was fetched. It is kept unseen only if it raises no question."""

import re
from dataclasses import replace
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from forewarn.connectors import marks_file
from forewarn.connectors.course import Course, losses
from forewarn.connectors.moodle_gradebook import plain
from forewarn.errors import ForewarnError
from forewarn.web.checks.models import CheckTest
from forewarn.web.courses.locks import locked
from forewarn.web.lists import updates
from forewarn.web.lms.pulls import schedule
from forewarn.web.lms.pulls.models import Connection
from forewarn.web.site import background
from forewarn.web.site.database import writing
from forewarn.web.uploads.edits import Edits
from forewarn.web.uploads.models import Upload, UploadedFile
from forewarn.web.uploads.preview import Preview
from forewarn.web.uploads.sources import Sources

# Only so many pulls keep their files, since each holds the whole term again.
UNDOABLE = 5


def last_pulled(connection: Connection) -> Course:
    """The pulled course that counts now, whatever has been undone or erased."""
    files = [] if connection.past_name else _pulled(connection)
    try:
        return marks_file.from_bytes(bytes(files[-1].content)) if files else marks_file.NOTHING
    except ForewarnError:
        return marks_file.NOTHING


def keep(key: int, run: str, is_whole: bool) -> None:
    ours = Connection.objects.filter(pk=key, run=UUID(run)).exclude(fetched=None)
    if not (term_id := ours.values_list("term", flat=True).first()):
        return
    with locked(term_id) as term:
        if not (connection := ours.first()):
            return
        ending: dict[str, object]
        try:
            waiting = "The past term is here." if connection.past_name else _try_to_keep(connection)
            ending = {"waiting": waiting, "fetched": connection.fetched if waiting else None, "problem": ""}
            ending["worked"] = connection.worked if waiting else timezone.now()
        except ForewarnError as error:
            ending = {"problem": str(error)}
        if is_whole:
            token = "" if connection.past_name else connection.token
            with writing():
                due = schedule.next_time(connection)
                ours.update(**schedule.STOPPED | ending, token=token, due=due, afresh=False)
    background.queue(updates.update, term.course_id, term_id)
    background.queue(schedule.start_due)


def review(term_id: int, key: int, author: str) -> int | None:
    """Make a preview of what waits. None means that it counts already."""
    with locked(term_id) as term:
        waiting = term.connections.filter(pk=key).exclude(waiting="")
        if not (connection := waiting.first()):
            raise ForewarnError("Those marks are no longer waiting.\nLook at the list of uploads.")
        preview = _preview(connection, _fetched(connection), author)
        if preview.adds_nothing():
            with writing():
                preview.upload.delete()
                waiting.update(waiting="", fetched=None)
            return None
        preview.examine()
        preview.save()
        return preview.upload.pk


def after_keep(upload: Upload) -> None:
    """What was waiting has been looked over and kept."""
    if upload.files.filter(name=marks_file.NAME).exists():
        ours = Q(past_name=upload.past_name) & (
            Q(term__course=upload.term.course_id) if upload.past_name else Q(term=upload.term)
        )
        Connection.objects.filter(ours).exclude(waiting="").update(
            waiting="", fetched=None, worked=timezone.now()
        )


def _try_to_keep(connection: Connection) -> str:
    """Keep the file, or say why the instructor has to look at it first."""
    course, before = _fetched(connection), last_pulled(connection)
    name = connection.get_platform_display()
    if marks_file.is_same(course, before):
        return ""
    if before.works and before.source != course.source:
        return f"These marks are from another course in {name}, and would replace those that were pulled."
    if lost := losses(course, before):
        return f"{name} no longer shows {lost}. If the course was reset for a new term, disconnect this one."
    preview = _preview(connection, course, f"Pulled from {name}")
    try:
        reading = preview.examine()
        if reading and preview.is_as({"questions": [], "basis": preview.found["basis"]}):
            preview.keep(reading, Edits())
    finally:
        if is_left := preview.upload.status != Upload.Status.KEPT:
            with writing():
                preview.upload.delete()
    if is_left:
        return "The new marks raise a question."
    stored = UploadedFile.objects.filter(upload__term=connection.term, name=marks_file.NAME).exclude(holds="")
    old = stored.filter(upload__status=Upload.Status.KEPT).reverse().values_list("pk", flat=True)[UNDOABLE:]
    with writing():
        stored.filter(pk__in=list(old)).update(content=b"", holds="")
    return ""


def _fetched(connection: Connection) -> Course:
    """The course without the columns that hold the term's own check tests, which were sent there."""
    course = marks_file.from_bytes(bytes(connection.fetched or b""))
    if connection.past_name:
        return course
    term = connection.term
    # A test that was never opened has no marks, so a column of its name that has some is the teacher's own.
    names, opened = _names(term.tests.all()), _names(term.tests.filter(sittings__isnull=False))
    # A column can be renamed, but Moodle's address for sending it marks holds its grade item's id.
    sent_to = re.escape(f"{connection.url}/mod/lti/services.php/{connection.course}/lineitems/") + r"(\d+)/"
    urls = term.lti_links.values_list("columns__url", flat=True)
    ids = {f"m{found[1]}" for url in urls if (found := re.match(sent_to, url or ""))}
    ids |= {w.id for w in course.works if w.title in (opened if w.done_by else names)}
    return replace(course, works=[w for w in course.works if w.has_questions or w.id not in ids])


def _names(tests: QuerySet[CheckTest]) -> set[str]:
    return {each for name in tests.values_list("name", flat=True) for each in (name, plain(name))}


def _preview(connection: Connection, course: Course, author: str) -> Preview:
    preview = Preview(Upload(term=connection.term, author=author, past_name=connection.past_name))
    preview.change_files(Edits([(marks_file.NAME, marks_file.to_bytes(course))]))
    return preview


def _pulled(connection: Connection) -> list[UploadedFile]:
    return [file for file in Sources.of(connection.term).current.values() if file.name == marks_file.NAME]
