"""How each question behaved."""

import numpy as np
import polars as pl
import polars.selectors as cs

from forewarn import irt
from forewarn.matrix import Matrix
from forewarn.measures.faults import judge
from forewarn.readers import TermLike, as_term


def items(term: TermLike, week: int | None = None) -> pl.DataFrame:
    """A row per question, from one fit on weeks 1 to `week` (by default the last that has closed).

    Columns: `week, quiz, topic, item, question, answered, mean_score, discrimination,
    discrimination_se, difficulty, difficulty_se, problem`, then `weaker_answered, weaker_score,
    stronger_answered, stronger_score` for the two halves of the class. Absences are left out.
    """
    term = as_term(term)
    matrix = Matrix.of(term).until(term.resolve_week(week))
    return item_table(matrix, irt.fit(matrix.scores))


def item_table(matrix: Matrix, fit: irt.Fit) -> pl.DataFrame:
    """The table of `items`, from a fit of `matrix.scores` that has been made already."""
    topics = pl.Series([quiz.topic for quiz in matrix.quizzes], dtype=pl.String)
    table = matrix.items.select("week", "quiz", "item", "question").with_columns(
        answered=pl.Series(fit.items.answered).cast(pl.Int64),
        mean_score=fit.mean_score,
        discrimination=fit.discrimination,
        discrimination_se=fit.discrimination_se,
        difficulty=fit.difficulty,
        difficulty_se=fit.difficulty_se,
    )
    totals = np.bincount(matrix.item_quiz)[matrix.item_quiz] == 1
    table = table.hstack(judge(matrix.scores, fit, totals))
    table = table.insert_column(2, topics.gather(matrix.item_quiz).alias("topic"))
    return table.with_columns(pl.when((pl.col("answered") > 0) & cs.float().is_finite()).then(cs.float()))
