import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import log_expit

from forewarn import ForewarnError, irt

WEEKS = np.repeat([1, 2, 5], 4)


@pytest.fixture
def scores(course):
    scores, _, _ = course(300, 15)
    scores[:, 5] = scores[:, 12:].mean(axis=1)
    scores[:30, :4] = scores[20:60, 8:] = np.nan
    return scores[:, :12]


@pytest.mark.parametrize("cumulative", [True, False])
@pytest.mark.parametrize(("estimator", "fit"), [("marginal", irt.fit), ("joint", irt.fit_joint)])
def test_each_week_is_a_fit_on_its_own_columns(scores, cumulative, estimator, fit):
    trend = irt.trend(scores, WEEKS, cumulative=cumulative, estimator=estimator)
    assert trend.weeks.tolist() == [1, 2, 5]
    for place, week in enumerate(trend.weeks):
        alone = fit(scores[:, (week >= WEEKS) if cumulative else (week == WEEKS)])
        assert_array_equal(trend.ability[:, place], alone.ability)
        assert_array_equal(trend.ability_se[:, place], alone.ability_se)
        assert trend.log_likelihood[place] == alone.log_likelihood
    assert np.isnan(trend.ability[:30, 0]).all()


def test_row_order_changes_nothing(scores):
    order = np.random.default_rng(0).permutation(len(scores))
    assert_array_equal(irt.trend(scores[order], WEEKS).ability, irt.trend(scores, WEEKS).ability[order])


def test_columns_may_come_in_any_order(scores):
    assert_allclose(
        irt.trend(scores[:, ::-1], WEEKS[::-1]).ability, irt.trend(scores, WEEKS).ability, atol=1e-3
    )


def test_abilities_are_equal_exactly_where_the_answers_are(course):
    scores, _, _ = course(20_000, 12, missing=0.05)
    ability = irt.trend(scores, WEEKS).ability[:, -1]
    _, first, pattern = np.unique(
        np.nan_to_num(scores, nan=2), axis=0, return_index=True, return_inverse=True
    )
    assert_array_equal(ability, ability[first][pattern])
    assert len(np.unique(ability)) == len(first)


def test_correct_rate():
    scores, weeks = [[1, 0, 1], [np.nan, np.nan, 0.5]], [1, 1, 2]
    assert_allclose(irt.correct_rate(scores, weeks), [[0.5, 2 / 3], [np.nan, 0.5]])
    assert_allclose(irt.correct_rate(scores, weeks, cumulative=False), [[0.5, 1], [np.nan, 0.5]])


def test_the_joint_fit_maximises_equation_2_within_its_bounds(course):
    scores, true, _ = course(150, 25, missing=0.1)
    scores[0], scores[1] = 0, 1
    fit = irt.fit_joint(scores)

    def equation_2(theta, a, b):
        logits = 1.7 * a.clip(0.1, 2.5) * (theta.clip(-3, 3)[:, None] - b.clip(-4, 4))
        return np.nansum(scores * log_expit(logits) + (1 - scores) * log_expit(-logits))

    best = [fit.ability, fit.discrimination, fit.difficulty]
    assert fit.log_likelihood == pytest.approx(equation_2(*best))
    for part, values in enumerate(best):
        for step in 0.02 * np.r_[np.eye(len(values)), -np.eye(len(values))]:
            assert equation_2(*best[:part], values + step, *best[part + 1 :]) < fit.log_likelihood + 1e-4
    assert_allclose(fit.ability[:2], [-3, 3])
    assert np.corrcoef(fit.ability[2:], true[2:])[0, 1] > 0.85


@pytest.mark.parametrize(
    "options", [{"weeks": [1, 2]}, {"weeks": [1, np.nan, 2]}, {"weeks": [1, 1, 2], "estimator": "x"}]
)
def test_bad_input_is_refused(options):
    with pytest.raises(ForewarnError):
        irt.trend([[1, 0, 1]], **options)
