from typing import Any

from django.db import migrations


def copy_aliases(apps: Any, _: object) -> None:
    outside_id = apps.get_model("courses", "OutsideId")
    outside_id.objects.bulk_create(
        outside_id(student_id=student, value=value, source="upload")
        for student, aliases in apps.get_model("uploads", "Appearance").objects.values_list("pk", "aliases")
        for value in aliases
    )


class Migration(migrations.Migration):
    dependencies = [("courses", "0002_outside_ids"), ("uploads", "0001_initial")]
    operations = [migrations.RunPython(copy_aliases)]
