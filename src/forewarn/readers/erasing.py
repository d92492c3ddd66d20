"""One student in a stored file: their rows, the other places that name them, and the file without both."""

import csv
import io
import re
import zipfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from forewarn.errors import ForewarnError
from forewarn.readers.config import Config
from forewarn.readers.findings import FileFindings, Log
from forewarn.readers.students.identity import loose
from forewarn.readers.students.people import find_people
from forewarn.readers.tables import loading
from forewarn.readers.tables.archives import ZIP, is_archive, members
from forewarn.readers.tables.column import GUARDED, Column
from forewarn.readers.tables.table import Table
from forewarn.readers.terms import read_files

REMOVED = "[removed]"


def student_rows(
    name: str, data: bytes, ids: Iterable[str], settings: Mapping[str, Any] | None = None
) -> list[dict[str, str]]:
    """The rows of a file about the student who has any of these ids, each as its filled cells by heading."""
    return StudentSearch.alone(name, data, set(ids), settings or {}).find(name, data)[0]


def without_student(
    name: str, data: bytes, ids: Iterable[str], settings: Mapping[str, Any] | None = None
) -> bytes:
    """The file without that student, or the same bytes if it does not name them.

    Text comes back as UTF-8, and a workbook as .xlsx with only its cells' text. Where no row is left, the
    result is empty, and the file should be deleted.
    """
    return StudentSearch.alone(name, data, set(ids), settings or {}).without(name, data)


def words(text: str) -> frozenset[str]:
    """An id or a name in the form that all its spellings share."""
    return frozenset(map(loose, text.replace(",", " ").split()))


