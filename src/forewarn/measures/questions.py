"""How each question behaved."""

import numpy as np
import polars as pl
import polars.selectors as cs

from forewarn import irt
from forewarn.matrix import Matrix
from forewarn.measures.faults import judge
from forewarn.measures.versions import OTHERS, Questions, versions_apart
from forewarn.readers import TermLike, as_term
from forewarn.term import Term


def items(term: TermLike, week: int | None = None) -> pl.DataFrame:
    """A row per question, from one fit on weeks 1 to `week` (by default the last that has closed).

    Columns: `week, quiz, topic, item, question, version, answered, mean_score, discrimination,
    discrimination_se, difficulty, difficulty_se, problem`, then `weaker_answered, weaker_score,
    stronger_answered, stronger_score` for the two halves of the class. Absences are left out.
    In a quiz with versions, a label with no `question` id has a row for each version.
    """
    term = as_term(term)
    matrix = Matrix.of(term).until(term.resolve_week(week))
    questions = versions_apart(matrix)
    return item_table(term, matrix, questions, irt.fit(questions.scores))


def item_table(term: Term, matrix: Matrix, questions: Questions, fit: irt.Fit) -> pl.DataFrame:
    """The table of `items`, from a fit of `questions.scores` that has been made already."""
    topics = pl.Series([quiz.topic for quiz in matrix.quizzes], dtype=pl.String)
    names = {OTHERS: "other versions", **dict(enumerate(term.versions, start=1))}
    table = matrix.items.select("week", "quiz", "item", "question")[questions.columns].with_columns(
        version=pl.Series(list(map(names.get, questions.versions.tolist())), dtype=pl.String),
        answered=pl.Series(fit.items.answered).cast(pl.Int64),
        mean_score=fit.mean_score,
        discrimination=fit.discrimination,
        discrimination_se=fit.discrimination_se,
        difficulty=fit.difficulty,
        difficulty_se=fit.difficulty_se,
    )
    quiz = matrix.item_quiz[questions.columns]
    table = table.hstack(judge(questions.scores, fit, np.bincount(matrix.item_quiz)[quiz] == 1))
    table = table.insert_column(2, topics.gather(quiz).alias("topic"))
    return table.with_columns(pl.when((pl.col("answered") > 0) & cs.float().is_finite()).then(cs.float()))
