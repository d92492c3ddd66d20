"""Anderson acceleration of a fixed-point iteration (Walker and Ni 2011)."""

from collections.abc import Callable

import numpy as np

from forewarn.arrays import FloatArray

MEMORY = 8
MOST_STEPS = 300
LONGEST_LEAP = 1.0


def fixed_point(
    step: Callable[[FloatArray], FloatArray], start: FloatArray, tolerance: float
) -> tuple[FloatArray, bool]:
    """Where `step` stops, and whether it did. Each guess mixes the last results to cancel their moves."""
    guess = start
    results: list[FloatArray] = []
    moves: list[FloatArray] = []
    for _ in range(MOST_STEPS):
        result = step(guess)
        move = result - guess
        if len(moves) > 1 and move @ move > 4 * (moves[-1] @ moves[-1]):
            guess, results, moves = results[-1], [], []
            continue
        results, moves = [*results[-MEMORY:], result], [*moves[-MEMORY:], move]
        leap = _leap(np.array(results), np.array(moves))
        # A short move may be a slow one: only the leap from a few of them tells how far is left.
        left = max(np.abs(move + leap).max(), np.abs(move).max())
        if left < (tolerance if len(moves) > 2 else tolerance / 100):
            return result + leap, True
        # Mixing is drawn to saddle points too, which the iteration itself moves away from.
        guess = result + leap if (move + leap) @ move > 0 else result
    return result, False


def _leap(results: FloatArray, moves: FloatArray) -> FloatArray:
    changes = moves[-1] - moves[:-1]
    gram = changes @ changes.T
    gram.flat[:: len(gram) + 1] = gram.diagonal() * (1 + 1e-8) + 1e-30
    leap: FloatArray = np.linalg.solve(gram, changes @ moves[-1]) @ (results[:-1] - results[-1])
    return leap / max(1, np.abs(leap).max() / LONGEST_LEAP)
