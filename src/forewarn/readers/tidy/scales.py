"""Marks that do not simply count up: letters, and grades of which 1 is the best."""

import re

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.readers.findings import Log
from forewarn.readers.notices import Notice
from forewarn.readers.tables.column import Column
from forewarn.readers.tables.headings import fold

LETTERS = [letter + sign for letter in "sabcdef" for sign in ("+", "", "-")]
WORST_GRADE = 6
_POINTS = {"a": 4, "b": 3, "c": 2, "d": 1, "e": 0.5, "f": 0}
_THIRDS = {1, 1.3, 1.7, 2, 2.3, 2.7, 3, 3.3, 3.7, 4, 5}


def letter(cell: str) -> str:
    return fold(cell).replace("−", "-").replace("–", "-").replace(" ", "")


def holds_letters(column: Column) -> bool:
    return any(re.fullmatch(r"[a-d][+-]?", letter(cell)) for cell in column.distinct())


def grade_points(cell: str) -> str:
    """A letter grade as a mark out of 4. Any other cell stays as it is."""
    if not re.fullmatch(r"[a-f][+-]?", grade := letter(cell)):
        return cell
    return f"{max(_POINTS[grade[0]] + 0.3 * (('+' in grade) - ('-' in grade)), 0):g}/4"


def are_grades(marks: FloatArray) -> bool:
    """Whether marks could be grades from 1 to 6. A 0 is work that was not handed in."""
    given = marks[marks > 0]
    return bool(len(given) and given.min() >= 0.7 and given.max() <= WORST_GRADE)


def are_german_grades(marks: FloatArray) -> bool:
    """Whether marks go 1.0, 1.3, 1.7 and so on to 4.0, and then 5.0."""
    given = set(np.unique(marks[marks > 0]).tolist())
    return given <= _THIRDS and 5 in given and sum(mark % 1 > 0 for mark in given) >= 3


def lower_is_better(what: str, log: Log) -> bool:
    return log.plan.get("lower_is_better", log.config.lower_is_better) in (what, "both")


def ask_which_way(file: str, marks: str, likely: str, log: Log) -> None:
    """Ask where marks may run the other way, since the list would then be upside down."""
    if log.config.lower_is_better is None and not log.has_asked("which_way"):
        options = {where: {"lower_is_better": where} for where in ("exam", "quizzes", "both", "neither")}
        log.ask(file, Notice("which_way", {"what": marks}), options, likely)
