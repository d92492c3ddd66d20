"""One entry of the plan for each piece of work, and the names under which the settings know it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from forewarn.readers.cells.titles import Title
from forewarn.readers.config import Config, QuizRule
from forewarn.readers.findings import Role
from forewarn.readers.patterns import series_pattern
from forewarn.readers.platforms.assessment import Assessment
from forewarn.readers.questions import Changes
from forewarn.term import Kind


@dataclass(eq=False)
class Entry:
    """`name` is the quiz's in the term, and `key` its table's in the settings, which hold its `rule`.

    A saved plan has its week under its `own_name`.
    """

    work: Assessment
    name: str
    key: str
    own_name: str
    rule: QuizRule
    kind: Kind = "check"
    week: int | None = None
    sure: bool = True

    @property
    def title(self) -> Title:
        return self.work.named

    @property
    def held(self) -> bool:
        return self.work.held

    def show(self, role: Role) -> None:
        """Record on each of its columns what it was taken for."""
        self.work.show(role, quiz=self.key, week=self.week, sure=self.sure)


def entries_for(works: list[Assessment], taken: Iterable[str], config: Config) -> list[Entry]:
    """`taken` are the names that a table of answers has used."""
    names, titles = set(taken), Counter(work.title for work in works)
    headings = Counter(work.origins[0].heading for work in works)
    entries, used = [], set[str]()
    for work in works:
        heading = work.origins[0].heading
        numbered = (f"{work.title} ({copy})" for copy in range(2, len(names) + 3))
        name = next(
            each for some in ([work.title, heading], numbered) for each in some if each and each not in names
        )
        names.add(name)
        unique = work.title if titles[work.title] == 1 else heading if headings[heading] == 1 else None
        saved = (each for each in work.names if each in config.saved_weeks and each not in used)
        used.add(
            own_name := next(
                saved,
                unique if unique and unique not in used and unique not in work.others else work.full_name,
            )
        )
        key = config.quiz_key(*work.names) or own_name
        entries.append(Entry(work, name, key, own_name, config.quiz_rule(*work.names)))
    return entries


def for_each(entries: Iterable[Entry], **values: Any) -> Changes:
    """The changes that give these entries some settings. A list holds a value for each.

    A table of its own hides any pattern from a quiz, so it takes over what the pattern said.
    """
    tables = {}
    for place, entry in enumerate(entries):
        stated = {key: value for key, value in vars(entry.rule).items() if value != getattr(_BLANK, key)}
        own = {key: value[place] if isinstance(value, list) else value for key, value in values.items()}
        tables[entry.key] = {key: value for key, value in stated.items() if key != "weeks"} | own
    return {"quiz": tables}


def as_series(entries: list[Entry], everyone: list[Entry]) -> list[str]:
    """The entries' keys. A pattern such as "Lab #" settles later ones too, where it fits no others."""
    asked = set(entries)
    others = {series_pattern(entry.work.title) for entry in everyone if entry.held and entry not in asked}
    patterns = {entry: series_pattern(entry.work.title) for entry in entries}
    plain = (
        e.key if patterns[e] in others or e.rule != _BLANK or not e.title.numbers else patterns[e]
        for e in entries
    )
    return list(dict.fromkeys(plain))


def as_exam(entries: list[Entry]) -> dict[str, Changes]:
    """One further answer for a lone column, unless its name shows that it is a quiz or a midterm."""
    title = entries[0].title if len(entries) == 1 else None
    lone = title and "mid" not in title.core and (title.role != "quiz" or not title.numbers)
    return {"the final exam": {"exam": [entries[0].key]}} if lone else {}


_BLANK = QuizRule()
