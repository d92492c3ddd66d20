"""One student is one student across files, and nobody is merged on a guess."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Literal

import numpy as np

from forewarn.arrays import BoolArray, IntArray
from forewarn.readers.findings import FileFindings, FileRole, Log
from forewarn.readers.notices import Notice
from forewarn.readers.questions import nested
from forewarn.readers.students.people import LOCAL, People, counts_rows
from forewarn.readers.tables.column import Column, groups
from forewarn.readers.tables.headings import fold

NOBODY = -1


def loose(identifier: str) -> str:
    """An id without what files add or lose: letter case, leading zeros, a # before it, a .0 after it."""
    if not identifier.isascii():
        identifier = "".join(fold(c) if "！" <= c <= "～" else c for c in identifier)
    key = identifier.lower().lstrip("#'")
    digits = key.removesuffix(".0")
    return (digits.lstrip("0") or "0") if digits.isdigit() else key


def loosened(ids: list[str]) -> list[str]:
    """`loose` of each, in one pass where there is only letter case to lose."""
    text = "\n" + "\n".join(ids)
    if (
        text.isascii()
        and text.count("\n") == len(ids)
        and not re.search(r"\n[0#']", text)
        and ".0" not in text
    ):
        return text.lower().split("\n")[1:]
    return [loose(identifier) for identifier in ids]


@dataclass(eq=False)
class Source:
    """The people of one table. `Register.enter` sets each row's `student`.

    Where `each_once`, two spellings in the table are two students; elsewhere only those in `apart` are.
    """

    people: People
    findings: FileFindings
    role: FileRole
    each_once: bool = False
    apart: frozenset[str] = frozenset()
    student: IntArray = field(default_factory=lambda: np.arange(0))


