from pathlib import PurePosixPath
from typing import Any

from django.db import migrations


def record(apps: Any, _: object) -> None:
    """Record what 0.1.0 worked out at each read: a file replaces the earlier ones in its place."""
    uploads, files = (apps.get_model("uploads", name).objects for name in ("Upload", "UploadedFile"))
    uploads.filter(status="preview").delete()
    places: dict[tuple[int, str], list[int]] = {}
    for file in list(
        files.select_related("upload").defer("content").order_by("upload__changed", "upload", "id")
    ):
        place = file.path = f"quizzes/{file.pk}/{file.name}" if file.apart else f"quizzes/{file.name}"
        if file.holds != "quizzes":
            place, file.path = file.holds, file.holds + PurePosixPath(file.name).suffix.lower()
        file.replaces = places.get(key := (file.upload.term_id, place.casefold()), [])
        places[key] = [file.pk, *file.replaces]
        file.save(update_fields=["path", "replaces"])
    imported, times = (
        apps.get_model("uploads", "ImportedStudent"),
        list(uploads.values_list("term", "changed", "pk")),
    )
    records = []
    for old in apps.get_model("uploads", "Appearance").objects.select_related("student"):
        student = old.student
        earlier = [(at, key) for term, at, key in times if term == student.term_id and at <= student.added]
        upload = max(earlier)[1] if earlier and old.only_in_files else None
        history = {name: [[0, given, own, own]] for name, (given, own) in old.details.items()}
        records.append(
            imported(student=student, upload_id=upload, only_in_files=old.only_in_files, history=history)
        )
    imported.objects.bulk_create(records)


class Migration(migrations.Migration):
    dependencies = [("uploads", "0002_records")]
    operations = [migrations.RunPython(record)]
