"""How much a partial-credit mark is worth.

A share y with expectation p has variance p (1 - p) / weight, and so counts as `weight` right-or-wrong
answers (the quasi-binomial model of Wedderburn 1974). Right-or-wrong items have weight 1.
"""

import numpy as np

from forewarn.arrays import FloatArray

MOST_WEIGHT = 1000.0
# What is assumed of a mark until other items can check it. On a coarse scale each step is one question,
# and questions correlate as they commonly do. A finer scale, such as a percentage, counts no questions.
QUESTION_CORRELATION = 0.22
MOST_QUESTIONS, MOST_RELIABLE, FINE_SCALE_RELIABILITY = 40, 0.8, 0.7
# The assumption counts for this many students against the data.
ASSUMED_STUDENTS = 4


def assumed_weight(marks: FloatArray) -> float:
    """The weight at which one item's sorted marks have the reliability usual for a scale so fine."""
    gaps = np.diff(marks, prepend=0, append=1)
    steps = 1 / gaps[gaps > 1e-6].min(initial=1)
    of_questions = steps * QUESTION_CORRELATION / (1 + (steps - 1) * QUESTION_CORRELATION)
    reliability = (
        min(of_questions, MOST_RELIABLE) if round(steps) <= MOST_QUESTIONS else FINE_SCALE_RELIABILITY
    )
    widest = marks.mean() * (1 - marks.mean())
    variance = (len(marks) * marks.var() + widest / 4) / (len(marks) + 1)
    weight = (widest - reliability * variance) / ((1 - reliability) * variance)
    return float(np.clip(weight, 1, MOST_WEIGHT))


def settled_weight(
    measured: FloatArray, assumed: FloatArray, answered: FloatArray, items_each: FloatArray
) -> FloatArray:
    """The weights that the residuals give, drawn towards the assumed ones as far as they are in doubt.

    However many students there are, one mark each cannot tell noise from ability, and two marks show
    how noisy they are together but not which is the noisier. `items_each` is how many a student has.
    """
    # A few equal marks leave no residual once their curve is flat, so their weight would rise without end.
    surprise = np.log(np.minimum(np.clip(measured, 1, MOST_WEIGHT) / assumed, answered))
    enough = answered / (answered + ASSUMED_STUDENTS)
    shared = (enough * (1 - items_each**-4.0)) @ surprise / (enough.sum() + ASSUMED_STUDENTS / answered.sum())
    own = enough * (1 - 0.5 ** np.maximum(items_each - 2, 0))
    weight: FloatArray = assumed * np.exp(shared + own * (surprise - shared))
    return np.clip(weight, 1, MOST_WEIGHT)
