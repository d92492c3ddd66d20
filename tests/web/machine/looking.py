"""What can be seen of a term from outside, and what the database holds."""

import io
import re
import shlex
import zipfile
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from django.apps import apps
from django.urls import reverse

import forewarn
from forewarn.web.lists import issued

COLUMNS = ["student", "name", "section", "risk", "flagged", "reason"]
TERM_PAGES = ("students", "reteach", "lists")
STUDENT_PAGES = ("student", "case", "draft")
# Looking at a page may fill the cache, queue its work and use up a session's messages.
NOT_RECORDS = ("cache", "django_tasks_database", "sessions")


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def records():
    """Every row of every table, by the table's name."""
    models = (model for model in apps.get_models() if model._meta.app_label not in NOT_RECORDS)
    return {model._meta.label: list(model.objects.order_by("pk").values()) for model in models}


def stored_text():
    """All that the database holds, with the cache."""
    return repr([list(model._base_manager.values_list()) for model in apps.get_models()])


def students_in(text):
    """The ids of the students whom some text names, by id or by name."""
    return {f"u{digits}" for digits in re.findall(r"(?:\bu|Given|Family)(\d{6})\b", text)}


def downloaded_term(lecturer):
    """The files of the term's download, or none if its uploads cannot be read."""
    response = lecturer.get("export-term")
    return {} if response.status_code == 400 else unzipped(response.content)


def from_the_command_line(files, cli, is_refused):
    """The marks of a downloaded term, and the list that its README's command gives, if it gives one."""
    if "this-term/responses.csv" not in files:
        return {}, None
    with TemporaryDirectory() as folder, chdir(folder):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        answers = forewarn.read_term("this-term").answers.drop_nulls("score")
        marks = {(row["student"], row["week"]): row["score"] for row in answers.to_dicts()}
        command = shlex.split(Path("README.txt").read_text().splitlines()[-1])
        cli(*command[1:], "-o", "list.parquet", ok=not is_refused)
        return marks, None if is_refused else pl.read_parquet("list.parquet").select(COLUMNS)


def shown_week(lecturer):
    """The week that the front page shows, and its rows if it has a list."""
    context = lecturer.get("front", show="everyone").context
    if not (week := context["week"]).report:
        return week, None
    return week, pl.DataFrame([{name: case.row[name] for name in COLUMNS} for case in context["page"]])


def editions(lists):
    """What each stored list says, by its key."""
    return {each.pk: (each.week, each.made, each.rule, each.risks, each.reasons) for each in lists}


def whole_state(lecturer):
    """All that an action and its undo must leave as it was."""
    students = lecturer.term.students.values_list("pk", "label", "name", "section", "left_week")
    return {
        **{name: content.decode().splitlines() for name, content in downloaded_term(lecturer).items()},
        "students": set(students),
        "notes": set(lecturer.term.students.values_list("pk", "notes__text")),
        "lists": editions(issued.in_force(lecturer.term)),
    }


def all_that_is_read(lecturer, students):
    """The text of a term's pages, those of `students` included, as one member of staff gets them."""
    pages = [lecturer.get("front", show="everyone"), *(lecturer.get(name) for name in TERM_PAGES)]
    pages += [lecturer.get("list", week) for week in {each.week for each in lecturer.term.lists.all()}]
    pages += [lecturer.get(name, student.pk) for student in students for name in STUDENT_PAGES]
    pages.append(lecturer.browser.get(reverse("course", args=[lecturer.term.course_id])))
    assert {page.status_code for page in pages} <= {200, 404}
    return " ".join(page.text for page in pages)


def all_that_is_downloaded(lecturer):
    """The text of the list's three downloads."""
    files = [lecturer.post("download", file=kind).content for kind in ("list", "drafts", "report")]
    return repr([unzipped(content) if content.startswith(b"PK") else content for content in files])
