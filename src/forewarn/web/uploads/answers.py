"""The teacher's answers about their files: the keys of term.toml, gathered from forms."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

Answers = dict[str, Any]
Path = tuple[str, ...]

_LABELS = {
    "start": "First day of term",
    "end": "Last day of term",
    "outcome": "The results are about",
    "pass_grade": "Lowest passing grade",
    "exam": "Column of the exam result",
    "fail_rate_checked": "The fail rate is right",
    "id": "Column of student ids",
    "lower_is_better": "A lower mark is better in",
    "sitting": "The exam sitting that counts",
    "dates": "Dates are written",
    "order": "Take the weeks from the order of the",
    "open": "Still open",
    "max_score": "Full marks",
}


def nested(path: Sequence[str], value: object) -> Answers:
    """One answer, under its keys."""
    return {path[0]: nested(path[1:], value) if path[1:] else value}


def flattened(answers: Mapping[str, Any], within: Path = ()) -> Iterator[tuple[Path, Any]]:
    for key, value in answers.items():
        if isinstance(value, Mapping):
            yield from flattened(value, (*within, key))
        else:
            yield (*within, key), value


def overlaid(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> Answers:
    """Both sets of answers. Where they differ, the later stands."""
    both = dict(earlier)
    for key, value in later.items():
        inner = isinstance(value, Mapping) and isinstance(both.get(key), Mapping)
        both[key] = overlaid(both[key], value) if inner else value
    return both


def in_force(layers: Iterable[Mapping[str, Any]]) -> Answers:
    """The settings that some uploads leave, oldest first."""
    merged: Answers = {}
    for layer in layers:
        merged = overlaid(merged, layer)
    return _without_nulls(merged)


def storable(settings: Mapping[str, Any]) -> Answers:
    """TOML has dates and JSON has none, but the readers take a date as text too."""
    return dict(json.loads(json.dumps(settings, default=str)))


def label(path: Sequence[str]) -> str:
    """'Pass mark', or 'Midterm: week'."""
    if path[0] == "same_student":
        return f"{path[-1]} is the same student as"
    words = _LABELS.get(path[-1], path[-1].replace("_", " ").capitalize())
    return f"{path[1].removeprefix('quizzes/')}: {words.lower()}" if len(path) > 2 else words


def spoken(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return ", ".join(map(spoken, value)) if isinstance(value, list | tuple) else str(value)


def _without_nulls(answers: Mapping[str, Any]) -> Answers:
    pruned = {key: _without_nulls(v) if isinstance(v, Mapping) else v for key, v in answers.items()}
    return {key: value for key, value in pruned.items() if value is not None and value != {}}
