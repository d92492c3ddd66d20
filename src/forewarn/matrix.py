"""A term as arrays: students by items, and who was there for which quiz."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.errors import ForewarnError
from forewarn.term import ABSENT, ANSWERED, EXCUSED, NOT_ASKED, UNMARKED, Quiz, Term

MAX_CELLS = 400_000_000
NO_ROW = -1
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
    scores: students x items, the share of the marks from 0 to 1, and NaN where there is none.
    cells: students x items, the `Presence` that an item's own row states, or `NO_ROW`.
    presence: students x quizzes, as `Presence`.
    versions: students x quizzes, a number for the version that was sat, and 0 where none is named.
    known_from: per student, the first week in which anything showed that they are in the class.
    """

    students: pl.DataFrame
    quizzes: tuple[Quiz, ...]
    items: pl.DataFrame
    scores: FloatArray
    cells: NDArray[np.int8]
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
        if term.roster.height * items.height > MAX_CELLS:
            raise ForewarnError(
                f"{term.name} has {term.roster.height:,} students and {items.height:,} different questions, "
                f"past the limit of {MAX_CELLS:,} for their product.\n"
                "Check that each question has one label for all students, or split the term by course."
            )
        # Rows that belong to no column are written to a spare one, which is then cut off.
        shape = (term.roster.height, items.height + 1)
        scores, cells = np.full(shape, np.nan, dtype=np.float32), np.full(shape, NO_ROW, dtype=np.int8)
        share = pl.when(pl.col("max_score") > 0).then(pl.col("score") / pl.col("max_score")).clip(0, 1)
        scores[row, column] = answers.select(share.cast(pl.Float32)).to_series().to_numpy()
        cells[row, column] = level
        return cls(term.roster, quizzes, items, scores[:, :-1], cells[:, :-1], presence, versions, known_from)

    def at(self, week: int) -> "Matrix":
        """The students enrolled in that week, and the quizzes up to it."""
        gone = self.students["left_week"].le(week).fill_null(False).to_numpy()
        return self.until(week).rows((self.known_from <= week) & ~gone)

    def until(self, week: int) -> "Matrix":
        """The quizzes up to that week, with the same students."""
        quizzes = tuple(quiz for quiz in self.quizzes if quiz.week <= week)
        width = int(np.searchsorted(self.item_quiz, len(quizzes)))
        return replace(
            self,
            quizzes=quizzes,
            items=self.items.head(width),
            scores=self.scores[:, :width],
            cells=self.cells[:, :width],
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
            scores=self.scores[keep],
            cells=self.cells[keep],
            presence=self.presence[keep],
            versions=self.versions[keep],
            known_from=self.known_from[keep],
        )

    @cached_property
    def item_quiz(self) -> IntArray:
        """Each column's position in `quizzes`."""
        return self.items["quiz_index"].to_numpy()

    @cached_property
    def item_weeks(self) -> IntArray:
        """Each column's week."""
        return self.items["week"].to_numpy()

    @property
    def sat(self) -> BoolArray:
        """Per quiz, whether anyone handed it in."""
        return np.asarray((self.presence >= Presence.UNMARKED).any(axis=0))

    @property
    def skipped(self) -> BoolArray:
        """Students x items, True where one item is marked absent."""
        return np.asarray(self.cells == Presence.ABSENT)

    @cached_property
    def stopped(self) -> BoolArray:
        """Per student, whether they left, or earned nothing on at least half of the last third of quizzes."""
        sat = np.flatnonzero(self.sat)
        last = sat[-max(len(sat) // 3, 2) :]
        nothing = self.presence[:, last] == Presence.ABSENT
        for place, quiz in enumerate(last):
            earned = (self.scores[:, self.columns(int(quiz))] > 0).any(axis=1)
            nothing[:, place] |= (self.presence[:, quiz] == Presence.TAKEN) & ~earned
        left = self.students["left_week"].is_not_null().to_numpy()
        return np.asarray(left | (2 * nothing.sum(axis=1) >= max(len(last), 1)))

    def columns(self, quiz: int) -> slice:
        """The columns of the quiz at that position."""
        start, stop = np.searchsorted(self.item_quiz, [quiz, quiz + 1])
        return slice(int(start), int(stop))

    @cached_property
    def drawn(self) -> BoolArray:
        """Per quiz, whether students got different questions, so that their marks do not compare."""
        drawn = np.zeros(len(self.quizzes), dtype=np.bool_)
        for quiz in range(len(self.quizzes)):
            taken = self.cells[self.presence[:, quiz] == Presence.TAKEN, self.columns(quiz)]
            drawn[quiz] = np.count_nonzero(taken > Presence.NOT_ASKED) < DRAWN_BELOW * taken.size
        return drawn

    @cached_property
    def versioned(self) -> BoolArray:
        """Per quiz, whether those who took it sat more than one version."""
        taken = self.presence == Presence.TAKEN
        highest = self.versions.max(axis=0, where=taken, initial=0)
        return np.asarray((taken & (self.versions != highest)).any(axis=0))

    def absent_as_wrong(self) -> FloatArray:
        """The scores as the paper reads them, with zeros for missed work.

        Missing a drawn quiz costs as many questions as a taker got, not the whole pool: those asked most.
        """
        scores = np.where(self.skipped, np.float32(0), self.scores)
        for quiz in range(len(self.quizzes)):
            block = scores[:, self.columns(quiz)]
            absent = np.flatnonzero(self.presence[:, quiz] == Presence.ABSENT)
            lost = np.arange(block.shape[1])
            if self.drawn[quiz]:
                asked = ~np.isnan(block[self.presence[:, quiz] == Presence.TAKEN])
                lost = np.argsort(-asked.sum(axis=0), kind="stable")[: round(asked.sum(axis=1).mean())]
            block[np.ix_(absent, lost)] = 0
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
