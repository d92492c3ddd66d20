"""One piece of work as an export gives it: attempts by items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.readers.cells.marks import NAN, Marks, Status
from forewarn.readers.cells.titles import Title, read_title
from forewarn.readers.findings import FileFindings, LeftOut, Role
from forewarn.readers.notices import Notice
from forewarn.readers.tables.column import Rows
from forewarn.term import Attempt

HAND_MADE = "hand-made sheet"


class Origin(NamedTuple):
    """Where work was read: a gradebook's column, or with no `heading` a whole report.

    `places` are the positions of the table's columns that hold its marks.
    """

    findings: FileFindings
    title: str
    heading: str | None = None
    places: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Attempts:
    """A value for each row of marks. `time` has the two rows of `read_times`, and `number` may be NaN.

    `version` is the title of the version that was sat, and empty for work that has only one.
    """

    student: IntArray
    row: IntArray
    origin: IntArray
    finished: BoolArray
    time: FloatArray
    number: FloatArray
    version: NDArray[np.object_]

    def take(self, rows: Rows) -> "Attempts":
        return Attempts(**{name: values[..., rows] for name, values in vars(self).items()})

    @classmethod
    def stacked(cls, parts: Sequence["Attempts"]) -> "Attempts":
        return cls(
            **{name: np.concatenate([vars(p)[name] for p in parts], axis=-1) for name in vars(parts[0])}
        )


@dataclass(frozen=True, eq=False)
class Assessment:
    """`items` label the columns of `marks`, and `keys` tell the same question in another download.

    `kept` is the attempt that the platform has already chosen, if it has. A `computed` column is a total
    that the platform marks as one, and a `verdict` is 1 for a pass and 0 for a fail. `outside_id` is the
    platform's own id for the work, which outlasts a new title. Work is `in_progress` where the platform
    says that somebody is still in the middle of an attempt. A pull says whether it is `open`. A pull or a
    sheet may state its `week`. `former` is its name in a saved plan, where it
    has been renamed since, and `others` are the names there that belong to renamed work.
    """

    title: str
    origins: tuple[Origin, ...]
    items: list[str]
    keys: list[str]
    marks: Marks
    attempts: Attempts
    kept: Attempt | None = None
    computed: bool = False
    verdict: bool = False
    outside_id: str | None = None
    in_progress: bool = False
    open: bool | None = None
    week: int | None = None
    former: str | None = None
    others: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len(self.student)

    @property
    def student(self) -> IntArray:
        return self.attempts.student

    @property
    def time(self) -> FloatArray:
        time: FloatArray = self.attempts.time[0]
        return time

    @cached_property
    def named(self) -> Title:
        title = read_title(self.title)
        if title.role == "total" and len(self.keys) > 1:
            # What has questions is no total, whatever its topic.
            return replace(title, role="exam" if "exam" in title.core or "final" in title.core else "quiz")
        return replace(title, role="total") if self.computed else title

    @property
    def is_column(self) -> bool:
        return self.origins[0].heading is not None

    @property
    def findings(self) -> FileFindings:
        return self.origins[0].findings

    @property
    def file(self) -> str:
        return self.findings.name

    @property
    def hand_made(self) -> bool:
        return self.findings.kind == HAND_MADE

    @property
    def position(self) -> int:
        """Where its first column stands in its table."""
        return min(self.origins[0].places, default=0)

    @property
    def full_name(self) -> str:
        """A name that tells it from work of the same title in another sheet or file."""
        return f"{self.findings.part or self.findings.file.rpartition('/')[2]}: {self.title}"

    @cached_property
    def names(self) -> list[str]:
        """Everything by which the settings may refer to it, the most telling first."""
        first = self.origins[0]
        names = [self.full_name, first.heading if first.title == self.title else None, self.title]
        for findings, title, heading, _ in self.origins:
            files = [findings.file, findings.file.rpartition("/")[2]]
            names += [title, title.partition(":")[2].strip(), *([heading] if heading else files)]
        return list(dict.fromkeys(filter(None, [self.former, *(n for n in names if n not in self.others)])))

    @cached_property
    def total(self) -> FloatArray:
        """Each row's points, NaN if it has no mark."""
        return np.where(self.marks.answered.any(axis=1), np.nansum(self.marks.score, axis=1), NAN)

    @cached_property
    def points(self) -> float:
        """The points of all its rows together."""
        return float(np.nansum(self.total))

    @cached_property
    def out_of(self) -> float:
        """The points to be had, NaN if the file does not say."""
        asked = ~self.marks.are(Status.NOT_ASKED)
        sums = np.where(asked, self.marks.maximum, 0).sum(axis=1)[self.marks.answered.any(axis=1)]
        return float(sums.max()) if len(sums) else NAN

    @cached_property
    def top(self) -> float:
        """The points to be had or, if the file does not say, the most that anyone got."""
        return self.out_of if self.out_of > 0 else float(np.nan_to_num(self.total).max(initial=0))

    @cached_property
    def held(self) -> bool:
        """Whether anyone has a mark other than 0, or has handed in work that awaits one."""
        return bool(len(self.scored) or (self.marks.all_are(Status.UNMARKED) & self.attempts.finished).any())

    @cached_property
    def scored(self) -> IntArray:
        """The students with a mark other than 0, each once."""
        return np.flatnonzero(np.bincount(self.student[np.nan_to_num(self.total) != 0]))

    @property
    def pending(self) -> BoolArray:
        """The rows with something that awaits its mark or was excused."""
        return np.asarray((self.marks.are(Status.UNMARKED) | self.marks.are(Status.EXCUSED)).any(axis=1))

    @cached_property
    def date(self) -> float:
        """The median time of its attempts, NaN if they have none."""
        times = np.sort(self.time[~np.isnan(self.time)])
        return float(times[len(times) // 2]) if len(times) else NAN

    def take(self, rows: Rows) -> "Assessment":
        return replace(self, marks=self.marks.take(rows), attempts=self.attempts.take(rows))

    def without(self, rows: BoolArray, code: str, **values: object) -> "Assessment":
        """The work less some rows, which are reported."""
        if not rows.any():
            return self
        for place, origin in enumerate(self.origins):
            origin.findings.skip_rows(
                self.attempts.row[rows & (self.attempts.origin == place)], code, **values
            )
        return self.take(~rows)

    def leave_out(self, code: str, **values: object) -> None:
        for findings, title, heading, _ in self.origins:
            what: Literal["column", "quiz"] = "column" if heading else "quiz"
            findings.left_out.append(LeftOut(what, Notice(code, values), heading or title))

    def remark(self, code: str, **values: object) -> None:
        for origin in self.origins:
            origin.findings.remark(code, **values)

    def show(self, role: Role, *, quiz: str, week: int | None = None, sure: bool = True) -> None:
        """Record on each of its columns what it was taken for."""
        maxima = np.fmax.reduce(self.marks.maximum, axis=0).tolist()
        for findings, _, heading, places in self.origins:
            if heading and not self.is_column:
                continue
            for place, maximum in zip(
                places, maxima if len(places) == len(maxima) else repeat(NAN), strict=False
            ):
                column = findings.columns[place]
                column.role = "question" if role == "quiz" and len(self.keys) > 1 else role
                column.quiz, column.week, column.sure = quiz, week, sure and column.sure
                column.maximum = maximum if maximum > 0 else None

    def by_student(self, values: FloatArray, size: int) -> FloatArray:
        """A value per row as a value per student of the register, NaN for those with no row."""
        spread = np.full(size, NAN)
        spread[self.student] = values
        return spread


def pooled(works: Sequence[Assessment]) -> Assessment:
    """The rows of several works as one, with the items that any of them has."""
    first = works[0]
    keys = list(dict.fromkeys(key for work in works for key in work.keys))
    place = {key: column for column, key in enumerate(keys)}
    marks = Marks.empty(sum(map(len, works)), len(keys), Status.NOT_ASKED)
    parts, row, origins = [], 0, 0
    for work in works:
        marks.put((slice(row, row + len(work)), np.array([place[key] for key in work.keys])), work.marks)
        parts.append(replace(work.attempts, origin=work.attempts.origin + origins))
        row, origins = row + len(work), origins + len(work.origins)
    return replace(
        first,
        origins=tuple(origin for work in works for origin in work.origins),
        items=first.items if keys == first.keys else positions(len(keys)),
        keys=keys,
        marks=marks,
        attempts=Attempts.stacked(parts),
        in_progress=any(work.in_progress for work in works),
    )


def positions(count: int) -> list[str]:
    return [str(place) for place in range(1, count + 1)]
