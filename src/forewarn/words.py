"""Counts and lists as a person would write them."""

import re
from collections.abc import Sequence


def count(number: int, noun: str, plural: str | None = None) -> str:
    """'1 student', '1,127 students', '2 quizzes'."""
    if number != 1:
        noun = plural or noun + ("zes" if noun.endswith("quiz") else "s")
    return f"{number:,} {noun}"


def listing(names: Sequence[str], most: int = 5) -> str:
    """'a, b and c', or 'a, b and 7 more' past `most` names."""
    shown = list(names) if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def natural_key(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts 'Quiz 2' before 'Quiz 10'."""
    parts = re.split(r"(\d{1,18})", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name
