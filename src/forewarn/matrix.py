"""A term as arrays: students by items, and who was there for which quiz."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.sparse import Scores, Sparse, answered, as_sparse, check_size, with_zeros
from forewarn.term import ABSENT, ANSWERED, EXCUSED, NOT_ASKED, UNMARKED, Quiz, Term

NO_ROW = -1
# Up to this many different questions, packing keeps a term clear of the limit on students x questions.
MAX_PACKED = 200_000
# A quiz counts as drawn at random where its takers got, on average, under this share of its items.
DRAWN_BELOW = 0.8


class Presence(IntEnum):
    """What became of one student and one quiz. Where a student's rows differ, the highest decides."""

    NOT_ENROLLED = 0
    NOT_ASKED = 1
    ABSENT = 2
    EXCUSED = 3
    UNMARKED = 4
    TAKEN = 5


_PRESENCE = {
    NOT_ASKED: Presence.NOT_ASKED,
    ABSENT: Presence.ABSENT,
    EXCUSED: Presence.EXCUSED,
    UNMARKED: Presence.UNMARKED,
    ANSWERED: Presence.TAKEN,
}


@dataclass(frozen=True, eq=False)
class Matrix:
    """The held quizzes of a term, practice aside.

    students: the roster rows of the array rows.
    items: a row per column of `scores`: `week, quiz, item, question, max_score, quiz_index`. Where
        answers name their `question`, that makes the column, whichever position it was asked in.
    marks: students x slots, the share of the marks from 0 to 1, and NaN where there is none. A quiz has a
        slot for each item. One drawn from a large pool is packed: it has only as many as one student needs.
    cells: students x slots, the `Presence` that an item's own row states, or `NO_ROW`.
    slot_quiz: each slot's position in `quizzes`.
    slot_item: students x slots, each cell's column, or None if no quiz is packed. An empty cell of a
        packed quiz has one of that quiz's columns.
    presence: students x quizzes, as `Presence`.
    versions: students x quizzes, a number for the version that was sat, and 0 where none is named.
    known_from: per student, the first week in which anything showed that they are in the class.
    """

    students: pl.DataFrame
    quizzes: tuple[Quiz, ...]
    items: pl.DataFrame
    marks: FloatArray
    cells: NDArray[np.int8]
    slot_quiz: IntArray
    slot_item: IntArray | None
    presence: NDArray[np.int8]
    versions: IntArray
    known_from: IntArray

    @classmethod
    def of(cls, term: Term) -> "Matrix":
        """Every student and every held quiz; `at` narrows that to one week's view."""
        quizzes = term.held
        places = {quiz.name: place for place, quiz in enumerate(quizzes)}
        place_of_code = np.array([places.get(quiz.name, -1) for quiz in term.quizzes], dtype=np.int32)
        answers = term.answers
        if len(quizzes) < len(term.quizzes):
            answers = answers.filter(pl.col("quiz").is_in(list(places)))
        row, quiz = _codes(answers["student"]), place_of_code[_codes(answers["quiz"])]
        levels = np.array([_PRESENCE[status] for status in _labels(answers["status"])], dtype=np.int8)
        level = levels[_codes(answers["status"])]

        stated = np.full((term.roster.height, len(quizzes)), NO_ROW, dtype=np.int8)
        np.maximum.at(stated.reshape(-1), row.astype(np.int64) * len(quizzes) + quiz, level)
        weeks = np.array([quiz.week for quiz in quizzes], dtype=np.int32)
        never = np.iinfo(np.int32).max
        joined = term.roster["joined_week"].fill_null(0).to_numpy()
        left = term.roster["left_week"].fill_null(never).to_numpy()
        blank = np.where([quiz.open for quiz in quizzes], Presence.NOT_ASKED, Presence.ABSENT)
        presence = np.where(stated == NO_ROW, blank, stated).astype(np.int8)
        away = (weeks < joined[:, None]) | (weeks >= left[:, None])
        presence[away & (presence < Presence.UNMARKED)] = Presence.NOT_ENROLLED
        first_row = np.where(stated != NO_ROW, weeks, never).min(axis=1, initial=never)
        known_from = np.where(term.roster["listed"].to_numpy(), joined, np.maximum(joined, first_row))

        versions = np.zeros(presence.shape, dtype=np.int32)
        if _labels(answers["version"]):
            named = answers["version"].is_not_null().to_numpy()
            versions[row[named], quiz[named]] = _codes(answers["version"].drop_nulls()).astype(np.int32) + 1

        items, column = _columns(answers, quiz)
        slot_quiz, slot = _slots(row, quiz, column, items["quiz_index"].to_numpy(), presence.shape)
        check_size(
            term.name, term.roster.height, items.height if items.height > MAX_PACKED else len(slot_quiz)
        )

        def by_slot(values: NDArray[Any], blank: float | IntArray) -> NDArray[Any]:
            # Rows that belong to no column are written to a spare slot, which is then cut off.
            table = np.full((term.roster.height, len(slot_quiz) + 1), blank, dtype=values.dtype)
            table[row, slot] = values
            return table[:, :-1]

        own_column = _same_place(slot_quiz, items["quiz_index"].to_numpy())
        share = pl.when(pl.col("max_score") > 0).then(pl.col("score") / pl.col("max_score")).clip(0, 1)
        return cls(
            term.roster,
            quizzes,
            items,
            by_slot(answers.select(share.cast(pl.Float32)).to_series().to_numpy(), np.nan),
            by_slot(level, NO_ROW),
            slot_quiz,
            by_slot(column, np.append(own_column, 0)) if len(slot_quiz) < items.height else None,
            presence,
            versions,
            known_from,
        )

    def at(self, week: int) -> "Matrix":
        """The students enrolled in that week, and the quizzes up to it."""
        gone = self.students["left_week"].le(week).fill_null(False).to_numpy()
        return self.until(week).rows((self.known_from <= week) & ~gone)

    def until(self, week: int) -> "Matrix":
        """The quizzes up to that week, with the same students."""
        quizzes = tuple(quiz for quiz in self.quizzes if quiz.week <= week)
        width = int(np.searchsorted(self.item_quiz, len(quizzes)))
        slots = int(np.searchsorted(self.slot_quiz, len(quizzes)))
        return replace(
            self,
            quizzes=quizzes,
            items=self.items.head(width),
            marks=self.marks[:, :slots],
            cells=self.cells[:, :slots],
            slot_quiz=self.slot_quiz[:slots],
            slot_item=None if self.slot_item is None or slots == width else self.slot_item[:, :slots],
            presence=self.presence[:, : len(quizzes)],
            versions=self.versions[:, : len(quizzes)],
        )

    def rows(self, keep: BoolArray) -> "Matrix":
        """Some of the students."""
        if keep.all():
            return self
        return replace(
            self,
            students=self.students.filter(keep),
            marks=self.marks[keep],
            cells=self.cells[keep],
            slot_item=None if self.slot_item is None else self.slot_item[keep],
            presence=self.presence[keep],
            versions=self.versions[keep],
            known_from=self.known_from[keep],
        )

    @cached_property
    def answers(self) -> Scores:
        """The marks as students x items, which is sparse if a quiz is packed."""
        return self._by_item(self.marks)

    @property
    def scores(self) -> FloatArray:
        """The `answers` as one array. That of a large bank is large, and is made anew each time."""
        return np.asarray(self.answers)

    def _by_item(self, marks: FloatArray) -> Scores:
        if self.slot_item is None:
            return marks
        given = np.nonzero(~np.isnan(marks))
        return Sparse.of((len(marks), self.items.height), given[0], self.slot_item[given], marks[given])

    @cached_property
    def item_quiz(self) -> IntArray:
        """Each column's position in `quizzes`."""
        return self.items["quiz_index"].to_numpy()

    @cached_property
    def item_weeks(self) -> IntArray:
        """Each column's week."""
        return self.items["week"].to_numpy()

    @property
    def item_slot(self) -> IntArray:
        """Each column's slot, which has no meaning where its quiz is drawn."""
        return _same_place(self.item_quiz, self.slot_quiz)

    @property
    def slot_weeks(self) -> IntArray:
        """Each slot's week."""
        return self.item_weeks[self.item_quiz.searchsorted(self.slot_quiz)]

    @property
    def sat(self) -> BoolArray:
        """Per quiz, whether anyone handed it in."""
        return np.asarray((self.presence >= Presence.UNMARKED).any(axis=0))

    @cached_property
    def stopped(self) -> BoolArray:
        """Per student, whether they left, or earned nothing on at least half of the last third of quizzes."""
        sat = np.flatnonzero(self.sat)
        last = sat[-max(len(sat) // 3, 2) :]
        nothing = self.presence[:, last] == Presence.ABSENT
        for place, quiz in enumerate(last):
            earned = (self.marks[:, self.slots(int(quiz))] > 0).any(axis=1)
            nothing[:, place] |= (self.presence[:, quiz] == Presence.TAKEN) & ~earned
        left = self.students["left_week"].is_not_null().to_numpy()
        return np.asarray(left | (2 * nothing.sum(axis=1) >= max(len(last), 1)))

    def columns(self, quiz: int) -> slice:
        """The columns of the quiz at that position."""
        return slice(*self.item_quiz.searchsorted([quiz, quiz + 1]).tolist())

    def slots(self, quiz: int) -> slice:
        """The slots of the quiz at that position. Unless it is `drawn`, they match its columns."""
        return slice(*self.slot_quiz.searchsorted([quiz, quiz + 1]).tolist())

    def in_slots(self, quiz: int, of_items: FloatArray) -> FloatArray:
        """The items' values are laid out like that quiz's marks: as one row for all, unless it is drawn."""
        if self.slot_item is None or not self.drawn[quiz]:
            return of_items[self.columns(quiz)]
        return of_items[self.slot_item[:, self.slots(quiz)]]

    @cached_property
    def drawn(self) -> BoolArray:
        """Per quiz, whether students got different questions, so that their marks do not compare."""
        size = len(self.quizzes)
        drawn = np.bincount(self.slot_quiz, minlength=size) < np.bincount(self.item_quiz, minlength=size)
        for quiz in np.flatnonzero(~drawn).tolist():
            taken = self.cells[self.presence[:, quiz] == Presence.TAKEN, self.slots(quiz)]
            drawn[quiz] = np.count_nonzero(taken > Presence.NOT_ASKED) < DRAWN_BELOW * taken.size
        return drawn

    @cached_property
    def versioned(self) -> BoolArray:
        """Per quiz, whether those who took it sat more than one version."""
        taken = self.presence == Presence.TAKEN
        highest = self.versions.max(axis=0, where=taken, initial=0)
        return np.asarray((taken & (self.versions != highest)).any(axis=0))

    def absent_as_wrong(self) -> Scores:
        """The answers as the paper reads them, with zeros for missed work.

        Missing a drawn quiz costs as many questions as a taker got, not the whole pool: those asked most.
        """
        absent = self.presence == Presence.ABSENT
        missed = (self.cells == Presence.ABSENT) | (absent & ~self.drawn)[:, self.slot_quiz]
        scores = self._by_item(np.where(missed, np.float32(0), self.marks))
        for quiz in np.flatnonzero(self.drawn).tolist():
            columns, took = self.columns(quiz), self.presence[:, quiz] == Presence.TAKEN
            block = as_sparse(scores[:, columns])
            asked = answered(block.only(took[block.row]), axis=0)
            lost = np.argsort(-asked, kind="stable")[: round(asked.sum() / max(took.sum(), 1))]
            scores = with_zeros(scores, np.flatnonzero(absent[:, quiz]), columns.start + lost)
        return scores


def absentees_without_result(term: Term, matrix: Matrix | None = None) -> int:
    """How many of a finished term's students have no result, if most of them had stopped coming, or else 0.

    Such results probably list only those who sat the exam. Once `no_result` is set, nothing is in doubt.
    A caller who has the term's `matrix` can give it.
    """
    if term.settings.no_result is not None or not term.has_outcomes:
        return 0
    unknown = ~term.roster["student"].is_in(term.outcomes.drop_nulls("passed")["student"].implode())
    if not unknown.any():
        return 0
    stopped = (matrix or Matrix.of(term)).stopped[unknown.to_numpy()]
    return len(stopped) if 2 * stopped.sum() > len(stopped) else 0


def _codes(labels: pl.Series) -> NDArray[Any]:
    return labels.to_physical().to_numpy()


def _labels(labels: pl.Series) -> list[str]:
    assert isinstance(labels.dtype, pl.Enum)
    return labels.dtype.categories.to_list()


def _columns(answers: pl.DataFrame, quiz: IntArray) -> tuple[pl.DataFrame, IntArray]:
    """The items that somebody has a mark for, and each row's column: one past the last if it has none."""
    first_question = len(_labels(answers["item"]))
    item, question = (pl.col(name).to_physical().cast(pl.Int64) for name in ("item", "question"))
    label = (question + first_question).fill_null(item).fill_null(-1) + 1
    stride = first_question + len(_labels(answers["question"])) + 1
    keyed = answers.with_columns(quiz_index=quiz).with_columns(
        key=pl.col("quiz_index").cast(pl.Int64) * stride + label
    )
    items = (
        keyed.lazy()
        .filter((pl.col("status") == ANSWERED) & (pl.col("max_score") > 0))
        .group_by("key")
        .agg(
            pl.col("week", "quiz", "question", "quiz_index").first(),
            pl.col("item").min(),
            pl.col("max_score").max(),
            moves=pl.col("item").min() != pl.col("item").max(),
        )
        .sort("quiz_index", "item", "key")
        .collect()
    )
    column = keyed["key"].replace_strict(
        items["key"], range(items.height), default=items.height, return_dtype=pl.Int32
    )
    # A position is no name for a question that moved between positions, or shared one with others.
    unnamed = pl.col("moves") | (pl.len().over("quiz", "item") > 1)
    text = items.with_columns(pl.col("quiz", "item", "question").cast(pl.String))
    named = text.with_columns(item=pl.coalesce(pl.when(unnamed).then("question"), "item", "question"))
    return named.select("week", "quiz", "item", "question", "max_score", "quiz_index"), column.to_numpy()


def _same_place(quiz: IntArray, other: IntArray) -> IntArray:
    """For each entry of `quiz`, give the position in `other` that is as far into the same quiz."""
    return other.searchsorted(quiz) + np.arange(len(quiz)) - quiz.searchsorted(quiz)


def _slots(
    row: IntArray, quiz: IntArray, column: IntArray, item_quiz: IntArray, shape: tuple[int, ...]
) -> tuple[IntArray, IntArray]:
    """Each slot's quiz, and each row's slot: one past the last if it has no column.

    A quiz is packed if nobody has rows for more than half of its items. `shape` is students x quizzes.
    """
    students, quizzes = shape
    paper, placed = row.astype(np.int64) * quizzes + quiz, column < len(item_quiz)
    pool = np.bincount(item_quiz, minlength=quizzes)
    rows = np.bincount(paper, minlength=students * quizzes)
    np.subtract.at(rows, paper[~placed], 1)
    most = rows.reshape(shape).max(axis=0, initial=0)
    widths = np.where(2 * most <= pool, most, pool)
    if (widths == pool).all():
        return item_quiz, column
    place = column - (pool.cumsum() - pool)[quiz]
    packed = placed & (widths < pool)[quiz]
    # A student's slots are in the order of their columns, whatever the order of the rows.
    cells, cell = np.unique(paper[packed] * pool.max() + place[packed], return_inverse=True)
    place[packed] = cell - cells.searchsorted(paper[packed] * pool.max())
    slot = np.where(placed, (widths.cumsum() - widths)[quiz] + place, widths.sum())
    return np.arange(quizzes).repeat(widths), slot
