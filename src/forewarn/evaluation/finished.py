"""What a term must have before anything can be judged on it."""

import polars as pl

from forewarn.errors import ForewarnError
from forewarn.term import Term

# With fewer failures (or passes) than this, a rate among them is too few to tell.
FEWEST = 10


def require_finished(term: Term) -> None:
    """Refuse a term that has no marks or no outcomes. Its reading notes may say why."""
    held = pl.col("quiz").is_in([quiz.name for quiz in term.held])
    if not term.answers.select(
        (held & pl.col("score").is_not_null() & (pl.col("max_score") > 0)).any()
    ).item():
        raise ForewarnError(f"{term.name} has no marks.\nRun `forewarn check` on it to see what was read.")
    if not term.has_outcomes:
        cause = f"{term.name} has no outcomes for its students, so nothing can be checked against them."
        remedy = (
            "Add outcomes.csv, with the quizzes' student ids and `passed` or `score`, or use a finished term."
        )
        raise ForewarnError("\n".join([cause, remedy, *term.notes]))
