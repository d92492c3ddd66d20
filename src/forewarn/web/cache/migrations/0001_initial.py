import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("courses", "0003_ids_from_uploads"),
    ]

    operations = [
        migrations.CreateModel(
            name="Result",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("code_version", models.CharField(max_length=64)),
                ("staff_version", models.CharField(max_length=64)),
                ("students_version", models.CharField(max_length=64)),
                ("content", models.BinaryField()),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="courses.course",
                    ),
                ),
                (
                    "term",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="courses.courseterm",
                    ),
                ),
            ],
        ),
    ]
