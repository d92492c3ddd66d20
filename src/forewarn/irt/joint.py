"""The paper's eq. 2, maximised over abilities and items together, within bounds."""

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from forewarn.arrays import FloatArray, logistic
from forewarn.irt.answers import as_dense
from forewarn.irt.inputs import as_shares
from forewarn.irt.items import D, Items
from forewarn.irt.marginal import Estimates, fit_patterns
from forewarn.irt.patterns import Patterns, patterns_of
from forewarn.irt.priors import DEFAULT_PRIORS
from forewarn.irt.threads import one_thread

# Eq. 2 has no maximum without bounds: it rises for ever with the ability of a student who is always right.
ABILITY = (-3.0, 3.0)
DISCRIMINATION = (0.1, 2.5)
DIFFICULTY = (-4.0, 4.0)


@one_thread()
def fit_joint(scores: ArrayLike, *, max_scores: ArrayLike | None = None) -> Estimates:
    """Joint maximum likelihood, for comparison with the paper. `fit` measures better.

    `ability_se` is 1 / sqrt(information), and `log_likelihood` is the log of eq. 2.
    """
    return fit_patterns_jointly(patterns_of(as_shares(scores, max_scores)))


def fit_patterns_jointly(patterns: Patterns) -> Estimates:
    from scipy.optimize import Bounds, minimize

    size, asked = len(patterns.group), as_dense(patterns.asked)[patterns.group]
    counted = asked * patterns.students
    right = as_dense(patterns.scores) * counted

    def loss(scaled: FloatArray) -> tuple[float, FloatArray]:
        a, b, theta = np.split(scaled / scale, [size, 2 * size])
        logits = D * a[:, None] * (theta - b[:, None])
        expected = logistic(logits)
        # The bounds keep every chance clear of 0 and 1.
        value = -np.vdot(counted, np.log(expected)) + np.vdot(counted - right, logits)
        residual = D * (counted * expected - right)
        by_item = residual.sum(axis=1)
        return float(value), np.concatenate(
            [residual @ theta - b * by_item, -a * by_item, a @ residual]
        ) / scale

    marginal = fit_patterns(patterns, DEFAULT_PRIORS)
    theta = np.zeros(len(patterns.students))
    theta[patterns.of_student] = np.nan_to_num(marginal.ability)
    low, high = np.repeat([DISCRIMINATION, DIFFICULTY, ABILITY], [size, size, len(theta)], axis=0).T
    start = np.clip(np.concatenate([marginal.discrimination, marginal.difficulty, theta]), low, high)
    # In units of its own standard error, roughly, every parameter suits one step length.
    scale = np.sqrt(1 + np.concatenate([patterns.answered, patterns.answered, counted.sum(axis=0)]) / 2)
    bounds = Bounds(low * scale, high * scale)
    with threadpool_limits(1, "blas"):  # SciPy has just loaded a library of its own, unknown to `one_thread`.
        best = minimize(loss, start * scale, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-10)
    a, b, theta = np.split(np.clip(best.x / scale, low, high), [size, 2 * size])
    items = Items(a, b, answered=patterns.answered)
    se = np.maximum((items.information(theta).T * asked).sum(axis=0), 1e-12) ** -0.5
    return Estimates(items, patterns.per_student(theta), patterns.per_student(se), -float(best.fun))
