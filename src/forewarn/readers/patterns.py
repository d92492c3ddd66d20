"""Names in the settings, in which * is any text, # is every number, and case does not matter."""

import re
from collections import defaultdict
from collections.abc import Iterable

from forewarn.readers.tables.headings import fold


class Patterns:
    """Some patterns, of which those without a * are looked up and not tried one by one."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = list(patterns)
        self._plain: dict[str, list[int]] = defaultdict(list)
        self._starred: dict[int, list[str]] = {}
        for place, pattern in enumerate(map(fold, self._patterns)):
            if "*" in pattern:
                self._starred[place] = pattern.split("*")
            else:
                self._plain[pattern].append(place)

    def fitting(self, names: Iterable[str]) -> list[str]:
        """The patterns that any of the names fits, in their own order."""
        forms = {form for name in map(fold, names) for form in (name, series_pattern(name))}
        places = {place for form in forms for place in self._plain.get(form, ())}
        places |= {at for at, pieces in self._starred.items() if any(_fits(pieces, form) for form in forms)}
        return [self._patterns[place] for place in sorted(places)]


def matches(patterns: Iterable[str], names: Iterable[str]) -> bool:
    """Whether any name fits any pattern."""
    return bool(Patterns(patterns).fitting(names))


def series_pattern(name: str) -> str:
    """The pattern for a name with any other numbers, such as "Lab #"."""
    return re.sub(r"\d+", "#", name)


def is_pattern(name: str) -> bool:
    return "*" in name or bool(re.search(r"#(?!\d)", name))


def _fits(pieces: list[str], name: str) -> bool:
    at = len(pieces[0])
    for piece in pieces[1:-1]:
        if (found := name.find(piece, at)) < 0:
            return False
        at = found + len(piece)
    return name.startswith(pieces[0]) and name[at:].endswith(pieces[-1])
