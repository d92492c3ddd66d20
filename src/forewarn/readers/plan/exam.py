"""Outcomes from a gradebook's exam, over its versions, parts, sittings and resits."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, FloatArray
from forewarn.readers.cells.marks import NAN, Marks, Status
from forewarn.readers.cells.titles import is_plain_exam, read_title
from forewarn.readers.findings import Log
from forewarn.readers.notices import Notice
from forewarn.readers.patterns import matches
from forewarn.readers.plan.attempts import leading
from forewarn.readers.plan.roles import follows_from
from forewarn.readers.plan.versions import are_exclusive, best_of, overlap
from forewarn.readers.platforms.assessment import Assessment, pooled
from forewarn.readers.questions import Changes
from forewarn.readers.tidy.results import Results

# With marks for fewer of the class than this, the exam is under way and the term has not ended.
HELD = 0.25
# After this many weekly quizzes, an exam with an unclear name is proposed as the final one.
MOST_OF_TERM = 8
# Blanks are in doubt beyond twice the usual absences and this share of the class, or this many students.
SPARE_SHARE, SPARE = 0.1, 3


def find_exam(works: list[Assessment], log: Log, *, has_outcomes: bool) -> list[Assessment]:
    """The columns that are the exam: as the settings name them, by their usual names, or as proposed."""
    config, columns = log.config, list[Assessment]()
    if config.exam is None:
        free = [work for work in works if config.quiz_rule(*work.names).kind is None]
        columns = [work for work in free if work.named.role == "exam" and not _is_midterm(work, works, log)]
        columns = columns or [work for work in works if work.verdict][:1]
    for pattern in config.exam or ():
        named = [work for work in works if matches([pattern], [work.title])]
        named = named or [work for work in works if matches([pattern], work.names)]
        named = named or [work for work in works if work.named.core == read_title(pattern).core]
        columns += [work for work in named if work not in columns]
    if config.exam:
        columns += [work for work in works if work not in columns and _belongs_with(work, columns)]
    if log.finished and not has_outcomes and not columns and config.exam != ():
        return _proposed_exam([work for work in works if len(work.scored)], log)
    return columns


def exam_results(
    columns: list[Assessment], quizzes: list[Assessment], ids: list[str], enrolled: BoolArray, log: Log
) -> Results | None:
    """Each student's mark, once the exam has been held. A student who is blank throughout stayed away."""
    held, size = [work for work in columns if len(work.scored)], len(ids)
    if not held:
        return None
    if waiting := [work for work in columns if work not in held and work.named.part and not work.named.resit]:
        log.note("exam_under_way", number=0, name=waiting[0].title)
        return None
    if not (sittings := _sittings(held, size, log)):
        return None
    first = sittings[0]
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
    if sat < HELD * enrolled.sum() and log.config.exam is None and not log.finished:
        log.note("exam_under_way", number=sat, name=first.title)
        return None
    if len(sittings) > 1 and log.config.sitting is None:
        first.remark("first_sitting")
    first.remark("exam_columns", names=[work.title for work in held])
    said_absent = first.by_student(first.marks.all_are(Status.ABSENT).astype(np.float64), size) == 1
    blank = expected & ~said_absent & (np.isnan(score) | ((score == 0) & (not first.verdict)))
    if not _stayed_away(first, int(blank.sum()), int(expected.sum()), quizzes, log):
        expected, score = expected & ~blank, np.where(blank, NAN, score)
    table = pl.DataFrame({"student": ids, "score": score}, nan_to_null=True)
    table = table.filter(pl.Series(expected | (enrolled & ~np.isnan(score)))).with_columns(
        passed=pl.when(pl.col("score").is_null()).then(False), withdrew=False
    )
    if first.verdict:
        table = table.with_columns(passed=pl.col("score") > 0, score=pl.lit(None, pl.Float64))
    of_course = re.search("(?i)grade|course", first.title) if first.verdict else first.named.role == "total"
    is_total = of_course and read_title(first.title).role != "exam" and "exam" not in first.title.casefold()
    return Results(table, first.file, first.title, first.out_of, "course" if is_total else "exam")


def _is_midterm(work: Assessment, works: list[Assessment], log: Log) -> bool:
    """An "Exam" is a midterm if it has a week, or marks while the term may be running."""
    title = work.named
    if title.final or title.resit:
        return False
    if log.config.quiz_rule(*work.names).week or not log.config.saved_weeks.keys().isdisjoint(work.names):
        return True
    if finals := [other for other in works if other.named.final and other.named.role == "exam"]:
        marks = np.nan_to_num(work.total)
        restated = any(len(f) == len(work) and follows_from(np.nan_to_num(f.total), marks) for f in finals)
        return work.held and not title.part and not restated
    config, quizzes = (
        log.config,
        [each for each in works if each.named.role == "quiz" and each.named.names_work],
    )
    beside = [quiz for quiz in quizzes if quiz.findings is work.findings]
    followed = work.hand_made and any(quiz.position < work.position for quiz in beside[:1])
    followed = followed and any(
        quiz.position > work.position and quiz.named.series == beside[0].named.series for quiz in beside
    )
    held = max((quiz.named.numbers[0] for quiz in quizzes if quiz.held), default=0)
    running = not log.finished and (
        any(not quiz.held for quiz in quizzes[-1:]) or 2 * held < (config.weeks or 0)
    )
    if not work.held or (is_plain_exam(work.title) and not followed and not running):
        return False
    if config.pass_mark is None and not log.finished:
        return True
    final = not followed and (log.finished or (not running and held >= MOST_OF_TERM))
    options: dict[str, Changes] = {
        "the final exam": {"exam": [work.title]},
        "a midterm": {"quiz": {work.title: {"kind": "midterm"}}},
    }
    log.ask(work.file, Notice("final_or_midterm", {"name": work.title}), options, list(options)[not final])
    return not final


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


