"""Who is waiting for which tutor, and the weekly digest that tells each of them how many."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from forewarn.web.accounts.access import address_of
from forewarn.web.courses.access import TermScope, staff_of
from forewarn.web.courses.models import CourseTerm, Membership, Role
from forewarn.web.follow_up import groups, letters
from forewarn.web.follow_up.cases import cases_of
from forewarn.web.follow_up.groups import OFFERED, Back, Case, Group
from forewarn.web.follow_up.models import Digest
from forewarn.web.lists import issued
from forewarn.web.lists.analysis import this_week
from forewarn.web.mail import outbox
from forewarn.web.mail.models import Message
from forewarn.web.site import background
from forewarn.web.site.database import writing
from forewarn.words import count

_DIGEST = """Waiting to be contacted in {term}: {waiting}.
The longest wait is {longest}.
Contacted, with no reply yet: {silent}.

See who they are: {link}"""
_FOOT = "You asked for this weekly digest. You can stop it at the foot of that page."


@dataclass
class Queue:
    """One owner's students who are `waiting`, each with their days so far and the longest wait first."""

    owner: Membership | None
    waiting: list[tuple[Case, int]] = field(default_factory=list)
    silent: int = 0
    answered: int = 0


def queues(term: CourseTerm, cases: Sequence[Case]) -> list[Queue]:
    """Sort students by owner. The owner whose student has waited longest comes first."""
    by_owner: dict[Membership | None, Queue] = {m: Queue(m) for m in staff_of(term) if m.role == Role.TUTOR}
    lists, today = _lists(term), timezone.localdate()
    for case in cases:
        if case.group in (*OFFERED, Group.CONTACTED, Group.NO_ANSWER):
            queue = by_owner.setdefault(case.owner, Queue(case.owner))
            if case.group in OFFERED:
                queue.waiting.append((case, max((today - _waiting_since(case, lists)).days, 0)))
            elif case.follow_up and case.follow_up.is_awaited:
                queue.silent += 1
            elif case.follow_up and case.follow_up.outcome:
                queue.answered += 1
    for queue in by_owner.values():
        queue.waiting.sort(key=lambda pair: -pair[1])
    return sorted(by_owner.values(), key=lambda queue: -queue.waiting[0][1] if queue.waiting else 1)


def may_have_digest(member: Membership) -> bool:
    return outbox.is_on() and bool(address_of(member.user))


def every_minute() -> None:
    """The outbox only queues its job in this minute's turn, so replies are redirected before it runs."""
    letters.redirect_replies(Message.objects.filter(due__lte=timezone.now()))
    if outbox.is_on() and _digests_due().exists():
        background.queue(send_digests, priority=background.LOW)


def send_digests() -> None:
    """This job mails each subscriber at the start of each week, unless nobody is waiting for them."""
    for digest in _digests_due().select_related("member__user", "member__course"):
        member = digest.member
        terms = member.course.terms.filter(simulated=False).exclude(plan__finished=True)
        parts = [part for term in terms if (part := _digest_of(term, member))]
        with writing():
            if _digests_due().filter(pk=digest.pk).update(week_of=_monday()) and parts:
                subject, body = f"Your students in {member.course}", "\n\n".join([*parts, _FOOT])
                outbox.add(address_of(member.user), subject, body)
    outbox.flush()


def _digest_of(term: CourseTerm, member: Membership) -> str:
    """Count the students that are theirs, and those that they can see and nobody owns. Name none."""
    theirs = next((each for each in staff_of(term) if each == member), None)
    if not theirs or not (week := this_week.latest(term)):
        return ""
    found = [q for q in queues(term, cases_of(TermScope(theirs, term), week)) if q.owner in (member, None)]
    if not (days := [waited for queue in found for _, waited in queue.waiting]):
        return ""
    return _DIGEST.format(
        term=term,
        waiting=count(len(days), "student"),
        longest=count(max(days), "day"),
        silent=sum(queue.silent for queue in found),
        link=settings.PUBLIC_URL + reverse("front", args=[term.pk]),
    )


def _digests_due() -> QuerySet[Digest]:
    return Digest.objects.exclude(week_of=_monday())


def _monday() -> date:
    return timezone.localdate() - timedelta(days=timezone.localdate().weekday())


def _lists(term: CourseTerm) -> dict[int, dict[str, date]]:
    """For each week, latest first, give the day on which each student was listed. "" has the week's day.

    A student whom a later edition took off was not waiting that week.
    """
    weeks: dict[int, dict[str, date]] = defaultdict(dict)
    for week, made, reasons in issued.in_force(term).values_list("week", "made", "reasons"):
        weeks[week] = {key: weeks[week].get(key, timezone.localdate(made)) for key in ["", *reasons]}
    return dict(reversed(weeks.items()))


def _waiting_since(case: Case, lists: Mapping[int, Mapping[str, date]]) -> date:
    """A wait begins when a student comes back or wins a place, or with their unbroken run of lists."""
    follow_up, key = case.follow_up, str(case.row["id"])
    if (
        follow_up
        and case.back in (Back.DATE, Back.SILENCE, Back.NO_VISIT)
        and (due := groups.due_again(follow_up))
    ):
        return due
    latest = max(lists, default=0)
    since = lists[latest][""] if lists else timezone.localdate()
    for week, listed in lists.items():
        is_before_rise = (
            follow_up
            and case.back == Back.RISK
            and week < latest
            and not groups.had_risen(follow_up, case.row["earlier"], week)
        )
        if key not in listed or is_before_rise:
            break
        since = listed[key]
    if case.draw and case.draw.offered and case.draw.week in lists and case.back != Back.RISK:
        since = min(since, lists[case.draw.week][""])
    if follow_up and follow_up.since and case.back != Back.NOT_SENT:
        return max(since, timezone.localdate(follow_up.since))
    return since
