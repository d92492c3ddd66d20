"""Background jobs that make the week's files for one member of staff, and follow-up's share of the term's."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from forewarn.errors import ForewarnError
from forewarn.output import table_bytes
from forewarn.readers import tidy_csv
from forewarn.report import Draft, Report, render_page
from forewarn.report.drafting import ENROLMENT_FOLDER, TABLE
from forewarn.report.lots import with_lots
from forewarn.term import LOTTERY_SCHEMA, Term
from forewarn.web.courses.access import TermScope, staff_of
from forewarn.web.courses.models import CourseTerm, Membership
from forewarn.web.follow_up.cases import cases_of
from forewarn.web.follow_up.groups import OFFERED, Case, Group
from forewarn.web.follow_up.lottery import is_on, with_draws
from forewarn.web.follow_up.models import Note
from forewarn.web.follow_up.wording import drafts_for, reasons_for
from forewarn.web.lists.analysis import this_week, track_record
from forewarn.web.site.archives import zipped

_COLUMNS = (
    *("student", "name", "email", "section", "risk", "flagged", "reason", "change", "check_enrolment"),
    *("not_sitting", "sitting_and_failing"),
)


def list_file(term: CourseTerm, member: Membership) -> tuple[bytes, str]:
    """The forecast's table with each student's follow-up, and the file's name."""
    report, cases, name = _current(term, member)
    table = report.students.select(_COLUMNS).with_columns(
        follow_up=pl.Series(
            [None if c.group == Group.OTHERS else c.group.value for c in cases], dtype=pl.String
        ),
        owner=pl.Series([case.owner and str(case.owner) for case in cases], dtype=pl.String),
    )
    return table_bytes(table, "xlsx"), f"{name}.xlsx"


def report_file(term: CourseTerm, member: Membership) -> tuple[bytes, str]:
    report, _, name = _current(term, member, marks_lots=is_on(term))
    return render_page(replace(report, trust=track_record.refresh(term))).encode(), f"{name}.html"


def drafts_file(term: CourseTerm, member: Membership, site: str) -> tuple[bytes, str]:
    """The drafts for the students to contact, and in a folder of their own for those with no work."""
    report, cases, name = _current(term, member)
    scope, reasons = TermScope(member, term), reasons_for(term, this_week.refresh(term))
    files: dict[str, bytes] = {}
    for folder, groups in (("", OFFERED), (f"{ENROLMENT_FOLDER}/", (Group.CHECK_ENROLMENT,))):
        keys = [case.row["id"] for case in cases if case.group in groups]
        drafts = drafts_for(scope, report, term.students.filter(pk__in=keys), site, reasons)
        if drafts or not folder:
            in_order = [drafts[key] for key in keys if key in drafts]
            files |= {folder + path: content for path, content in draft_files(in_order).items()}
    return zipped(files), f"{name}-drafts.zip"


def draft_files(drafts: Sequence[Draft]) -> dict[str, bytes]:
    """A mail file for each student, and a table of the same messages for a mail merge."""
    columns = dict.fromkeys(["student", "email", "subject", "body"], pl.String)
    table = pl.DataFrame([(d.student, d.to, d.subject, d.body) for d in drafts], columns, orient="row")
    return {draft.file_name: draft.eml() for draft in drafts} | {TABLE: table_bytes(table, "csv")}


def term_records(term: CourseTerm, marks: Term) -> dict[str, bytes]:
    """The lottery, and each step in a student's follow-up without the text of its note or message."""
    notes = Note.objects.filter(student__term=term).exclude(state="", outcome="", message=None).reverse()
    fields = ("student__label", "week", "written", "state", "author", "outcome", "message__status")
    rows = [
        (student, week, written.isoformat(timespec="seconds"), *(value or None for value in rest))
        for student, week, written, *rest in notes.values_list(*fields)
    ]
    columns = pl.Schema(
        {"student": str, "week": int, "time": str, "state": str, "by": str, "outcome": str, "message": str}
    )
    tables = {
        "contacts.csv": pl.DataFrame(rows, columns, orient="row"),
        "lottery.csv": with_draws(term, marks).lottery,
    }
    return {name: tidy_csv(table) for name, table in tables.items() if table.height}


def _current(
    term: CourseTerm, member: Membership, marks_lots: bool = False
) -> tuple[Report, list[Case], str]:
    week = this_week.refresh(term)
    if week.report is None:
        raise ForewarnError("There is no list just now.\nGo back, and reload the page.")
    scope = TermScope(next(each for each in staff_of(term) if each == member), term)
    name = f"{term.course}-{term}-week-{week.number}"
    cases = cases_of(scope, week)
    if marks_lots:
        lots = [(c.row["student"], c.draw.week, c.draw.risk, c.draw.offered) for c in cases if c.draw]
        week = replace(week, report=with_lots(week.report, pl.DataFrame(lots, LOTTERY_SCHEMA, orient="row")))
    return week.report_for(scope.sections), cases, name
