"""Who is in the class, by the files that count."""

import re
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray
from forewarn.readers.findings import Log
from forewarn.readers.inputs import Inputs
from forewarn.readers.notices import Notice
from forewarn.readers.students.identity import NOBODY, Register, Source
from forewarn.readers.tables.table import Table
from forewarn.words import listing

if TYPE_CHECKING:
    from forewarn.readers.plan.downloads import Download
    from forewarn.readers.platforms.assessment import Assessment

# A platform's gradebook is of the whole class, and not of one group, if it lacks at most this many.
MISSING_SHARE, MISSING = 0.1, 4


def record_rows(register: Register, exports: dict[Source, Table], inputs: Inputs) -> None:
    """Put into each file's findings which student each row is about, and what its columns say of them."""
    tidy = [*inputs.responses, inputs.roster, inputs.placement, inputs.lottery]
    tidy += [each.rows for each in inputs.outcomes]
    ids = pl.Series([*register.ids, None], dtype=pl.String)
    for source, table in (exports | {each.source: each.table for each in tidy if each}).items():
        findings = source.findings
        findings.rows, findings.row_students, findings.ids = table.rows, source.student, ids
        findings.role = source.role
        for place, role in source.people.roles.items():
            findings.columns[place].role = role


def enrolment(
    register: Register, inputs: Inputs, works: "list[Assessment]", downloads: "list[Download]", log: Log
) -> tuple[BoolArray, BoolArray]:
    """Who is in the roster or in any row that counts, and who of those is in a gradebook.

    The register keeps only the files that count, with the newest gradebook first after the roster.
    """
    age = {export.findings: at for at, download in enumerate(downloads) for export in download.exports}
    counting = [source for source in register.sources if source.findings.replaced_by is None]
    register.sources = sorted(
        counting, key=lambda s: (s.role != "roster", s.role != "gradebook", age.get(s.findings, 0))
    )
    books = {export.findings for export in inputs.exports if export.lists_class}
    in_gradebook = register.among(work.student for work in works if work.findings in books)
    working = register.among(
        [*(each.source.student for each in inputs.responses), *(w.student for w in works)]
    )
    stamps = [each.date or np.inf for each in downloads if each.of_platform and each.exports[0].lists_class]
    listed = register.among([inputs.roster.source.student] if inputs.roster else [])
    whole_class = bool(stamps) and ((listed | working) & ~in_gradebook).sum() <= max(
        MISSING, MISSING_SHARE * in_gradebook.sum()
    )
    if inputs.roster and inputs.has_staff and working.any():
        listed &= ~_staff(inputs.roster.source, listed & ~working, register.ids, whole_class, log)
    if whole_class and (inputs.roster is None or inputs.has_staff) and min(stamps) < np.inf:
        _mark_leavers(register, working & ~in_gradebook, works, min(stamps))
    if works and inputs.roster is None and not in_gradebook.any():
        log.note("no_roster")
    return listed | working, in_gradebook


def _staff(roster: Source, idle: BoolArray, ids: list[str], has_gradebook: bool, log: Log) -> BoolArray:
    """Of the participants who did no work, those who are no students. A gradebook has every student."""
    students = [ids[student] for student in np.flatnonzero(idle)]
    if not students or (log.config.staff_checked and not has_gradebook):
        return np.zeros_like(idle)
    if has_gradebook:
        log.note("only_participants", students=students)
    else:
        shapes = Counter(_shape(ids[student]) for student in roster.student if not idle[student])
        staff = [student for student in students if 5 * shapes[_shape(student)] < shapes.total()]
        answers: dict[str, list[str]] = {"yes": [], "no": students}
        if 0 < len(staff) < len(students):
            answers[f"all but {listing(staff, 12)}"] = staff
        options = {
            answer: {"staff_checked": True, "not_students": named} for answer, named in answers.items()
        }
        default = next(answer for answer, named in answers.items() if named == staff)
        notice = Notice("staff_listed", {"students": students})
        log.ask(
            roster.findings.name, notice, options, default, typed=[("not_students",)], base=options["yes"]
        )
        idle = np.isin(ids, staff)
    gone = np.append(idle, False)[roster.student]
    roster.student = np.where(gone, NOBODY, roster.student)
    return idle


def _shape(identifier: str) -> str:
    """Staff's ids seldom look like students': they have other lengths, letters or mail domains."""
    name, at, domain = identifier.casefold().partition("@")
    if at:
        return domain + "9" * any(map(str.isdigit, name))
    return re.sub(r"\d", "9", re.sub(r"[^\W\d]+", "a", name))


def _mark_leavers(
    register: Register, missing: BoolArray, works: "list[Assessment]", downloaded: float
) -> None:
    """Whoever made all their attempts before a gradebook that lacks them is no longer enrolled."""
    for work in works:
        missing[work.student[~(work.time < downloaded) & work.attempts.finished]] = False
    for source in register.sources:
        left = source.people.left | np.append(missing, False)[source.student]
        source.people = replace(source.people, left=left)
