from typing import Any

from django.db import migrations, models
from django.utils import timezone


def move_erased(apps: Any, _: Any) -> None:
    erased = apps.get_model("lms", "ErasedId")
    links = apps.get_model("lti", "Link").objects.values_list(
        "pk", "term__course", "platform__kind", "erased"
    )
    erased.objects.bulk_create(
        erased(course_id=course, digest=digest, link=link, kind=kind)
        for link, course, kind, digests in links
        for digest in set(digests)
    )


class Migration(migrations.Migration):
    dependencies = [("lti", "0001_initial"), ("lms", "0001_initial")]

    operations = [
        migrations.RunPython(move_erased, migrations.RunPython.noop),
        migrations.RemoveField(model_name="link", name="erased"),
        migrations.AddField("link", "start", models.DateField(null=True)),
        migrations.AddField("link", "confirmed", models.DateField(default=timezone.localdate)),
        migrations.AddField(
            "link",
            "doubt",
            models.CharField(
                blank=True,
                max_length=20,
                choices=[
                    ("moved", "Its first day has moved to a later date."),
                    ("emptied", "Most of the class is no longer on its list."),
                    ("late", "New students have arrived after the term's planned end."),
                ],
            ),
        ),
    ]
