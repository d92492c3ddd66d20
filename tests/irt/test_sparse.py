"""A large bank is laid out sparsely, which must change no result."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from forewarn import irt
from forewarn.irt import answers, patterns
from forewarn.sparse import as_sparse

WEEKS = np.repeat([1, 2, 3], 8)


@pytest.fixture
def scores(course):
    scores, _, _ = course(700, 26, missing=0.5)
    scores[:, 3] = (scores[:, 3] + 0.5 * np.nan_to_num(scores[:, 24:]).sum(axis=1)) / 2
    scores[:5], scores[5:9] = np.nan, scores[9]
    return scores[:, :24]


def go_sparse(monkeypatch):
    monkeypatch.setattr(answers, "SPARSE_FROM", 1)
    monkeypatch.setattr(answers, "CELLS_TO_AN_ANSWER", 0)


def results(scores, priors):
    fit, trend = irt.fit(scores, priors=priors), irt.trend(scores, WEEKS, priors=priors)
    return [
        *(fit.ability, fit.ability_se, fit.log_likelihood / 100, fit.mean_score, fit.items.weight),
        *(fit.discrimination, fit.difficulty, fit.discrimination_se, fit.difficulty_se),
        *(trend.ability, irt.correct_rate(scores, WEEKS), irt.score(scores, fit.items).ability),
    ]


@pytest.mark.parametrize("priors", [irt.Priors(), None])
def test_a_sparse_layout_gives_the_results_of_a_dense_one(scores, priors, monkeypatch):
    dense = results(scores, priors)
    go_sparse(monkeypatch)
    monkeypatch.setattr("forewarn.irt.posterior.BLOCK", 1)
    assert not isinstance(patterns.patterns_of(scores).scores, np.ndarray)
    for found, expected in zip(results(as_sparse(scores), priors), dense, strict=True):
        assert_allclose(found, expected, atol=1e-3)


def test_the_joint_fit_takes_a_sparse_layout(scores, monkeypatch):
    dense = irt.fit_joint(scores[:60])
    go_sparse(monkeypatch)
    assert irt.fit_joint(scores[:60]).log_likelihood == pytest.approx(dense.log_likelihood, abs=0.01)


def test_row_order_and_later_weeks_change_nothing(scores, monkeypatch):
    go_sparse(monkeypatch)
    order, ability = np.random.default_rng(0).permutation(len(scores)), irt.trend(scores, WEEKS).ability
    assert_array_equal(irt.trend(scores[order], WEEKS).ability, ability[order])
    assert_array_equal(irt.fit(scores[:, :16]).ability, ability[:, 1])
    assert len(set(ability[5:10, -1])) == 1


@pytest.mark.parametrize("columns", [slice(3, 9), slice(0), np.array([7, 2, 20])])
def test_columns_are_taken_as_from_an_array(scores, columns):
    assert_array_equal(np.asarray(as_sparse(scores)[:, columns]), scores[:, columns].astype(np.float32))
