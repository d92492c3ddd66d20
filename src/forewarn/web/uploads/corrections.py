"""The marks that differ between two readings of a term."""

import polars as pl

from forewarn.term import ANSWERED, EXCUSED, UNMARKED, Term

EXAM, BLANK = "the exam", "no mark"
_KEYS = ["student", "quiz"]


def between(earlier: Term, now: Term) -> pl.DataFrame:
    """Give `student, quiz, was, now` for each changed mark of the students and work that both terms have."""
    work = {quiz.name for quiz in earlier.held} & {quiz.name for quiz in now.held}
    work |= {EXAM} if earlier.has_outcomes and now.has_outcomes else set()
    students = set(earlier.roster["student"]) & set(now.roster["student"])
    both = _marks(earlier, "was").join(_marks(now, "now"), on=_KEYS, how="full", coalesce=True)
    return (
        both.fill_null(BLANK)
        .filter(pl.col("student").is_in(students), pl.col("quiz").is_in(work), pl.col("was") != pl.col("now"))
        .sort(_KEYS)
    )


def _marks(term: Term, name: str) -> pl.DataFrame:
    """Give each student's total in each quiz and the exam as text, or the reason why they have none."""
    totals = term.answers.group_by(_KEYS).agg(
        pl.col("score").sum(),
        **{status: (pl.col("status") == status).any() for status in (ANSWERED, EXCUSED, UNMARKED)},
    )
    score = pl.col("score").round(4).cast(pl.String).str.strip_suffix(".0")
    reasons = [pl.when(status).then(pl.lit(status)) for status in (EXCUSED, UNMARKED)]
    quizzes = totals.select(
        pl.col(_KEYS).cast(pl.String), pl.coalesce(pl.when(ANSWERED).then(score), *reasons).alias(name)
    )
    verdict = pl.col("passed").replace_strict({True: "pass", False: "fail"}, default=None)
    exam = term.outcomes.select("student", quiz=pl.lit(EXAM), **{name: pl.coalesce(score, verdict)})
    return pl.concat([quizzes, exam])
