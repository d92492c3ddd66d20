from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("uploads", "0001_initial"),
        ("courses", "0003_ids_from_uploads"),
        ("lists", "0002_editions"),
    ]

    operations = [
        migrations.RenameField("upload", "state", "status"),
        migrations.AddField("uploadedfile", "path", models.TextField(default="")),
        migrations.AddField("uploadedfile", "replaces", models.JSONField(null=True)),
        migrations.CreateModel(
            "ImportedStudent",
            [
                (
                    "student",
                    models.OneToOneField(
                        "courses.student",
                        models.CASCADE,
                        primary_key=True,
                        related_name="imported",
                        serialize=False,
                    ),
                ),
                ("upload", models.ForeignKey("uploads.upload", models.SET_NULL, null=True, related_name="+")),
                ("only_in_files", models.BooleanField()),
                ("history", models.JSONField(default=dict)),
            ],
        ),
    ]
