"""Array types and the few numerical functions that every layer needs."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]


def logistic(x: ArrayLike) -> FloatArray:
    """1 / (1 + exp(-x)), without overflow and without SciPy's import time."""
    result: FloatArray = 0.5 + 0.5 * np.tanh(np.multiply(x, 0.5))
    return result


def logit(p: ArrayLike) -> FloatArray:
    """The log odds of a probability."""
    result: FloatArray = np.log(p) - np.log1p(np.negative(p))
    return result


def within(values: FloatArray, limit: FloatArray | float) -> FloatArray:
    """The values, kept from -limit to limit. On a short array this is quicker than `clip`."""
    return np.minimum(np.maximum(values, -limit), limit)
