from django.db import migrations, models
from django.utils import timezone


class Migration(migrations.Migration):
    dependencies = [("courses", "0003_ids_from_uploads")]
    operations = [
        migrations.AddField("courseterm", "start", models.DateField(default=timezone.localdate)),
        migrations.AlterModelOptions("courseterm", {"ordering": ["-start", "-id"]}),
        migrations.CreateModel(
            "TutorSection",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "member",
                    models.ForeignKey("courses.membership", models.CASCADE, "tutored", db_index=False),
                ),
                ("term", models.ForeignKey("courses.courseterm", models.CASCADE, "tutored")),
                ("section", models.TextField(blank=True)),
            ],
            {"ordering": ["id"]},
        ),
        migrations.AddConstraint(
            "tutorsection",
            models.UniqueConstraint(fields=("member", "term", "section"), name="one_tutor_section"),
        ),
    ]
