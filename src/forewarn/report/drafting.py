"""`drafts`: a message for each student on the list, as a table and as mail files. Nothing is sent."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from forewarn.output import read_own_csv, table_bytes
from forewarn.readers import TermLike
from forewarn.report.contents import Report, find_sections
from forewarn.report.folder import own_file, replace_own_files
from forewarn.report.lots import has_place
from forewarn.report.messages import Draft, compose, draft_file, placeholders, reason_for
from forewarn.report.students import quiz_facts, student_rows
from forewarn.report.wording import ENROLMENT, TEMPLATES, Reason, Template, TemplateLike, as_template
from forewarn.risk import Forecast, as_forecast
from forewarn.term import OUTCOME_NAMES

TABLE, TEMPLATE, RECORD = "drafts.csv", "template.txt", ".forewarn-drafts.json"
ENROLMENT_FOLDER = "check-enrolment"
_COLUMNS = ("student", "name", "email", "section", "subject", "body", "seen", "topics", "risk", "outcome")
_NAME_PARTS = ("first_name", "last_name")


def drafts(
    forecast: Forecast | TermLike,
    template: TemplateLike | None = None,
    *,
    section: str | Iterable[str] | None = None,
    sender: str | None = None,
    check_enrolment: bool = False,
) -> pl.DataFrame:
    """The mail-merge table: a row per student on the list, highest risk first.

    `template` is "supportive" (the default), "probability", "warning" or the path of a text file. The
    columns are `student, name, email, section, subject, body, seen, topics, risk, outcome,
    check_enrolment, first_name, last_name`. `email` is null where the roster has no usable address.
    `check_enrolment=True` gives the students with no work at all instead, by default with a neutral message.
    If the term has drawn lots, that week's winners have a place, and whoever has lost is passed over.

    >>> import forewarn
    >>> forewarn.drafts(forewarn.forecast(forewarn.simulate_term(60), week=4, top=5)).height
    5
    """
    forecast = as_forecast(forecast)
    wording = as_template(template or (ENROLMENT if check_enrolment else TEMPLATES[0]))
    quizzes = quiz_facts(forecast.cohort)
    everyone = student_rows(forecast)
    listed = has_place(everyone, forecast.term.lottery, forecast.week)
    chosen = everyone.filter("check_enrolment" if check_enrolment else listed)
    if section is not None:
        chosen = chosen.filter(pl.col("section").is_in(find_sections(forecast, section)))
    rows = []
    for row in chosen.iter_rows(named=True):
        values = placeholders(row, quizzes, forecast.week, OUTCOME_NAMES[forecast.outcome], sender)
        draft = compose(row, wording, values)
        own = {"name": row["name"], "section": row["section"], "student": draft.student, "email": draft.to}
        rows.append(values | own | {"subject": draft.subject, "body": draft.body})
    table = pl.DataFrame(rows, schema=dict.fromkeys(_COLUMNS + _NAME_PARTS, pl.String))
    return table.insert_column(len(_COLUMNS), chosen["check_enrolment"])


def write_drafts(
    forecast: Forecast | TermLike,
    folder: str | os.PathLike[str],
    template: TemplateLike = TEMPLATES[0],
    *,
    section: str | Iterable[str] | None = None,
    sender: str | None = None,
    enrolment_template: TemplateLike = ENROLMENT,
) -> pl.DataFrame:
    """Write an .eml file per student on the list, drafts.csv and a template to edit; return the table.

    Students with no work at all get the same in the subfolder check-enrolment, from `enrolment_template`.
    The drafts of an earlier run are replaced; with `section`, only those sections' are. Nothing is written
    if one of them has been edited, or a folder holds any other .eml file. An edited template.txt is kept.
    """
    forecast, folder = as_forecast(forecast), Path(folder)
    sections = None if section is None else find_sections(forecast, section)
    wording, neutral = as_template(template), as_template(enrolment_template)
    listed = drafts(forecast, wording, section=sections, sender=sender)
    no_work = drafts(forecast, neutral, section=sections, sender=sender, check_enrolment=True)
    folders = {folder: (listed, wording)}
    if no_work.height or (folder / ENROLMENT_FOLDER / RECORD).exists():
        folders[folder / ENROLMENT_FOLDER] = (no_work, neutral)
    writes = []
    for path, (table, words) in folders.items():
        others = _of_other_sections(path, forecast, sections)
        kept = set(map(draft_file, others["student"]))
        writes.append(
            partial(
                replace_own_files,
                path,
                _files(table, others, words),
                RECORD,
                exclusive=".eml",
                editable=TEMPLATE,
                keep=kept.__contains__,
            )
        )
    for check_only in (True, False):
        for write in writes:
            write(check_only=check_only)
    return listed


def draft_for(
    report: Report,
    student: str,
    template: TemplateLike | Mapping[Reason, Template] = TEMPLATES[0],
    *,
    sender: str | None = None,
    practice: Mapping[str, str] | None = None,
) -> Draft:
    """Any student of a report can get a draft. One with no work gets the neutral message.

    `template` may instead give a wording for each reason.
    `practice` has the values of {next_step} and {links}.
    """
    row = report.row_of(student)
    values = placeholders(row, report.quizzes, report.week, report.outcome, sender) | dict(practice or {})
    if isinstance(template, Mapping):
        return compose(row, template[reason_for(row)], values)
    return compose(row, as_template(ENROLMENT if row["check_enrolment"] else template), values)


def _of_other_sections(folder: Path, forecast: Forecast, sections: Sequence[str] | None) -> pl.DataFrame:
    """The rows of the folder's table that a run for these sections leaves alone, with their drafts."""
    if sections is None or (earlier := own_file(folder, TABLE, RECORD)) is None:
        return pl.DataFrame(schema={"student": pl.String})
    ours = pl.col("section").is_in(sections).fill_null(False)
    moved_here = pl.col("student").is_in(forecast.table.filter(ours)["student"].implode())
    return read_own_csv(earlier).filter(~ours, ~moved_here)


def _files(table: pl.DataFrame, others: pl.DataFrame, wording: Template) -> dict[str, bytes]:
    messages = (Draft(*row) for row in table.select("student", "email", "subject", "body").iter_rows())
    files = {draft.file_name: draft.eml() for draft in messages}
    everyone = pl.concat([table, others], how="diagonal_relaxed")
    return files | {TABLE: table_bytes(everyone, "csv"), TEMPLATE: wording.text.encode()}
