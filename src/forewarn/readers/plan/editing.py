"""A column's role, changed by hand, as changes to the settings."""

from collections.abc import Mapping
from typing import Any

from forewarn.readers.config import Config
from forewarn.readers.findings import ColumnPlan, Reading, Role
from forewarn.readers.patterns import is_pattern, matches
from forewarn.readers.questions import changed

_PEOPLE = ("id", "name", "email", "section")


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
    config, name = Config.of(settings), column.quiz or column.heading
    moved = role != column.role
    changes: dict[str, Any] = {}
    if moved and (role in (*_PEOPLE, "question") or column.role in (*_PEOPLE, "question") or not column.quiz):
        said = role if role in (*_PEOPLE, "question") else "other" if role in ("total", "ignored") else "quiz"
        changes["columns"] = {column.heading: said}
        name = column.heading if column.role == "question" else name
    elif moved and role in ("total", "ignored"):
        changes["exclude"] = [name]
    if moved and role not in ("total", "ignored") and config.excludes(name):
        kept = tuple(
            pattern for pattern in config.exclude if is_pattern(pattern) or not matches([pattern], [name])
        )
        changes |= {"exclude": kept or None} | (
            {"include": (*config.include, name)} if matches(kept, [name]) else {}
        )
    if moved and "exam" in (role, column.role):
        exam = config.exam or [c.quiz for file in reading.files for c in file.columns if c.role == "exam"]
        others = [
            each for each in dict.fromkeys(exam) if each and not matches([each], [name, column.heading])
        ]
        changes["exam"] = (*others, name) if role == "exam" else tuple(others) or None
    table: dict[str, Any] = {"week": week, "max_score": maximum, "topic": topic}
    if moved and role in ("quiz", "midterm", "practice"):
        table["kind"] = "check" if role == "quiz" else role
    if maximum is not None and role == "question" == column.role:
        file = next(file for file in reading.files if any(each is column for each in file.columns))
        questions = [each for each in file.columns if (each.role, each.quiz) == (role, name)]
        stated = config.quiz_rule(name).max_score
        maxima = stated if len(stated) == len(questions) else [each.maximum or 1 for each in questions]
        table["max_score"] = tuple(
            maximum if q is column else m for q, m in zip(questions, maxima, strict=True)
        )
    table = {key: value or None for key, value in table.items() if value is not None}
    if table and role not in _PEOPLE:
        changes["quiz"] = {name: table}
    result = changed(settings, changes)
    Config.of(result)
    return result
