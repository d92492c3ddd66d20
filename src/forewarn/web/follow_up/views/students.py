"""One student: why they are at risk, the follow-up, and the message draft."""

from typing import Any
from urllib.parse import quote

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from forewarn.errors import ForewarnError
from forewarn.report import Draft, draft_for, student_view
from forewarn.web.courses.access import TermScope, staff_of, term_view
from forewarn.web.courses.models import Plan, Student
from forewarn.web.follow_up import drafts, groups, notes
from forewarn.web.follow_up.forms import FollowUpForm
from forewarn.web.follow_up.groups import Case
from forewarn.web.follow_up.models import FollowUp, State
from forewarn.web.follow_up.views.shared import cases_of
from forewarn.web.lists import analysis, cache
from forewarn.web.lists.views.shared import Desk, NoList, week_view
from forewarn.web.site.pages import download


@week_view
def student(request: HttpRequest, scope: TermScope, student_id: int) -> HttpResponse:
    person = get_object_or_404(scope.students, pk=student_id)
    desk = Desk.of(scope)
    case = _case(desk, person)
    stored = FollowUp.objects.filter(student=person).first() or FollowUp()
    initial = {"state": case.state if case else stored.state, "owner": stored.owner_id}
    context: dict[str, Any] = {"student": person, "case": case, "notes": person.notes.all()}
    if case:
        report = desk.report
        message = _draft(desk, person)
        mailto = f"mailto:{quote(message.to or '', '@')}?subject={quote(message.subject)}&body="
        mailto += quote(message.body.replace("\n", "\r\n"))
        context |= {
            "report": report,
            "view": student_view(report, person.label),
            "draft": message,
            "mailto": mailto,
        }
    return scope.render(
        request, "follow_up/student.html", form=_form(scope, person, initial=initial), **context
    )


@term_view(tutors=True)
@require_POST
def record(request: HttpRequest, scope: TermScope, student_id: int) -> HttpResponse:
    """Save a follow-up against the list that staff last saw, so that it need not wait for a newer one."""
    person = get_object_or_404(scope.students, pk=student_id)
    form = _form(scope, person, data=request.POST)
    if not form.is_valid():
        raise ForewarnError(
            "That could not be saved, perhaps because its owner has left the course.\nGo back, and try again."
        )
    desk = Desk(scope, cache.latest(scope.term, analysis.this_week) or analysis.Week())
    week = desk.week.report.week if desk.week.report else None
    changes = form.cleaned_data if "owner" in request.POST else {"state": form.cleaned_data["state"]}
    notes.record(person, scope.member, week, _case(desk, person), **changes)
    if "from-list" not in request.POST:
        messages.success(request, "Saved.")
        return redirect("case", scope.term.pk, person.pk)
    messages.success(request, f"{person}: {State(form.cleaned_data['state']).label.lower()}.")
    return redirect(f"{reverse('front', args=[scope.term.pk])}?{request.GET.urlencode()}")


@week_view
def draft(request: HttpRequest, scope: TermScope, student_id: int) -> HttpResponse:
    person = get_object_or_404(scope.students, pk=student_id)
    desk = Desk.of(scope)
    if not _case(desk, person):
        raise NoList
    message = _draft(desk, person)
    return download(message.eml(), message.file_name, "message/rfc822")


def _case(desk: Desk, person: Student) -> Case | None:
    return next((case for case in cases_of(desk) if case.row["id"] == person.pk), None)


def _draft(desk: Desk, person: Student) -> Draft:
    template = drafts.template_of(Plan.of(desk.scope.term))
    return draft_for(desk.report, person.label, template, sender=str(desk.scope.member))


def _form(scope: TermScope, person: Student, **given: object) -> FollowUpForm:
    return FollowUpForm([m for m in staff_of(scope.term) if groups.may_own(m, person.section)], **given)
