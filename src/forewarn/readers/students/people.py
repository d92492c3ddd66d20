"""Who each row of a table is about."""

import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from forewarn.arrays import BoolArray, IntArray
from forewarn.readers.findings import FileFindings, Log
from forewarn.readers.tables import headings as words
from forewarn.readers.tables.column import Column, Rows
from forewarn.readers.tables.headings import fold, spellings, squash
from forewarn.readers.tables.table import Table

_SUMMARY_WORDS = """average, averages, avg, mean, median, total, totals, sum, count, min, minimum, max,
    maximum, highest, lowest, stdev, std dev, sd, standard deviation, weight, weights, due, due date, date,
    dates, possible, out of, points, marks, durchschnitt, gesamtdurchschnitt, mittelwert, summe, gesamt,
    moyenne, promedio, media, 平均, 平均点, 合計, 満点, 配点"""
_SUMMARIES = frozenset(
    before + word.strip() + after
    for word in _SUMMARY_WORDS.split(",")
    for before in ("", "class ", "overall ", "group ", "grand ", "section ")
    for after in ("", ":", ".", " score", " mark", " marks", " points", " grade", " possible")
)
_NAME_PARTS = ("firstname", "lastname")
_FIRST_NAMES = frozenset(["max", "min"])
_TEST_STUDENTS = frozenset(
    form.format(word)
    for word in ("test", "demo")
    for form in ("{} student", "{}student", "student, {}", "student {}")
)
_STAFF = re.compile(
    r"staff|teach|instructor|lecturer|tutor|professor|assistant|\bta\b|grader|admin|manager|observer|designer"
    r"|dozent|trainer|enseignant|profesor|教員|教師"
)
WITHDRAWN = spellings(
    "w, wd, wp, wdn, withdrawn, withdrew, withdrawal, dropped, drop, abgemeldet, abandon, 放棄"
)
# The headings under which a file says that a student has left, and the cells that say so.
_LEAVING = {
    spellings("status, enrolment status, enrollment status, registration status"): (
        *WITHDRAWN,
        *spellings("suspended, inactive, not current, unenrolled"),
    ),
    ("suspended", "withdrawn"): ("yes", "y", "true", "1"),
    ("availability",): ("no", "unavailable"),
}
ColumnRole = Literal["id", "name", "email", "section"]
LOCAL = "local id "
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
_NO_ID = {"-", "anonymous", "anonym", "anonyme", "n/a", "N/A", "#", "#N/A"}


@dataclass(frozen=True, eq=False)
class People:
    """`ids` holds the identifying columns by heading, the best first. `roles` says, by position, what each
    column that was used is. `left` is true where the file says that a student is suspended or withdrawn.

    A `local` id, such as Canvas's own number, means nothing in a file from elsewhere. Where ids were
    `typed` by the students, a collected email is trusted first.
    """

    ids: dict[str, Column]
    name: Column
    email: Column
    section: Column
    first_name: Column
    last_name: Column
    left: BoolArray
    roles: Mapping[int, ColumnRole] = field(default_factory=dict)
    local: frozenset[str] = field(default_factory=frozenset)
    typed: bool = False

    def __len__(self) -> int:
        return len(self.name)

    def take(self, rows: Rows) -> "People":
        ids = {heading: column.take(rows) for heading, column in self.ids.items()}
        details = (self.name, self.email, self.section, self.first_name, self.last_name)
        name, email, section, first, last = (column.take(rows) for column in details)
        return People(
            ids, name, email, section, first, last, self.left[rows], self.roles, self.local, self.typed
        )

    @property
    def places(self) -> frozenset[int]:
        return frozenset(self.roles)

    @property
    def identified(self) -> BoolArray:
        found: BoolArray = np.any([column.filled for column in self.ids.values() or [self.name]], axis=0)
        return found

    @property
    def codes(self) -> list[IntArray]:
        """The codes that together tell one student's rows from another's."""
        return [column.codes for column in self.ids.values() or [self.name]]

    def keys(self) -> list[Column]:
        """The ids by which to know a student in another file. A local one that is the best serves as both."""
        columns = [
            column.edit(lambda value: value and LOCAL + value) if heading in self.local else column
            for heading, column in self.ids.items()
        ]
        return columns + [column for heading, column in list(self.ids.items())[:1] if heading in self.local]

    def named_where_no_id(self) -> "People":
        """With the name as the id of those who have none, unless they stand below everyone who has."""
        nameless = ~self.identified & self.name.filled
        nameless[np.flatnonzero(self.identified).max(initial=0) :] = False
        if not self.ids or not nameless.any():
            return self
        names = Column.of(
            name if bare else "" for name, bare in zip(self.name.to_list(), nameless, strict=True)
        )
        return replace(self, ids=self.ids | {"the name": names})

    def undecorated(self) -> "People":
        """Without the # that Brightspace puts before an id, or the .0 that a spreadsheet puts after."""
        return replace(self, ids={heading: _undecorated(column) for heading, column in self.ids.items()})


