"""Marks from several models, none of which is quite the one that is fitted."""

import numpy as np
import pytest
from scipy.special import expit

from forewarn import irt


def logits(rng, ability, count):
    return 1.7 * rng.lognormal(-0.2, 0.3, count) * (ability[:, None] - rng.normal(-0.3, 0.9, count))


def totals(questions):
    def marks(rng, ability, count):
        right = rng.random((len(ability), count * questions)) < expit(logits(rng, ability, count * questions))
        return right.reshape(len(ability), count, questions).mean(axis=2)

    return marks


def graded(rng, ability, count):
    return (
        np.digitize(logits(rng, ability, count) + rng.logistic(size=(len(ability), count)), [-1.5, 0, 1.5])
        / 3
    )


def stepwise(rng, ability, count):
    utility = 0.8 * logits(rng, ability, count)[..., None] * np.arange(4) + [0, 1, 1, 0]
    return (utility + rng.gumbel(size=utility.shape)).argmax(axis=2) / 3


def percentages(rng, ability, count):
    marks = rng.normal(65, 6, count) + 14 * ability[:, None] + rng.normal(0, 10, (len(ability), count))
    return marks.round().clip(0, 100) / 100


@pytest.mark.parametrize("count", [1, 2, 5, 14])
@pytest.mark.parametrize("model", [totals(5), totals(10), graded, stepwise, percentages])
def test_intervals_cover_the_truth(model, count):
    rng, covered = np.random.default_rng(count), []
    for _ in range(8):
        ability = rng.normal(size=400)
        fit = irt.fit(model(rng, ability, count))
        covered.append(np.abs(fit.ability - ability) < 1.96 * fit.ability_se)
    assert 0.9 < np.mean(covered) < 0.98


def test_one_item_keeps_every_mark_apart():
    ability = irt.fit(np.arange(101)[:, None], max_scores=100).ability
    assert (np.diff(ability) > 0).all()
    assert 0.7 < ability.std() < 1


def test_the_weight_of_a_binomial_mark_is_its_number_of_trials():
    rng = np.random.default_rng(0)
    trials = np.array([1, 2, 4, 10] * 4)
    marks = rng.binomial(trials, expit(logits(rng, rng.normal(size=3000), 16)))
    np.testing.assert_allclose(irt.fit(marks, max_scores=trials).items.weight, trials, rtol=0.12)


@pytest.mark.parametrize("count", [1, 2, 8])
def test_percentages_with_zeros_for_absence(count):
    rng = np.random.default_rng(0)
    marks = percentages(rng, rng.normal(size=800), count) * (rng.random((800, count)) > 0.15)
    marks[:40] = 0
    ability = irt.fit(marks).ability
    assert np.corrcoef(ability, marks.mean(axis=1))[0, 1] > 0.95
    assert -5 < ability[0] == ability.min()
