"""The further steps of a launch: for staff, and for a student who is not yet on the class list."""

import threading
import time

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from forewarn.language import ENGLISH, gettext, gettext_noop
from forewarn.web.accounts.forms import SignInForm
from forewarn.web.courses.access import CourseScope
from forewarn.web.courses.models import Plan, Role, Student
from forewarn.web.lms.lti import class_list, content, launching, reuse, staff
from forewarn.web.lms.lti.claims import Part
from forewarn.web.lms.lti.forms import LinkForm
from forewarn.web.lms.lti.launching import Launched
from forewarn.web.lms.lti.models import Link
from forewarn.web.lms.lti.views.launch import signed_in, student_of
from forewarn.web.site import background
from forewarn.web.site.database import writing
from forewarn.web.site.errors import notice
from forewarn.web.site.languages import in_language, of_browser
from forewarn.web.site.pages import posted

GATHER_SECONDS = 0.4
_enrolling, _last_enrolled = threading.Lock(), dict[int, float]()
# The session's key for where the last launch led, to which the Back button then leads too.
_ENDED = "lti_ended"
_NOT_SET_UP = (
    gettext_noop("Forewarn is not set up for this course yet"),
    gettext_noop(
        "A teacher who is enrolled in the course, and may edit it, has to open Forewarn from it first."
    ),
)
_VISITOR = (
    gettext_noop("Forewarn is for the course's students and staff"),
    gettext_noop(
        "Observers, guests and the test student have no page here. A student would see their check tests."
    ),
)
_STAFF_AS_STUDENT = (
    gettext_noop("Forewarn knows you as staff of this course"),
    gettext_noop("Switch back to your own role. If you are a student, ask your teacher to correct that."),
)
_UNCONFIRMED = (
    gettext_noop("Your teacher has to confirm that this is you"),
    gettext_noop(
        "The class list has someone with your email or ID number. "
        "Until then, sign in with your personal code."
    ),
)
_OVER = (
    gettext_noop("This course may still lead to an earlier term"),
    gettext_noop("Ask your teacher to open Forewarn from the course, and say which term it is."),
)
_USED_AGAIN = (
    "If the course is being used for a new term, choose Unlink under Linked course, and open it again."
)
_NO_SECTIONS = (
    "You have no sections in this term yet",
    "An instructor can give you sections, or a role, on the course's Staff page in Forewarn.",
)


def proceed(request: HttpRequest, nonce: str) -> HttpResponse:
    if request.user.is_authenticated and nonce in (ended := request.session.get(_ENDED, {})):
        return redirect(ended[nonce])
    launched = launching.pending(request, nonce)
    part, link = launched.message.person.part, staff.link_of(launched)
    if part == Part.VISITOR:
        return _stop(request, launched, _VISITOR)
    if not link and not staff.is_teacher(launched):
        return _stop(request, launched, _NOT_SET_UP)
    if link and part == Part.LEARNER:
        return _newcomer(request, launched, link)
    if not (user := staff.user_of(launched)):
        return _account(request, launched)
    return _enter(request, launched, link, user) if link else _link(request, launched, user)


def _stop(request: HttpRequest, launched: Launched, words: tuple[str, str]) -> HttpResponse:
    language = ENGLISH if words == _NO_SECTIONS else of_browser(request)
    page = in_language(language, lambda: notice(request, 403, *map(gettext, words)))
    return launching.finish(page, launched)


def _newcomer(request: HttpRequest, launched: Launched, link: Link) -> HttpResponse:
    """A finished term takes nobody new, and nobody back."""
    if not (student := student_of(launched)):
        if Plan.of(link.term).finished or not _is_of_this_term(launched, link):
            return _stop(request, launched, _OVER)
        student = _enrolled(launched, link)
    elif student.left_week and not link.doubt and not Plan.of(link.term).finished:
        class_list.settle(link, students_only=True)
    if student:
        return launching.finish(signed_in(launched, student), launched)
    is_staff = link.members.filter(sub=launched.message.sub, is_staff=True).exists()
    return _stop(request, launched, _STAFF_AS_STUDENT if is_staff else _UNCONFIRMED)


def _enrolled(launched: Launched, link: Link) -> Student | None:
    """One request enrols all who are waiting. That costs the same for one as for many, so a hall gathers."""
    with _enrolling:
        if student := student_of(launched):
            return student
        time.sleep(max(_last_enrolled.get(link.pk, 0) + GATHER_SECONDS - time.monotonic(), 0))
        class_list.settle(link, students_only=True)
        _last_enrolled[link.pk] = time.monotonic()
    return student_of(launched)


def _is_of_this_term(launched: Launched, link: Link) -> bool:
    """The course may have been reset since its list was read, so someone who is not on that has it read."""
    member = link.members.filter(sub=launched.message.sub).first()
    if not link.doubt and not member:
        if link.members_url and not link.members_problem:
            class_list.follow(link)
        reuse.note_stranger(link)
    if not link.doubt and not (member and member.is_student and not member.is_gone):
        class_list.note_launch(link, launched.platform, launched.message.person)
    return not link.doubt


def _account(request: HttpRequest, launched: Launched) -> HttpResponse:
    """An existing account needs its password, whatever the email and whoever is signed in."""
    details, is_new = launched.message.person.details, "new" in request.POST
    email = details.get("email", "").lower()
    form = SignInForm(request, None if is_new else posted(request), initial={"username": email})
    if is_new or form.is_valid():
        staff.connect(launched, None if is_new else form.get_user())
        return redirect(request.path)
    is_known = form.is_bound or User.objects.filter(username=email).exists()
    context = {"form": form, "name": details.get("name"), "is_known": is_known, "platform": launched.platform}
    return render(request, "lti/account.html", context)


def _link(request: HttpRequest, launched: Launched, user: User) -> HttpResponse:
    original = staff.original_of(launched)
    form = LinkForm(posted(request), user, launched.message, original)
    if not form.is_valid():
        is_theirs = original in form.targets.values()
        context = {"form": form, "launched": launched, "colleagues_course": None if is_theirs else original}
        return render(request, "lti/link.html", context)
    with writing():
        link = staff.link_term(launched, form.term())
    staff.enter(launched, link, user)
    if link.members_url:
        background.queue(class_list.follow, link, False)
    return _sign_in(request, launched, user, reverse("lti-term", args=[link.term_id]))


def _enter(request: HttpRequest, launched: Launched, link: Link, user: User) -> HttpResponse:
    is_first = not link.members.filter(sub=launched.message.sub, was_admitted=True).exists()
    staff.enter(launched, link, user)
    is_over = Plan.of(link.term).finished
    if is_first and not is_over and not link.doubt:
        # A file may have put them among the students.
        class_list.settle(link)
    member = link.term.course.staff.filter(user=user).first()
    if not member or link.term not in CourseScope(member).terms:
        return _stop(request, launched, _NO_SECTIONS)
    page = content.staffs_page(link.term_id, launched.message)
    if member.role == Role.INSTRUCTOR and link.doubt:
        page = reverse("lti-term", args=[link.term_id])
    elif member.role == Role.INSTRUCTOR and is_over:
        messages.info(request, f"{link.title} leads to this finished term. {_USED_AGAIN}")
    return _sign_in(request, launched, user, page)


def _sign_in(request: HttpRequest, launched: Launched, user: User, page: str) -> HttpResponse:
    login(request, user)
    request.session[_ENDED] = {launched.message.nonce: page}
    return launching.finish(redirect(page), launched)
