"""Which past terms may be learned from, and what to say about them."""

from collections.abc import Sequence

import numpy as np

from forewarn.errors import ForewarnError
from forewarn.matrix import Matrix
from forewarn.risk.cohort import Cohort, Replay
from forewarn.term import Term
from forewarn.words import count, listing


def learnable(now: Cohort, terms: Sequence[Term]) -> list[Replay]:
    """The past terms, once it is sure that each has something of its own to teach."""
    replays: list[Replay] = []
    for term in terms:
        if not term.has_outcomes:
            cause = (
                "no outcomes"
                if term.outcomes.is_empty()
                else "no known outcome for any student in its quizzes"
            )
            raise ForewarnError(
                f"The past term {term.name} has {cause}, so there is nothing to learn from it.\n"
                "Add outcomes.csv, with the quizzes' student ids and `passed` or `score`."
                + "".join(f"\n{note}" for note in term.notes)
            )
        replay = Replay(term)
        if not replay.weeks:
            raise ForewarnError(f"The past term {term.name} has no quiz marks.\nAdd them, or leave it out.")
        if _same_class(now.matrix, replay.matrix.until(now.week)):
            raise ForewarnError(
                f"The past term {term.name} is the current term: it has the same students and marks.\n"
                "Give an earlier term as the past. To replay a finished term, use `forewarn backtest`."
            )
        if any(_same_class(other.matrix, replay.matrix) for other in replays):
            raise ForewarnError(f"The past term {term.name} is given twice.\nGive each past term once.")
        if term.settings.outcome != terms[0].settings.outcome:
            raise ForewarnError(
                f"{terms[0].name} records who failed the {terms[0].settings.outcome}, "
                f"and {term.name} who failed the {term.settings.outcome}.\n"
                "Use past terms of one kind, or correct `outcome` in term.toml."
            )
        if not replay.matching(now).known.any():
            raise ForewarnError(
                f"In {term.name}, no student with a known outcome was still enrolled at this point.\n"
                "Check `joined_week` and `left_week` in its roster."
            )
        replays.append(replay)
    return replays


def describe(cohort: Cohort, *, past: bool) -> str:
    """The week and quizzes that were used."""
    quizzes = [quiz.name for quiz in cohort.matrix.quizzes]
    named = listing(quizzes, most=4) if len(quizzes) <= 4 else f"{quizzes[0]} to {quizzes[-1]}"
    used = f"{cohort.term.name} at week {cohort.week}: {count(len(quizzes), 'quiz')} ({named})"
    if not past:
        return f"Forecast for {used}, {count(cohort.size, 'student')}."
    known, unknown = int(cohort.known.sum()), int((~cohort.known).sum())
    left_out = f" Left out: {count(unknown, 'student')} whose outcome is unknown." if unknown else ""
    failed = int(np.nansum(cohort.failed))
    return f"Learned from {used}, {count(known, 'student')}, of whom {failed:,} failed.{left_out}"


def _same_class(one: Matrix, other: Matrix) -> bool:
    """Whether `other` holds nearly all of the students in `one`, with their marks: a copy, or a later one."""
    if one.scores.shape[1] != other.scores.shape[1]:
        return False
    ids = (matrix.students.select("student").with_row_index() for matrix in (one, other))
    both = next(ids).join(next(ids), on="student")
    if both.height < 0.9 * one.students.height:
        return False
    ours, theirs = one.scores[both["index"].to_numpy()], other.scores[both["index_right"].to_numpy()]
    return bool(np.count_nonzero(ours == theirs) >= 0.98 * np.count_nonzero(~np.isnan(ours)))
