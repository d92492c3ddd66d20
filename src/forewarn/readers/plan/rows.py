"""A quiz's marks as rows of answers."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.readers.cells.marks import NAN, Status, status_series
from forewarn.readers.plan.closing import Closing
from forewarn.readers.platforms.assessment import Assessment
from forewarn.readers.tables.column import Column

_NO_ROW = -1


class AnswerRows(NamedTuple):
    student: IntArray
    quiz: Column
    item: Column
    score: FloatArray
    max_score: FloatArray
    state: NDArray[np.int8]
    version: Column


def answer_rows(work: Assessment, name: str, closing: Closing, in_gradebooks: BoolArray) -> AnswerRows:
    """A row for each answer, and one without an item where something holds for a student's whole quiz."""
    marks, state = work.marks, work.marks.state
    missed = Status.NOT_ASKED if closing.open else Status.ABSENT
    uniform = (state == state[:, :1]).all(axis=1) & ~marks.answered[:, 0]
    blank = uniform & marks.are(Status.BLANK)[:, 0]
    not_asked = closing.not_asked | _elsewhere(work, in_gradebooks)
    whole = np.where(not_asked, Status.NOT_ASKED, _NO_ROW).astype(np.int8)
    if not work.is_column:
        whole[work.student[blank & ~not_asked[work.student]]] = missed
    whole[work.student[~blank]] = np.where(uniform, state[:, 0], _NO_ROW)[~blank]
    others = np.flatnonzero(whole != _NO_ROW)
    row, item = np.nonzero(~uniform[:, None] & ~marks.are(Status.NOT_ASKED))
    stated = state[row, item]
    stated[stated == Status.BLANK.value] = missed
    sat = work.attempts.version
    versions = Column.of([*sat, ""]) if len(work.origins) > 1 else Column.blank(len(work) + 1)
    return AnswerRows(
        np.append(work.student[row], others).astype(np.int32),
        Column([name], np.zeros(len(row) + len(others), dtype=np.int32)),
        Column([*work.items, ""], np.append(item, np.full(len(others), len(work.items))).astype(np.int32)),
        np.append(marks.score[row, item], np.full(len(others), NAN)),
        np.append(marks.maximum[row, item], np.full(len(others), marks.maximum.max(axis=0).sum())),
        np.append(stated, whole[others]),
        versions.take(np.append(row, np.full(len(others), len(work)))),
    )


def answer_frame(parts: list[AnswerRows]) -> pl.DataFrame:
    student, quiz, item, score, max_score, state, version = zip(*parts, strict=True)
    return pl.DataFrame(
        {
            "student": np.concatenate(student),
            "quiz": Column.stacked(quiz).to_series(),
            "item": Column.stacked(item).to_series(),
            "score": np.concatenate(score),
            "max_score": np.concatenate(max_score),
            "status": status_series(np.concatenate(state)),
            "version": Column.stacked(version).to_series(),
        }
    )


def _elsewhere(work: Assessment, in_gradebooks: BoolArray) -> BoolArray:
    """The students whose own gradebook, such as their section's, has no column for this work."""
    others = in_gradebooks & work.is_column
    others[work.student] = False
    return others
