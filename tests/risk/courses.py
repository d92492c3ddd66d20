"""Terms made straight from a table of marks, for tests that need to control every one."""

import numpy as np
import polars as pl

from forewarn import Settings, Term


def ids(prefix, students):
    return np.array([f"{prefix}-{place:04}" for place in range(students)])


def term_of(marks, exam=None, *, prefix="now", versions=None, weeks=None, names=None, left=None, **settings):
    """`marks` is students x quizzes, or x questions too, from 0 to 1. NaN is an absence, also in `exam`."""
    marks = marks.reshape(*marks.shape[:2], -1)
    students = ids(prefix, len(marks))
    row, quiz, item = np.nonzero(~np.isnan(marks))
    answers = {"student": students[row], "item": item, "score": marks[row, quiz, item]}
    answers["week"] = quiz + 1 if weeks is None else np.array(weeks)[quiz]
    if names:
        answers["quiz"] = [names.format(place + 1) for place in quiz]
    if versions is not None:
        answers["version"] = [name or None for name in versions[row, quiz].tolist()]
    outcomes = None
    if exam is not None:
        outcomes = pl.DataFrame({"student": students, "passed": exam >= 50, "score": exam}).fill_nan(None)
    return Term.build(
        pl.DataFrame(answers),
        roster=pl.DataFrame({"student": students, "left_week": left}).fill_nan(None),
        outcomes=outcomes,
        settings=Settings(weeks=settings.pop("planned", None), pass_mark=50, **settings),
        name=prefix,
    )


def ordinary(seed, students=400, quizzes=8, *, easiness=0.5, shift=0.0):
    """Marks out of ten as shares, and exam marks of which a fifth fail."""
    rng = np.random.default_rng(seed)
    ability = rng.normal(size=students) + shift
    marks = rng.binomial(10, 1 / (1 + np.exp(-ability[:, None] - easiness)), (students, quizzes)) / 10
    return marks, 61 + 10 * ability + rng.normal(0, 8, students)


def risks(result):
    """In the order of the rows of marks."""
    return result.table.sort("student")["risk"].to_numpy()
