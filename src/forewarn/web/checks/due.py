"""The record of who is due at a sitting. It follows the class list until the sitting closes."""

from collections.abc import Mapping

from django.utils import timezone

from forewarn.web.checks.models import Due, Opening, Sitting, Slot
from forewarn.web.courses.models import CourseTerm


def record(sitting: Sitting) -> None:
    """Make an open sitting's record that of its section now. An earlier closing's record stays as it is."""
    test, recorded = sitting.test, set(sitting.due.values_list("student", flat=True))
    started = set(test.attempts.values_list("student", flat=True))
    members = test.term.students.filter(section=sitting.section).only("term", "joined_week", "left_week")
    expected = {student.pk for student in members if student.enrolled_in(test.week)}
    if recorded:
        pending = sitting.due.filter(closes__gt=timezone.now())
        pending.filter(student__in=recorded - expected - started).delete()
        pending.exclude(closes=sitting.closes).update(closes=sitting.closes)
    Due.objects.bulk_create(
        Due(test_id=test.pk, sitting_id=sitting.pk, student_id=student, closes=sitting.closes)
        for student in sorted(expected - recorded - started)
    )


def follow_class_list(term: CourseTerm, renamed: Mapping[str, str]) -> None:
    """Give renamed sections their sittings and slots, and bring the open sittings' records up to date."""
    sittings, slots = Sitting.objects.filter(test__term=term), Slot.objects.filter(timetable=term.pk)
    for old, new in renamed.items():
        taken = sittings.filter(section=new).values("test")
        sittings.filter(section=old).exclude(test__in=taken).update(section=new)
        Opening.objects.filter(test__term=term, section=old).update(section=new)
        if not slots.filter(section=new).exists():
            slots.filter(section=old).update(section=new)
    for sitting in sittings.filter(closes__gt=timezone.now()).select_related("test__term"):
        record(sitting)