def find_people(
    table: Table,
    log: Log,
    *,
    among: Iterable[int] | None = None,
    first: int | None = None,
    local: int | None = None,
) -> People:
    """The identity columns among some of a table's. `first` is the best id where a platform has its own.

    What the settings say about a heading outranks its usual meaning.
    """
    places = list(range(len(table.headings)) if among is None else among)
    stated = stated_roles(table, log)

    def open_to(*roles: str) -> list[int]:
        return [place for place in places if stated.get(place, roles[0]) in roles]

    def said(role: str) -> list[int]:
        return [place for place in places if stated.get(place) == role]

    def find(names: tuple[str, ...], role: str = "id") -> int | None:
        return table.find(*names, among=open_to(role))

    first, local = (
        place if place is None or stated.get(place, "id") == "id" else None for place in (first, local)
    )
    name, given, family = (find(names, "name") for names in (words.NAME, words.GIVEN, words.FAMILY))
    student, plain = find(words.STUDENT), find(words.PLAIN_ID)
    addresses = open_to("email", "id")
    email = next(iter(said("email")), table.find(*words.EMAIL, among=addresses))
    if email is None:
        found = (p for p in addresses if holds_emails(table[p]) and not _STAFF.search(table.folded[p]))
        email = next(found, None)
    number = find(words.NUMBER)
    if plain is not None and any(place not in (None, plain) for place in (first, number, email)):
        # Beside a better id, a plain "ID" is a row counter or some system's own number.
        if counts_rows(table[plain]) and plain != local:
            plain = None
        elif number is not None:
            local = plain
    others = [number, plain if plain != local else None, email, find(words.LOGIN), local]
    if student not in (None, first, *said("id")) and name is None and _holds_names(table[student]):
        student, name = (None, student) if any(p is not None for p in others) else (student, student)
    usual = [first, student, *others]
    chosen = [*_chosen(table, log), *(place for place in (*usual, *said("id")) if place in said("id"))]
    ranked = [*chosen, *usual]
    used = [place for place in dict.fromkeys(ranked) if place is not None]
    if name is not None and family is None and given is not None and table.keys[given] == "vorname":
        name, family = None, name
    parts = [name] if name is not None else [place for place in (given, family) if place is not None]
    parts = parts if set(said("name")) <= set(parts) else said("name")
    apart = [given, family] if parts == [given, family] else [find((h,), "name") for h in _NAME_PARTS]
    first_name, last_name = (table[None if None in apart else place] for place in apart)
    section = next(iter(said("section")), find(words.SECTION, "section"))
    if section is None and not any(map(str.isdigit, table[tutor := find(words.TUTOR, "section")].values)):
        section = tutor
    if used == [name] and _holds_names(table[name]) and not chosen:
        used = []
    roles: dict[int | None, ColumnRole] = dict.fromkeys(used, "id")
    roles |= {place: "name" for place in parts if place not in chosen}
    roles |= {None if email in chosen else email: "email", section: "section"}
    ids = {table.headings[place] or f"column {place + 1}": table[place] for place in used}
    ids = {heading: column if heading == "student" else _ids(column) for heading, column in ids.items()}
    ids = {heading: _unrounded(table, column, alone=len(ids) == 1) for heading, column in ids.items()}
    return People(
        {heading: column for heading, column in ids.items() if column.filled.any()},
        joined([table[place] for place in parts]) if parts else table[None],
        _ids(table[email]),
        table[section],
        first_name,
        last_name,
        _left(table),
        {place: role for place, role in roles.items() if place is not None},
        frozenset([table.headings[local]] if local is not None else []),
    )


def stated_roles(table: Table, log: Log) -> dict[int, str]:
    """What the settings say that a table's columns are, by position."""
    roles = {squash(heading) or heading: role for heading, role in log.config.columns.items()}
    keys = (key or heading for key, heading in zip(table.keys, table.headings, strict=True))
    return {place: roles[key] for place, key in enumerate(keys) if key in roles}


