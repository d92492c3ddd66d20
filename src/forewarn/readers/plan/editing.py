"""A column's role, changed by hand, as changes to the settings."""

from collections.abc import Mapping
from typing import Any

from forewarn.readers.config import Config
from forewarn.readers.findings import ColumnPlan, Reading, Role
from forewarn.readers.patterns import is_pattern, matches
from forewarn.readers.questions import Changes, changed

_PEOPLE = ("id", "name", "email", "section")
# The roles that are stated under [columns], and those that keep a column out.
_BY_HEADING, _LEFT_OUT = (*_PEOPLE, "question"), ("total", "ignored")
_KINDS = {"quiz": "check", "midterm": "midterm", "practice": "practice"}


def with_role(
    settings: Mapping[str, Any],
    reading: Reading,
    column: ColumnPlan,
    role: Role,
    *,
    week: int | None = None,
    maximum: float | None = None,
    topic: str | None = None,
) -> dict[str, Any]:
    """A copy of the settings in which a column of a reading has this role. A bad value raises InputError.

    `week`, `maximum` and `topic` are those of the quiz that the column is, or is a question of. What is
    None stays as it was, and an empty topic removes it.
    """
    config, moved = Config.of(settings), role != column.role
    name = column.heading if moved and column.role == "question" else column.quiz or column.heading
    changes = [_new_role(column, role, name, config)] if moved else []
    if moved and "exam" in (role, column.role):
        changes.append(_exam_columns(reading, column, role, name, config))
    given: dict[str, Any] = {"week": week, "max_score": maximum, "topic": topic}
    if moved:
        given["kind"] = _KINDS.get(role)
    elif role == "question" and maximum is not None:
        given["max_score"] = _question_maxima(reading, column, maximum, config.quiz_rule(name).max_score)
    if role not in _PEOPLE:
        changes.append(
            {"quiz": {name: {key: each or None for key, each in given.items() if each is not None}}}
        )
    result = changed(settings, *changes)
    Config.of(result)
    return result


def _new_role(column: ColumnPlan, role: Role, name: str, config: Config) -> Changes:
    """The changes that say what a column holds, and whether it is left out."""
    changes: dict[str, Any] = {}
    if role in _BY_HEADING or column.role in _BY_HEADING or not column.quiz:
        said = role if role in _BY_HEADING else "other" if role in _LEFT_OUT else "quiz"
        changes["columns"] = {column.heading: said}
    elif role in _LEFT_OUT:
        changes["exclude"] = [name]
    if role not in _LEFT_OUT and config.excludes(name):
        kept = tuple(each for each in config.exclude if is_pattern(each) or not matches([each], [name]))
        changes["exclude"] = kept or None
        if matches(kept, [name]):
            changes["include"] = (*config.include, name)
    return changes


def _exam_columns(reading: Reading, column: ColumnPlan, role: Role, name: str, config: Config) -> Changes:
    """The change that adds a column to those of the exam, or takes it from them."""
    exam = config.exam or [c.quiz for file in reading.files for c in file.columns if c.role == "exam"]
    others = [each for each in dict.fromkeys(exam) if each and not matches([each], [name, column.heading])]
    return {"exam": (*others, name) if role == "exam" else tuple(others) or None}


def _question_maxima(
    reading: Reading, column: ColumnPlan, maximum: float, stated: tuple[float, ...]
) -> tuple[float, ...]:
    """The maxima of all the questions of a column's quiz, with a new one for that column."""
    file = next(file for file in reading.files if any(each is column for each in file.columns))
    questions = [each for each in file.columns if (each.role, each.quiz) == ("question", column.quiz)]
    maxima = stated if len(stated) == len(questions) else [each.maximum or 1 for each in questions]
    return tuple(maximum if each is column else most for each, most in zip(questions, maxima, strict=True))
