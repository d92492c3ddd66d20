"""Sending released marks to the gradebook. Each job sends what differs from the record of deliveries.

So a job is safe to repeat, and a corrected key, an excusal or hidden results need no event of their own.
"""

import time
from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from forewarn.connectors.client import Client
from forewarn.connectors.course import SIGNATURE
from forewarn.errors import ForewarnError
from forewarn.web.cache.versions import digest
from forewarn.web.checks.attendance import Attendance, Standing
from forewarn.web.checks.marks import Mark, marks
from forewarn.web.checks.models import CheckTest
from forewarn.web.checks.results import data_version
from forewarn.web.courses.locks import course_locked, holding
from forewarn.web.lms.lti import services
from forewarn.web.lms.lti.content import column_for
from forewarn.web.lms.lti.models import Column, Credit, Delivery, Kind, Link, Member
from forewarn.web.site import background
from forewarn.web.site.database import writing

# A class takes minutes to send, so other jobs get a turn this often.
TURN_SECONDS = 3
RETRY_REFUSED = timedelta(hours=1)

Change = tuple[CheckTest, Member, float | None]


def request(link: Link, *, everything: bool = False) -> None:
    """Have the marks sent now that have changed or were refused, or else `everything`."""
    with writing():
        if everything:
            link.resend(link.members.all())
        link.refused().update(tried=timezone.now() - RETRY_REFUSED)
        Link.objects.filter(pk=link.pk).update(sent_version="")
    background.queue(deliver, link, priority=background.LOW)


def deliver(link: Link) -> None:
    """The job that takes one turn at sending, and queues the next if there is more."""
    if link.credit == Credit.NONE or link.doubt:
        return
    # The hour is added, so that refused marks are tried again.
    stored, version = Link.objects.filter(pk=link.pk), f"{_version(link)} {timezone.now():%F %H}"
    if version == link.sent_version:
        return
    try:
        with course_locked(link.term.course_id):
            is_done = _send(link)
    except ForewarnError as error:
        with writing():
            stored.update(marks_problem=str(error), marks_failed=timezone.now())
        return
    with writing():
        stored.update(marks_problem="", marks_failed=None, sent_version=version if is_done else "")
    if not is_done:
        background.queue(deliver, link, priority=background.LOW)


def is_sent(link: Link) -> bool:
    """Say whether the gradebook has been sent the marks as they now stand."""
    return link.sent_version.startswith(_version(link))


def share_of(mark: Mark, credit: str) -> float | None:
    if credit == Credit.PARTICIPATION and mark.standing == Standing.FINISHED:
        return 1.0
    return None if mark.share is None else round(mark.share, 6)


def _version(link: Link) -> str:
    tests, members = link.term.tests.values_list("pk", "released"), link.members.all()
    people = members.values_list("pk", "student", "is_staff", "is_gone")
    return digest(data_version(link.term), tests, people, link.credit)[:48]


def _send(link: Link) -> bool:
    """Send for one turn, and say whether that was all."""
    changes = _changes(link)
    if not (change := next(changes, None)):
        return True
    with services.session(link.platform, link.columns_url, services.GRADES) as client:
        end = time.monotonic() + TURN_SECONDS
        while change:
            _send_one(client, link, *change)
            if (change := next(changes, None)) and time.monotonic() > end:
                return False
    return True


def _changes(link: Link) -> Iterator[Change]:
    members = link.members.filter(is_staff=False, is_gone=False).select_related("student")
    students = {member: member.student for member in members if member.student}
    attendance = Attendance(link.term.tests.filter(Q(released=True) | Q(pk__in=link.columns.values("test"))))
    for test in attendance.tests:
        found = marks(attendance, test, [*students.values()]) if test.released else {}
        rows = Delivery.objects.filter(column__link=link, column__test=test)
        sent = {row.member_id: row for row in rows}
        for member, student in students.items():
            share, last = share_of(found[student.pk], link.credit) if found else None, sent.get(member.pk)
            if share != (last.share if last else None) or (last and _is_due_again(last)):
                yield test, member, share


def _is_due_again(last: Delivery) -> bool:
    is_overdue = bool(last.problem) and last.tried <= timezone.now() - RETRY_REFUSED
    return is_overdue or last.problem == Delivery.RESEND


def _send_one(client: Client, link: Link, test: CheckTest, member: Member, share: float | None) -> None:
    column = link.columns.filter(test=test).first() or _find_column(client, link, test)
    points = None if share is None else round(share * test.length, 5)
    comment = SIGNATURE if link.platform.kind == Kind.MOODLE and share is not None else ""
    try:
        problem = services.send_score(client, column.url, member.sub, points, test.length, comment)
    except services.ColumnGone:
        with writing():
            column.delete()
        raise
    with holding(column, member):
        fields = {"share": share, "tried": timezone.now(), "problem": problem}
        Delivery.objects.update_or_create(fields, column=column, member=member)


def _find_column(client: Client, link: Link, test: CheckTest) -> Column:
    """Use the column that a deep link made, or that came with a copied course, before adding one."""
    wanted, taken = column_for(test), set(link.columns.values_list("url", flat=True))
    theirs = {column_for(other)["resourceId"] for other in link.term.tests.all()}
    free = [item for item in services.columns(client, link.columns_url) if item.id not in taken]
    fitting = [item for item in free if item.resource_id == wanted["resourceId"]]
    fitting += [item for item in free if item.label == test.name and item.resource_id not in theirs]
    if link.platform.kind == Kind.CANVAS and settings.PUBLIC_URL:
        opens = {"type": "external_tool", "external_tool_url": settings.PUBLIC_URL + reverse("lti-launch")}
        wanted["https://canvas.instructure.com/lti/submission_type"] = opens
    item = fitting[0] if fitting else services.add_column(client, link.columns_url, wanted)
    with holding(link, test):
        return link.columns.create(test=test, url=item.id)
