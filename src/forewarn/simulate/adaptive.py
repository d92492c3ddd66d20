"""Adaptive check tests, chosen as a server must choose them: from estimates, never from the truth."""

from collections.abc import Sequence

import numpy as np

from forewarn import irt
from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.matrix import Matrix
from forewarn.simulate import questions
from forewarn.simulate.design import Design
from forewarn.simulate.questions import Bank
from forewarn.term import Term

# With a new bank, this share of the class sits each test first and calibrates it for the rest.
FIRST_SITTING = 1 / 3
# More students than this add nothing to a calibration but time.
_ENOUGH = 3000


def bank_scores(term: Term, names: Sequence[str]) -> FloatArray:
    """A term's scores with a column for each of the named questions, NaN where it was not asked."""
    matrix = Matrix.of(term)
    column_of = {question: column for column, question in enumerate(matrix.items["question"])}
    padded = np.pad(matrix.scores, ((0, 0), (0, 1)), constant_values=np.nan)
    return padded[:, [column_of.get(name, -1) for name in names]]


def sit_adaptively(
    ability: FloatArray, present: BoolArray, bank: Bank, design: Design, rng: np.random.Generator
) -> tuple[IntArray, IntArray]:
    """The questions asked and the marks won, each as weeks x students x questions."""
    names, everyone = questions.question_names(design), np.arange(len(ability))
    asked = np.zeros((design.weeks, len(ability), design.questions), dtype=np.int32)
    marks = np.zeros(asked.shape, dtype=np.int8)
    scores = np.full((len(ability), len(names)), np.nan, dtype=np.float32)
    if design.past:
        items, sittings = (
            irt.fit(np.concatenate([bank_scores(term, names) for term in design.past])).items,
            [everyone],
        )
    else:
        items = irt.Items(1.0, np.full(len(names), np.nan))
        sittings = np.split(everyone, [int(min(len(ability), _ENOUGH) * FIRST_SITTING)])

    for week in range(design.weeks):
        unit = slice(week * design.unit_size, (week + 1) * design.unit_size)
        for later, sitting in enumerate(sittings):
            if later and np.isfinite(scores[:_ENOUGH]).any():
                # All weeks together: a fit on one adaptive quiz alone is biased.
                items = irt.fit(scores[:_ENOUGH]).items
            rows = sitting[present[sitting, week]]
            if not len(rows):
                continue
            mean, sd = prior(scores[rows, : unit.start], items[: unit.start])
            for turn in range(design.questions):
                chosen = irt.next_item(
                    items[unit], scores[rows, unit], seed=rng, prior_mean=mean, prior_sd=sd
                )
                won = questions.answer(bank.chance(week, chosen[:, None], ability[rows, week]), design, rng)[
                    :, 0
                ]
                asked[week, rows, turn], marks[week, rows, turn] = chosen, won
                scores[rows, unit.start + chosen] = won / questions.marks_per_question(design)
    return asked, marks


def prior(earlier: FloatArray, items: irt.Items) -> tuple[FloatArray, FloatArray]:
    """The mean and SD of each student's ability now, given their earlier weeks' scores; NaN with none."""
    if not len(items):
        return np.full(len(earlier), np.nan), np.full(len(earlier), np.nan)
    measured = irt.score(earlier, items)
    return measured.ability, np.hypot(measured.ability_se, irt.DRIFT)
