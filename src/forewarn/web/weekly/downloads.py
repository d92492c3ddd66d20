"""Background jobs that make files to take away."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from forewarn.output import table_bytes
from forewarn.readers import term_files
from forewarn.report import TEMPLATES, Draft, Report, Template, draft_for
from forewarn.report.wording import as_template
from forewarn.web.archives import zipped
from forewarn.web.weekly.cache import past_terms
from forewarn.web.weekly.locks import locked
from forewarn.web.weekly.models import Plan
from forewarn.web.weekly.terms import whole_term

CURRENT = "this-term"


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


def course_archive(term_id: int) -> bytes:
    """The term and those it learns from as term folders, with the command that gives the same list."""
    with locked(term_id) as term:
        past = {f"past-term-{place}": earlier for place, earlier in enumerate(past_terms(term), start=1)}
        files = {
            f"{folder}/{name}": content
            for folder, each in {CURRENT: term, **past}.items()
            for name, content in term_files(whole_term(each)).items()
        }
        plan = Plan.of(term)
    command = ["forewarn", "forecast", CURRENT, *(word for folder in past for word in ("--past", folder))]
    command += ["--top", str(plan.capacity)] if plan.capacity else []
    command += ["--expect-fail-rate", str(plan.expected_failures / 100)] if plan.expected_failures else []
    folders = "".join(f"{folder}: {each.name}\n" for folder, each in {CURRENT: term, **past}.items())
    note = f"{folders}\nThis command gives the week's list:\n{shlex.join(command)}\n"
    return zipped(files | {"README.txt": note.encode()})
