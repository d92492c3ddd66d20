"""What a launch gives a member of staff: an account, a part in the course, and a term to link."""

from django.contrib.auth.models import User

from forewarn.errors import ForewarnError
from forewarn.web.courses.models import Course, CourseTerm, Role
from forewarn.web.courses.staff import admit
from forewarn.web.lms.lti import class_list, reuse, services
from forewarn.web.lms.lti.claims import Part
from forewarn.web.lms.lti.launching import Launched
from forewarn.web.lms.lti.models import Account, Kind, Link
from forewarn.web.site import prepared
from forewarn.web.site.database import writing

_link = prepared.query(lambda platform, context: Link.objects.filter(platform=platform, context=context))


def is_teacher(launched: Launched) -> bool:
    """Moodle calls a non-editing teacher an Instructor at launch. Only its class list tells them apart."""
    platform, person = launched.platform, launched.message.person
    if person.part != Part.TEACHER or platform.kind != Kind.MOODLE:
        return person.part == Part.TEACHER
    if not (url := launched.message.names.context_memberships_url):
        raise ForewarnError(
            "Moodle does not share this course's list, so Forewarn cannot tell who teaches it.\n"
            "Ask its administrator to switch on Names and Role Provisioning for the tool."
        )
    teachers = services.members(platform, url, role="Instructor")
    return any(each.user_id == person.user_id and each.part == Part.TEACHER for each in teachers)


def user_of(launched: Launched) -> User | None:
    found = Account.objects.filter(platform=launched.platform, sub=launched.message.sub).first()
    return found.user if found else None


def connect(launched: Launched, user: User | None) -> None:
    """Tie the platform's person to an account whose password they gave, or to a new one that has none.

    A new account's name is no email address, so it neither is nor blocks anybody else's.
    """
    platform, details = launched.platform, launched.message.person.details
    with writing():
        if user_of(launched):
            return
        if not user:
            user = User(username=f"{platform.pk} {launched.message.sub}"[:150])
            user.first_name, user.email = details.get("name", "")[:150], details.get("email", "")
            user.set_unusable_password()
            user.save()
            user.username = f"{user.email[:100] or 'Someone'} (from {platform}, {user.pk})"
            user.save()
        Account.objects.create(platform=platform, sub=launched.message.sub, user=user)


def link_of(launched: Launched) -> Link | None:
    return next(iter(_link(launched.platform.pk, launched.message.context.id)), None)


def link_term(launched: Launched, term: CourseTerm) -> Link:
    context = launched.message.context
    fields = {"term": term, "title": str(context), **launched.message.services}
    link, is_new = Link.objects.get_or_create(fields, platform=launched.platform, context=context.id)
    if not is_new:
        raise ForewarnError("A colleague has just linked this course.\nOpen Forewarn from it again.")
    return link


def original_of(launched: Launched) -> Course | None:
    """Find the Forewarn course of the platform's course from which this one was copied."""
    history = [each.strip() for each in launched.message.parameter("copied_from").split(",")]
    link = Link.objects.filter(platform=launched.platform, context__in=history).last()
    return link.term.course if link else None


def enter(launched: Launched, link: Link, user: User) -> None:
    """Let a colleague into a linked course, once. A role that was given in Forewarn is never changed."""
    course, role = link.term.course, None
    was_admitted = link.members.filter(sub=launched.message.sub, was_admitted=True).exists()
    if not was_admitted and not course.staff.filter(user=user).exists():
        role = Role.INSTRUCTOR if is_teacher(launched) else Role.TUTOR
    with writing():
        if role:
            admit(course, user, role)
        Link.objects.filter(pk=link.pk).update(
            title=str(launched.message.context), **launched.message.services
        )
        reuse.note_start(link, launched.message)
        member = class_list.note_launch(link, launched.platform, launched.message.person)
        link.members.filter(pk=member.pk).update(was_admitted=True)
