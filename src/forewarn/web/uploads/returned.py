"""Gradebook columns that hold the term's own check tests, whose marks were sent or imported there."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from statistics import correlation

import polars as pl

from forewarn.readers import ColumnPlan, Reading
from forewarn.term import ANSWERED
from forewarn.web.checks.attendance import Attendance
from forewarn.web.checks.marks import marks
from forewarn.web.checks.results import begun
from forewarn.web.courses.models import CourseTerm
from forewarn.web.uploads import students
from forewarn.web.uploads.replacing import unnumbered

# Moodle surrounds a name with words in the site's language: "Externes Tool: Check 5 (Punkte)".
_IN_MOODLE = re.compile(r"[^:\d]+: (.+?)(?: \(\w+\))?")
# A copy falls short of 1 if marks were corrected after it was made.
_LEAST_AGREEMENT = 0.8


def columns(term: CourseTerm, reading: Reading, decided: Container[str]) -> list[ColumnPlan]:
    """Give the columns that have the name and the marks of a check test, and are not `decided` already."""
    new = {
        column.quiz: column
        for part in reading.files
        for column in part.columns
        if column.quiz and column.role in ("quiz", "midterm") and column.quiz not in decided
    }
    namesakes = [(quiz, test) for test in begun(term) for quiz in new if test.name in names(quiz)]
    if not namesakes:
        return []
    matched = zip(
        reading.proposed.roster["student"], students.match(term, students.entries(reading)), strict=True
    )
    known = {label: student for label, student in matched if student}
    attendance, found = Attendance(begun(term)), {}
    held = {quiz.name for quiz in reading.proposed.held}
    answered = reading.proposed.answers.filter(status=ANSWERED)
    for quiz, test in namesakes:
        own = marks(attendance, test, known.values())
        shares = {label: own[each.pk].share for label, each in known.items() if own[each.pk].scores}
        # Of two columns with one title, the first gives its quiz the title with no number.
        name = quiz if quiz in held else unnumbered(quiz)
        totals = answered.filter(pl.col("quiz") == name).group_by("student").agg(pl.sum("score")).rows()
        if _may_be_copy(
            [(share, mark) for label, mark in totals if (share := shares.get(label)) is not None]
        ):
            found[quiz] = new[quiz]
    return list(found.values())


def names(quiz: str) -> set[str]:
    """Give the names that a check test could have, if this were its column."""
    inner = _IN_MOODLE.fullmatch(unnumbered(quiz))
    return {quiz, unnumbered(quiz), inner[1] if inner else quiz}


def _may_be_copy(pairs: Sequence[tuple[float, float]]) -> bool:
    """Whether the marks follow a test's scores on any scale, or are all alike, as for participation."""
    shares, given = [share for share, _ in pairs], [mark for _, mark in pairs]
    if len(set(shares)) < 2 or max(Counter(given).values()) >= _LEAST_AGREEMENT * len(given):
        return True
    return correlation(shares, given) >= _LEAST_AGREEMENT
