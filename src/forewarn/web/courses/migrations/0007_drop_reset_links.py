"""Deletes the invitations that reset a password, which would otherwise make a new account."""

from typing import Any

from django.db import migrations


def drop(apps: Any, editor: Any) -> None:
    apps.get_model("courses", "Invitation").objects.exclude(user=None).delete()


class Migration(migrations.Migration):
    dependencies = [("courses", "0006_no_course_wide_sections")]
    operations = [migrations.RunPython(drop), migrations.RemoveField("invitation", "user")]
