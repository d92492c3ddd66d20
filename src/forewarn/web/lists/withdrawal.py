"""Withdrawing and returning lists as uploads change. `lists` are those in force."""

from collections.abc import Iterable

from django.db.models import QuerySet

from forewarn.web.courses.locks import holding
from forewarn.web.courses.models import CourseTerm
from forewarn.web.lists.models import Basis, IssuedList
from forewarn.web.lists.week import Week
from forewarn.web.uploads import removed
from forewarn.web.uploads.sources import Sources
from forewarn.web.uploads.versions import kept_ids


def follow_uploads(term: CourseTerm, lists: QuerySet[IssuedList], week: Week) -> dict[str, int | None]:
    """Act on what was kept or undone since the last analysis, and give the fields for a list made now.

    With those fields, taking that change back withdraws the list. They lapse with the next change or week.
    """
    kept, reached = set(kept_ids(term)), week.number or 0
    last = Basis.objects.filter(term=term).first() or Basis(
        uploads=kept.union(*lists.values_list("uploads", flat=True))
    )
    added, undone = kept - set(last.uploads), set(last.uploads) - kept
    if added or undone or reached != last.week:
        lists.exclude(withdrawn_with__in=added).update(withdrawn_with=None)
        lists.exclude(made_without__in=undone).update(made_without=None)
        for upload in sorted(undone, reverse=True):
            is_superseded = week.is_over and upload < max(kept, default=0)
            _withdraw(lists, upload, reached, is_superseded)
        if added and week.report and not week.is_over:
            _follow_replacement(term, lists, last, week, max(added))
        Basis(term=term, uploads=sorted(kept), week=reached).save()
    return {"withdrawn_with": max(added, default=None), "made_without": max(undone, default=None)}


def keep_students(term: CourseTerm, lists: QuerySet[IssuedList]) -> None:
    """A list in force shows all who were on it, even if the upload that brought them is undone."""
    if waiting := removed.of(term):
        keys = set[str]().union(*lists.values_list("risks", flat=True))
        with holding(term):
            removed.bring_back(term, (each for each in waiting if str(each.key) in keys))


def is_of_class(issued: IssuedList, students: Iterable[int]) -> bool:
    """Whether at least half of the class that a list was made for are among these students."""
    return 2 * len(issued.risks.keys() & map(str, students)) >= len(issued.risks)


def _follow_replacement(
    term: CourseTerm, lists: QuerySet[IssuedList], last: Basis, week: Week, upload: int
) -> None:
    """Withdraw the lists from a file that `upload` has replaced, if of a later week or another class.

    The replacement may itself be the wrong file, so they return if the next upload makes them fit again.
    """
    students, before = [row["id"] for row in week.rows()], term.uploads.filter(pk__in=last.uploads)

    def fits(issued: IssuedList) -> bool:
        return issued.week <= (week.number or 0) and is_of_class(issued, students)

    if previous := before.last():
        withdrawn = term.lists.filter(made_without=previous.pk, made__lt=previous.changed)
        returning = [each.pk for each in withdrawn if fits(each)]
        term.lists.filter(pk__in=returning).update(made_without=None, withdrawn_with=upload)
    gone = set(Sources.of(term, before).current.values()) - set(Sources.of(term).current.values())
    replaced = {file.upload_id for file in gone}
    own = [each.pk for each in lists.only("term", "uploads") if replaced.intersection(each.uploads)]
    wrong = [each.pk for each in lists.filter(pk__in=own) if not fits(each)]
    term.lists.filter(pk__in=wrong).update(made_without=upload)


def _withdraw(lists: QuerySet[IssuedList], upload: int, reached: int, is_superseded: bool) -> None:
    """Withdraw the lists that an upload brought, now that it is undone. Restoring it returns them.

    It brought the lists of weeks that the term no longer reaches, and those of the week in which it came if
    no other week has followed. Any other list was used in its time, and stays whatever is undone later.
    """
    own = {each.pk: each.week for each in lists.only("term", "week", "uploads") if upload in each.uploads}
    is_only_week = len({week for week in own.values() if week <= reached}) == 1 and not is_superseded
    brought = [key for key, week in own.items() if week > reached or is_only_week]
    (lists.filter(pk__in=brought) if reached else lists).update(withdrawn_with=upload)
