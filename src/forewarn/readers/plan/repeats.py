"""A quiz counts once, however many files it is in."""

import math
import re
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

import numpy as np

from forewarn.arrays import IntArray
from forewarn.readers.cells.marks import Marks, Status
from forewarn.readers.findings import FileFindings, Log
from forewarn.readers.notices import Notice
from forewarn.readers.plan.attempts import leading
from forewarn.readers.plan.downloads import (
    MARKS_KEPT,
    Download,
    agreement,
    among,
    confirm_order,
    mark_replaced,
)
from forewarn.readers.platforms.assessment import Assessment, Origin, pooled
from forewarn.readers.platforms.export import WHOLE
from forewarn.readers.tables.headings import squash

# In days: how far a download's local times can be ahead of a pull's, which are in UTC.
TIME_ZONES = 14 / 24


def pool_files(works: list[Assessment], downloads: list[Download], log: Log) -> list[Assessment]:
    """Join the downloads of one quiz: the same one made twice, or one for each section.

    `downloads` come newest first. The quizzes keep the order of `works`.
    """
    home = {export.findings: download for download in downloads for export in download.exports}
    works = _without_pulled_twice(works, home)
    age, place = (
        {download: at for at, download in enumerate(downloads)},
        {w: at for at, w in enumerate(works)},
    )
    # A report may be the same under another name. A column is known by its title.
    alike: dict[object, list[Assessment]] = defaultdict(list)
    for work in sorted(works, key=lambda work: (work.keys == [WHOLE], age[home[work.findings]])):
        quizzes = alike[squash(work.title) if work.is_column else None]
        for at, quiz in enumerate(quizzes):
            if (joined := _joined(quiz, work, home, log)) is not None:
                quizzes[at], place[joined] = joined, min(place[quiz], place[work])
                break
        else:
            quizzes.append(work)
    return sorted((quiz for quizzes in alike.values() for quiz in quizzes), key=place.__getitem__)


def without_repeated_columns(
    works: list[Assessment], tried: dict[Origin, Assessment], size: int, log: Log
) -> list[Assessment]:
    """Of a report and the gradebook's column for it, keep the report, which has each question.

    `tried` has each report with all its attempts, of which the gradebook may show any.
    """
    kept, columns = {work: work for work in works}, [work for work in works if work.is_column]
    for read in (work for work in works if not work.is_column):
        # A pull gives each piece of work once.
        others = [work for work in columns if work in kept and work.findings is not read.findings]
        for column in _columns_of(read, tried.get(read.origins[0], read), others, size, log):
            report = kept[read]
            if 2 * len(report.scored) < len(column.scored):
                report.leave_out("same_quiz", other=column.file)
                del kept[read]
                break
            column.leave_out("same_quiz", other=report.file)
            # Under the gradebook's name it stays in one series with the columns that have no report.
            title = column.title if column.named.numbers else report.title
            kept[read] = replace(_completed(report, column, size), title=title)
            del kept[column]
    return list(kept.values())


def _without_pulled_twice(works: list[Assessment], home: dict[FileFindings, Download]) -> list[Assessment]:
    """Of work that was both pulled and downloaded, keep the pull, unless the download is plainly newer.

    A column that has to stay beside a report is left for `without_repeated_columns` to join.
    """
    kept = list(works)
    downloaded = [work for work in works if not work.hand_made and not home[work.findings].is_pulled]
    for pulled in (work for work in works if home[work.findings].is_pulled):
        for other in downloaded:
            if other.outside_id == pulled.outside_id or squash(pulled.title) in map(squash, other.names):
                is_newer = (home[other.findings].date or 0) > (home[pulled.findings].date or 0) + TIME_ZONES
                older, newer = (pulled, other) if is_newer or other.held > pulled.held else (other, pulled)
                if older in kept and older.is_column >= newer.is_column:
                    older.leave_out("same_quiz", other=newer.file)
                    kept.remove(older)
    return kept


def _attempt_keys(work: Assessment, timed: bool) -> IntArray:
    minute = (np.nan_to_num(work.time) * 1440 + 1e-3).astype(np.int64) if timed else 0
    return work.student.astype(np.int64) * 2**32 + minute


