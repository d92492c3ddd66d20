"""Gradebook columns that hold the term's own check tests, whose marks were sent or imported there."""

import re
from collections.abc import Container

from forewarn.readers import ColumnPlan, Reading
from forewarn.web.uploads.replacing import unnumbered

# Moodle surrounds a name with words in the site's language: "Externes Tool: Check 5 (Punkte)".
_IN_MOODLE = re.compile(r"[^:\d]+: (.+?)(?: \(\w+\))?")


def columns(reading: Reading, tests: set[str], counted: Container[str]) -> list[ColumnPlan]:
    """Give the columns that are named after one of the `tests`, and are not `counted` already."""
    found = {
        column.quiz: column
        for part in reading.files
        for column in part.columns
        if column.quiz and column.role in ("quiz", "midterm") and column.quiz not in counted
        if tests & _names(column.quiz)
    }
    return list(found.values())


def _names(quiz: str) -> set[str]:
    inner = _IN_MOODLE.fullmatch(unnumbered(quiz))
    return {quiz, unnumbered(quiz), inner[1] if inner else quiz}
