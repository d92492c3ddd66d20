"""One entry of the plan for each piece of work, and the names under which the settings know it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from forewarn.readers.cells.titles import Title, read_title
from forewarn.readers.config import Config, QuizRule
from forewarn.readers.findings import Role
from forewarn.readers.platforms.assessment import Assessment
from forewarn.readers.questions import Changes
from forewarn.term import Kind


@dataclass(eq=False)
class Entry:
    """`name` is the quiz's in the term, and `key` its table's in the settings, which hold its `rule`."""

    work: Assessment
    name: str
    key: str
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
    entries = []
    for work in works:
        heading = work.origins[0].heading
        numbered = (f"{work.title} ({copy})" for copy in range(2, len(names) + 3))
        name = next(
            each for some in ([work.title, heading], numbered) for each in some if each and each not in names
        )
        names.add(name)
        unique = work.title if titles[work.title] == 1 else heading if headings[heading] == 1 else None
        key = config.quiz_key(*work.names) or unique or work.full_name
        entries.append(Entry(work, name, key, config.quiz_rule(*work.names)))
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


def left_out(entries: Iterable[Entry]) -> Changes:
    return {"exclude": [entry.key for entry in entries]}


def as_exam(entries: list[Entry]) -> dict[str, Changes]:
    """One further answer for a lone column, unless its name shows that it is a quiz or a midterm."""
    title = entries[0].title if len(entries) == 1 else None
    lone = title and "mid" not in title.core and (title.role != "quiz" or not title.numbers)
    return {"the final exam": {"exam": (entries[0].key,)}} if lone else {}


def with_former_names(works: list[Assessment], config: Config) -> list[Assessment]:
    """Renamed work keeps its place in a saved plan: by the platform's id, or by its series and number."""
    by_id = {rule.id: key for key, rule in config.quiz.items() if rule.id}
    former = {work: by_id[work.outside_id] for work in works if work.outside_id in by_id}
    claimed = frozenset(former.values())
    present = {name for work in works for name in work.names}
    numbered = defaultdict(list)
    for work in works:
        numbered[_place(work.named)].append(work)
    for key, rule in config.quiz.items():
        gone = key not in present | claimed and 0 < (rule.week or 0) <= (config.saved_week or 0)
        if gone and read_title(key).numbers and len(heirs := numbered[_place(read_title(key))]) == 1:
            former.setdefault(heirs[0], key)
    return [replace(work, former=former.get(work), others=claimed) for work in works] if former else works


def _place(title: Title) -> tuple[object, ...]:
    return title.role, title.series, title.numbers[:1]


_BLANK = QuizRule()
