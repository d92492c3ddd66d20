"""Keeping a term's students in step with a platform's members, who are found by their ids first."""

from collections.abc import Iterable, Sequence

from django.db.models import Q
from django.utils import timezone

from forewarn.errors import ForewarnError
from forewarn.web.courses.enrolment import LAST_WEEK, Entry, enrol, match
from forewarn.web.courses.locks import holding
from forewarn.web.courses.models import CourseTerm, OutsideId, Student
from forewarn.web.lms.erased import Erasures
from forewarn.web.lms.lti import reuse, services
from forewarn.web.lms.lti.claims import Part, Person
from forewarn.web.lms.lti.models import Account, Doubt, Kind, Link, Member, Platform
from forewarn.web.site.database import writing
from forewarn.web.uploads.models import ImportedStudent

SOURCE = "lti"
# So few may always leave at once.
FEW = 3


def new_member(link: Link, platform: Platform, person: Person) -> Member:
    return Member(link=link, sub=person.user_id, ids=person.ids(platform.kind), details=person.details)


def note_launch(link: Link, platform: Platform, person: Person) -> Member:
    """Record what a launch proves: that the person is in the course, and whether as a student."""
    with writing():
        Member.objects.bulk_create([new_member(link, platform, person)], ignore_conflicts=True)
        member = link.members.filter(sub=person.user_id)
        member.update(is_gone=False, **{"is_student" if person.part == Part.LEARNER else "is_staff": True})
        return member.get()


def is_erased(link: Link, platform: Platform, person: Person) -> bool:
    return _erasures(link).include(person.ids(platform.kind), person.details.get("name", ""))


def follow(link: Link, trusting: bool = False) -> None:
    """The job that reads the platform's list. Unless `trusting`, it takes none that seems another term's."""
    stored = Link.objects.filter(pk=link.pk)
    with writing():
        stored.update(members_asked=timezone.now())
    try:
        people = [p for p in services.members(link.platform, link.members_url) if p.part != Part.VISITOR]
        if not people:
            raise ForewarnError("The platform's list is empty, so it was not used.\nTry again later.")
        with holding(link.term, link):
            if trusting:
                reuse.confirm(link)
            else:
                _look_for_reuse(link, people)
            if not link.doubt:
                _take(link, people)
                settle(link)
            stored.update(members_read=timezone.now(), members_problem="")
    except ForewarnError as error:
        with writing():
            stored.update(members_problem=str(error))


def decide(link: Link, staff: list[int], students: list[int], same: list[int]) -> None:
    """Take an instructor's word on who is staff, who is a student, and who is the student proposed."""
    with holding(link.term):
        link.members.filter(pk__in=staff).update(is_staff=True, proposed=None)
        link.members.filter(pk__in=[*students, *same]).update(is_staff=False, is_student=True)
        asked = list(link.undecided().filter(pk__in=[*students, *same]).exclude(proposed=None))
        _bind(link.term, [(member, member.proposed if member.pk in same else None) for member in asked])
        settle(link)


def settle(link: Link, *, students_only: bool = False) -> None:
    """Give a student's record to each member who surely has one or needs one, and mark who has left."""
    with holding(link.term):
        unbound = link.members.filter(student=None, is_gone=False)
        waiting = list(unbound.filter(is_student=True) if students_only else unbound)
        pairs: list[tuple[Member, Student | None]] = []
        for member, student, is_sure in _matches(link, waiting) if waiting else ():
            if is_sure or (member.is_student and not member.is_staff and not student):
                pairs.append((member, student))
            elif not member.is_staff and member.proposed_id != (student and student.pk):
                link.members.filter(pk=member.pk).update(proposed=student)
        _bind(link.term, pairs)
        _mark_leavers(link)


def _erasures(link: Link) -> Erasures:
    return Erasures(link.term.course_id, link.term.students.all())


def _look_for_reuse(link: Link, people: Sequence[Person]) -> None:
    """A doubt that an earlier list raised ends once the class is back."""
    present = set(link.members.filter(is_gone=False, is_staff=False).values_list("sub", flat=True))
    if len(present - {person.user_id for person in people}) > max(FEW, len(present) / 2):
        reuse.doubt(link, link.doubt or Doubt.EMPTIED)
    elif link.doubt == Doubt.EMPTIED:
        reuse.doubt(link, "")
    known, erased = set(link.members.values_list("sub", flat=True)), _erasures(link)
    new = (each for each in people if each.part == Part.LEARNER and each.user_id not in known)
    if not all(erased.include(p.ids(link.platform.kind), p.details.get("name", "")) for p in new):
        reuse.note_stranger(link)


