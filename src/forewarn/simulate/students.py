"""The simulated class: how able each student is week by week, who comes, and how the exams go.

The constants are tuned so that the paper's method does about as well here as it did in the paper.
"""

from dataclasses import dataclass

import numpy as np

from forewarn.arrays import BoolArray, FloatArray, logistic
from forewarn.simulate.design import Design

PASS_MARK = 60
# Correlation of a student's ability in the first week with that in the last.
PERSISTENCE = 0.85
# Weights in a standardised exam mark. Luck makes up the rest of its variance.
EXAM_ABILITY, EXAM_DILIGENCE, EXAM_CRAFT = 0.62, 0.1, 0.5
EXAM_MEAN, EXAM_SD = 76.0, 15.0
DILIGENCE_ABILITY = 0.3
ABSENCE_LOG_ODDS, DROPOUT_LOG_ODDS = -3.2, -3.3
# The shares of the term between which students stop coming.
DROPOUT_SPAN = (0.3, 0.65)
NO_SHOW, DROPOUT_NO_SHOW = 0.005, 0.8


@dataclass(frozen=True, eq=False)
class Students:
    """A class. Every trait is standard normal, apart from `ability_shift`.

    ability, present: students x weeks.
    craft: skill at written exams, which placement tests and the midterm see and the check tests do not.
    """

    ability: FloatArray
    diligence: FloatArray
    craft: FloatArray
    present: BoolArray
    dropped_out: BoolArray


def draw_students(count: int, design: Design, rng: np.random.Generator) -> Students:
    """Abilities drift as a first-order autoregression; the less diligent miss more, and a few stop coming."""
    first, effort, craft = rng.standard_normal((3, count))
    ability = np.empty((count, design.weeks))
    ability[:, 0] = first
    for week in range(1, design.weeks):
        ability[:, week] = _blend(ability[:, week - 1], PERSISTENCE ** (1 / (design.weeks - 1)), rng)
    diligence = DILIGENCE_ABILITY * ability.mean(axis=1) + np.sqrt(1 - DILIGENCE_ABILITY**2) * effort

    progress = np.linspace(0, 1, design.weeks)
    missed = rng.random(ability.shape) < logistic(ABSENCE_LOG_ODDS - diligence[:, None] + progress / 2)
    dropped_out = rng.random(count) < logistic(DROPOUT_LOG_ODDS - diligence)
    gone = dropped_out[:, None] & (progress >= rng.uniform(*DROPOUT_SPAN, (count, 1)))
    return Students(ability + design.ability_shift, diligence, craft, ~(missed | gone), dropped_out)


def exam_marks(students: Students, link: float, rng: np.random.Generator) -> FloatArray:
    """Marks out of 100, which lean on the later weeks' ability. NaN is a no-show."""
    weeks = students.ability.shape[1]
    prepared = np.average(students.ability, axis=1, weights=np.arange(1, weeks + 1) ** 2)
    explained = link * (EXAM_ABILITY * prepared + EXAM_DILIGENCE * students.diligence)
    luck = np.sqrt(1 - link**2 * (EXAM_ABILITY**2 + EXAM_DILIGENCE**2) - EXAM_CRAFT**2)
    standing = explained + EXAM_CRAFT * students.craft + luck * rng.standard_normal(len(prepared))
    no_show = rng.random(len(prepared)) < NO_SHOW + link * DROPOUT_NO_SHOW * students.dropped_out
    return np.where(no_show, np.nan, _marks(standing, EXAM_MEAN, EXAM_SD))


def written_test(students: Students, week: int, mean: float, rng: np.random.Generator) -> FloatArray:
    """Marks out of 100 in a placement test or midterm, sat with that week's ability."""
    skill = 0.85 * students.ability[:, week - 1] + 0.5 * students.craft
    return _marks(_blend(skill, 0.8, rng), mean, 16)


def _blend(trait: FloatArray, correlation: float, rng: np.random.Generator) -> FloatArray:
    blended: FloatArray = correlation * trait + np.sqrt(1 - correlation**2) * rng.standard_normal(len(trait))
    return blended


def _marks(standing: FloatArray, mean: float, sd: float) -> FloatArray:
    return np.clip(np.round(mean + sd * standing), 0, 100)
