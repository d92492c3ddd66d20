"""Who seems to have joined the class late, so that their earlier blanks are no absences."""

from collections.abc import Mapping

import polars as pl

from forewarn.readers import FileFindings, Reading
from forewarn.term import ANSWERED, EXCUSED, UNMARKED, Term
from forewarn.web.courses.models import Student
from forewarn.web.uploads.models import Contents, Upload
from forewarn.web.uploads.sources import Sources

# So many newcomers with marks from the first week are a group that was uploaded late.
GROUP = 3


def propose(
    kept: Sources, before: Reading, now: Reading, were: Mapping[str, Student], known: Mapping[str, Student]
) -> dict[str, int]:
    """Give each late joiner's id the week of their first mark or, if they have none, next week.

    `were` and `known` give the stored students by their ids in the readings `before` and `now`.
    """
    term, earlier = now.proposed, [part for part in _counting(before) if part.file in kept.current]
    if not (before.proposed.held and (held := term.held)):
        return {}
    had = {were.get(label) for part in earlier for label in part.named} | _enrolled_all_along(kept)
    old = {label for label, student in known.items() if student in had}
    sections = {section for label, section in term.roster.select("student", "section").rows() if label in old}
    strangers = _listed_anew(earlier, before, now) - old
    newcomers = [
        label
        for label, section, week in term.roster.select("student", "section", "joined_week").rows()
        if label in strangers and section in sections | {None} and week is None
    ]
    first = dict(_work(term).group_by("student").agg(pl.col("week").min()).rows()) if newcomers else {}
    weeks = {label: first.get(label, held[-1].week + 1) for label in newcomers}
    late = {label: week for label, week in weeks.items() if week > held[0].week}
    if 2 * len(newcomers) > len(old) or len(newcomers) - len(late) >= max(GROUP, len(late)):
        return {}
    return {label: (known[label].joined_week if label in known else None) or late[label] for label in late}


def _counting(reading: Reading) -> list[FileFindings]:
    return [part for part in reading.files if part.role not in (None, "results") and not part.replaced_by]


def _enrolled_all_along(kept: Sources) -> set[Student]:
    """Give those who were enrolled before the first marks came, or whom a kept upload brought."""
    began = min(file.upload.changed for file in kept.files if file.holds == Contents.QUIZZES)
    students = kept.term.students
    return {*students.filter(added__lte=began), *students.filter(imported__upload__status=Upload.Status.KEPT)}


def _listed_anew(earlier: list[FileFindings], before: Reading, now: Reading) -> set[str]:
    """Give the ids in the class list and gradebooks, where an earlier one shows who was not yet enrolled."""
    roles = {part.role for part in earlier} & {"roster", "gradebook"}
    books = [(part, each) for each in (before, now) for part in _counting(each) if part.role == "gradebook"]
    if not any(_lists_absentees(part, reading.proposed) for part, reading in books):
        roles.discard("gradebook")
    return {label for part in _counting(now) if part.role in roles for label in part.named}


def _lists_absentees(part: FileFindings, term: Term) -> bool:
    """A sheet of one quiz with no blank may hold only those who sat it."""
    if len(part.quizzes) > 1:
        return True
    return not part.named <= set(_work(term).filter(pl.col("quiz").is_in(list(part.quizzes)))["student"])


def _work(term: Term) -> pl.DataFrame:
    is_held = pl.col("quiz").is_in([quiz.name for quiz in term.held])
    return term.answers.filter(is_held, pl.col("status").is_in([ANSWERED, EXCUSED, UNMARKED]))
