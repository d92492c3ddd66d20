"""A term's week as plain data, for the whole class or as one member of staff may see it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from forewarn.report import Report

_SHOWN = "student name section risk flagged reason change was_flagged check_enrolment".split()  # noqa: SIM905


@dataclass(frozen=True)
class Week:
    """Where a term stands. With no `report` there are no marks yet, or else there is a `problem`.

    ids: each student's primary key, by their id.
    earlier: for each student on the list, their risk on the issued list of each earlier week.
    passed: the known exam results, keyed like an issued list.
    is_over: whether the term is finished or most results are known, so that nobody can be warned any more.
    exam_waits: whether there are exam marks that do not count until a question is answered.
    without_results: the names, by key, of finished terms that cannot be learned from yet.
    unanswered: likewise, those whose results may leave out the students who stayed away.
    """

    report: Report | None = None
    problem: str = ""
    problem_term: int | None = None
    ids: Mapping[str, int] = field(default_factory=dict)
    earlier: Mapping[int, Mapping[int, float]] = field(default_factory=dict)
    passed: Mapping[str, bool] = field(default_factory=dict)
    is_over: bool = False
    exam_waits: bool = False
    without_results: Mapping[int, str] = field(default_factory=dict)
    unanswered: Mapping[int, str] = field(default_factory=dict)

    @property
    def number(self) -> int | None:
        return self.report.week if self.report else None

    def rows(self, *more: str) -> list[dict[str, Any]]:
        """The forecast's rows for the whole class, highest risk first."""
        rows = self.report.students.select(*_SHOWN, *more).to_dicts() if self.report else []
        for row in rows:
            row["id"] = self.ids[row["student"]]
            row["earlier"] = self.earlier.get(row["id"], {})
        return rows

    def report_for(self, sections: Sequence[str] | None) -> Report:
        """The report on some sections, or on all. "" stands for the students who have no section."""
        if self.report is None:
            raise NoList
        if sections is None:
            return self.report
        students = self.report.students.with_columns(pl.col("section").fill_null(""))
        return replace(self.report, students=students).for_sections(sections)


class NoList(Exception):
    """The term has no list, and its front page says why."""
