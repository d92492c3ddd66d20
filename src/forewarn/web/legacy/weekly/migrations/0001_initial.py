import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("web", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Appearance",
            fields=[
                (
                    "student",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="appearance",
                        serialize=False,
                        to="web.student",
                    ),
                ),
                ("only_in_files", models.BooleanField()),
                ("aliases", models.JSONField(default=list)),
                ("details", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Plan",
            fields=[
                (
                    "term",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="plan",
                        serialize=False,
                        to="web.courseterm",
                    ),
                ),
                ("capacity", models.PositiveIntegerField(null=True)),
                ("expected_failures", models.PositiveSmallIntegerField(help_text="Per cent.", null=True)),
                ("message", models.TextField(blank=True)),
                ("finished", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="FollowUp",
            fields=[
                (
                    "student",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="follow_up",
                        serialize=False,
                        to="web.student",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("to contact", "To contact"),
                            ("contacted", "Contacted"),
                            ("resolved", "Resolved"),
                        ],
                        default="to contact",
                        max_length=10,
                    ),
                ),
                ("week", models.PositiveSmallIntegerField(null=True)),
                ("risk", models.FloatField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="web.membership",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.TextField()),
                ("written", models.DateTimeField(default=django.utils.timezone.now)),
                ("week", models.PositiveSmallIntegerField(null=True)),
                (
                    "state",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("to contact", "To contact"),
                            ("contacted", "Contacted"),
                            ("resolved", "Resolved"),
                        ],
                        max_length=10,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="notes", to="web.student"
                    ),
                ),
            ],
            options={
                "ordering": ["-written", "-id"],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.TextField()),
                ("changed", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "state",
                    models.CharField(
                        choices=[("preview", "Preview"), ("kept", "Kept"), ("undone", "Undone")],
                        default="preview",
                        max_length=10,
                    ),
                ),
                ("past_name", models.CharField(blank=True, max_length=200)),
                ("answers", models.JSONField(default=dict)),
                ("findings", models.TextField(blank=True)),
                ("summary", models.TextField(blank=True)),
                (
                    "term",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="web.courseterm",
                    ),
                ),
            ],
            options={
                "ordering": ["changed", "id"],
            },
        ),
        migrations.CreateModel(
            name="UploadedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                (
                    "holds",
                    models.CharField(
                        choices=[
                            ("quizzes", "Quiz results or a gradebook"),
                            ("roster", "Class list"),
                            ("outcomes", "Exam results"),
                            ("placement", "Placement tests"),
                        ],
                        max_length=10,
                    ),
                ),
                ("apart", models.BooleanField(default=False)),
                ("digest", models.CharField(max_length=64)),
                ("content", models.BinaryField()),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="files", to="weekly.upload"
                    ),
                ),
            ],
            options={
                "ordering": ["upload__changed", "upload_id", "id"],
            },
        ),
        migrations.CreateModel(
            name="IssuedList",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("week", models.PositiveSmallIntegerField()),
                ("made", models.DateTimeField(default=django.utils.timezone.now)),
                ("issued", models.BooleanField(default=False)),
                ("rule", models.TextField()),
                ("risks", models.JSONField()),
                ("reasons", models.JSONField()),
                ("yet_to_sit", models.JSONField(default=list)),
                (
                    "term",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="lists", to="web.courseterm"
                    ),
                ),
            ],
            options={
                "ordering": ["week"],
                "constraints": [models.UniqueConstraint(fields=("term", "week"), name="one_list_per_week")],
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("part", models.TextField()),
                ("version", models.TextField()),
                ("content", models.BinaryField()),
                (
                    "term",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="web.courseterm",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("term", "part"), name="one_result_per_part")],
            },
        ),
    ]
