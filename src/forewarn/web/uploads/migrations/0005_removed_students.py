import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("uploads", "0004_drop_appearance"),
    ]

    operations = [
        migrations.CreateModel(
            name="RemovedStudent",
            fields=[
                ("key", models.BigIntegerField(primary_key=True, serialize=False)),
                ("label", models.TextField()),
                ("details", models.JSONField()),
                ("history", models.JSONField()),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="uploads.upload"
                    ),
                ),
            ],
        ),
    ]
