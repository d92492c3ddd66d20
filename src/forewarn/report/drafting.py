"""`drafts`: a message for each flagged student, as a table and as mail files. Nothing is sent."""

import os
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from forewarn.output import table_bytes
from forewarn.readers import TermLike
from forewarn.report.contents import Report, find_sections
from forewarn.report.folder import replace_own_files
from forewarn.report.messages import Draft, compose, placeholders
from forewarn.report.students import quiz_facts, student_rows
from forewarn.report.wording import TEMPLATES, TemplateLike, as_template
from forewarn.risk import Forecast, as_forecast
from forewarn.term import OUTCOME_NAMES

TABLE, TEMPLATE, RECORD = "drafts.csv", "template.txt", ".forewarn-drafts.json"
_COLUMNS = ("student", "name", "email", "section", "subject", "body", "seen", "topics", "risk", "outcome")


def drafts(
    forecast: Forecast | TermLike,
    template: TemplateLike = TEMPLATES[0],
    *,
    section: str | Iterable[str] | None = None,
    sender: str | None = None,
) -> pl.DataFrame:
    """The mail-merge table: a row per flagged student, highest risk first.

    `template` is "supportive", "probability", "warning" or the path of a text file. The columns are
    `student, name, email, section, subject, body, seen, topics, risk, outcome, check_enrolment`.
    `email` is null where the roster has no usable address.

    >>> import forewarn
    >>> forewarn.drafts(forewarn.forecast(forewarn.simulate_term(60), week=4, top=5)).height
    5
    """
    forecast = as_forecast(forecast)
    wording, quizzes = as_template(template), quiz_facts(forecast.cohort)
    flagged = student_rows(forecast).filter("flagged")
    if section is not None:
        flagged = flagged.filter(pl.col("section").is_in(find_sections(forecast, section)))
    rows = []
    for row in flagged.iter_rows(named=True):
        values = placeholders(row, quizzes, forecast.week, OUTCOME_NAMES[forecast.outcome], sender)
        draft = compose(row, wording, values)
        own = {"name": row["name"], "section": row["section"], "student": draft.student, "email": draft.to}
        rows.append(values | own | {"subject": draft.subject, "body": draft.body})
    table = pl.DataFrame(rows, schema=dict.fromkeys(_COLUMNS, pl.String))
    return table.with_columns(flagged["check_enrolment"])


def write_drafts(
    forecast: Forecast | TermLike,
    folder: str | os.PathLike[str],
    template: TemplateLike = TEMPLATES[0],
    *,
    section: str | Iterable[str] | None = None,
    sender: str | None = None,
) -> pl.DataFrame:
    """Write an .eml file per flagged student, drafts.csv and a template to edit; return the table.

    The drafts of an earlier run are replaced. If the folder holds any other .eml file, or one that has
    been edited, nothing is written. An edited template.txt is always kept.
    """
    wording = as_template(template)
    table = drafts(forecast, wording, section=section, sender=sender)
    messages = (Draft(*row) for row in table.select("student", "email", "subject", "body").iter_rows())
    files = {draft.file_name: draft.eml() for draft in messages}
    files |= {TABLE: table_bytes(table, "csv"), TEMPLATE: wording.text.encode()}
    replace_own_files(Path(folder), files, RECORD, exclusive=".eml", editable=TEMPLATE)
    return table


def draft_for(
    report: Report, student: str, template: TemplateLike = TEMPLATES[0], *, sender: str | None = None
) -> Draft:
    """The draft for one student of a report, whether flagged or not."""
    row = report.for_student(student).students.row(0, named=True)
    values = placeholders(row, report.quizzes, report.week, report.outcome, sender)
    return compose(row, as_template(template), values)
