"""Anderson acceleration of a fixed-point iteration (Walker and Ni 2011)."""

from collections.abc import Callable

import numpy as np

from forewarn.arrays import FloatArray

MEMORY = 8
MOST_STEPS = 300
LONGEST_LEAP = 1.0


def settle(step: Callable[[FloatArray], tuple[FloatArray, FloatArray]], start: FloatArray) -> bool:
    """Take steps until the guess is within tolerance of where they stop, and say whether it is.

    `step` gives the result of a guess, and the tolerance of each of its values. It is last called with the
    final guess. Each guess mixes the last results to cancel their moves.
    """
    guess, length = start, np.inf
    results: list[FloatArray] = []
    moves: list[FloatArray] = []
    for _ in range(MOST_STEPS):
        result, tolerance = step(guess)
        move = result - guess
        scaled = move / tolerance
        before, length = length, scaled.dot(scaled)
        if len(moves) > 1 and length > 4 * before:
            guess, results, moves = results[-1], [], []
            continue
        results, moves = [*results[-MEMORY:], result], [*moves[-MEMORY:], move]
        leap = _leap(np.array(results), np.array(moves) / tolerance) if len(moves) > 1 else 0
        left = (move + leap) / tolerance
        # A short move may be a slow one: only the leap from a few of them tells how far is left.
        if length < len(move) and np.abs([scaled, left]).max() < (1 if len(moves) > 2 else 0.01):
            return True
        # Mixing is drawn to saddle points too, which the iteration itself moves away from.
        guess = result + leap if scaled.dot(left) > 0 else result
    return False


def _leap(results: FloatArray, moves: FloatArray) -> FloatArray:
    changes = moves[-1] - moves[:-1]
    gram = changes.dot(changes.T)
    gram.flat[:: len(gram) + 1] = gram.diagonal() * (1 + 1e-8) + 1e-30
    leap: FloatArray = np.linalg.solve(gram, changes.dot(moves[-1])).dot(results[:-1] - results[-1])
    longest = np.abs(leap).max()
    return leap if longest < LONGEST_LEAP else leap * (LONGEST_LEAP / longest)
