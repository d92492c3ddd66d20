"""Which uploads count, in a form that is quick to compare."""

from django.db.models.functions import Length

from forewarn.web.cache.versions import all_but, digest
from forewarn.web.courses.models import CourseTerm, Student
from forewarn.web.uploads.models import Upload, UploadedFile


def kept_ids(term: CourseTerm) -> list[int]:
    """The ids of the uploads that are in force."""
    return list(term.uploads.filter(status=Upload.Status.KEPT).values_list("pk", flat=True))


def uploads_version(*terms: CourseTerm) -> str:
    """A digest of all that `terms.whole_term` reads from this app's tables."""
    kept = Upload.objects.filter(term__in=terms, status=Upload.Status.KEPT)
    files = UploadedFile.objects.filter(upload__in=kept)
    return digest(
        all_but(kept),
        all_but(files, "content"),
        # Erasing a student shortens a file and leaves its digest.
        files.order_by("pk").values_list(Length("content")),
        Student.objects.filter(term__in=terms, imported__only_in_files=True).order_by("pk").values("pk"),
    )