def _take(link: Link, people: Iterable[Person]) -> None:
    """Store the list. A name or email is copied only when it changes there, so staff's corrections stay."""
    before = {member.sub: member for member in link.members.select_related("student")}
    changed, entries, erased, staff = [], [], _erasures(link), _known_staff(link)
    for person in {person.user_id: person for person in people}.values():
        old, member = before.pop(person.user_id, None), new_member(link, link.platform, person)
        if not old and erased.include(member.ids, member.details.get("name", "")):
            continue
        # Only Moodle's list leaves staff in doubt, so there an earlier word on them stands.
        in_doubt = link.platform.kind == Kind.MOODLE
        was_staff = old.is_staff if old else member.sub in staff
        member.is_staff = person.part != Part.LEARNER or (in_doubt and was_staff)
        member.is_student = bool(old and old.is_student) if in_doubt else not member.is_staff
        said = ("ids", "details", "is_staff", "is_student", "is_gone")
        if not old or any(getattr(old, name) != getattr(member, name) for name in said):
            changed.append(member)
            if old and old.student:
                news = {key: text for key, text in member.details.items() if old.details.get(key) != text}
                entries.append(Entry(old.student.label, member.ids, news))
    Member.objects.bulk_create(
        changed,
        update_conflicts=True,
        unique_fields=["link", "sub"],
        update_fields=["ids", "details", "is_staff", "is_student", "is_gone"],
    )
    gone = link.members.filter(pk__in=[member.pk for member in before.values()])
    gone.filter(student=None, was_admitted=False).delete()
    if link.platform.kind == Kind.MOODLE:
        # Moodle deletes the marks of a student who is unenrolled, so one who comes back needs them again.
        link.resend(gone)
    gone.update(is_gone=True)
    if entries:
        enrol(link.term, entries, SOURCE)


def _known_staff(link: Link) -> set[str]:
    """Give the platform's ids of the course's staff, and of those who were staff in its other terms."""
    course = link.term.course_id
    accounts = Account.objects.filter(platform=link.platform, user__memberships__course=course)
    members = Member.objects.filter(link__platform=link.platform, link__term__course=course, is_staff=True)
    earlier = members.exclude(link__term=link.term)
    return {*accounts.values_list("sub", flat=True), *earlier.values_list("sub", flat=True)}


def _matches(link: Link, waiting: Sequence[Member]) -> Iterable[tuple[Member, Student | None, bool]]:
    """Yield each member with the student whom they seem to be, and whether that is sure.

    People can change their own email. So it is not enough for a record that someone can already sign in to.
    """
    students = link.term.students.all()
    plain = [Entry(m.ids[0], [each for each in m.ids if "@" not in each]) for m in waiting]
    by_id = match(students, plain)
    by_email = match(students, [Entry(m.ids[0], m.ids) for m in waiting])
    bound = Member.objects.filter(link__term=link.term).exclude(student=None)
    owners = set(bound.values_list("student", "link__platform", "sub"))
    taken, claimed = {student for student, *_ in owners}, set(by_id)
    for member, named, mailed in zip(waiting, by_id, by_email, strict=True):
        if student := named or mailed:
            is_free = student.pk not in taken and bool(named or not (student.code_hash or student in claimed))
            yield member, student, is_free or (student.pk, link.platform_id, member.sub) in owners
        else:
            yield member, None, False


def _bind(term: CourseTerm, pairs: Sequence[tuple[Member, Student | None]]) -> None:
    """Make each member the given student, or a new one. A known student only gains what they lack."""
    if not pairs:
        return
    labels = iter(_new_labels(term, [member for member, student in pairs if not student]))
    chosen = [student.label if student else next(labels) for _, student in pairs]
    # New records are made bare, so that no email can lead `enrol` to somebody else's.
    bare = enrol(term, [Entry(label) for label in chosen], SOURCE).students
    entries = []
    for (member, _), student in zip(pairs, bare, strict=True):
        lacking = {key: text for key, text in member.details.items() if not student.name and key != "email"}
        lacking["email"] = student.email or member.details.get("email", "")
        entries.append(Entry(student.label, member.ids, lacking))
        member.student, member.proposed = student, None
    enrol(term, entries, SOURCE)
    Member.objects.bulk_update([member for member, _ in pairs], ["student", "proposed"], batch_size=200)
    listed = [member.student for member, _ in pairs if not member.is_staff]
    ImportedStudent.objects.filter(student__in=listed).update(only_in_files=False)


def _new_labels(term: CourseTerm, members: Sequence[Member]) -> Iterable[str]:
    """Yield for each member the best of their ids that stands for nobody else."""
    from forewarn.readers.students.identity import loose

    outside = OutsideId.objects.filter(student__term=term).values_list("value")
    used = {loose(text) for row in (*term.students.values_list("label", "email"), *outside) for text in row}
    for member in members:
        own, *typed = member.ids
        options = [*typed, own.replace(":", "-"), f"{SOURCE}-member-{member.pk}"]
        label = next(each for each in options if loose(each) not in used)
        used.add(loose(label))
        yield label


def _mark_leavers(link: Link) -> None:
    """A student leaves once no linked course has them, and returns with it.

    Staff were never students, even if they were added as such by mistake, unless they have sat a test.
    """
    term, is_away = link.term, Q(is_gone=True) | Q(is_staff=True)
    members = Member.objects.filter(link__term=term).exclude(student=None).select_related("student")
    present = members.exclude(is_away).values("student")
    week = min(max((timezone.localdate() - term.start).days // 7 + 1, 1), LAST_WEEK)
    entries = []
    leaving = members.filter(is_away, left_week=None, student__left_week=None).exclude(student__in=present)
    for member in [*leaving, *members.filter(student__in=present).exclude(left_week=None)]:
        assert member.student
        marked = member.left_week
        was_student = not member.is_staff or (member.is_student and member.student.attempts.exists())
        member.left_week = None if marked else week if was_student else 1
        member.save(update_fields=["left_week"])
        if member.student.left_week == marked:
            entries.append(Entry(member.student.label, (), {"left_week": member.left_week}))
    if entries:
        enrol(term, entries, SOURCE)
