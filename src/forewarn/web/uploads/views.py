"""Dropping files in, looking at what was found, and taking an upload back."""

import json

from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from forewarn.errors import ForewarnError
from forewarn.web.courses import plans
from forewarn.web.courses.access import TermScope, term_view
from forewarn.web.site import background
from forewarn.web.site.pages import posted, reporting
from forewarn.web.uploads import deletion, jobs
from forewarn.web.uploads.edits import Edits
from forewarn.web.uploads.forms import DropForm, PastTermForm
from forewarn.web.uploads.models import Upload, UploadedFile
from forewarn.web.uploads.preview_form import PreviewForm
from forewarn.web.uploads.sources import Sources


@term_view()
def index(request: HttpRequest, scope: TermScope) -> HttpResponse:
    if "settle" in request.POST:
        return _preview_of(request, scope, "", Edits())
    form = DropForm(posted(request), request.FILES or None, initial=request.GET.dict())
    if response := _dropped(request, scope, form):
        return response
    files = Prefetch("files", UploadedFile.objects.defer("content"))
    return scope.render(
        request,
        "uploads/uploads.html",
        form=form,
        uploads=list(scope.term.uploads.defer("findings").prefetch_related(files).reverse()),
        current={file.pk for file in Sources.of(scope.term).current.values()},
        past=plans.past_terms(scope.term),
    )


@term_view()
def past(request: HttpRequest, scope: TermScope) -> HttpResponse:
    form = PastTermForm(posted(request), request.FILES or None)
    return _dropped(request, scope, form) or scope.render(request, "uploads/past_term.html", form=form)


@term_view()
def preview(request: HttpRequest, scope: TermScope, upload_id: int) -> HttpResponse:
    if (upload := scope.term.uploads.filter(pk=upload_id).first()) is None:
        return scope.render(request, "uploads/preview_gone.html", status=404)
    if upload.status != Upload.Status.PREVIEW or not upload.findings:
        return redirect("uploads", scope.term.pk)
    found = json.loads(upload.findings)
    form = PreviewForm(found, request.GET.get("page"), posted(request), request.FILES or None)
    edits = form.edits() if form.is_valid() else None
    is_empty = not (
        upload.answers or found["files"] or found["questions"] or (edits and edits.changes_anything)
    )
    if "discard" in request.POST or ("keep" in request.POST and edits and is_empty):
        with reporting(request):
            background.call(jobs.discard, scope.term.pk, upload.pk)
            messages.info(request, "Nothing has changed.")
        return redirect("uploads", scope.term.pk)
    if edits:
        try:
            upload = background.call(jobs.revise, scope.term.pk, upload.pk, edits, "keep" in request.POST)
        except ForewarnError as error:
            form.add_error(None, str(error))
        else:
            if upload.status == Upload.Status.PREVIEW:
                if "keep" in request.POST:
                    messages.warning(
                        request, "It is not kept yet. Answer what is marked, and look over what is new."
                    )
                return redirect(request.get_full_path())
            kept = f"Kept {upload.term} as a past term" if upload.past_name else "Kept"
            messages.success(request, f"{kept}: {upload.summary}.")
            return redirect("front", scope.term.pk)
    return scope.render(request, "uploads/preview.html", upload=upload, found=found, form=form)


@term_view()
@require_POST
def change(request: HttpRequest, scope: TermScope, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(scope.term.uploads, pk=upload_id)
    actions = {"undo": jobs.undo, "restore": jobs.restore, "delete": deletion.erase_upload}
    if action := actions.get(request.POST.get("action", "")):
        with reporting(request):
            messages.info(request, background.call(action, scope.term.pk, upload.pk))
    return redirect("uploads", scope.term.pk)


def _dropped(request: HttpRequest, scope: TermScope, form: DropForm) -> HttpResponse | None:
    if form.is_valid():
        try:
            return _preview_of(request, scope, form.cleaned_data.get("name", ""), form.edits())
        except ForewarnError as error:
            form.add_error("dropped", str(error))
    return None


def _preview_of(request: HttpRequest, scope: TermScope, past_name: str, edits: Edits) -> HttpResponse:
    upload_id = background.call(jobs.start, scope.term.pk, str(scope.member), past_name, edits)
    if upload_id is None:
        messages.info(request, "That counts already, so nothing has changed.")
        return redirect("uploads", scope.term.pk)
    return redirect("preview", scope.term.pk, upload_id)
