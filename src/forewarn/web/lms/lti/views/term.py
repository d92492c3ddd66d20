"""A term's page about its platform, and its marks in the platforms' import layouts."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.db.models import Count, Max, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from forewarn.errors import ForewarnError
from forewarn.web.courses.access import TermScope, term_view
from forewarn.web.lms.lti import class_list, delivery, layouts, reuse
from forewarn.web.lms.lti.forms import CreditForm
from forewarn.web.lms.lti.models import Credit, Kind, Link
from forewarn.web.site import background
from forewarn.web.site.database import writing
from forewarn.web.site.pages import download, numbers

MOST_REFUSALS_SHOWN = 50
FIRST_READING = timedelta(minutes=1)


@term_view()
def index(request: HttpRequest, scope: TermScope) -> HttpResponse:
    links = scope.term.lti_links.select_related("platform")
    unread = links.filter(members_read=None, members_problem="").exclude(members_url="")
    is_reading = unread.exclude(members_asked__lt=timezone.now() - FIRST_READING).exists()
    status = 202 if is_reading else 200
    return scope.render(request, "lti/term.html", status, links=[*map(_shown, links)], is_reading=is_reading)


@term_view()
@require_POST
def change(request: HttpRequest, scope: TermScope, link_id: int) -> HttpResponse:
    link, form = get_object_or_404(scope.term.lti_links, pk=link_id), CreditForm(request.POST)
    if "unlink" in request.POST:
        with writing():
            link.delete()
        messages.success(request, f"{link.title} is no longer linked. Open Forewarn from it to link it anew.")
    elif "update" in request.POST or "same_term" in request.POST:
        if is_confirmed := "same_term" in request.POST:
            reuse.confirm(link)
        if link.members_url:
            background.call(class_list.follow, link, is_confirmed)
    elif "decide" in request.POST:
        # One field holds all who were shown, as a form has room for fewer fields than a term has students.
        words = request.POST.get("shown", "").split()
        shown, staff = {int(w) for w in words if w.isdecimal() and len(w) < 16}, numbers(request, "staff")
        same = numbers(request, "same")
        background.call(class_list.decide, link, staff, sorted(shown - {*staff, *same}), same)
        messages.success(request, "The class list is up to date.")
    elif form.is_valid():
        if form.cleaned_data["credit"] != Credit.NONE and not link.columns_url:
            raise ForewarnError(
                "The platform does not let Forewarn add to this gradebook.\nAsk its administrator to switch "
                "on Assignment and Grade Services, then open Forewarn from the course again."
            )
        with writing():
            Link.objects.filter(pk=link.pk).update(marks_problem="", **form.cleaned_data)
        delivery.request(link, everything="everything" in request.POST)
        messages.success(request, "Saved.")
    return redirect("lti-term", scope.term.pk)


@term_view()
def layout(request: HttpRequest, scope: TermScope) -> HttpResponse:
    kind, credit = request.GET.get("for", Kind.MOODLE), request.GET.get("credit", Credit.SCORE)
    if kind not in (Kind.MOODLE, Kind.CANVAS):
        raise Http404
    content = background.call(layouts.spreadsheet, scope.term, kind, credit)
    return download(content, f"{scope.course}-{scope.term}-for-{kind}.csv", "text/csv")


def _shown(link: Link) -> dict[str, Any]:
    undecided = sorted(link.undecided().select_related("proposed"), key=str)
    refused = link.refused().select_related("member__student", "column__test")
    sent = Count("deliveries", Q(deliveries__problem="", deliveries__share__isnull=False))
    columns = link.columns.annotate(sent=sent, last=Max("deliveries__tried")).select_related("test")
    return {
        "link": link,
        "students": link.members.filter(is_staff=False, is_gone=False).exclude(student=None).count(),
        "unsure": [member for member in undecided if not member.proposed],
        "proposed": [member for member in undecided if member.proposed],
        "staff": link.members.filter(is_staff=True, is_gone=False),
        "form": CreditForm(initial={"credit": link.credit}, auto_id=f"%s{link.pk}"),
        "columns": columns.order_by("test__week", "test"),
        "refused": refused.order_by("pk")[:MOST_REFUSALS_SHOWN],
        "refusals": refused.count(),
        "is_sent": link.credit != Credit.NONE and delivery.is_sent(link),
    }
