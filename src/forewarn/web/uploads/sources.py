"""The files and settings that some uploads leave in force, and how they are read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce

from django.db.models import QuerySet

from forewarn.readers import Reading, changed, read_files
from forewarn.web.courses.models import CourseTerm, OutsideId, Plan
from forewarn.web.uploads import students
from forewarn.web.uploads.changes import Settings, applied
from forewarn.web.uploads.models import Contents, Upload, UploadedFile


@dataclass(frozen=True)
class Sources:
    """The `files` come oldest first, with those that are replaced. An unsaved `term` is a past term."""

    term: CourseTerm
    files: tuple[UploadedFile, ...] = ()
    settings: Settings = field(default_factory=dict)

    @classmethod
    def of(cls, term: CourseTerm, uploads: QuerySet[Upload] | None = None) -> "Sources":
        """The sources of the kept uploads, or of those given. Only a file that is read is fetched whole."""
        uploads = term.uploads.filter(status=Upload.Status.KEPT) if uploads is None else uploads
        files = UploadedFile.objects.filter(upload__in=uploads).select_related("upload").defer("content")
        return cls(term, tuple(files), reduce(applied, uploads.values_list("answers", flat=True), {}))

    def plus(self, files: Iterable[UploadedFile], answers: Settings) -> "Sources":
        return Sources(self.term, (*self.files, *files), applied(self.settings, answers))

    @property
    def current(self) -> dict[str, UploadedFile]:
        """The files that count, by their paths."""
        replaced = {key for file in self.files for key in file.replaces or ()}
        return {file.path: file for file in self.files if file.holds and file.pk not in replaced}

    def read(self) -> Reading:
        """Read the files, against the students whom staff enrolled if they hold no class list."""
        term, current, settings = self.term, self.current, self.settings
        files = {path: bytes(file.content) for path, file in current.items()}
        arrived = {path: round(file.upload.changed.timestamp() * 1e6) for path, file in current.items()}
        if term.pk and not any(file.holds == Contents.ROSTER for file in current.values()):
            files = students.enrolled_by_staff(term) | files
        merged = OutsideId.objects.filter(student__term=term.pk or 0, source=OutsideId.MERGE)
        if same := dict(merged.values_list("value", "student__label")):
            settings = changed(settings, {"same_student": same})
        finished = not term.pk or Plan.of(term).finished
        return read_files(files, settings, term.name, arrived=arrived, finished=finished)
