"""Everything that a report shows, worked out once, and the copies that hold less."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from forewarn.errors import ForewarnError
from forewarn.report.reteach import Reteach, reteach
from forewarn.report.students import (
    PastTrend,
    PlacementFacts,
    QuizFacts,
    placement_facts,
    quiz_facts,
    student_rows,
    with_trends,
)
from forewarn.report.trust import Trust, trust
from forewarn.risk import Forecast
from forewarn.risk.no_shows import unlisted
from forewarn.risk.outlook import outlook
from forewarn.term import OUTCOME_NAMES
from forewarn.words import count, listing, natural_key


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """A week's report as plain data, which can be pickled. It holds no past student's id.

    week_before: the week that `change` and `was_flagged` look back to, if there is one.
    outcome: what the risk is of failing, such as "the final exam".
    drift: the forecast's, for the ranges. split_learned: whether past terms show who did not sit the exam.
    students: the forecast's table, with the columns of `student_rows` and `with_trends`.
    weeks: those of the trends. past: what each student's `similar` points into.
    reading_notes: what the readers said of this term's files. These can name students.
    sections: those that a tutor's copy is limited to, or None for the whole class. Anonymised, it
        only says how many.
    """

    term: str
    week: int
    week_before: int | None
    outcome: str
    rule: str
    drift: float
    split_learned: bool
    simulated: bool
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    reading_notes: tuple[str, ...]
    students: pl.DataFrame
    quizzes: tuple[QuizFacts, ...]
    placement: tuple[PlacementFacts, ...]
    weeks: tuple[int, ...]
    past: tuple[PastTrend, ...]
    shows_past: bool
    reteach: Reteach
    trust: Trust
    sections: tuple[str, ...] | None = None
    anonymous: bool = False

    @property
    def summary(self) -> str:
        """What the list should hold and miss, among these students."""
        listed = int(self.students["flagged"].sum())
        return (
            f"{f'{listed:,}' if listed else 'None'} of {count(self.students.height, 'student')} "
            f"{'are' if listed > 1 else 'is'} on the list. {outlook(self.students, self.drift, self.outcome)}"
        )

    def for_sections(self, sections: Iterable[str]) -> "Report":
        """A tutor's copy. What to reteach and how far to trust the list stay those of the whole class."""
        names = tuple(sorted(set(sections), key=natural_key))
        students = self.students.filter(pl.col("section").is_in(names))
        return replace(self._with(students), sections=names, reading_notes=())

    def anonymised(self) -> "Report":
        """A copy with no id, name, email or section, in an order that owes nothing to the ids."""
        order = [
            "risk",
            "flagged",
            "marks",
            "states",
            "reason",
            "change",
            "was_flagged",
            "trend",
            "similar",
            "placement",
            "version_marks",
            "not_sitting",
        ]
        students = self.students.sort(order, descending=True).with_columns(
            *(
                pl.lit(None, pl.String).alias(name)
                for name in ("name", "first_name", "last_name", "email", "section")
            ),
            student=pl.format("Anonymous {}", pl.int_range(1, pl.len() + 1)),
        )
        sections = None if self.sections is None else (count(len(self.sections), "section"),)
        copy = replace(self, students=students, sections=sections, reteach=self.reteach.anonymised())
        return replace(copy, reading_notes=(), anonymous=True)

    def for_student(self, student: str) -> "Report":
        """A copy with one student's row."""
        return replace(self._with(self.students.slice(self._place(student), 1)), reading_notes=())

    def row_of(self, student: str) -> dict[str, Any]:
        return self.students.row(self._place(student), named=True)

    def _place(self, student: str) -> int:
        if (place := self.students["student"].index_of(student)) is None:
            raise ForewarnError(
                f"{student} is not in the report for week {self.week}.\nUse an id from its list."
            )
        return place

    def _with(self, students: pl.DataFrame) -> "Report":
        """These students, and only the past trends that they point to."""
        used = students["similar"].explode().drop_nulls().unique().sort()
        renumbered = pl.element().replace_strict(used, pl.int_range(len(used), eager=True, dtype=pl.Int32))
        if len(used):
            students = students.with_columns(pl.col("similar").list.eval(renumbered))
        return replace(self, students=students, past=tuple(self.past[place] for place in used))

    def __repr__(self) -> str:
        return f"<Report of {self.term}, week {self.week}: {count(self.students.height, 'student')}>"


def build_report(
    forecast: Forecast, progress: Callable[[str], None] = lambda _step: None, *, tested: bool = True
) -> Report:
    """Do all of a report's slow work: the similar students, the questions, the backtest and the figures.

    `tested=False` leaves `trust` blank, for a caller who shows the list first and adds that later.
    """
    progress("Finding similar past students")
    students, weeks, past = with_trends(student_rows(forecast), forecast)
    progress("Judging the questions")
    hardest = reteach(forecast.cohort)
    progress("Testing the forecast on the past terms")
    record = trust(forecast) if tested else Trust("untested", "")
    terms = (forecast.term, *(cohort.term for cohort in forecast.past_cohorts))
    about_files = [note for term in terms for note in term.notes]
    earlier = [week for week in weeks if week < forecast.week]
    report = Report(
        term=forecast.term.name,
        week=forecast.week,
        week_before=max(earlier) if students["change"].is_not_null().any() else None,
        outcome=OUTCOME_NAMES[forecast.outcome],
        rule=str(forecast.rule),
        drift=forecast.drift,
        split_learned=any(
            np.isfinite(cohort.marks).any() and cohort.derived(unlisted) is None
            for cohort in forecast.past_cohorts
        ),
        simulated=forecast.term.settings.simulated,
        # A warning's later lines hold commands and paths, which mean nothing to a page's readers.
        warnings=tuple(warning.partition("\n")[0] for warning in forecast.warnings),
        notes=tuple(note for note in forecast.notes if not any(text in note for text in about_files)),
        reading_notes=forecast.term.notes,
        students=students,
        quizzes=quiz_facts(forecast.cohort),
        placement=placement_facts(forecast.cohort),
        weeks=weeks,
        past=past,
        shows_past=bool(past),
        reteach=hardest,
        trust=record,
    )
    return report._with(students)


def find_sections(forecast: Forecast, asked: str | Iterable[str]) -> list[str]:
    """The sections as the roster spells them, from names in any letter case."""
    known = sorted(forecast.table["section"].drop_nulls().unique(), key=natural_key)
    found = []
    for name in [asked] if isinstance(asked, str) else asked:
        alike = [section for section in known if section.casefold() == name.strip().casefold()]
        if name not in known and len(alike) != 1:
            remedy = (
                f"Its sections are {listing(known, 25)}."
                if known
                else "Add a `section` column to its class list, or leave the section out."
            )
            raise ForewarnError(f"{forecast.term.name} has no section called {name!r}.\n{remedy}")
        found.append(name if name in known else alike[0])
    return found
