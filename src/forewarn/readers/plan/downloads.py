"""Which gradebooks count. A newer download replaces an older one whole, under any name."""

import zlib
from dataclasses import dataclass, field
from functools import cached_property, cmp_to_key

import numpy as np

from forewarn.arrays import BoolArray, IntArray
from forewarn.readers.config import Config, FileRule
from forewarn.readers.findings import FileFindings, LeftOut, Log
from forewarn.readers.notices import Notice
from forewarn.readers.platforms import pulled
from forewarn.readers.platforms.assessment import Assessment
from forewarn.readers.platforms.export import Export
from forewarn.readers.tables.headings import squash

# Two files are about other students where they share at most this much of the smaller class.
STRANGERS = 0.25
# A later download keeps this share of the students, and of the marks that it has already shown.
STUDENTS_KEPT, MARKS_KEPT = 0.9, 0.6
# Fewer students than this may leave any class at once, and make no section.
FEW = 4
# Sections' gradebooks, downloaded on different days, may be this many quizzes apart.
AHEAD = 2


@dataclass(eq=False)
class Download:
    """A file, or a member of a zip, with all its sheets. It has `replaced` some older ones."""

    name: str
    file: str
    size: int
    rule: FileRule
    exports: list[Export] = field(default_factory=list)
    works: list[Assessment] = field(default_factory=list)
    replaced: list["Download"] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [each.name for each in (self, *self.replaced)]

    @property
    def of_platform(self) -> bool:
        return not self.works[0].hand_made

    @property
    def is_pulled(self) -> bool:
        return self.exports[0].findings.kind == pulled.KIND

    @cached_property
    def date(self) -> float | None:
        """When it was downloaded, as its stamp or else its latest attempt tells."""
        stamps = [export.downloaded for export in self.exports if export.downloaded is not None]
        latest = [float(np.nanmax(work.time)) for work in self.works if not np.isnan(work.date)]
        return max(stamps or latest, default=None)

    @cached_property
    def students(self) -> BoolArray:
        return among(np.concatenate([work.student for work in self.works]), self.size)

    @cached_property
    def columns(self) -> list[Assessment]:
        return [work for work in self.works if work.named.role != "total"] or self.works

    @cached_property
    def class_size(self) -> int:
        return int(self.students.sum())

    @cached_property
    def held(self) -> int:
        """How many of its columns have marks."""
        return sum(work.held for work in self.columns)

    @cached_property
    def labelled(self) -> dict[object, Assessment]:
        return {label: work for work in self.columns for label in _labels(work)}

    def column_like(self, work: Assessment) -> Assessment | None:
        """Its column for some work in another download."""
        return next((self.labelled[label] for label in _labels(work) if label in self.labelled), None)

    @cached_property
    def checksum(self) -> str:
        """Tells whether two files say the same, and whether the older of two has been overwritten since."""
        words = [work.title for work in self.works]
        words += [section for export in self.exports for section in export.people.section.to_list()]
        totals = (np.nan_to_num(work.total, nan=-1).astype("<f8").tobytes() for work in self.works)
        return f"{zlib.crc32(''.join(words).encode() + b''.join(totals)):08x}"


def downloads_of(exports: list[Export], works: list[Assessment], size: int, config: Config) -> list[Download]:
    found: dict[str, Download] = {}
    export_of = {export.findings: export for export in exports}
    for work in works:
        export = export_of[work.findings]
        name = "/".join(filter(None, [export.table.file, export.table.member]))
        if name not in found:
            found[name] = Download(name, export.table.file, size, config.file_rule(name))
        download = found[name]
        download.exports += [export] * (export not in download.exports)
        download.works.append(work)
    return list(found.values())


def newest_first(downloads: list[Download], log: Log) -> list[Download]:
    """The order that is known, or failing that the one to propose. The given order is that of arrival."""
    place = {download: at for at, download in enumerate(downloads)}

    def compare(a: Download, b: Download) -> int:
        guess = _sign(len(a.columns), len(b.columns)) if log.arrived is not None else 0
        return _known_order(a, b, log)[0] or guess or _sign(place[a], place[b])

    return sorted(downloads, key=cmp_to_key(compare), reverse=True)


def confirm_order(newer: Download, older: Download, log: Log) -> None:
    """Ask which of two differing downloads is the newer, unless that is known. The marks never say."""
    if newer is older or _known_order(newer, older, log)[1] or newer.checksum == older.checksum:
        return
    options = {
        new.name: {"file": {old.name: {"older": old.checksum}, new.name: {"older": None}}}
        for new, old in ((newer, older), (older, newer))
    }
    log.ask(newer.name, Notice("which_newer", {"other": older.name}), options, newer.name)