def _left(table: Table) -> BoolArray:
    left = np.zeros(len(table), dtype=np.bool_)
    for headings, cells in _LEAVING.items():
        if (place := table.find(*headings)) is not None:
            left |= table[place].edit(squash).where(cells.__contains__)
    return left


def rows_of_students(
    table: Table, people: People, findings: FileFindings, known: Set[str] = frozenset()
) -> IntArray:
    """The rows that are about a student, and not an average, a test student or a member of staff."""
    labels = [*people.ids.values(), people.name]
    ids = np.sum([column.filled for column in people.ids.values()], axis=0)
    summary = _any(labels, _SUMMARIES) & (ids <= 1)
    if summary.any():
        # Max and Min are also names: they are summaries only without an id, above or below the students.
        summary &= _any(list(people.ids.values()) or labels, _SUMMARIES) | (ids == 0)
        students = np.flatnonzero(~summary & people.identified)
        among = slice(students.min(initial=len(table)), students.max(initial=0))
        summary[among] &= ~_any(labels, _FIRST_NAMES)[among]
    reasons = {
        "summary": summary,
        "test_student": _any(labels, _TEST_STUDENTS),
        "staff": table[table.find(*words.ROLE)].where(lambda role: _STAFF.search(fold(role))),
        "no_student": ~people.identified,
    }
    keep = np.ones(len(table), dtype=np.bool_)
    doubtful = ~labels[0].where(known.__contains__) if known else keep.copy()
    for reason, rows in reasons.items():
        rows = rows & doubtful
        findings.skip_rows(table.rows[rows & keep], reason)
        keep &= ~rows
    return np.flatnonzero(keep)


def unusual_ids(column: Column) -> set[str]:
    """The values that would be taken for a summary or a test student."""
    return set(column.take(_any([column], _SUMMARIES | _TEST_STUDENTS)).distinct())


def is_summary(label: str) -> bool:
    return fold(label) in _SUMMARIES


def joined(columns: list[Column]) -> Column:
    if len(columns) == 1:
        return columns[0]
    names = map(" ".join, zip(*(column.to_list() for column in columns), strict=True))
    return Column([], np.arange(len(columns[0]), dtype=np.int32)).relabelled(list(map(str.strip, names)))


def counts_rows(column: Column) -> bool:
    """Whether a column starts 1, 2, 3, or did before up to three of those rows were deleted."""
    top = column.take(slice(3)).to_list()
    return top == sorted(set(top) & set("123456"))


def holds_emails(column: Column) -> bool:
    if not any("@" in value for value in column.values[:50]):
        return False
    cells = column.take(slice(50)).distinct()
    return 2 * sum(bool(re.fullmatch(r"[^@\s]+@[^@\s]+\.\w+", cell)) for cell in cells) > len(cells)


def _holds_names(column: Column) -> bool:
    cells = column.take(slice(50)).distinct()
    return 2 * sum(" " in cell and not re.search(r"\d", cell) for cell in cells) > len(cells)


def _chosen(table: Table, log: Log) -> list[int]:
    heading = log.config.file_rule(table.file).id
    remedy = "Say again which of this file's columns holds the ids."
    return [] if heading is None else [table.need(heading, [squash(heading)], remedy)]


def _ids(column: Column) -> Column:
    if _NO_ID.isdisjoint(column.values):
        return column
    return column.edit(lambda value: "" if value in _NO_ID else value)


def _unrounded(table: Table, column: Column, *, alone: bool) -> Column:
    """Without long ids that a spreadsheet has cut to 1.23E+11, which would make many students one."""
    if "E+" not in "".join(column.values):
        return column
    table.refuse(
        column.where(_ROUNDED.fullmatch) & alone,
        lambda at: f'a spreadsheet has rounded this id to "{column[at]}".',
        "Use the file as it was downloaded, or format the column as text before saving.",
    )
    return column.edit(lambda value: "" if _ROUNDED.fullmatch(value) else value)


def _undecorated(column: Column) -> Column:
    everything = "\n".join(column.values) + "\n"
    if not any(sign in everything for sign in ("#", ".0\n", "'", '="')):
        return column
    return column.edit(lambda value: re.sub(r"""^[#']|^="|"$|(?<=\d)\.0$""", "", value))


def _any(columns: list[Column], phrases: frozenset[str]) -> BoolArray:
    """The rows in which one of these columns holds one of the phrases."""
    rows = np.zeros(len(columns[0]), dtype=np.bool_)
    for column in columns:
        if not phrases.isdisjoint(map(str.lower, column.values)):
            rows |= column.where(lambda value: value.lower() in phrases)
    return rows