def _joined(
    quiz: Assessment, work: Assessment, home: dict[FileFindings, Download], log: Log
) -> Assessment | None:
    """The two as one, if `work` is an older download of `quiz` or another section's."""
    gap, same_title = abs(quiz.date - work.date), squash(quiz.title) == squash(work.title)
    timed, size = not math.isnan(gap) and not work.is_column, home[work.findings].size
    if not same_title and not (timed and gap < 7) and not _is_copy(quiz, work):
        return None
    if any(origin.findings is work.findings for origin in quiz.origins):
        return None
    shared = among(quiz.student[quiz.attempts.finished], size)[work.student[work.attempts.finished]]
    if shared.sum() <= 0.1 * len(shared):
        return pooled([quiz, work]) if same_title else None
    repeated = np.isin(_attempt_keys(work, timed), _attempt_keys(quiz, timed))
    # Attempts that the same students began in the same minute are the same attempts.
    if timed and repeated.mean() < 0.5:
        return None
    agreed, marked = agreement(quiz, work, size)
    alike = same_title if timed else not work.is_column and quiz.keys == work.keys
    if not alike and agreed < MARKS_KEPT * marked:
        return None
    only_total = (quiz.keys == [WHOLE]) != (work.keys == [WHOLE])
    if not only_total and (agreed < marked or quiz.pending.sum() != work.pending.sum()):
        confirm_order(home[quiz.findings], home[work.findings], log)
    if not repeated.all() and not only_total:
        older = work.take(~repeated) if work.is_column else work.without(repeated, "also_in", other=quiz.file)
        return pooled([quiz, older])
    work.leave_out("same_quiz", other=quiz.file)
    if len(home[work.findings].works) == 1 and not only_total:
        mark_replaced(work.findings, quiz.findings.file)
    return quiz


def _is_copy(one: Assessment, other: Assessment) -> bool:
    """Whether two reports without dates hold exactly the same varied marks, whatever their names."""
    same = one.points == other.points and one.keys == other.keys
    same = same and np.array_equal(one.student, other.student)
    same = same and np.array_equal(one.marks.score, other.marks.score, equal_nan=True)
    return same and len(np.unique(one.total[one.total > 0])) > 2


def _columns_of(
    report: Assessment, attempts: Assessment, columns: list[Assessment], size: int, log: Log
) -> list[Assessment]:
    """The column of each gradebook that is this report's quiz. Like marks under another name are asked."""
    rule, found = log.config.quiz_rule(*report.names), []
    by_file: dict[str, list[Assessment]] = defaultdict(list)
    for column in columns:
        if column.named.role == report.named.role and column.title not in rule.beside:
            by_file[column.file].append(column)
    for some in by_file.values():
        named = [each for each in some if _same_name(report, each) or set(rule.same_as) & set(each.names)]
        alike = next((each for each in named or some if _same_marks(attempts, each, size)), None)
        found += named[:1] if alike is None else [alike]
        if alike is not None and not named:
            key = log.config.quiz_key(*report.names) or report.title
            same, beside = ({"quiz": {key: {how: [alike.title]}}} for how in ("same_as", "beside"))
            notice = Notice("same_work", {"name": report.title, "other": alike.title})
            log.ask(report.file, notice, {"yes": same, "no": beside}, "yes")
    return found


def _same_name(report: Assessment, column: Assessment) -> bool:
    a, b = report.named, column.named
    if (core := _core(report.title)) and core in map(_core, column.names):
        return True
    same_place = (a.numbers, a.series, a.word) == (b.numbers, b.series, b.word)
    return bool(a.numbers) and same_place and not a.names_week


@lru_cache(maxsize=16_384)
def _core(title: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", squash(title)).removesuffix("quiz")


def _same_marks(report: Assessment, column: Assessment, size: int) -> bool:
    """Whether the column holds, for nearly everyone, the total of one of their attempts."""
    a, b = report.named.numbers, column.named.numbers
    if a and b and a[0] != b[0]:
        return False
    marks = column.by_student(column.total, size)[report.student]
    if len(set(marks[marks > 0][:200].tolist())) < (2 if a and b else 4) or not len(report.scored):
        return False
    tops = column.out_of / report.out_of, np.nanmax(marks) / np.nanmax(report.total)
    for scale in {1.0, *(float(top) for top in tops if top > 0)}:
        agreed, marked = agreement(report, column, size, scale)
        if agreed >= 0.85 * marked > 0:
            return True
    return False


def _completed(report: Assessment, column: Assessment, size: int) -> Assessment:
    """The report, with what only the gradebook knows: who was excused, or did the work some other way."""
    state = column.marks.state[:, 0]
    said = (column.total > 0) | np.isin(state, (Status.EXCUSED, Status.UNMARKED, Status.NOT_ASKED))
    others = column.take(said & ~among(report.student[report.attempts.finished], size)[column.student])
    marks = Marks.empty(len(others), len(report.keys), Status.UNMARKED)
    marks.state[:] = np.where(others.marks.answered, Status.UNMARKED, others.marks.state)
    both = pooled([report, replace(others, keys=report.keys, marks=marks)])
    both = replace(
        both, outside_id=report.outside_id or column.outside_id, former=column.former or report.former
    )
    return both.take(leading(both, ~both.attempts.finished))
