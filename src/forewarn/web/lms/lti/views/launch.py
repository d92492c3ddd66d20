"""A launch, as a whole hall makes it. These views share the students' thread, and never call a platform.

Forewarn's pages are never framed. A launch in a frame offers a window of its own, in which its cookies are
first-party, so it makes no difference whether the browser blocks others.
"""

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from forewarn.errors import ForewarnError
from forewarn.language import gettext_noop
from forewarn.web.courses.models import Student
from forewarn.web.courses.student_access import sign_in
from forewarn.web.lms.lti import class_list, content, keys, launching, reuse, staff
from forewarn.web.lms.lti.claims import Part
from forewarn.web.lms.lti.launching import Launched, UnknownKey
from forewarn.web.lms.lti.views.framing import framed, from_platform
from forewarn.web.site import prepared
from forewarn.web.site.database import durably

_ERASED = "\n".join(
    [
        gettext_noop("Your data in this course has been deleted from Forewarn."),
        gettext_noop("To use it again, ask your teacher to add you to the class list."),
    ]
)
_student = prepared.query(
    lambda platform, context, sub: Student.objects.filter(
        lti_members__link__platform=platform,
        lti_members__link__context=context,
        lti_members__sub=sub,
        lti_members__is_student=True,
        lti_members__is_staff=False,
        lti_members__is_gone=False,
    ).only("term", "code_hash")
)


@from_platform
def login(request: HttpRequest) -> HttpResponse:
    asked = request.POST or request.GET
    platform = launching.platform_of(asked)
    choosing = asked.get("target_link_uri", "").endswith(reverse("lti-choose"))
    # An old browser does not say whether it is in a frame.
    if choosing or "window" in asked or request.headers.get("Sec-Fetch-Dest") == "document":
        return launching.begin(request, platform, asked, choosing=choosing)
    return framed(request, "open", address=f"{request.path}?{asked.urlencode()}&window=1")


@from_platform
@require_POST
def launch(request: HttpRequest) -> HttpResponse:
    try:
        return _respond(launching.verify(request))
    except UnknownKey:
        return HttpResponseRedirect(reverse("lti-new-key"), preserve_request=True)


@from_platform
@require_POST
def launch_with_new_key(request: HttpRequest) -> HttpResponse:
    """This one view waits for the platform, and so has an address outside the students' thread."""
    return _respond(verify_afresh(request))


def verify_afresh(request: HttpRequest, *, choosing: bool = False) -> Launched:
    try:
        return launching.verify(request, choosing=choosing)
    except UnknownKey as error:
        keys.refresh(error.platform)
        return launching.verify(request, choosing=choosing)


def student_of(launched: Launched) -> Student | None:
    message = launched.message
    return next(iter(_student(launched.platform.pk, message.context.id, message.sub)), None)


def signed_in(launched: Launched, student: Student) -> HttpResponse:
    page = HttpResponseRedirect(content.students_page(student.term_id, launched.message))
    return sign_in(page, student, remember=False)


def _respond(launched: Launched) -> HttpResponse:
    if student := _use_up(launched):
        return launching.drop_cookie(signed_in(launched, student), launched)
    return redirect("lti-continue", launched.message.nonce)


@durably
def _use_up(launched: Launched) -> Student | None:
    """Give the student if they are known. Someone new, or back, is only noted here and enrolled next."""
    is_learner = launched.message.person.part == Part.LEARNER
    student = (student_of(launched) or _noted(launched)) if is_learner else None
    launching.use_up(launched, goes_on=not student)
    return student


def _noted(launched: Launched) -> Student | None:
    """Note that a listed learner has come. Give their record unless it has yet to be made or revived."""
    if not (link := staff.link_of(launched)):
        return None
    reuse.note_start(link, launched.message)
    member = link.members.filter(sub=launched.message.sub)
    if link.doubt:
        # Whoever is on the class list is not new, though this is their first launch.
        member = member.filter(is_gone=False).exclude(student=None)
    is_noted = member.update(is_gone=False, is_student=True)
    if not is_noted and class_list.is_erased(link, launched.platform, launched.message.person):
        raise ForewarnError(_ERASED)
    return None if member.exclude(left_week=None).exists() else student_of(launched)
