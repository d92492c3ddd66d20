"""Changes to the readers' settings, in the form that an upload stores."""

import json
from collections.abc import Mapping
from typing import Any

Settings = dict[str, Any]


def difference(before: Mapping[str, Any], after: Mapping[str, Any]) -> Settings:
    """The changes that turn some settings into others. Dates become text, which the readers also take."""
    changes: Settings = {}
    for key in {**before, **after}:
        old, new = before.get(key), after.get(key)
        if isinstance(old, Mapping) and isinstance(new or {}, Mapping):
            changes |= {key: inner} if (inner := difference(old, new or {})) else {}
        elif old != new:
            changes[key] = json.loads(json.dumps(new, default=str))
    return changes


def applied(settings: Mapping[str, Any], changes: Mapping[str, Any]) -> Settings:
    """The settings after some changes. Unlike the answer to a question, a list replaces the one before."""
    result = dict(settings)
    for key, value in changes.items():
        inner = result.get(key) if isinstance(result.get(key), Mapping) else {}
        result[key] = applied(inner or {}, value) if isinstance(value, Mapping) else value
    return {key: value for key, value in result.items() if value is not None and value != {}}
