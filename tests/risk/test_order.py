"""No past term, however odd, may teach that doing better is worse."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from forewarn import backtest, forecast
from forewarn.risk.limits import Limits
from tests.risk.courses import ordinary, risks, term_of


def odd_terms(seed):
    """Each question goes with the exam, against it or neither, in a past class of any size."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 8), rng.choice([1, 1, 4])
    loadings = rng.choice([-1, -1, 0, 1]) + rng.choice([0, 1.5]) * rng.normal(size=shape)

    def sit(students):
        ability = rng.normal(size=students)
        marks = 0.6 + 0.15 * (np.multiply.outer(ability, loadings) + rng.normal(size=(students, *shape)))
        marks = marks.round(1).clip(0.1, 1)
        marks[1:][rng.random((students - 1, shape[0])) < 0.1] = np.nan
        return marks, 55 + 15 * ability + rng.normal(0, rng.choice([0.1, 8]), students)

    past = term_of(*sit(rng.choice([8, 40, 400])), prefix="past")
    marks = sit(60)[0]
    # Every student has a twin who does as well at everything, and better at some of it.
    better = np.minimum(marks + rng.choice([0, 0, 0, 0.1, 0.4], marks.shape), 1)
    return past, np.concatenate([marks, better])


@given(st.integers(0, 10**6))
def test_doing_better_never_raises_a_risk(seed):
    past, marks = odd_terms(seed)
    for earlier in (past, None):
        worse, better = risks(forecast(term_of(marks, same_questions=True), earlier)).reshape(2, -1)
        assert (better <= worse + 1e-6).all()
        assert better.sum() < worse.sum()


@given(st.integers(0, 10**6))
def test_percent_always_ranks_by_percent_correct(seed):
    past, marks = odd_terms(seed)
    percent = np.nan_to_num(marks).mean(axis=(1, 2)).round(4)
    risk = risks(forecast(term_of(marks), past, method="percent"))
    assert (risk[:, None] < risk)[percent[:, None] > percent].all()


def test_a_reversed_past_term_leaves_the_backtest_the_right_way_up():
    rng = np.random.default_rng(0)
    ability = rng.normal(size=(2, 40))
    marks = (0.6 + 0.15 * ability[..., None] + rng.normal(0, 0.05, (2, 40, 3))).clip(0.1, 1)
    terms = [term_of(marks[0], 55 - 15 * ability[0], prefix="odd"), term_of(marks[1], 55 + 15 * ability[1])]
    table = backtest(terms, weeks=3, methods="percent").overall
    assert table["auc"].min() > 0.95


@pytest.mark.parametrize("seed", range(10))
def test_the_nearest_allowed_weights_are_those_of_a_general_optimiser(seed):
    rng = np.random.default_rng(seed)
    root, rows, mean = rng.normal(size=(9, 6)), rng.normal(size=(8, 6)), rng.normal(0, 3, 6)
    precision, most = root.T @ root, rng.uniform(0, 1, 8)
    best = minimize(
        lambda weights: (weights - mean) @ precision @ (weights - mean) / 100,
        np.zeros(6),
        constraints={"type": "ineq", "fun": lambda weights: most - rows @ weights},
        tol=1e-12,
    )
    assert Limits(rows, most).nearest(mean, precision) == pytest.approx(best.x, abs=1e-3)


@pytest.mark.parametrize("link", [1, -1])
def test_with_many_quizzes_a_better_mark_in_any_of_them_lowers_the_risk(link):
    marks, exam = ordinary(1, 300, 90)
    past = term_of(marks, 61 + link * (exam - 61), prefix="past")
    now, changed = ordinary(2, 100, 90)[0], [0, 1, 29, 30, 89]
    now[:11] = 0.5
    now[range(1, 6), changed] = 0.9
    result = forecast(term_of(now), past)
    risk = risks(result)
    assert (risk[1:6] < risk[0]).all()
    assert result.weights["feature"].str.starts_with("score: ").sum() == 60
    assert (link == 1) == (risk[11:][now[11:].mean(axis=1).argmin()] > 0.6)