def current_downloads(downloads: list[Download], log: Log) -> list[Download]:
    """The downloads, newest first, without the gradebooks that a newer one replaces."""
    current = newest_first(downloads, log)
    # Sure pairs go first, so that an answer about a file also holds for its later downloads.
    for asking in (False, True):
        books: list[Download] = []
        for older in [each for each in current if each.exports[0].lists_class and not each.is_pulled]:
            book = next((book for book in books if _replaces(book, older, log, asking)), None)
            if book is None:
                books.append(older)
            else:
                confirm_order(book, older, log)
                book.replaced += [older, *older.replaced]
                current.remove(older)
                for export in older.exports:
                    mark_replaced(export.findings, book.file)
    return current


def mark_replaced(findings: FileFindings, file: str) -> None:
    findings.replaced_by = file
    findings.left_out = [LeftOut("file", Notice("replaced", {"other": file}))]


def agreement(one: Assessment, other: Assessment, size: int, scale: float = 1) -> tuple[int, int]:
    """How many students have in `other` the scaled total of some attempt, and how many have marks in both."""
    theirs = other.by_student(other.total, size)[one.student]
    both = ~np.isnan(theirs) & ~np.isnan(one.total)
    same = both & (np.abs(theirs - scale * one.total) < 0.03)
    return int(among(one.student[same], size).sum()), int(among(one.student[both], size).sum())


def among(students: IntArray, size: int) -> BoolArray:
    return np.bincount(students, minlength=size) > 0


def _known_order(a: Download, b: Download, log: Log) -> tuple[int, bool]:
    """1 if `a` is the newer and -1 if `b` is, or 0, and whether that is sure."""
    older = [each.rule.older is not None and each.rule.older in ("true", each.checksum) for each in (a, b)]
    if any(older):
        return _sign(older[1], older[0]), True
    dated = _sign(a.date, b.date)
    if log.arrived is None:
        return dated, True
    arrived = _sign(log.arrived.get(a.file), log.arrived.get(b.file))
    return arrived or dated, arrived + dated != 0


def _sign(a: float | None, b: float | None) -> int:
    return 0 if a is None or b is None else (a > b) - (a < b)


def _replaces(newer: Download, older: Download, log: Log, asking: bool) -> bool:
    """Whether two files are one gradebook. What is in doubt is a no until it is time for `asking`."""
    for one, other in ((newer, older), (older, newer)):
        for rule in (each.rule for each in (one, *one.replaced)):
            if (named := rule.same_as + rule.beside) and not set(named).isdisjoint(other.names):
                return not set(rule.same_as).isdisjoint(other.names)
    if newer.labelled.keys().isdisjoint(older.labelled):
        return False
    shared = np.count_nonzero(newer.students & older.students)
    same, beside = ({"file": {older.name: {key: [newer.name]}}} for key in ("same_as", "beside"))
    if shared <= STRANGERS * min(newer.class_size, older.class_size):
        if asking and abs(newer.held - older.held) > AHEAD:
            values = {"other": older.name, "held": newer.held, "other_held": older.held}
            options = {"yes": beside, "no, it replaces that one": same}
            log.ask(newer.name, Notice("another_class", values), options, "yes")
        return False
    pairs = [(work, new) for work in older.columns if (new := newer.column_like(work)) is not None]
    most_columns, kept = 2 * len(pairs) > len(older.columns), shared / older.class_size
    agreed, marked = np.sum([agreement(new, old, older.size) for old, new in pairs], axis=0)
    by_id = any(old.outside_id and old.outside_id == new.outside_id for old, new in pairs)
    same_marks = by_id or agreed >= MARKS_KEPT * marked
    # Each download is measured against the next, since a class shrinks all term.
    lost = older.students & ~np.any([each.students for each in (newer, *newer.replaced)], axis=0)
    filtered = _loses_section(older, lost)
    few_lost = lost.sum() < max(FEW, (1 - STUDENTS_KEPT) * older.class_size)
    if most_columns and few_lost and kept > 0.5 and not filtered and same_marks:
        return True
    grown = older.of_platform or len(newer.columns) > len(older.columns) or not older.works[0].is_column
    likely = bool(most_columns and kept > 0.5 and not filtered and (same_marks or grown))
    if asking:
        options = {"yes": same, "no, both count": beside}
        log.ask(
            newer.name, Notice("same_gradebook", {"other": older.name}), options, list(options)[not likely]
        )
    return asking and likely


def _loses_section(older: Download, lost: BoolArray) -> bool:
    """Whether a whole section is missing, as from a download that was filtered."""
    for export in older.exports:
        work = next(work for work in older.works if work.findings is export.findings)
        sections = export.people.section.take(np.searchsorted(export.table.rows, work.attempts.row))
        sizes = np.bincount(sections.codes)
        if ((np.bincount(sections.codes, lost[work.student]) == sizes) & (sizes >= FEW)).any():
            return True
    return False


def _labels(work: Assessment) -> list[object]:
    """What may show a column to be the same in another download, the surest first."""
    title = work.named
    numbered = (
        [(title.role, title.series, title.numbers)] if title.names_work and not title.names_week else []
    )
    return [*([("id", work.outside_id)] if work.outside_id else []), squash(work.title), *numbered]
