"""The messages that staff send to students."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from forewarn.output import table_bytes
from forewarn.report import TEMPLATES, Draft, Report, Template, draft_for
from forewarn.report.wording import as_template
from forewarn.web.courses.models import Plan
from forewarn.web.site.archives import zipped


def template_of(plan: Plan) -> Template:
    return Template.parse(plan.message) if plan.message else as_template(TEMPLATES[0])


def drafts_archive(report: Report, students: Sequence[str], template: Template, sender: str) -> bytes:
    """A mail file for each student, and a table of the same messages for a mail merge."""
    chosen = replace(report, students=report.students.filter(pl.col("student").is_in(students)))
    drafts: list[Draft] = [draft_for(chosen, student, template, sender=sender) for student in students]
    columns = dict.fromkeys(["student", "email", "subject", "body"], pl.String)
    table = pl.DataFrame([(d.student, d.to, d.subject, d.body) for d in drafts], columns, orient="row")
    return zipped(
        {draft.file_name: draft.eml() for draft in drafts} | {"drafts.csv": table_bytes(table, "csv")}
    )
