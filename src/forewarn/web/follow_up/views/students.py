"""One student: why they are at risk, the follow-up, and the message draft."""

from typing import Any
from urllib.parse import quote

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from forewarn.errors import ForewarnError
from forewarn.report import Draft, student_view
from forewarn.web.courses.access import TermScope, staff_of, term_view
from forewarn.web.courses.locks import holding
from forewarn.web.courses.models import Role, Student
from forewarn.web.follow_up import groups, letters, notes, practice
from forewarn.web.follow_up.cases import cases_of
from forewarn.web.follow_up.forms import LONGEST_NOTE, FollowUpForm, NoteForm
from forewarn.web.follow_up.groups import Case
from forewarn.web.follow_up.models import ContactState, FollowUp, Outcome
from forewarn.web.follow_up.wording import drafts_for, reasons_for
from forewarn.web.lists.analysis import this_week
from forewarn.web.lists.views.shared import week_of, week_view
from forewarn.web.lists.week import NoList, Week
from forewarn.web.site.pages import download, link, numbers
from forewarn.words import count


@week_view
def student(request: HttpRequest, scope: TermScope, student_id: int) -> HttpResponse:
    person, week = get_object_or_404(scope.students, pk=student_id), week_of(scope)
    case, stored = _case(scope, week, person), FollowUp.objects.filter(student=person).first() or FollowUp()
    has_given_way = stored.is_stand_in and case and case.owner != stored.owner
    owner = None if has_given_way else stored.owner_id
    initial: dict[str, object] = {"state": (case or stored).state, "owner": owner}
    initial |= {"next_date": stored.next_date, "referred_to": stored.referred_to_id}
    return _page(request, scope, week, person, case, _form(scope, person, initial=initial))


@term_view(tutors=True)
@require_POST
def record_many(request: HttpRequest, scope: TermScope) -> HttpResponse:
    """Record one outcome for the selected students, or resolve them."""
    week, what = this_week.latest(scope.term) or Week(), request.POST.get("what")
    cases = {case.row["id"]: case for case in cases_of(scope, week)}
    changes = {"outcome": what} if what in Outcome.values else {"state": ContactState.RESOLVED}
    with holding(scope.term):
        people = scope.students.filter(pk__in=numbers(request, "student") if what in changes.values() else [])
        for person in people:
            notes.record(person, scope.member, week.number, cases.get(person.pk), changes)
    messages.info(
        request, f"{count(len(people), 'student')}: {what}." if people else "Tick the students first."
    )
    return redirect(f"{reverse('front', args=[scope.term.pk])}?{request.GET.urlencode()}")


@term_view(tutors=True)
@require_POST
def record(request: HttpRequest, scope: TermScope, student_id: int) -> HttpResponse:
    """Save a follow-up against the list that staff last saw, so that it need not wait for a newer one."""
    person, week = get_object_or_404(scope.students, pk=student_id), this_week.latest(scope.term) or Week()
    case = _case(scope, week, person)
    if "from-list" in request.POST:
        already = notes.mark_contacted(person, scope.member, week.number, case)
        messages.success(request, f"{person} was already {already}." if already else f"{person}: contacted.")
        return redirect(f"{reverse('front', args=[scope.term.pk])}?{request.GET.urlencode()}")
    form = _form(scope, person, data=request.POST)
    if not form.is_valid():
        return _page(request, scope, Week(), person, None, form)
    notes.record(person, scope.member, week.number, case, form.changes())
    messages.success(request, "Saved.")
    if form.cleaned_data["outcome"] == Outcome.REFERRED and not form.cleaned_data.get("referred_to", True):
        messages.warning(request, "Support staff see this student only once you choose them in Refer to.")
    return redirect("case", scope.term.pk, person.pk)


@term_view(tutors=True)
@require_POST
def change_note(request: HttpRequest, scope: TermScope, student_id: int, note_id: int) -> HttpResponse:
    person, form = get_object_or_404(scope.students, pk=student_id), NoteForm(request.POST)
    # An instructor who erases a student has to remove the notes that name them, whoever wrote those.
    any_note = scope.is_instructor and "remove" in request.POST
    notes_open = person.notes.all() if any_note else person.notes.filter(user=scope.member.user_id)
    note = get_object_or_404(notes_open, pk=note_id)
    if not form.is_valid():
        raise ForewarnError(
            f"A note is plain text of up to {LONGEST_NOTE:,} characters.\nGo back, and edit it."
        )
    text = "" if "remove" in request.POST else form.cleaned_data["text"]
    notes.correct(note, text)
    messages.success(request, "The note is corrected." if text else "The note is removed.")
    return redirect("case", scope.term.pk, person.pk)


@week_view
def draft(request: HttpRequest, scope: TermScope, student_id: int) -> HttpResponse:
    person, week = get_object_or_404(scope.students, pk=student_id), week_of(scope)
    if week.is_over or not _case(scope, week, person):
        raise NoList
    message = _draft(request, scope, week, person)
    return download(message.eml(), message.file_name, "message/rfc822")


def _page(
    request: HttpRequest, scope: TermScope, week: Week, person: Student, case: Case | None, form: FollowUpForm
) -> HttpResponse:
    context: dict[str, Any] = {"student": person, "case": case, "form": form}
    context |= {"notes": person.notes.select_related("message"), "can_send": letters.can_send(scope.term)}
    context["progress"] = practice.since_contact(scope.term, [person.pk]).get(person.pk)
    if case:
        report = week.report_for(scope.sections)
        context |= {"report": report, "view": student_view(report, person.label)}
        if not week.is_over:
            message = _draft(request, scope, week, person)
            mailto = f"mailto:{quote(message.to or '', '@')}?subject={quote(message.subject)}&body="
            context |= {"draft": message, "mailto": mailto + quote(message.body.replace("\n", "\r\n"))}
    return scope.render(request, "follow_up/student.html", 400 if form.errors else 200, **context)


def _case(scope: TermScope, week: Week, person: Student) -> Case | None:
    return next((case for case in cases_of(scope, week) if case.row["id"] == person.pk), None)


def _draft(request: HttpRequest, scope: TermScope, week: Week, person: Student) -> Draft:
    report, reasons = week.report_for(scope.sections), reasons_for(scope.term, week)
    return drafts_for(scope, report, [person], link(request, "/"), reasons)[person.pk]


def _form(scope: TermScope, person: Student, **given: object) -> FollowUpForm:
    staff = [member for member in staff_of(scope.term) if groups.may_own(member, person.section)]
    support = scope.course.staff.filter(role=Role.SUPPORT).select_related("user")
    return FollowUpForm(staff, list(support), **given)
