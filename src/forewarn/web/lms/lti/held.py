"""What a platform has said of a student, and what it has been sent. It is erased with the student."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from forewarn.web.courses.models import CourseTerm, Student
from forewarn.web.lms.erased import id_key
from forewarn.web.lms.lti.models import Member


def records(student: Student) -> dict[str, Any]:
    return {"learning_platforms": [*map(_record, student.lti_members.select_related("link__platform"))]}


def unconfirmed(term: CourseTerm, ids: Collection[str], students: Sequence[Student]) -> dict[str, Any]:
    """Give whoever is listed with these ids and has no record, unless the platform has two such people."""
    waiting = _unbound([term], ids)
    people = {(m.link.platform_id, m.sub) for m in (*waiting, *Member.objects.filter(student__in=students))}
    accounts = Counter(platform for platform, _ in people)
    return {"awaiting_confirmation": [_record(m) for m in waiting if accounts[m.link.platform_id] == 1]}


def erase_members(term: CourseTerm, ids: Collection[str], students: Sequence[Student]) -> list[str]:
    """Erase the students' members, and those with these ids who have no record. Give all their ids."""
    members = [*Member.objects.filter(student__in=students), *_unbound(term.course.terms.all(), ids)]
    members = [each for each in members if not each.was_admitted]
    Member.objects.filter(pk__in=[each.pk for each in members]).delete()
    return [each for member in members for each in member.ids]


def _unbound(terms: Iterable[CourseTerm], ids: Collection[str]) -> list[Member]:
    sought, members = set(map(id_key, ids)), Member.objects.filter(link__term__in=terms, student=None)
    return [m for m in members.select_related("link__platform") if not sought.isdisjoint(map(id_key, m.ids))]


def _record(member: Member) -> dict[str, Any]:
    """A mark is sent only once it is released, so the student may see each of these."""
    return {
        "platform": member.link.platform.issuer,
        "course": member.link.title,
        "user_id": member.sub,
        "ids": member.ids,
        "details": member.details,
        "has_left": member.is_gone,
        "marks_sent": list(member.deliveries.values("column__test__name", "share", "tried", "problem")),
    }
