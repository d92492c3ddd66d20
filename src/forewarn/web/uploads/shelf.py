"""A term's kept uploads, laid out as the term folder that the readers know."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from forewarn.web.courses.models import CourseTerm
from forewarn.web.uploads.answers import Answers, in_force
from forewarn.web.uploads.models import Contents, Upload, UploadedFile


@dataclass(frozen=True)
class Shelf:
    """Files, oldest first, and the answers that go with them."""

    files: tuple[UploadedFile, ...] = ()
    layers: tuple[Answers, ...] = ()

    @classmethod
    def of(cls, term: CourseTerm) -> "Shelf":
        """A file's content is fetched when it is used, so replaced downloads cost nothing."""
        kept = term.uploads.filter(state=Upload.State.KEPT)
        files = UploadedFile.objects.filter(upload__in=kept).select_related("upload").defer("content")
        return cls(tuple(files), tuple(kept.values_list("answers", flat=True)))

    def plus(self, files: Iterable[UploadedFile], answers: Answers) -> "Shelf":
        return Shelf((*self.files, *files), (*self.layers, answers))

    @property
    def settings(self) -> Answers:
        return in_force(self.layers)

    @property
    def current(self) -> dict[str, UploadedFile]:
        """The newest file in each place, by its path in the folder."""
        newest = {place(file): file for file in self.files}
        return {path(file): file for file in self.files if newest[place(file)] is file}


def place(file: UploadedFile) -> str:
    """What a newer file must share to replace this one. A term has one class list, and one set of results."""
    return path(file).casefold() if file.holds == Contents.QUIZZES else file.holds


def path(file: UploadedFile) -> str:
    if file.holds != Contents.QUIZZES:
        return file.holds + PurePosixPath(file.name).suffix.lower()
    return f"quizzes/{file.pk}/{file.name}" if file.apart else f"quizzes/{file.name}"
