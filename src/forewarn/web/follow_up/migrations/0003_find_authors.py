from collections import Counter
from typing import Any

from django.db import migrations


def find_authors(apps: Any, _: object) -> None:
    """A note was signed with a name. It belongs to whoever on the course's staff alone has that name."""
    staff = apps.get_model("courses", "Membership").objects.select_related("user")
    users = [((m.course_id, m.user.first_name or m.user.username), m.user_id) for m in staff]
    namesakes = Counter(signature for signature, _ in users)
    for (course, name), user in users:
        if namesakes[course, name] == 1:
            notes = apps.get_model("follow_up", "Note").objects
            notes.filter(student__term__course=course, author=name).update(user=user)


class Migration(migrations.Migration):
    dependencies = [("follow_up", "0002_note_authors")]
    operations = [migrations.RunPython(find_authors)]