@dataclass(frozen=True)
class StudentSearch:
    """Looks for a student's `ids` and names. `classmates` has the `words` of everyone else's.

    `read` has what a reading found in the file, and `labels` the student's ids in that reading. Its map from
    rows to students decides, and only the rows that it lacks go by their cells.
    """

    ids: Collection[str]
    classmates: Collection[frozenset[str]] = frozenset()
    read: Sequence[FileFindings] = ()
    labels: Collection[str] = ()
    config: Config = Config()  # noqa: RUF009

    @classmethod
    def alone(cls, name: str, data: bytes, ids: set[str], settings: Mapping[str, Any]) -> "StudentSearch":
        """The search by a reading of the file on its own. Between 7 and 007, the spelling given decides."""
        with suppress(ForewarnError):
            reading, wanted = read_files({name: data}, settings), set(map(words, ids))
            everyone = {label for part in reading.files for label in part.ids.drop_nulls()}
            known = {label: {label, *reading.aliases.get(label, ())} for label in everyone}
            labels = [label for label in known if known[label] & ids]
            labels = labels or [label for label in known if wanted & set(map(words, known[label]))]
            return cls(ids, (), reading.files, labels, Config.of(settings))
        return cls(ids, config=Config.of(settings))

    def names(self, text: str) -> bool:
        """Whether some text holds one of the student's ids or names."""
        return bool(self._pattern.search(text)) and words(text) not in self.classmates

    def find(self, name: str, data: bytes) -> tuple[list[dict[str, str]], int]:
        """The student's own rows, and the number of other rows that name them."""
        found, mentions = [], 0
        for table, grid in self._sheets(name, data):
            own = self._rows(table)[0]
            headings = [
                h if table.headings.count(h) == 1 else f"{h} (column {n})"
                for n, h in enumerate(table.headings, 1)
            ]
            for at in (at for at, row in enumerate(table.rows.tolist()) if row in own):
                found.append(
                    {h: cells[at] for h, cells in zip(headings, table.columns, strict=True) if cells[at]}
                )
            mentions += len(_numbers(grid, self.names) - own)
        return found, mentions

    def without(self, name: str, data: bytes, member: str | None = None) -> bytes:
        """The file without the student. Their rows are left empty, so that the others keep their numbers."""
        file = io.BytesIO()
        if is_archive(name, data):
            # The files of a zip that are not tables cannot be searched, and so are not kept.
            before = members(name, data)
            after = {m: self.without(name, each, m) for m, each in before.items() if loading.is_table_name(m)}
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                for path in filter(after.get, after):
                    archive.writestr(path, after[path])
            return data if after == before else file.getvalue() * any(after.values())
        sheets, is_left = dict[str, list[tuple[str, ...]]](), False
        # A workbook's comments and properties are not among its cells.
        parts = members(name, data).values() if data.startswith(ZIP) else ()
        is_named = any(self._pattern.search(part.decode(errors="ignore")) for part in parts)
        for table, grid in self._sheets(name, data, member):
            (own, others), named = self._rows(table), _numbers(grid, self.names)
            gone = own | (named & set(table.rows.tolist()) - others)
            is_named, is_left = (
                is_named or bool(own | named),
                is_left or bool(others or ({*table.rows.tolist()} - gone and not own)),
            )
            cells = zip(*(column.edit(self._kept).to_list() for column in grid), strict=True)
            title = self._pattern.sub(f"removed {len(sheets)}", (table.part or "").rpartition("/")[2])
            sheets[title] = [
                ("",) * len(row) if number in gone else row for number, row in enumerate(cells, 1)
            ]
        if not is_named or not is_left:
            return b"" if is_named else data
        rows = next(iter(sheets.values()))
        if data.startswith((ZIP, loading.OLD_EXCEL)):
            return _workbook(sheets)
        if data.startswith(loading.PARQUET):
            frame = loading.parquet_frame(name, data).filter([any(row) for row in rows])
            frame.with_columns(pl.col(pl.String).map_elements(self._kept, pl.String)).write_parquet(file)
            return file.getvalue()
        text, utf8 = io.StringIO(), loading.to_utf8(name, data, self.config.file_rule(name).encoding)[0]
        csv.writer(text, delimiter=loading.separator_of(utf8)[0]).writerows(rows)
        return text.getvalue().encode("utf-8-sig")

    def _sheets(
        self, name: str, data: bytes, member: str | None = None
    ) -> Iterable[tuple[Table, list[Column]]]:
        if data.startswith(loading.PARQUET):
            table = loading.frame_table(name, loading.parquet_frame(name, data).with_row_index("#"))
            table = Table(name, table.headings[1:], table.columns[1:], table.rows)
            return [(table, table.columns)]
        sheets = loading.load_sheets(name, data, self.config.file_rule(name).encoding)
        return [
            (Table.from_grid(name, s.grid, part="/".join(filter(None, [member, s.part]))), s.grid)
            for s in sheets
        ]

    def _rows(self, table: Table) -> tuple[set[int], set[int]]:
        """The numbers of the student's rows, and of other students'."""
        if not len(table):
            return set(), set()
        columns, wanted = [], set(map(words, self.ids))
        with suppress(ForewarnError):
            people = find_people(table, Log(self.config))
            columns = [*people.keys(), people.name]
        own, others = (
            {
                int(table.rows[number - 1])
                for number in _numbers(columns, lambda cell, known=known: words(cell) in known)
            }
            for known in (wanted, self.classmates)
        )
        held, own = own, own - others
        for part in self.read:
            if part.part is None or f", {table.part}, " in f", {part.part}, ":
                mapped = {row for label in self.labels for row in part.rows_of(label)}
                # Sheets that were read as one table share their row numbers.
                mapped &= mapped if part.part in (None, table.part) else held
                everyone = set(part.rows[part.row_students >= 0].tolist()) & set(table.rows.tolist())
                own, others = (own - everyone) | mapped, (others | everyone) - mapped
        return own, others

    def _kept(self, cell: str) -> str:
        """A cell without the student, which stays text in a spreadsheet and reads back as it was."""
        cell = REMOVED if self.names(cell) else cell
        return f"'{cell}" if re.match(GUARDED, f"'{cell}") and not re.fullmatch(r"-[\d.,]*", cell) else cell

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """A short number or a lone word could be anything, and so is looked for only in columns of ids."""
        forms = []
        for text in (text for text in self.ids if not re.fullmatch(r"[\d.#]{0,4}|[A-Za-z]*|..", loose(text))):
            parts = [re.escape(loose(part)) for part in text.replace(",", " ").split()]
            for turn in range(len(parts)):
                name = (r"[\s,]+0*" if text.isascii() else r"[\s,]*").join(parts[turn:] + parts[:turn])
                forms.append(rf"(?<![a-z\d.@-])0*{name}(?![a-z\d@-]|\.[a-z1-9])")
        return re.compile("|".join(forms) or "(?!)", re.IGNORECASE)


def _numbers(columns: Iterable[Column], test: Any) -> set[int]:
    """The rows, counted from 1, in which any cell passes a test."""
    return {at + 1 for column in columns for at in column.where(test).nonzero()[0].tolist()}


def _workbook(sheets: dict[str, list[tuple[str, ...]]]) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title[:31])
            for number, cells in enumerate(rows):
                for place in (place for place, cell in enumerate(cells) if cell):
                    sheet.write_string(number, place, cells[place])
    return file.getvalue()
