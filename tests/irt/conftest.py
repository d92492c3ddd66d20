import numpy as np
import pytest

from forewarn import irt


@pytest.fixture(autouse=True)
def no_numerical_warnings():
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        yield


@pytest.fixture
def course():
    """Simulated right-or-wrong scores, with the true abilities and items behind them."""

    def simulate(students, questions, seed=0, missing=0.0):
        rng = np.random.default_rng(seed)
        a, b = rng.lognormal(-0.25, 0.35, questions), rng.normal(-0.4, 0.9, questions)
        ability = rng.normal(size=students)
        scores = 1.0 * (rng.logistic(size=(students, questions)) < 1.7 * a * (ability[:, None] - b))
        scores[rng.random(scores.shape) < missing] = np.nan
        return scores, ability, irt.Items(a, b)

    return simulate
