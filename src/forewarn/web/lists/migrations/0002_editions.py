from typing import Any

from django.db import migrations, models


def record_uploads(apps: Any, _: object) -> None:
    """A stored list was made from the uploads that had been kept by then."""
    for issued in apps.get_model("lists", "IssuedList").objects.iterator(chunk_size=20):
        kept = apps.get_model("uploads", "Upload").objects.filter(term=issued.term_id, state="kept")
        issued.uploads = list(kept.filter(changed__lte=issued.made).values_list("pk", flat=True))
        issued.save(update_fields=["uploads"])


class Migration(migrations.Migration):
    dependencies = [("lists", "0001_initial"), ("uploads", "0001_initial")]
    operations = [
        migrations.DeleteModel("Result"),
        migrations.AlterModelOptions("issuedlist", {"ordering": ["week", "id"]}),
        migrations.RemoveConstraint("issuedlist", "one_list_per_week"),
        migrations.RemoveField("issuedlist", "issued"),
        migrations.RemoveField("issuedlist", "yet_to_sit"),
        migrations.AddField("issuedlist", "drift", models.FloatField(null=True)),
        migrations.AddField("issuedlist", "after_exam", models.BooleanField(default=False)),
        migrations.AddField("issuedlist", "uploads", models.JSONField(default=list)),
        migrations.AddField("issuedlist", "withdrawn_with", models.BigIntegerField(null=True)),
        migrations.RunPython(record_uploads),
    ]
