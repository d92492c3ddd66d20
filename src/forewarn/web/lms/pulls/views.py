"""Connecting a term, seeing how its pulls go, and looking over what waits."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from forewarn.web.courses.access import TermScope, term_view
from forewarn.web.courses.locks import holding
from forewarn.web.lms.pulls import keeping, schedule
from forewarn.web.lms.pulls.forms import ConnectForm, CourseForm, PastForm, address_of
from forewarn.web.lms.pulls.models import Connection
from forewarn.web.site import background
from forewarn.web.site.pages import posted, reporting


@term_view()
def status(request: HttpRequest, scope: TermScope) -> HttpResponse:
    if not (connections := list(Connection.in_use(scope.term))):
        return redirect("pull-connect", scope.term.pk)
    is_running = any(connection.is_running for connection in connections)
    return scope.render(request, "pulls/status.html", connections=connections, is_running=is_running)


@term_view()
def connect(request: HttpRequest, scope: TermScope) -> HttpResponse:
    old = scope.term.connections.filter(past_name="").defer("fetched").first()
    initial = {"address": address_of(old), "hours": old.hours} if old else {}
    return _connect(request, scope, ConnectForm(scope, posted(request), initial=initial), is_past=False)


@term_view()
def past(request: HttpRequest, scope: TermScope) -> HttpResponse:
    return _connect(request, scope, PastForm(scope, posted(request)), is_past=True)


@term_view()
@require_POST
def change(request: HttpRequest, scope: TermScope, connection_id: int) -> HttpResponse:
    connection = get_object_or_404(scope.term.connections.defer("fetched"), pk=connection_id)
    action = request.POST.get("action")
    if action in ("refresh", "afresh"):
        schedule.request(connection, afresh=action == "afresh")
    elif action == "review":
        with reporting(request):
            if upload := background.call(keeping.review, scope.term.pk, connection.pk, str(scope.member)):
                return redirect("preview", scope.term.pk, upload)
            messages.info(request, "That counts already, so nothing has changed.")
    elif action == "disconnect":
        schedule.disconnect(scope.term.connections.filter(pk=connection.pk))
        messages.success(request, "The token is deleted. The marks that were kept stay.")
        return redirect("uploads", scope.term.pk)
    return redirect("pulls", scope.term.pk)


def _connect(request: HttpRequest, scope: TermScope, form: CourseForm, *, is_past: bool) -> HttpResponse:
    if not form.is_valid():
        return scope.render(
            request, "pulls/connect.html", form=form, is_past=is_past, allowed=settings.PLATFORMS
        )
    values = {**form.cleaned_data, **schedule.STOPPED, "member": scope.member, "problem": "", "notes": ""}
    with holding(scope.term):
        name = values.pop("past_name", "")
        connection = Connection.objects.update_or_create(values, term=scope.term, past_name=name)[0]
    if not is_past and schedule.disconnect(connection.superseded()):
        messages.info(
            request, "An earlier term was connected to this course. It keeps its marks, and gets no more."
        )
    schedule.request(connection)
    return redirect("pulls", scope.term.pk)
