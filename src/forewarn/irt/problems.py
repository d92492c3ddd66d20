"""Items that a teacher should look at. The evidence is each item's own answers, without the priors."""

from enum import StrEnum

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.irt.items import Items
from forewarn.irt.uncertainty import ItemErrors

# An item is judged once ENOUGH students have answered it, or FEWEST who are most of a small class.
ENOUGH, FEWEST, MOST_OF_CLASS = 20, 5, 0.5
# Every item is a chance of a false alarm, and weak items are common where reversed ones are not.
ERRORS_FOR_KEY, ERRORS_FOR_FLAT = 2, 2.5
# Discriminations: below FLAT an item tells next to nothing, and from USEFUL it earns its place.
FLAT, USEFUL = 0.15, 0.4


class Problem(StrEnum):
    """From the most urgent to the least."""

    WRONG_KEY = "likely wrong key"
    EVERYONE_WRONG = "everyone wrong"
    NO_DISCRIMINATION = "no discrimination"
    EVERYONE_RIGHT = "everyone right"


def item_problems(items: Items, mean_score: FloatArray, errors: ItemErrors) -> tuple[Problem | None, ...]:
    enough = np.clip(MOST_OF_CLASS * items.answered.max(initial=0), FEWEST, ENOUGH)
    # A mark that is worth many answers tells as much with a gentler slope.
    own, se = errors.own * np.sqrt(items.weight), errors.own_se * np.sqrt(items.weight)
    found = {
        None: items.answered < enough,
        Problem.EVERYONE_RIGHT: mean_score >= 1,
        Problem.EVERYONE_WRONG: mean_score <= 0,
        Problem.WRONG_KEY: (own + ERRORS_FOR_KEY * se < 0) & (own < -FLAT) & (items.discrimination < 0),
        Problem.NO_DISCRIMINATION: (own + ERRORS_FOR_FLAT * se < USEFUL) & (own < FLAT),
    }
    return tuple(
        next((problem for problem, holds in found.items() if holds[item]), None) for item in range(len(items))
    )
