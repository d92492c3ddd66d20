"""A section is the name that its students share, so it is renamed when they all take one new name."""

from collections import defaultdict
from collections.abc import Mapping

from forewarn.web.courses.models import CourseTerm


def renamed(before: Mapping[int, str], changes: Mapping[int, str]) -> dict[str, str]:
    """Find each section whose students all moved, with no others, to a name that nobody had."""
    targets, sources = defaultdict(set), defaultdict(set)
    for student, old in before.items():
        new = changes.get(student, old)
        targets[old].add(new)
        sources[new].add(old)
    return {
        old: new
        for old, (new, *others) in targets.items()
        if not others and new not in targets and sources[new] == {old}
    }


def keep_tutors(term: CourseTerm, names: Mapping[str, str]) -> None:
    """Let the tutors of renamed sections, and those invited to be, keep their students."""
    for old, new in names.items():
        has_it = term.tutored.filter(section=new).values("member")
        term.tutored.filter(section=old).exclude(member__in=has_it).update(section=new)
    for invitation in term.course.invitations.all() if names else ():
        invitation.sections = [[t, names.get(s, s) if t == term.pk else s] for t, s in invitation.sections]
        invitation.save(update_fields=["sections"])
