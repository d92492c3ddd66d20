"""A quiz counts once, however many files it is in."""

import re
from dataclasses import replace

import numpy as np

from forewarn.arrays import BoolArray, IntArray
from forewarn.readers.cells.marks import Marks, Status
from forewarn.readers.downloads.attempts import leading
from forewarn.readers.findings import FileFindings, LeftOut
from forewarn.readers.platforms.assessment import Assessment, pooled
from forewarn.readers.platforms.export import WHOLE
from forewarn.readers.tables.headings import squash


def without_old_gradebooks(works: list[Assessment], size: int) -> list[Assessment]:
    """Drop each gradebook of which a newer download has the columns, most students and most marks."""
    books: dict[FileFindings, list[Assessment]] = {}
    for work in works:
        if work.is_column:
            books.setdefault(work.origins[0].findings, []).append(work)

    def age(findings: FileFindings) -> tuple[object, ...]:
        columns = [work for work in books[findings] if work.named.role != "total"]
        stamp = re.search(r"20\d\d-?[01]\d-?[0-3]\d.*", findings.file)
        marked = [int(work.marks.answered.sum()) for work in columns if len(work.scored)]
        return (
            len(marked),
            re.sub(r"\D", "", stamp[0]) if stamp else "",
            sum(marked),
            list(books).index(findings),
        )

    current: list[FileFindings] = []
    for old in sorted(books, key=age, reverse=True) if len(books) > 1 else ():
        newer = next((new for new in current if _supersedes(books[new], books[old], size)), None)
        if newer is None:
            current.append(old)
        else:
            _replace(old, newer)
    return [work for work in works if work.origins[0].findings.replaced_by is None]


def pool_files(works: list[Assessment], size: int) -> list[Assessment]:
    """Join the downloads of one quiz: the same one made twice, or one for each section."""
    place = {work: at for at, work in enumerate(works)}
    quizzes: list[Assessment] = []
    for work in sorted(works, key=lambda work: (*_freshness(work), place[work]), reverse=True):
        for at, quiz in enumerate(quizzes):
            if (joined := _joined(quiz, work, size)) is not None:
                quizzes[at], place[joined] = joined, min(place[quiz], place[work])
                break
        else:
            quizzes.append(work)
    return sorted(quizzes, key=place.__getitem__)


def without_twins(
    works: list[Assessment], tried: dict[FileFindings, Assessment], size: int
) -> list[Assessment]:
    """Of a report and the gradebook's column for it, keep the report, which has each question."""
    kept = list(works)
    for report in (work for work in works if not work.is_column):
        attempts = tried.get(report.origins[0].findings, report)
        best: dict[str, tuple[Assessment, tuple[bool, bool]]] = {}
        for column in (w for w in kept if w.is_column and w.named.role == report.named.role):
            likeness = _same_marks(attempts, column, size), _same_name(report, column)
            if likeness > best.get(column.file, (None, (False, False)))[1]:
                best[column.file] = column, likeness
        for column, _ in best.values():
            if 2 * len(report.scored) < len(column.scored):
                report.leave_out(f"the same quiz is in {column.file}, with far more students")
                kept.remove(report)
                break
            column.leave_out(f"the same quiz is in {report.file}")
            # Under the gradebook's name it stays in one series with the columns that have no report.
            title = column.title if column.named.numbers else report.title
            at = kept.index(report)
            kept[at] = report = replace(_completed(report, column, size), title=title)
            kept.remove(column)
    return kept


def _supersedes(new: list[Assessment], old: list[Assessment], size: int) -> bool:
    columns = {work.title: work for work in new}
    held = [work for work in old if work.named.role != "total" and len(work.scored)]
    if not held or any(work.title not in columns for work in held):
        return False
    stayed = _has(new[0].student, size)[old[0].student].mean()
    return bool(stayed >= 0.75 and np.mean([_agreement(columns[w.title], w, size) for w in held]) >= 0.6)


def _agreement(one: Assessment, other: Assessment, size: int) -> float:
    """Of the students with marks in both, the share who have the same total in some attempt."""
    theirs = other.by_student(other.total, size)[one.student]
    both = ~np.isnan(theirs) & ~np.isnan(one.total)
    same = both & (np.abs(theirs - one.total) < 0.03)
    return float(_has(one.student[same], size).sum() / max(_has(one.student[both], size).sum(), 1))


def _has(students: IntArray, size: int) -> BoolArray:
    return np.bincount(students, minlength=size) > 0


def _freshness(work: Assessment) -> tuple[object, ...]:
    latest = int(np.nan_to_num(work.time).max(initial=0) * 1440 + 1e-3)
    marked = int(work.marks.answered.sum())
    return work.keys != [WHOLE], latest, marked


