import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0008_no_revision"),
        ("lists", "0002_editions"),
    ]

    operations = [
        migrations.CreateModel(
            name="Basis",
            fields=[
                (
                    "term",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="courses.courseterm",
                    ),
                ),
                ("uploads", models.JSONField()),
                ("week", models.PositiveSmallIntegerField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="issuedlist",
            name="made_without",
            field=models.BigIntegerField(null=True),
        ),
    ]
