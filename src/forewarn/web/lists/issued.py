"""Storing each week's list, and comparing with those that are stored."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

import polars as pl
from django.db.models import Q, QuerySet
from django.utils import timezone

from forewarn.report import Report
from forewarn.web.checks.attendance import Attendance
from forewarn.web.courses.models import CourseTerm, Student
from forewarn.web.lists import withdrawal
from forewarn.web.lists.models import IssuedList
from forewarn.web.lists.week import Week
from forewarn.web.site import hooks
from forewarn.web.uploads.versions import kept_ids

# Holidays and revision come between a term's teaching weeks and its exam.
WEEKS_TO_EXAM = 6


def in_force(term: CourseTerm) -> QuerySet[IssuedList]:
    """The term's lists, by week and then by edition, without those that are withdrawn."""
    kept = kept_ids(term)
    return term.lists.filter(Q(withdrawn_with=None) | Q(withdrawn_with__in=kept)).exclude(
        made_without__in=kept
    )


def last_editions(lists: QuerySet[IssuedList]) -> list[IssuedList]:
    """The last of each week's editions, in the order of the weeks."""
    return list(lists.filter(pk__in=dict(lists.values_list("week", "pk")).values()))


def update(term: CourseTerm, week: Week) -> None:
    """Store the week's list if it is new or has changed. This runs with each new analysis of a term."""
    causes = {} if week.problem else withdrawal.follow_uploads(term, in_force(term), week)
    withdrawal.keep_students(term, in_force(term))
    hooks.call("week_analysed", term, week)
    if week.report is None or week.is_over:
        return
    rows, last = week.rows(), in_force(term).filter(week=week.report.week).last()
    new = IssuedList(
        term=term,
        week=week.report.week,
        rule=week.report.rule,
        risks={str(row["id"]): row["risk"] for row in rows},
        reasons={str(row["id"]): row["reason"] for row in rows if row["flagged"]},
        drift=week.report.drift,
        after_exam=week.exam_waits or any(week.passed.values()) or _is_too_late(term, week.report.week),
        uploads=kept_ids(term),
        **causes,
    )
    # While students are handing in, the list changes by the second. An edition waits for them, but the
    # first waits only for the first section.
    register = Attendance(term.tests.filter(week=new.week))
    is_being_sat = register.in_progress() if last else register.first_under_way()
    if is_being_sat or (last and _are_alike(last, new)):
        return
    # Restoring uploads in another order can call for the very list that was withdrawn.
    withdrawn = None if last else term.lists.filter(week=new.week, uploads=new.uploads).last()
    if withdrawn and _are_alike(withdrawn, new):
        term.lists.filter(pk=withdrawn.pk).update(**causes)
    else:
        new.save()
        if not (last or new.after_exam):
            hooks.call("week_issued", term, week)


def compared(report: Report, ids: dict[str, int], earlier: Sequence[IssuedList]) -> Report:
    """The report, with who is new and how each risk has moved since the last of the `earlier` lists."""
    keys = [str(ids[student]) for student in report.students["student"]]
    last = earlier[-1] if earlier else None
    before = pl.Series([last and last.risks.get(key) for key in keys], dtype=pl.Float64)
    was_flagged = pl.Series([last and key in last.reasons for key in keys], dtype=pl.Boolean)
    students = report.students.with_columns(change=pl.col("risk") - before, was_flagged=was_flagged)
    return replace(report, students=students, week_before=last.week if last else None)


def erase_student(student: Student) -> None:
    """Take a student off every list, withdrawn ones too."""
    for issued in student.term.lists.all():
        issued.reasons.pop(str(student.pk), None)
        if issued.risks.pop(str(student.pk), None) is not None:
            issued.save(update_fields=["risks", "reasons"])


def merge_students(kept: Student, duplicate: Student) -> None:
    """Give the kept record the duplicate's place on a list, unless it has as good a one of its own."""
    ours, theirs = str(kept.pk), str(duplicate.pk)
    for issued in kept.term.lists.all():
        if theirs in issued.risks:
            risk, reason = issued.risks.pop(theirs), issued.reasons.pop(theirs, None)
            if reason is not None and ours not in issued.reasons:
                issued.risks[ours], issued.reasons[ours] = risk, reason
            issued.risks.setdefault(ours, risk)
            issued.save(update_fields=["risks", "reasons"])


def _are_alike(old: IssuedList, new: IssuedList) -> bool:
    """Risks that differ only by rounding, as on another processor, count as equal."""
    same_students = (old.reasons, old.risks.keys()) == (new.reasons, new.risks.keys())
    return same_students and all(abs(risk - new.risks[key]) < 1e-6 for key, risk in old.risks.items())


def _is_too_late(term: CourseTerm, week: int) -> bool:
    """Whether the term is long past, or all of its marks were entered at once when it had ended."""
    if not term.weeks:
        return False
    all_at_once = week >= term.weeks and not in_force(term).filter(week__lt=week).exists()
    return all_at_once or timezone.localdate() > term.start + timedelta(weeks=term.weeks + WEEKS_TO_EXAM)
