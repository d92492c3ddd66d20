"""How much each repeated question says about the exam, beside the others in its quiz.

A question that cannot be copied says more than one that can. Past terms show it, but only roughly, so
the weights stay at 1 unless the marginal likelihood of a linear approximation shows that they differ.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.risk.cohort import Cohort
from forewarn.risk.evidence import centred_marks, evidence
from forewarn.risk.model import TrainingSet
from forewarn.risk.unevenness import VAGUE_SPREAD, normal_equations

# The SD of the questions' weights about 1, and how likely each is before any past term.
_SPREADS = np.array([0.0, 0.5, 1.0, 2.0, 4.0])
_CHANCES = np.array([0.6, 0.2, 0.1, 0.07, 0.03])
# One SD of the marks is taken to be worth at least this in log odds, and a right answer at least this weight.
_LEAST_SLOPE, _LEAST_WEIGHT = 0.5, 0.02
# Weights whose SD is below this change too little to be worth using.
_NEGLIGIBLE = 0.1
_MOST_QUESTIONS = 1000


def question_weights(
    now: Cohort, past: Sequence[Cohort], training: Sequence[TrainingSet], repeats: Sequence[IntArray]
) -> list[FloatArray] | None:
    """A weight for each item of `now`, and then of each past cohort; None where all are alike.

    Each of `repeats` has a row per question that is in both classes: its column in `now` and in that one.
    """
    repeats = [
        pairs[now.derived(_is_fixed)[pairs[:, 0]] & cohort.derived(_is_fixed)[pairs[:, 1]]]
        for cohort, pairs in zip(past, repeats, strict=True)
    ]
    asked = np.unique(np.concatenate([np.empty(0, dtype=np.int64), *(pairs[:, 0] for pairs in repeats)]))
    if not 0 < len(asked) <= _MOST_QUESTIONS:
        return None
    terms = []
    for cohort, data, pairs in zip(past, training, repeats, strict=True):
        slots = cohort.matrix.item_slot[pairs[:, 1]]
        rows = np.hstack([cohort.derived(_answers)[cohort.known][:, slots], data.rows])
        places = np.append(np.searchsorted(asked, pairs[:, 0]), len(asked) + data.places)
        terms.append(replace(data, rows=rows, places=places))
    departures = _departures(terms, len(asked))
    if departures.std() < _NEGLIGIBLE:
        return None
    weights: list[FloatArray] = [np.ones(cohort.matrix.items.height) for cohort in (now, *past)]
    weights[0][asked] = np.maximum(1 + departures, _LEAST_WEIGHT)
    for theirs, pairs in zip(weights[1:], repeats, strict=True):
        theirs[pairs[:, 1]] = weights[0][pairs[:, 0]]
    return weights


def _is_fixed(cohort: Cohort) -> BoolArray:
    """Per item, whether everyone who took its quiz had the same questions."""
    matrix = cohort.matrix
    return ~(matrix.drawn | matrix.versioned)[matrix.item_quiz]


def _answers(cohort: Cohort) -> FloatArray:
    """Students x slots: what each answer adds to its quiz's share of the marks, less the class's mean."""
    matrix, taken = cohort.matrix, cohort.derived(evidence).taken
    answers, worth = np.zeros(matrix.marks.shape, dtype=np.float32), matrix.items["max_score"].to_numpy()
    for quiz, (marks, _) in cohort.derived(centred_marks).items():
        columns = matrix.columns(quiz)
        answers[:, matrix.slots(quiz)] = marks * taken[:, [quiz]] * (worth[columns] / worth[columns].sum())
    return answers


def _departures(terms: Sequence[TrainingSet], questions: int) -> FloatArray:
    """The posterior mean of each weight less 1. The answers' columns come before the known inputs'."""
    gram, harm, (squares, weight, students) = normal_equations(terms, terms[-1].places[-1] + 1)
    pull = -harm
    own, rest = slice(questions), slice(questions, None)
    # What one unit of the answers' plain sum is worth.
    spread = gram[own, own].sum()
    if spread < 1e-9:
        return np.zeros(questions)
    unit = max(pull[own].sum() / spread, _LEAST_SLOPE * np.sqrt(weight / spread))

    # Only what the known inputs leave unexplained can speak for a question, and it also gives the noise.
    doubt = np.linalg.inv(gram[rest, rest] + np.eye(len(pull) - questions) / VAGUE_SPREAD**2)
    squares -= pull[rest] @ doubt @ pull[rest]
    noise = max(squares / max(students - np.trace(doubt @ gram[rest, rest]), 1), 0.25)
    explained = gram[own, rest] @ doubt
    sizes, axes = np.linalg.eigh((gram[own, own] - explained @ gram[rest, own]) * unit**2 / noise)
    shown = axes.T @ (pull[own] - explained @ pull[rest]) * unit / noise

    variances = _SPREADS[:, None] ** 2
    means = variances * shown / (1 + variances * sizes)
    support = np.log(_CHANCES) + (means @ shown - np.log1p(variances * sizes).sum(axis=1)) / 2
    return np.asarray(axes @ np.average(means, axis=0, weights=np.exp(support - support.max())))