class Register:
    """Everyone whom the files name, by number. `ids` is the id under which each is shown."""

    def __init__(self, sources: list[Source], log: Log) -> None:
        self.ids: list[str] = []
        self._log = log
        self._exact: dict[str, int] = {}
        self._loose: dict[str, int] = {}
        self._same = {loose(alias): student for alias, student in log.config.same_student.items()}
        self._owners: dict[frozenset[str], set[int]] = {}
        self._new_names: list[tuple[Column, IntArray]] = []
        _drop_row_counters(sources)
        # A file with several kinds of id goes early, since it joins the files that have only one.
        self.sources = sorted(
            sources, key=lambda s: (s.role != "roster", -len(s.people.ids), s.role == "results")
        )
        for source in self.sources:
            self._enter(source)
        barred = [self.find(identifier) for identifier in log.config.not_students]
        for source in self.sources if barred else ():
            source.student = np.where(np.isin(source.student, barred), NOBODY, source.student)

    def find(self, identifier: str) -> int:
        """The student with this id, as spelt or else loosely, or NOBODY."""
        if (student := self._exact.get(identifier)) is not None:
            return student
        return self._loose.get(loose(identifier), NOBODY)

    def among(self, parts: Iterable[IntArray]) -> BoolArray:
        """For each student, whether any of these arrays has them."""
        seen = np.zeros(len(self.ids) + 1, dtype=np.bool_)
        for students in parts:
            seen[students] = True
        return seen[:NOBODY]

    def _enter(self, source: Source) -> None:
        people = source.people
        source.findings.id_column = next(iter(people.ids), "the name")
        columns = self._key_columns(people) or [self._by_name(source)]
        if len(columns) == 1:
            used = columns[0].used()
            records = [[columns[0].values[code] for code in used.tolist()]]
            students = np.full(len(columns[0].values), NOBODY, dtype=np.int32)
            students[used] = self._students(records, source)
            source.student = students[columns[0].codes]
        else:
            first, group = groups(*(column.codes for column in columns))
            records = [column.take(first).to_list() for column in columns]
            source.student = self._students(records, source)[group]
        self._new_names.append((people.name, source.student))

    def _key_columns(self, people: People) -> list[Column]:
        columns = people.keys()
        if self._same:
            return [column.edit(lambda value: self._same.get(loose(value), value)) for column in columns]
        return columns

    def _by_name(self, source: Source) -> Column:
        """Names stand in for ids, and mean a known student only where just one has that very name."""

        def identifier(name: str) -> str:
            found = self._named(name) if name and name not in self._exact else set()
            if len(found) != 1:
                return self._same.get(loose(name), name)
            self._exact[name] = min(found)
            return name

        return source.people.name.edit(identifier)

    def _named(self, name: str) -> set[int]:
        """The students who have this name in the files so far."""
        while self._new_names:
            names, students = self._new_names.pop()
            for each, student in set(zip(names.to_list(), students.tolist(), strict=True)):
                self._owners.setdefault(_name_key(each), set()).add(student)
        return self._owners.get(_name_key(name), set())

    def _students(self, columns: list[list[str]], source: Source) -> IntArray:
        """The student for each distinct combination of ids, entering those who are new."""
        if source.people.typed:
            columns = self._trusted(columns)
        columns = [columns[0], *(_unshared(column, columns[0], source) for column in columns[1:])]
        found = np.fromiter(map(self._exact.get, columns[0], repeat(NOBODY)), np.int32)
        new = found == NOBODY
        for column in columns[1:]:
            new |= ~np.fromiter(map(self._exact.__contains__, column), np.bool_) & np.fromiter(
                map(bool, column), np.bool_
            )
        if not new.any():
            return found
        keys = [loosened(column) for column in columns]
        apart = source.apart
        if source.each_once and len(set(keys[0])) < len(set(columns[0])):
            spelt = Counter(key for key, _ in set(zip(keys[0], columns[0], strict=True)))
            apart = frozenset(key for key, times in spelt.items() if times > 1 and "@" not in key)
        if not self.ids and not apart and self._all_new(columns, keys):
            return np.arange(len(found), dtype=np.int32)
        for row in np.flatnonzero(new).tolist():
            found[row] = self._student([ids[row] for ids in columns], [ids[row] for ids in keys], apart)
        return found

    def _all_new(self, columns: list[list[str]], keys: list[list[str]]) -> bool:
        """Enter the first file in bulk, if each of its rows has an id of its own."""
        students = list(range(len(columns[0])))
        if "" in columns[0] or len(set(keys[0])) < len(students):
            return False
        self.ids += [identifier.removeprefix(LOCAL) for identifier in columns[0]]
        for index, lists in ((self._exact, columns), (self._loose, keys)):
            for values in reversed(lists):
                index.update(zip(values, students, strict=True))
            index.pop("", None)
        return True

    def _student(self, record: list[str], keys: list[str], apart: frozenset[str]) -> int:
        student = NOBODY
        for identifier, key in zip(record, keys, strict=True):
            student = self._exact.get(identifier, NOBODY if key in apart else self._loose.get(key, NOBODY))
            if student != NOBODY:
                break
        if student == NOBODY:
            if not any(record):
                return NOBODY
            student = len(self.ids)
            self.ids.append(next(filter(None, record)).removeprefix(LOCAL))
        for identifier, key in zip(record, keys, strict=True):
            if not identifier or identifier in self._exact:
                continue
            if key in apart:
                self._exact[identifier], self._loose[key] = student, NOBODY
            elif self._loose.setdefault(key, student) in (student, NOBODY):
                self._exact[identifier] = student
                if key == loose(self.ids[student]) and _fullness(identifier) > _fullness(self.ids[student]):
                    self.ids[student] = identifier
        return student

    def _trusted(self, columns: list[list[str]]) -> list[list[str]]:
        """Typed ids give way to a collected email that is already known, or that others typed too."""
        if len(columns) < 2:
            return columns
        typed, emails = columns[:2]
        claims = Counter(key for key, _ in {(loose(a), loose(b)) for a, b in zip(typed, emails, strict=True)})
        doubtful = (
            email and (self.find(email) != NOBODY or claims[loose(identifier)] > 1)
            for identifier, email in zip(typed, emails, strict=True)
        )
        return [
            [b if doubt else a for a, b, doubt in zip(typed, emails, doubtful, strict=True)],
            *columns[1:],
        ]

    @cached_property
    def aliases(self) -> Mapping[str, tuple[str, ...]]:
        found: dict[str, tuple[str, ...]] = {}
        for spelling, student in self._exact.items():
            if spelling != (shown := self.ids[student]):
                found[shown] = (*found.get(shown, ()), spelling)
        for alias, identifier in self._log.config.same_student.items():
            if (student := self.find(identifier)) != NOBODY:
                found[self.ids[student]] = (*found.get(self.ids[student], ()), alias)
        return found


