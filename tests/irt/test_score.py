import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from forewarn import ForewarnError, irt

ITEMS = irt.Items([1.0, 0.5, 2.0], [0.0, -1.0, 1.0])


def test_curves_follow_the_papers_formula():
    assert_allclose(ITEMS.expected([1.0]), [expit([1.7, 1.7, 0])])
    assert_allclose(ITEMS[2].information([1.0]), [[3.4**2 / 4]])
    assert_allclose(ITEMS[[2, 0]].intercept, [-3.4, 0])
    assert len(ITEMS[ITEMS.difficulty >= 0]) == len(ITEMS[1:]) == 2


@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (1.5, 0.2), (-3, 3)])
def test_one_student_against_direct_integration(mean, sd):
    theta = np.linspace(-30, 30, 60_001)
    density = np.exp(-0.5 * ((theta - mean) / sd) ** 2) * expit(1.7 * theta) * expit(-3.4 * (theta - 1))
    expected = np.average(theta, weights=density)
    scored = irt.score([1, np.nan, 0], ITEMS, prior_mean=mean, prior_sd=sd)
    assert scored.ability == pytest.approx(expected, abs=1e-5)
    assert scored.ability_se**2 == pytest.approx(
        np.average((theta - expected) ** 2, weights=density), abs=1e-5
    )


def test_scoring_the_class_again_gives_its_fit(course):
    scores, _, _ = course(300, 20, missing=0.3)
    scores[:, 0] = scores[:, :4].mean(axis=1)
    fit = irt.fit(scores, priors=None)
    scored = irt.score(scores, fit.items)
    assert_allclose([scored.ability, scored.ability_se], [fit.ability, fit.ability_se], atol=1e-3)


def test_each_student_has_their_own_prior():
    together = irt.score([[1, 0, 1]] * 2, ITEMS, prior_mean=[-1, np.nan], prior_sd=[0.3, np.nan]).ability
    alone = [
        irt.score([1, 0, 1], ITEMS, prior_mean=-1, prior_sd=0.3).ability,
        irt.score([1, 0, 1], ITEMS).ability,
    ]
    assert_allclose(together, alone, atol=1e-6)


def test_no_answer_to_a_known_item_gives_no_ability():
    scored = irt.score([[np.nan, np.nan], [np.nan, 1], [1, 0], [1, 1]], irt.Items(1, [0, np.nan]))
    assert np.isnan(scored.ability[:2]).all()
    assert scored.ability[2] == scored.ability[3] > 0


@pytest.mark.parametrize(
    "call",
    [
        lambda: irt.score([1, 0], ITEMS),
        lambda: irt.score([1, 0, 1], ITEMS, prior_sd=0),
        lambda: irt.score([1, 0, 1], ITEMS, prior_mean=[0, 1]),
        lambda: irt.Items([1, 1], [0, 0, 0]),
        lambda: irt.Items([1], [np.inf]),
        lambda: irt.Priors(slope_spread=0),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(ForewarnError):
        call()
