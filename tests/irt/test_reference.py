"""Plain marginal maximum likelihood against R's mirt, and against a general optimiser."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import log_expit, logsumexp, softmax

from forewarn import irt

REFERENCE = Path(__file__).parent / "reference"


def assert_matches(fit, items, people, log_likelihood):
    assert fit.log_likelihood == pytest.approx(log_likelihood, abs=0.002)
    assert_allclose(fit.discrimination, items["a_D17"], atol=5e-4)
    assert_allclose(fit.difficulty, items["b"], atol=1e-3)
    assert_allclose(fit.items.intercept, items["d"], atol=5e-4)
    assert_allclose(1.7 * fit.discrimination_se, items["se_a1"], atol=5e-4)
    assert_allclose(fit.ability, people["eap"], atol=5e-4)
    assert_allclose(fit.ability_se, people["se"], atol=5e-4)


@pytest.mark.parametrize(("name", "log_likelihood"), [("lsat6", -2466.65338), ("lsat7", -2658.80511)])
def test_lsat(name, log_likelihood):
    patterns = pl.read_csv(REFERENCE / f"{name}_2pl_scores.csv")
    people = patterns[np.arange(patterns.height).repeat(patterns["freq"])]
    fit = irt.fit(people.select(r"^i\d$"), priors=None)
    assert_matches(fit, pl.read_csv(REFERENCE / f"{name}_2pl_items.csv"), people, log_likelihood)


def test_a_term_with_absences(shared):
    scores, items, people = (
        pl.read_csv(shared / f"irt-reference/sim1127_{name}.csv")
        for name in ("responses", "2pl_items", "2pl_scores")
    )
    assert_matches(irt.fit(scores, priors=None), items, people, -38606.15287)


def test_sat12(shared):
    answers = pl.read_csv(shared / "irt-reference/sat12/responses.csv")
    expected = pl.read_csv(shared / "irt-reference/sat12/reference_2pl.csv")
    fit = irt.fit(
        answers.pivot("item", index="student", values="score").select(expected["item"].to_list()), priors=None
    )
    assert_allclose(fit.items.slope, expected["a"], atol=0.005)
    assert_allclose(fit.items.intercept, expected["d"], atol=0.005)


def log_likelihood(scores, a, b):
    nodes = np.linspace(-8, 8, 161)
    logits = 1.7 * a[:, None] * (nodes - b[:, None])
    given = (scores == 1) @ log_expit(logits) + (scores == 0) @ log_expit(-logits)
    return logsumexp(given - nodes**2 / 2 - logsumexp(-(nodes**2) / 2), axis=1).sum()


@pytest.mark.parametrize("seed", range(4))
def test_no_optimiser_finds_a_higher_likelihood(course, seed):
    scores, _, true = course(400, 6, seed, missing=0.1 * seed)
    fit = irt.fit(scores, priors=None)
    best = minimize(
        lambda x: -log_likelihood(scores, *x.reshape(2, -1)),
        np.r_[true.discrimination, true.difficulty],
        tol=1e-2,
    )
    assert fit.log_likelihood == pytest.approx(
        log_likelihood(scores, fit.discrimination, fit.difficulty), abs=0.005
    )
    assert fit.log_likelihood > -best.fun - 0.005


def test_standard_errors_are_the_curvature_of_the_likelihood(course):
    scores, _, _ = course(500, 4, missing=0.1)
    fit = irt.fit(scores, priors=None)
    best, steps = np.r_[fit.discrimination, fit.difficulty], 1e-3 * np.eye(8)

    def at(step):
        return log_likelihood(scores, *(best + step).reshape(2, -1))

    curvature = (
        np.array([[at(i + j) - at(i - j) - at(j - i) + at(-i - j) for i in steps] for j in steps]) / 4e-6
    )
    expected = np.sqrt(np.linalg.inv(-curvature).diagonal())
    assert_allclose(np.r_[fit.discrimination_se, fit.difficulty_se], expected, rtol=0.01)


@pytest.mark.parametrize(
    ("questions", "easiness", "marks"), [(5, 0, 1), (300, 0, 1), (60, 2.5, 1), (20, 0, 20)]
)
def test_the_quick_grid_gives_the_abilities_of_a_fine_one(questions, easiness, marks):
    rng = np.random.default_rng(0)
    true = irt.Items(rng.uniform(0.6, 1.8, questions), rng.normal(-easiness, 0.5, questions))
    scores = rng.binomial(marks, true.expected(rng.normal(size=400))) / marks
    fit, nodes = irt.fit(scores), np.linspace(-6, 6, 1201)
    logits, weight = fit.items.slope[:, None] * nodes + fit.items.intercept[:, None], fit.items.weight
    given = (weight * scores) @ log_expit(logits) + (weight * (1 - scores)) @ log_expit(-logits)
    assert_allclose(fit.ability, softmax(given - nodes**2 / 2, axis=1) @ nodes, atol=5e-4)