class Aliases(Mapping[str, tuple[str, ...]]):
    """A register's aliases, which few callers need, worked out on first use."""

    def __init__(self, register: Register) -> None:
        self._register = register

    def __getitem__(self, student: str) -> tuple[str, ...]:
        return self._register.aliases[student]

    def __iter__(self) -> Iterator[str]:
        return iter(self._register.aliases)

    def __len__(self) -> int:
        return len(self._register.aliases)


def report_matches(register: Register, enrolled: BoolArray, log: Log) -> None:
    """Count who is matched in each file, and stop where a file's ids are of a kind that nothing joins."""
    sources = [source for source in register.sources if source.findings.replaced_by is None]

    present = [register.among([source.student]) for source in sources]
    present = [seen & (enrolled | (s.role == "results")) for s, seen in zip(sources, present, strict=True)]
    rosters = [seen for source, seen in zip(sources, present, strict=True) if source.role == "roster"]
    enrolling = [seen for source, seen in zip(sources, present, strict=True) if source.role != "results"]
    times = np.sum(enrolling, axis=0)
    strangers: set[str] = set()
    for source, seen in zip(sources, present, strict=True):
        findings = source.findings
        others = times - seen > 0 if source.role != "results" else times > 0
        known = np.any(rosters, axis=0) if rosters and source.role in ("gradebook", "answers") else others
        findings.students, findings.matched = int(seen.sum()), int((seen & known).sum())
        if not known.any():
            continue
        findings.unmatched = tuple(sorted(register.ids[student] for student in np.flatnonzero(seen & ~known)))
        if findings.unmatched and not findings.matched and source.role != "roster":
            _ask_for_a_join(source, register.ids[int(known.argmax())], bool(rosters), int(known.sum()), log)
        if findings.unmatched and source.role == "results":
            code = "drawn_ids" if findings.kind == "lottery" else "unknown_ids"
            log.note(code, students=findings.unmatched, file=findings.name)
        elif rosters and source.role != "roster":
            strangers.update(findings.unmatched)
    if strangers:
        log.note("not_in_roster", students=sorted(strangers))


def _drop_row_counters(sources: list[Source]) -> None:
    """Ids 1, 2, 3 are no ids where they name other people in another table, such as another section's."""
    counting = [
        source
        for source in sources
        if len(source.people) >= 3
        and source.people.name.take(slice(3)).filled.all()
        and any(map(counts_rows, list(source.people.ids.values())[:1]))
    ]
    tops = [source.people.take(slice(6)) for source in counting]
    names = [
        dict(zip(next(iter(top.ids.values())).to_list(), map(_name_key, top.name.to_list()), strict=True))
        for top in tops
    ]
    apart = ([names[0][key].isdisjoint(other[key]) for key in other if key in names[0]] for other in names)
    if any(each and all(each) for each in apart):
        for source in counting:
            if source.role != "roster":
                source.people = replace(source.people, ids=dict(list(source.people.ids.items())[1:]))


def _ask_for_a_join(source: Source, other: str, has_roster: bool, others: int, log: Log) -> None:
    findings = source.findings
    mine = findings.unmatched[0]
    should_match = (has_roster or source.role == "results") and min(others, findings.students) >= 5
    if should_match or _kind(mine) != _kind(other):
        notice, key = Notice("no_match", {"students": (mine, other)}), ("file", findings.file, "id")
        options = {heading: nested(key, heading) for heading in list(source.people.ids)[1:]}
        blocks: Literal["term", "outcomes", "nothing"] = "term" if source.role != "results" else "nothing"
        log.ask(
            findings.name,
            notice,
            options,
            None,
            typed=[key],
            blocks="outcomes" if findings.kind == "exam results" else blocks,
        )


def _kind(identifier: str) -> str:
    return "email" if "@" in identifier else "number" if loose(identifier).isdigit() else "text"


def _unshared(column: list[str], best: list[str], source: Source) -> list[str]:
    """A further id column without the values, such as a placeholder email, that several students have."""
    if source.people.typed or len(set(column)) == len(column):
        return column
    owners = Counter(
        value for value, _ in {(a, b.lower()) for a, b in zip(column, best, strict=True) if a and b}
    )
    return [value if owners[value] < 2 else "" for value in column]


def _fullness(identifier: str) -> tuple[bool, int]:
    """Higher for the spelling nearer the original: undecorated, and with its leading zeros."""
    plain = not re.search(r"^[#']|\.0$|[！-～]", identifier)
    return plain, len(identifier) if plain else 0


def _name_key(name: str) -> frozenset[str]:
    return frozenset(fold(name).replace(",", " ").split())
