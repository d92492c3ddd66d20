"""Reading and confirming messages, and seeing what became of them."""

from collections import Counter
from datetime import timedelta

from django.contrib import messages
from django.db.models import F, Max, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from forewarn.report import Draft
from forewarn.web.courses.access import TermScope, term_view
from forewarn.web.follow_up import downloads, letters, selection
from forewarn.web.follow_up.cases import cases_of
from forewarn.web.follow_up.forms import LetterForm
from forewarn.web.lists.analysis import this_week
from forewarn.web.lists.views.shared import week_of, week_view
from forewarn.web.lists.week import NoList, Week
from forewarn.web.mail import outbox
from forewarn.web.mail.models import UNSENT, Message, Status
from forewarn.web.site.archives import zipped
from forewarn.web.site.pages import download, link, numbers, page_of
from forewarn.words import count, listing

# A message whose fate is unknown is pointed out for so long.
NEWS_FOR = timedelta(weeks=1)


def mail_of(scope: TermScope) -> QuerySet[Message]:
    """Give what staff have written to the students whom this member may see."""
    return Message.objects.filter(student__in=scope.students).exclude(batch="")


def in_trouble(mail: QuerySet[Message]) -> QuerySet[Message]:
    """Give those that need a look, of the messages that were the last thing done about their student."""
    is_news = Q(status=Status.UNKNOWN, due__gt=timezone.now() - NEWS_FOR)
    stuck = mail.filter(is_news | Q(status__in=UNSENT)).exclude(problem="")
    acts = Max(
        "student__notes", filter=~Q(student__notes__outcome="") | Q(student__notes__message__isnull=False)
    )
    return stuck.annotate(last=acts).filter(Q(note__gte=F("last")) | Q(status=Status.WAITING))


@week_view
def write(request: HttpRequest, scope: TermScope) -> HttpResponse:
    """Show the drafts for the selected students, for those who missed a quiz, or for a whole tab."""
    if "confirm" in request.POST:
        return _confirm(request, scope)
    week, missed_week = week_of(scope), None
    if week.is_over or week.report is None:
        raise NoList
    cases, by_name = cases_of(scope, week), request.method == "POST"
    matching = selection.filtered(cases, request.GET, scope.member)
    if by_name:
        selected = set(numbers(request, "student"))
        cases = [case for case in cases if case.row["id"] in selected]
    elif "missed" in request.GET:
        missed_week, cases = selection.absences(week, matching).get(request.GET["missed"], (0, []))
    else:
        show = request.GET.get("show", "")
        cases = selection.in_tab(matching, show if show in selection.SHOWN else "to-contact", request.GET)
    if not cases:
        messages.info(request, "Tick the students first." if by_name else "There is nobody to write to.")
        return redirect("front", scope.term.pk)
    drafted = letters.drafted(scope, week, cases, link(request, "/"), missed_week, by_name)
    return _review(request, scope, drafted, len(cases) - len(drafted))


@term_view(tutors=True)
def outbox_page(request: HttpRequest, scope: TermScope, batch: str = "") -> HttpResponse:
    """List one batch or all of the term's messages, and retry, cancel or download some."""
    mail = (mail_of(scope).filter(batch=batch) if batch else mail_of(scope)).select_related("student")
    drafts = mail.filter(status=Status.DRAFT)
    if "drafts" in request.POST:
        written = [
            Draft(m.student.label, m.to or None, m.subject, m.body, m.reply_to) for m in drafts if m.student
        ]
        return download(zipped(downloads.draft_files(written)), "drafts.zip", "application/zip")
    if request.method == "POST":
        _act(request, scope, mail)
        return redirect(request.path)
    troubled = list(in_trouble(mail).values_list("pk", "status"))
    first = mail.alias(is_troubled=Q(pk__in=[0, *dict(troubled)])).order_by("-is_troubled", "-pk")
    sizes = Counter(mail.values_list("status", flat=True))
    return scope.render(
        request,
        "follow_up/outbox.html",
        page=page_of(request, first),
        batch=batch,
        totals=[(status.label, sizes[status]) for status in Status if sizes[status]],
        is_busy=bool(sizes[Status.WAITING] or sizes[Status.SENDING]),
        has_drafts=bool(batch) and drafts.exists(),
        waiting=list(mail.filter(status__in=UNSENT).values_list("pk", flat=True)),
        unsent=[key for key, status in troubled if status != Status.UNKNOWN],
    )


def _confirm(request: HttpRequest, scope: TermScope) -> HttpResponse:
    """Go by the list that staff last saw, so that their edits need not wait for a newer one."""
    week, shown = this_week.latest(scope.term) or Week(), numbers(request, "shown")
    if week.is_over:
        raise NoList
    cases = {case.row["id"]: case for case in cases_of(scope, week)}
    found = letters.letters_to(scope, (cases[key] for key in shown[: letters.MOST_IN_A_PASS] if key in cases))
    for letter in found:
        letter.form = LetterForm(request.POST, prefix=str(letter.student.pk))
        letter.values = {field.name: field.value() for field in letter.form}
    ticked = [letter for letter in found if f"{letter.student.pk}-include" in request.POST]
    if not all(letter.form and letter.form.is_valid() for letter in ticked):
        messages.error(request, "Nothing has been sent or logged yet. Correct the marked messages.")
        return _review(request, scope, found, status=400)
    batch, left_out = letters.confirm(scope, week, ticked)
    if gone := sum(f"{key}-include" in request.POST for key in set(shown)) - len(ticked):
        messages.warning(request, f"Left out: {count(gone, 'student')} whom you no longer have.")
    if left_out:
        messages.warning(
            request,
            f"Left out: {listing([str(student) for student in left_out], 20)}. Since you opened the page, "
            "someone has dealt with them, their address or tutor has changed, or marks were taken back.",
        )
    if len(left_out) == len(ticked):
        messages.info(request, "Nothing was sent or logged.")
        return redirect("front", scope.term.pk)
    messages.success(request, f"Logged {count(len(ticked) - len(left_out), 'message')}.")
    return redirect("batch", scope.term.pk, batch)


def _review(
    request: HttpRequest, scope: TermScope, found: list[letters.Letter], more: int = 0, status: int = 200
) -> HttpResponse:
    can_send = letters.can_send(scope.term)
    return scope.render(request, "follow_up/write.html", status, letters=found, more=more, can_send=can_send)


def _act(request: HttpRequest, scope: TermScope, mail: QuerySet[Message]) -> None:
    """A message that may have arrived goes again only by its own button, which works once."""
    if "cancel" in request.POST:
        cancelled = outbox.cancel(mail.filter(pk__in=numbers(request, "cancel")))
        said = f"Cancelled {count(cancelled, 'message')}." if cancelled else "It is too late to cancel."
        messages.info(request, said)
        return
    chosen = list(mail.filter(pk__in=numbers(request, "retry")).exclude(status=Status.UNKNOWN))
    unknown = mail.filter(pk__in=numbers(request, "again"), status=Status.UNKNOWN)
    chosen += [message for message in unknown if message.due.isoformat() == request.POST.get("as-of")]
    if retried := letters.retry(scope, chosen):
        messages.info(request, f"Trying {count(retried, 'message')} again.")
    else:
        messages.warning(
            request,
            "Nothing was tried again: it has been dealt with since, or there is no address to send it to.",
        )
