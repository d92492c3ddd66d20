"""Which past terms may be learned from, and what to say about them."""

from collections.abc import Sequence

import numpy as np

from forewarn.arrays import IntArray
from forewarn.errors import ForewarnError
from forewarn.matrix import Matrix
from forewarn.readers import TermLike, as_term
from forewarn.risk.cohort import Cohort, Replay
from forewarn.term import Term
from forewarn.words import count, listing


def each_of(sources: TermLike | Sequence[TermLike] | None) -> Sequence[TermLike]:
    """One term, several or none."""
    if sources is None:
        return []
    return sources if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources]


def read_finished(sources: TermLike | Sequence[TermLike] | None) -> list[Term]:
    """The terms are read as finished ones, whose exam must be clear."""
    return [as_term(source, finished=True) for source in each_of(sources)]


def finished(terms: Sequence[Term]) -> list[Replay]:
    """The terms, once it is sure that each has marks and outcomes of its own, all of one kind."""
    replays: list[Replay] = []
    for term in terms:
        if not term.has_outcomes:
            cause = (
                "no outcomes"
                if term.outcomes.is_empty()
                else "no known outcome for any student in its quizzes"
            )
            raise ForewarnError(
                f"{term.name} has {cause}, so there is nothing to learn from or check against.\n"
                "Add its results, under the ids that its quizzes use. In a folder they are outcomes.csv, "
                "with `passed` or `score`." + "".join(f"\n{note}" for note in term.notes)
            )
        replay = Replay(term)
        if not replay.weeks:
            raise ForewarnError(f"{term.name} has no quiz marks.\nAdd its quiz results, or leave it out.")
        if any(_same_class(each.matrix, each.keys, replay) for each in replays):
            raise ForewarnError(f"{term.name} is given twice.\nGive each term once.")
        if term.settings.outcome != terms[0].settings.outcome:
            raise ForewarnError(
                f"{terms[0].name} records who failed the {terms[0].settings.outcome}, "
                f"and {term.name} who failed the {term.settings.outcome}.\n"
                "Use terms of one kind, or correct `outcome` in their settings."
            )
        replays.append(replay)
    return replays


def training_cohort(replay: Replay, now: Cohort) -> Cohort:
    """A past term at the point that `now` has reached, if it is another class with known outcomes."""
    name, cohort = replay.term.name, replay.matching(now)
    if _same_class(now.matrix, now.replay.keys[now.replay.rows_of(now)], replay):
        raise ForewarnError(
            f"The past term ({name}) is the current term: it has the same students and marks.\n"
            "Check that this term has its own files, or give an earlier term as the past."
        )
    if not cohort.known.any():
        raise ForewarnError(
            f"In {name}, no student with a known outcome was still enrolled at this point.\n"
            "Check `joined_week` and `left_week` in its class list."
        )
    return cohort


def reading_notes(terms: Sequence[Term]) -> list[str]:
    """What the readers said of each term, and which terms are simulated."""
    notes = [f"{term.name}: {note}" for term in terms for note in term.notes]
    if simulated := [term.name for term in terms if term.settings.simulated]:
        notes.append(f"The data in {listing(simulated)} is simulated.")
    return notes


def describe(cohort: Cohort, *, past: bool) -> str:
    """The week and quizzes that were used."""
    quizzes = [quiz.name for quiz in cohort.matrix.quizzes]
    named = listing(quizzes, most=4) if len(quizzes) <= 4 else f"{quizzes[0]} to {quizzes[-1]}"
    used = f"{cohort.term.name} at week {cohort.week}: {count(len(quizzes), 'quiz')} ({named})"
    if not past:
        unsat = [name for name, sat in zip(quizzes, cohort.matrix.sat, strict=True) if not sat]
        ignored = f" Nobody took {listing(unsat)}, which counts against nobody." if unsat else ""
        return f"Forecast for {used}, {count(cohort.size, 'student')}.{ignored}"
    known, unknown = int(cohort.known.sum()), int((~cohort.known).sum())
    left_out = f" Left out: {count(unknown, 'student')} whose outcome is unknown." if unknown else ""
    failed = int(np.nansum(cohort.failed))
    return f"Learned from {used}, {count(known, 'student')}, of whom {failed:,} failed.{left_out}"


def _same_class(one: Matrix, keys: IntArray, other: Replay) -> bool:
    """Whether `other` holds nearly all of the students in `one`, with their marks: a copy, or a later one."""
    _, rows, their_rows = np.intersect1d(keys, other.keys, assume_unique=True, return_indices=True)
    if len(rows) < 0.9 * len(keys):
        return False
    width = min(one.marks.shape[1], other.matrix.marks.shape[1])
    ours, theirs = one.marks[rows, :width], other.matrix.marks[their_rows, :width]
    return bool(np.count_nonzero(ours == theirs) >= 0.98 * np.count_nonzero(~np.isnan(ours)))