def _attempt_keys(work: Assessment, timed: bool) -> IntArray:
    minute = (np.nan_to_num(work.time) * 1440 + 1e-3).astype(np.int64) if timed else 0
    return work.student.astype(np.int64) * 2**32 + minute


def _joined(quiz: Assessment, work: Assessment, size: int) -> Assessment | None:
    """The two as one, if `work` is an older download of `quiz` or another section's."""
    source, a, b = work.origins[0].findings, quiz.named, work.named
    if quiz.is_column != work.is_column or any(origin.findings is source for origin in quiz.origins):
        return None
    gap = abs(quiz.date - work.date)
    timed = not np.isnan(gap) and not work.is_column
    same_title = squash(quiz.title) == squash(work.title)
    in_series = bool(a.numbers) and (a.series, a.role) == (b.series, b.role)
    same_name = same_title or (
        not work.is_column and a.role == b.role and a.resit == b.resit and a.core == b.core
    )
    same_name |= not work.is_column and in_series and a.numbers == b.numbers
    if not same_name and (work.is_column or gap > 5 or (not timed and in_series)):
        return None
    shared = _has(quiz.student[quiz.attempts.finished], size)[work.student[work.attempts.finished]]
    if shared.sum() <= 0.1 * len(shared):
        alike = timed and quiz.keys == work.keys and a.role == b.role and not in_series
        alike = alike and (quiz.out_of == work.out_of or np.isnan(quiz.out_of + work.out_of))
        return pooled([quiz, work]) if same_name or alike else None
    repeated = np.isin(_attempt_keys(work, timed), _attempt_keys(quiz, timed))
    agreed = _agreement(quiz, work, size)
    if work.is_column:
        again = agreed >= 0.6
    elif same_title and a.numbers and not timed:
        again = quiz.keys == work.keys or agreed >= 0.6
    elif timed:
        again = repeated.mean() >= 0.5 and (same_name or agreed >= 0.7)
    else:
        again = agreed >= 0.95 and quiz.keys == work.keys and len(set(work.total[work.total > 0])) > 2
    if not again:
        return None
    if repeated.all() or (quiz.keys == [WHOLE]) != (work.keys == [WHOLE]):
        work.leave_out(f"the same quiz is in {quiz.file}")
        if not work.is_column and source.kind != "hand-made sheet":
            source.replaced_by = quiz.origins[0].findings.file
        return quiz
    return pooled(
        [quiz, work.take(~repeated) if work.is_column else work.without(repeated, f"also in {quiz.file}")]
    )


def _replace(old: FileFindings, new: FileFindings) -> None:
    old.replaced_by = new.file
    old.left_out = [LeftOut("file", f"{new.name} is a newer download of it")]


def _same_name(report: Assessment, column: Assessment) -> bool:
    def core(title: str) -> str:
        return re.sub(r"(?<!\d)0+(?=\d)", "", squash(title))

    a, b = report.named, column.named
    names = {core(name) for name in column.names} - {""}
    if any(
        core(report.title) in (name, name + "quiz") or name == core(report.title) + "quiz" for name in names
    ):
        return True
    if a.numbers != b.numbers or not a.numbers:
        return False
    ends = any(core(report.title).endswith(name) and not name[0].isdigit() for name in names)
    return ends or a.series == b.series


def _same_marks(report: Assessment, column: Assessment, size: int) -> bool:
    """Whether the column holds, for nearly everyone, the total of one of their attempts."""
    a, b = report.named.numbers, column.named.numbers
    marks = column.by_student(column.total, size)[report.student]
    varied = len(set(marks[marks > 0][:200].tolist()))
    if (a and b and a[0] != b[0]) or varied < (2 if a and b else 4):
        return False
    scales = {1.0, column.out_of / report.out_of if report.out_of > 0 else 1.0}
    if np.isnan(column.out_of) and np.nanmax(report.total, initial=0) > 0:
        scales.add(float(np.nanmax(marks) / np.nanmax(report.total)))
    rescaled = (
        replace(report, marks=replace(report.marks, score=report.marks.score * s)) for s in scales if s > 0
    )
    return any(_agreement(each, column, size) >= 0.85 for each in rescaled)


def _completed(report: Assessment, column: Assessment, size: int) -> Assessment:
    """The report, with what only the gradebook knows: who was excused, or did the work some other way."""
    state = column.marks.state[:, 0]
    said = (column.total > 0) | np.isin(state, (Status.EXCUSED, Status.UNMARKED, Status.NOT_ASKED))
    lacking = said & ~_has(report.student[report.attempts.finished], size)[column.student]
    if not lacking.any():
        return report
    others = column.take(lacking)
    marks = Marks.empty(len(others), len(report.keys), Status.UNMARKED)
    marks.state[:] = np.where(others.marks.answered, Status.UNMARKED, others.marks.state)
    both = pooled([report, replace(others, keys=report.keys, marks=marks)])
    return both.take(leading(both, ~both.attempts.finished))