def _proposed_exam(works: list[Assessment], log: Log) -> list[Assessment]:
    """A past term needs its exam. The last column that is no numbered quiz and no total is proposed."""
    odd = [work for work in reversed(works) if work.named.role != "quiz" or not work.named.numbers]
    likely = [work for work in odd if work.named.role in ("quiz", "exam") and not work.computed][:1]
    options = {work.title: {"exam": (work.title,)} for work in [*likely, *odd, *works[:-4:-1]]}
    if options:
        name = log.config.exam[0] if log.config.exam else None
        notice = Notice("no_such_exam", {"name": name}) if name else Notice("which_exam")
        log.ask(
            works[-1].file,
            notice,
            options,
            likely[0].title if likely else None,
            typed=[("exam",)],
            blocks="outcomes",
        )
    return likely


def _stayed_away(exam: Assessment, blanks: int, size: int, quizzes: list[Assessment], log: Log) -> bool:
    """Far more blanks than the last quizzes had absences may be an exam that is only half marked."""
    if log.config.exam_blanks is not None:
        return log.config.exam_blanks == "stayed away"
    takers = [int(work.marks.answered.any(axis=1).sum()) for work in quizzes if len(work.scored)][-3:]
    absent = max(size - max(takers, default=size), 0)
    if blanks <= 2 * absent + max(SPARE, SPARE_SHARE * size) and blanks <= absent + size / 4 + SPARE:
        return True
    notice = Notice("exam_blanks", {"number": blanks, "name": exam.title, "absent": absent})
    options = {said: {"exam_blanks": said} for said in ("unknown", "stayed away")}
    log.ask(exam.file, notice, options, "unknown", blocks="outcomes")
    return False


def _sittings(columns: list[Assessment], size: int, log: Log) -> list[Assessment]:
    """Versions and parts joined into sittings: the main ones, largest first, and then the resits."""
    families: list[list[Assessment]] = []
    for work in columns:
        alike = (family for family in families if family[0].named.resit == work.named.resit)
        if family := next((f for f in alike if all(_are_versions(work, other) for other in f)), None):
            family.append(work)
        else:
            families.append([work])
    papers = sorted(map(best_of, families), key=lambda paper: -len(paper.scored))
    sittings = []
    for resit in (False, True):
        own = [paper for paper in papers if paper.named.resit == resit]
        together = [paper for paper in own if _sat_both(own[0], paper, size)]
        sittings += _whole(together, size, log) + [paper for paper in own if paper not in together]
    return sittings


def _sat_both(larger: Assessment, other: Assessment, size: int) -> bool:
    """Parts go together however few have marks, and other papers if most who sat one have a mark in both."""
    marked = ~np.isnan(other.by_student(other.total, size)[larger.scored])
    return (larger.named.part and other.named.part) or bool(marked.mean() > 0.6)


def _are_versions(a: Assessment, b: Assessment) -> bool:
    return are_exclusive(a, b) and not (a.named.part and b.named.part and overlap(a, b) > 2)


def _whole(papers: list[Assessment], size: int, log: Log) -> list[Assessment]:
    """Of columns that everyone sat: their total or else their sum, which is sure if they are parts."""
    config = log.config
    if len(papers) < 2:
        return papers
    marks = np.nan_to_num([paper.by_student(paper.total, size) for paper in papers])
    for paper, own in zip(papers, marks, strict=True):
        if follows_from(own, marks.sum(axis=0) - own):
            return [paper]
    names = [paper.title for paper in papers]
    wholes = [paper for paper in papers if not read_title(paper.origins[0].title).part]
    if wholes and config.sitting:
        return wholes
    if wholes and len(config.exam or ()) < len(papers) and not papers[0].named.resit:
        options = {"the sum": {"exam": tuple(names)}} | {name: {"exam": (name,)} for name in names}
        # Only a name that the others add to, as "Final" beside "Final (curved)", is safe to propose.
        base = [paper for paper in wholes if all(name.startswith(paper.title) for name in names)][:1]
        notice = Notice("exam_parts", {"names": names})
        log.ask(papers[0].file, notice, options, base[0].title if base else None, blocks="outcomes")
        return base
    rows = pooled(papers)
    rows = rows.take(leading(rows, ~rows.pending, np.isnan(rows.total)))
    summed = Marks.empty(len(rows), 1, Status.ANSWERED)
    summed.score[:, 0], summed.maximum[:] = marks.sum(axis=0)[rows.student], sum(p.out_of for p in papers)
    # One part with far fewer marks than another is not fully marked, and a sum without it says nothing.
    lacking = np.isnan([paper.by_student(paper.total, size)[rows.student] for paper in papers])
    uneven = (
        np.ptp(lacking.sum(axis=1)) > max(SPARE, SPARE_SHARE * len(rows))
        and config.exam_blanks != "stayed away"
    )
    summed = summed.set(
        np.asarray(lacking.any(axis=0) if uneven else lacking.all(axis=0))[:, None], Status.BLANK
    )
    summed = summed.set(rows.pending[:, None], Status.UNMARKED)
    rows.remark("parts_added", names=names)
    title = " + ".join(names)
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
