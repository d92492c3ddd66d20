"""Outcomes from a gradebook's exam, over its versions, parts, sittings and resits."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, FloatArray
from forewarn.readers.cells.marks import NAN, Marks, Status
from forewarn.readers.cells.titles import read_title
from forewarn.readers.config import matches
from forewarn.readers.downloads.attempts import leading
from forewarn.readers.downloads.totals import follows_from
from forewarn.readers.downloads.versions import are_exclusive, best_of, overlap
from forewarn.readers.findings import Log
from forewarn.readers.platforms.assessment import Assessment, pooled
from forewarn.readers.tidy.outcomes import Results, pass_mark_for
from forewarn.words import listing

# With marks for fewer of the class than this, the exam is under way and the term has not ended.
HELD = 0.25


@dataclass(frozen=True, eq=False)
class Exam:
    """The columns that are the exam, and the other work, among which it may be hiding."""

    columns: list[Assessment]
    others: list[Assessment]

    def results(self, ids: list[str], enrolled: BoolArray, log: Log) -> Results | None:
        held = [work for work in self.columns if len(work.scored)]
        if not held:
            if not self.columns and log.config.exam != ():
                others = [work for work in self.others if len(work.scored) and not work.computed]
                self._ask_which(others, log, noted=log.config.exam is not None)
            return None
        if log.config.exam is None and any(work.named.final for work in self.columns):
            held = [work for work in held if work.named.final or work.named.resit]
        sittings = _sittings(held, len(ids), log)
        main = [sitting for sitting in sittings if not sitting.named.resit]
        if log.config.sitting is None and len(main) > 1 and _sat_both(*main[:2]):
            self._ask_which(held, log, noted=True)
            return None
        if not sittings:
            return None
        first, size = sittings[0], len(ids)
        scale = [
            first.out_of / sitting.out_of if sitting.out_of > 0 < first.out_of else 1 for sitting in sittings
        ]
        marks = np.array([s.by_student(s.total * by, size) for s, by in zip(sittings, scale, strict=True)])
        score = _counted(marks, log)
        expected = enrolled & (~np.isnan(first.by_student(np.ones(len(first)), size)) | (not first.is_column))
        for sitting in sittings:
            pending = sitting.pending & (np.isnan(score[sitting.student]) | (len(sitting.keys) > 1))
            expected[sitting.student[pending]], score[sitting.student[pending]] = False, NAN
        sat = int((np.nan_to_num(score) > 0).sum())
        if sat < HELD * enrolled.sum() and log.config.exam is None:
            log.notes.append(
                f'Only {sat:,} have a mark in "{first.title}", so the term counts as unfinished.'
            )
            self._ask_which(held, log, noted=False)
            return None
        if len(sittings) > 1 and log.config.sitting is None:
            wording = "the exam has several sittings, and each student's first was taken. Which should count?"
            log.ask(first.file, wording, ("sitting",), "first", candidates=("first", "best", "last"))
        table = pl.DataFrame({"student": ids, "score": score}, nan_to_null=True)
        table = table.filter(pl.Series(expected | (enrolled & ~np.isnan(score)))).with_columns(
            passed=pl.when(pl.col("score").is_null()).then(False), withdrew=False
        )
        names = listing([f'"{work.title}"' for work in held], 4)
        first.remark(f"The exam was taken to be {names}.")
        if first.verdict:
            table = table.with_columns(passed=pl.col("score") > 0, score=pl.lit(None, pl.Float64))
        what = f'The marks in "{first.title}"'
        pass_mark = pass_mark_for(table, first.file, what, log, maximum=first.out_of, blocks=False)
        if pass_mark is None and not first.verdict:
            return None
        of_course = (
            re.search("(?i)grade|course", first.title) if first.verdict else first.named.role == "total"
        )
        is_total = (
            of_course and read_title(first.title).role != "exam" and "exam" not in first.title.casefold()
        )
        return Results(table, first.file, pass_mark, "course" if is_total else "exam")

    def _ask_which(self, works: list[Assessment], log: Log, *, noted: bool) -> None:
        unnumbered = [w for w in works if w.named.role != "quiz" or not w.named.numbers]
        likely = sorted(unnumbered or works[:-4:-1], key=lambda work: work.named.role in ("total", "extra"))
        likely = [work for work in likely if noted or not re.search(r"(?i)\bmid-? ?term", work.title)]
        if not likely or not any(work.is_column or noted for work in works):
            return
        repeated = len({work.title for work in likely}) < len(likely)
        names = tuple((repeated and work.origins[0].heading) or work.title for work in likely)
        wording = "which column is the final exam? It is needed once the term serves as a past term."
        if log.config.exam and not self.columns:
            wording = f'no column is called "{log.config.exam[0]}", so {wording}'
        log.ask(
            likely[0].file, wording, ("exam",), names[0], candidates=names, blocks_outcomes=True, noted=noted
        )


def find_exam(works: list[Assessment], log: Log) -> Exam:
    """Set the exam apart: as the settings name it, or by its usual names."""
    config = log.config
    if config.exam is None:
        columns = [work for work in works if work.named.role == "exam" and not _is_midterm(work, log)]
        columns = columns or [work for work in works if work.verdict][:1]
    else:
        columns = []
        for pattern in config.exam:
            named = [work for work in works if matches([pattern], [work.title])]
            named = named or [work for work in works if matches([pattern], work.names)]
            columns += [work for work in named if work not in columns]
        named = columns or [w for w in works if w.named.core in [read_title(p).core for p in config.exam]]
        columns = named + [work for work in works if work not in named and _belongs_with(work, named)]
    return Exam(columns, [work for work in works if work not in columns])


def _belongs_with(work: Assessment, exam: list[Assessment]) -> bool:
    """Whether a column is a resit of the named exam, or another version of it."""
    title = work.named
    if not exam or any(other.named.role == "total" for other in exam):
        return False
    if title.role == "exam" and title.resit:
        return True
    first = exam[0].named
    alike = (title.role, title.numbers[:1]) == (first.role, first.numbers[:1])
    alike = alike and (title.role == "exam" or title.core[:4] == first.core[:4])
    return alike and all(are_exclusive(work, other) for other in exam)


def _is_midterm(work: Assessment, log: Log) -> bool:
    """An "Exam" that was given a week is a midterm. A "Final exam" never is."""
    return not work.named.final and log.config.quiz_rule(*work.names).week is not None


def _sittings(columns: list[Assessment], size: int, log: Log) -> list[Assessment]:
    """Versions and parts joined into sittings: the main ones, largest first, and then the resits."""
    families: list[list[Assessment]] = []
    for work in columns:
        for family in families:
            if family[0].named.resit == work.named.resit and all(
                are_exclusive(work, other) for other in family
            ):
                family.append(work)
                break
        else:
            families.append([work])
    papers = sorted(map(best_of, families), key=lambda paper: -len(paper.scored))
    sittings = []
    for resit in (False, True):
        own = [paper for paper in papers if paper.named.resit == resit]
        together = [paper for paper in own if _sat_both(own[0], paper)]
        sittings += _whole(together, size, log) + [paper for paper in own if paper not in together]
    return sittings


def _sat_both(larger: Assessment, other: Assessment) -> bool:
    return overlap(larger, other) > 0.6 * len(larger.scored)


def _whole(papers: list[Assessment], size: int, log: Log) -> list[Assessment]:
    """Of columns that everyone sat: their total, or their sum if they are parts, or else all of them."""
    if len(papers) < 2:
        return papers
    marks = np.nan_to_num([paper.by_student(paper.total, size) for paper in papers])
    for paper, own in zip(papers, marks, strict=True):
        if follows_from(own, marks.sum(axis=0) - own):
            return [paper]
    wholes = [paper for paper in papers if not read_title(paper.origins[0].title).part]
    if wholes and (log.config.exam is None or log.config.sitting or len(log.config.exam) < len(wholes)):
        return wholes
    rows = pooled(papers)
    rows = rows.take(leading(rows, ~rows.pending, np.isnan(rows.total)))
    summed = Marks.empty(len(rows), 1, Status.ANSWERED)
    summed.score[:, 0], summed.maximum[:] = marks.sum(axis=0)[rows.student], sum(p.out_of for p in papers)
    summed = summed.set(np.isnan(rows.total)[:, None], Status.BLANK)
    summed = summed.set(rows.pending[:, None], Status.UNMARKED)
    title = " + ".join(paper.title for paper in papers)
    rows.remark(f'The parts of the exam were added up: "{title}".')
    return [replace(rows, title=title, items=[title], keys=[title], marks=summed)]


def _counted(marks: FloatArray, log: Log) -> FloatArray:
    """Each student's mark, from a row of marks per sitting."""
    best: FloatArray = np.fmax.reduce(marks)
    if log.config.sitting == "best":
        return best
    if log.config.sitting == "last":
        # A 0 in a later sitting is a stray one.
        marks = np.where((marks == 0) & (best > 0), NAN, marks)[::-1]
    return np.take_along_axis(marks, np.isnan(marks).argmin(axis=0, keepdims=True), axis=0).ravel()
