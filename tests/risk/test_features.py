import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.special import expit

from forewarn import ForewarnError, features, forecast, simulate_term
from tests.risk.courses import ordinary, term_of


def first_term():
    return simulate_term(200, 1, midterm_week=4), None, "rest on an assumption"


def weaker_class():
    def sat(seed, shift):
        rng = np.random.default_rng(seed)
        ability = rng.normal(shift, size=300)
        right = rng.random((300, 8, 5)) < expit(ability[:, None, None] + np.linspace(-2, 2, 5))
        return term_of(1.0 * right, 61 + 10 * ability + rng.normal(0, 8, 300), prefix=f"term{seed}")

    return sat(1, -0.7), [sat(2, 0), sat(3, 0)], "standard deviations weaker"


def copied_questions():
    def sat(seed):
        rng = np.random.default_rng(seed)
        ability = rng.normal(size=600)
        right = rng.random((600, 8, 5)) < expit(ability[:, None, None] * [2, 2, 0, 0, 0])
        exam = 61 + 10 * ability + rng.normal(0, 5, 600)
        return term_of(1.0 * right, exam, prefix=f"term{seed}", same_questions=True)

    return sat(1), sat(2), "they count for more"


def unsupervised_quizzes():
    past = term_of(*ordinary(2), prefix="past")
    return term_of(np.random.default_rng(1).integers(0, 11, (400, 8)) / 10), past, "no longer tell students"


@pytest.mark.parametrize("case", [first_term, weaker_class, copied_questions, unsupervised_quizzes])
def test_the_features_and_weights_give_back_every_risk(case):
    term, past, said = case()
    result, table = forecast(term, past, week=7), features(term, week=7, past=past)
    assert said in repr(result)
    rows = table.with_columns(intercept=1.0).select(result.weights["feature"].to_list()).to_numpy()
    sitting, no_show = expit(rows @ result.weights.select("sitting", "no_show").to_numpy()).T
    found = result.table.sort("student")
    assert result.weights["feature"].to_list() == ["intercept", *table.columns[1:]]
    assert table["student"].equals(found["student"])
    assert 1 - (1 - sitting) * (1 - no_show) == pytest.approx(found["risk"].to_numpy(), abs=1e-6)
    assert no_show == pytest.approx(found["not_sitting"].to_numpy(), abs=1e-6)


def test_the_columns_mean_what_they_say():
    marks, _ = ordinary(1, 50, 3)
    marks[0], marks[1], marks[2, 2] = 1, 0.1, np.nan
    table = features(term_of(marks, names="Quiz {}"))
    assert table.columns == [
        *("student", "level", "recent_level", "missed", "recently_missed", "gaps", "recent_gaps", "midterm"),
        *(f"{kind}: Quiz {quiz}" for kind in ("score", "missed") for quiz in (1, 2, 3)),
    ]
    assert (table["level"].arg_max(), table["level"].arg_min()) == (0, 1)
    assert table["missed"].arg_max() == table["missed: Quiz 3"].arg_max() == 2


@pytest.mark.parametrize("design", [{}, {"pool": 12}, {"totals": True}])
def test_the_features_are_those_of_the_term_as_it_stood(design):
    term = simulate_term(120, 3, **design)
    table = features(term, week=4)
    assert_frame_equal(table, features(term.until(4)))
    assert table.select(pl.all_horizontal(pl.exclude("student").is_finite()).all()).item()
    with pytest.raises(ForewarnError, match="has not happened yet"):
        features(term.until(4), week=5)


def test_only_the_default_has_weights():
    assert forecast(simulate_term(60, 1), simulate_term(60, 2), week=2, method="neighbours").weights is None
