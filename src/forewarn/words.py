"""Counts and lists as a person would write them."""

import math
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


def points(share: float) -> int:
    """A share is rounded to whole percentage points here and nowhere before, with halves upwards."""
    return math.floor(share * 100 + 0.5)


def percent(share: float) -> str:
    """A share reads '33%', and never as none or all unless it is."""
    whole = points(share)
    return "<1%" if whole == 0 < share else ">99%" if whole == 100 and share < 1 else f"{whole}%"
