"""A user's own classifier becomes a method that the backtest can run. Nothing here imports scikit-learn."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import Any, Protocol

import numpy as np
import polars as pl

from forewarn.arrays import FloatArray, IntArray
from forewarn.errors import ForewarnError
from forewarn.evaluation.trials import COMPARED
from forewarn.risk.cohort import Cohort
from forewarn.risk.default import feature_table
from forewarn.risk.estimate import Estimate, Options
from forewarn.risk.features import shared_quizzes
from forewarn.risk.methods import Method

_PER_QUIZ = ("score: ", "missed: ")
_EXAMPLE = 'models={"mine": LogisticRegression()}'


class Classifier(Protocol):
    """A model needs only these two of scikit-learn's methods."""

    def fit(self, rows: Any, failed: Any, /) -> object: ...

    def predict_proba(self, rows: Any, /) -> Any: ...


def as_methods(models: Mapping[str, Classifier] | None) -> dict[str, Method]:
    """Each model is checked now, so that a mistake shows before any term is read."""
    if models is None:
        return {}
    if not isinstance(models, Mapping) or not all(isinstance(name, str) and name for name in models):
        raise ForewarnError(f"Each model needs a name.\nGive them as in {_EXAMPLE}.")
    for name, model in models.items():
        if name in COMPARED:
            raise ForewarnError(f"{name!r} is the name of a built-in method.\nGive your model another.")
        if isinstance(model, type):
            raise ForewarnError(f"The model {name!r} is a class.\nGive an object of it, as in {_EXAMPLE}.")
        for needed in ("fit", "predict_proba"):
            if not callable(getattr(model, needed, None)):
                raise ForewarnError(
                    f"The model {name!r} has no {needed} method.\n"
                    "Give a classifier that returns probabilities, or wrap it in CalibratedClassifierCV."
                )
    return {name: partial(_estimate, name, model) for name, model in models.items()}


def _estimate(
    name: str, model: Classifier, now: Cohort, past: Sequence[Cohort], options: Options
) -> Estimate:
    """Each class's table comes from its own work alone, so `now` changes nothing that is learned from."""
    failed = np.concatenate([cohort.failed[cohort.known] for cohort in past]).astype(np.int64)
    if failed.min() == failed.max():
        return Estimate(np.full(now.size, float(failed[0])))
    learned_from = pl.concat(_in_columns_of(now, cohort).filter(cohort.known) for cohort in past)
    wanted = np.ones(now.size, dtype=np.bool_) if options.wanted is None else options.wanted
    asked, risk = now.derived(feature_table).filter(wanted), np.full(now.size, np.nan)
    try:
        risk[wanted] = _chance_of_failing(model, learned_from, failed, asked)
    except Exception as error:
        raise ForewarnError(
            f"The model {name!r} failed on week {now.week} of {now.term.name}. "
            f"{type(error).__name__}: {error}\n"
            f"It had a Polars frame of {len(failed):,} students to fit, of whom {failed.sum():,} failed."
        ) from error
    return Estimate(risk)


def _in_columns_of(now: Cohort, past: Cohort) -> pl.DataFrame:
    """The past class's table has zeros, which stand for the average, for a quiz or test that it lacks."""
    table, names = past.derived(feature_table), now.derived(feature_table).columns
    sources = {name: name for name in table.columns if not name.startswith(_PER_QUIZ)} | {
        kind + now.matrix.quizzes[ours].name: kind + past.matrix.quizzes[theirs].name
        for ours, theirs in shared_quizzes(now, past)
        for kind in _PER_QUIZ
    }
    zeros = pl.zeros(past.size, eager=True)
    return pl.DataFrame({name: table.get_column(sources.get(name, ""), default=zeros) for name in names})


def _chance_of_failing(
    model: Classifier, rows: pl.DataFrame, failed: IntArray, asked: pl.DataFrame
) -> FloatArray:
    # scikit-learn's own copy forgets any earlier fit, which a warm start would otherwise carry on from.
    fresh = model.__sklearn_clone__() if hasattr(model, "__sklearn_clone__") else deepcopy(model)
    fresh.fit(rows, failed.copy())
    chances = np.asarray(fresh.predict_proba(asked), dtype=np.float64)
    if chances.shape != (asked.height, 2):
        raise ValueError(f"predict_proba must give the shape {(asked.height, 2)}, and gave {chances.shape}.")
    # Rounding in a mean of probabilities can carry one just past 1.
    if not (np.abs(chances - 0.5) <= 0.5 + 1e-6).all():
        raise ValueError("predict_proba must give numbers from 0 to 1.")
    return chances[:, list(getattr(fresh, "classes_", (0, 1))).index(1)].clip(0, 1)
