from typing import Any

from django.db import migrations, models


def move_erased(apps: Any, _: Any) -> None:
    old, new = apps.get_model("pulls", "ErasedId"), apps.get_model("lms", "ErasedId")
    rows = set(old.objects.values_list("term__course", "digest"))
    new.objects.bulk_create(
        [new(course_id=key, digest=digest) for key, digest in rows], ignore_conflicts=True
    )


class Migration(migrations.Migration):
    dependencies = [("pulls", "0001_initial"), ("lms", "0001_initial")]

    operations = [
        migrations.RunPython(move_erased, migrations.RunPython.noop),
        migrations.DeleteModel(name="ErasedId"),
        migrations.AddField("connection", "afresh", models.BooleanField(default=False)),
    ]
