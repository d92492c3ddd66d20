"""How each student's ability moved."""

import numpy as np
import polars as pl

from forewarn import irt, sparse
from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.matrix import Matrix
from forewarn.measures.versions import versions_apart
from forewarn.readers import TermLike, as_term


def abilities(term: TermLike, week: int | None = None) -> pl.DataFrame:
    """A row per student and week with marks, up to `week` (by default the last that has closed).

    `ability, ability_se, answered, correct_rate` use all answers up to that row's week, and
    `quiz_ability, quiz_ability_se, quiz_correct_rate` that week's alone. Missed work is left out, not
    counted as wrong. A value is null where there is no answer, and a rate also where students got
    different questions. A student's rows end when they leave the course.
    """
    term = as_term(term)
    week = term.resolve_week(week)
    matrix = Matrix.of(term).until(week)
    return ability_table(matrix.rows(matrix.known_from <= week))


def ability_table(matrix: Matrix) -> pl.DataFrame:
    """The table of `abilities`, for every student and week of a matrix."""
    questions = versions_apart(matrix, small_with_largest=True)
    scores, weeks = questions.scores, matrix.item_weeks[questions.columns]
    so_far = irt.trend(scores, weeks)
    drawn = np.isin(so_far.weeks, matrix.item_weeks[matrix.drawn[matrix.item_quiz]])
    quiz_ability, quiz_ability_se = _each_week_alone(scores, weeks, so_far, drawn)
    answered = np.zeros(so_far.ability.shape, dtype=np.int64)
    for place, week in enumerate(so_far.weeks):
        answered[:, place] = sparse.answered(scores[:, np.flatnonzero(weeks == week)], axis=1)
    by_student_and_week = {
        "week": np.broadcast_to(so_far.weeks, answered.shape).astype(np.int32),
        "ability": so_far.ability,
        "ability_se": so_far.ability_se,
        "answered": answered.cumsum(axis=1),
        "correct_rate": np.where(drawn.cumsum() > 0, np.nan, irt.correct_rate(scores, weeks)),
        "quiz_ability": quiz_ability,
        "quiz_ability_se": quiz_ability_se,
        "quiz_correct_rate": np.where(drawn, np.nan, irt.correct_rate(scores, weeks, cumulative=False)),
    }
    students = matrix.students.select("student", "left_week")
    return (
        students[np.arange(students.height).repeat(len(so_far.weeks))]
        .hstack(
            [
                pl.Series(name, values.ravel(), nan_to_null=True)
                for name, values in by_student_and_week.items()
            ]
        )
        .filter((pl.col("week") < pl.col("left_week")).fill_null(True) | pl.col("quiz_ability").is_not_null())
        .drop("left_week")
    )


def _each_week_alone(
    scores: sparse.Scores, weeks: IntArray, so_far: irt.Trend, drawn: BoolArray
) -> FloatArray:
    """Abilities and their errors. A fit on one adaptive quiz is biased, so it borrows all weeks' items."""
    measured = np.empty((2, *so_far.ability.shape))
    for place, week in enumerate(so_far.weeks):
        columns = np.flatnonzero(weeks == week)
        own = scores[:, columns]
        alone = irt.score(own, so_far.items[place][columns]) if drawn[place] else irt.fit(own)
        measured[:, :, place] = alone.ability, alone.ability_se
    return measured
