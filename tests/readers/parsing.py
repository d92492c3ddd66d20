"""One file as the platform readers parse it, before anything is decided about it."""

import io
import zipfile

from forewarn.readers.cells.marks import Status
from forewarn.readers.config import Config
from forewarn.readers.findings import Log
from forewarn.readers.plan.sheets import read_sheet
from forewarn.readers.platforms import read_export
from forewarn.readers.tables.loading import load_tables
from tests.readers.making import HERE, text

INPUTS = HERE / "inputs"


def parse(content, name="marks.csv", **settings):
    """The export in a path, in text or in rows."""
    if hasattr(content, "read_bytes"):
        name, content = content.name, content.read_bytes()
    content = text(content) if isinstance(content, list) else content
    table = load_tables(name, content.encode() if isinstance(content, str) else content)[0]
    log = Log(Config.of(settings))
    return (read_export(table, log) or read_sheet(table, log)).close()


def ids(export):
    return next(iter(export.people.ids.values()), export.people.name).to_list()


def cells(export, place=0):
    """Each student's marks in one assessment, with a word for each that is no number."""
    work, students = export.assessments[place], ids(export)
    return {
        students[student]: [
            score if state == Status.ANSWERED else Status(state).name.lower()
            for score, state in zip(work.marks.score[row], work.marks.state[row], strict=True)
        ]
        for row, student in enumerate(work.student)
        if work.attempts.finished[row]
    }


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
