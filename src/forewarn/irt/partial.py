"""How much a partial-credit mark is worth.

A share y with expectation p has variance p (1 - p) / weight, and so counts as `weight` right-or-wrong
answers (the quasi-binomial model of Wedderburn 1974). Right-or-wrong items have weight 1.
"""

import numpy as np

from forewarn.arrays import FloatArray

MOST_WEIGHT = 1000.0
# What is assumed of a mark until other items can check it: each step of its scale is one question,
# questions correlate as they commonly do, and no fineness of scale proves more than MOST_RELIABLE.
QUESTION_CORRELATION = 0.22
MOST_RELIABLE = 0.72
# The assumption counts for this many students against the data.
ASSUMED_STUDENTS = 4


def assumed_weight(marks: FloatArray) -> float:
    """The weight at which one item's sorted marks have the reliability usual for a scale so fine."""
    gaps = np.diff(marks, prepend=0, append=1)
    steps = 1 / gaps[gaps > 1e-6].min(initial=1)
    reliability = min(steps * QUESTION_CORRELATION / (1 + (steps - 1) * QUESTION_CORRELATION), MOST_RELIABLE)
    widest = marks.mean() * (1 - marks.mean())
    variance = (len(marks) * marks.var() + widest / 4) / (len(marks) + 1)
    weight = (widest - reliability * variance) / ((1 - reliability) * variance)
    return float(np.clip(weight, 1, MOST_WEIGHT))


def trust_in_residuals(answered: FloatArray, items_each: FloatArray) -> FloatArray:
    """From 0 to 1, how far an item's residuals decide its weight, rather than the assumption.

    One mark per student cannot tell noise from ability, however many students there are.
    """
    return answered / (answered + ASSUMED_STUDENTS) * (1 - np.maximum(items_each, 1) ** -4.0)
