"""The next question of an adaptive test."""

import math
import random
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from forewarn.web.checks import queries
from forewarn.web.checks.models import Attempt, CheckTest

if TYPE_CHECKING:
    from forewarn.irt.pool import Pool

_random = random.SystemRandom()


class Offer(NamedTuple):
    """What a unit can ask. `places` gives each question's position in `wordings` and in `pool`."""

    wordings: list[int]
    places: dict[int, int]
    pool: "Pool"


def offer_of(test: CheckTest) -> Offer:
    return _offer(test.unit_id, tuple(queries.unit_state(test.unit_id)))


@lru_cache(maxsize=16)
def _offer(unit: int, _state: object) -> Offer:
    """Read a unit once for each state of its questions, which an edit or a calibration changes."""
    from forewarn.irt import Items
    from forewarn.irt.pool import Pool

    rows = queries.unit_items(unit)
    wordings, questions, discrimination, difficulty, answered = ([row[n] for row in rows] for n in range(5))
    places = {question: place for place, question in enumerate(questions)}
    return Offer(wordings, places, Pool(Items(discrimination, difficulty, answered=answered)))


def next_wording(offer: Offer, test: CheckTest, attempt: Attempt) -> int | None:
    """Choose the wording to ask next, or None if the unit is used up. The attempt may be unsaved.

    The choice is stored as soon as it is made, which is why a student who resumes sees the same question.
    """
    from forewarn.irt import DRIFT, pool

    answers, asked, seen = [], set(), set()
    for attempt_id, choice, question, credits, voided, discrimination, difficulty in queries.items_met(
        attempt.student_id, test.pk, test.unit_id
    ):
        if question in offer.places:
            seen.add(offer.places[question])
            if attempt_id == attempt.pk:
                asked.add(offer.places[question])
        if attempt_id == attempt.pk and not voided and None not in (choice, discrimination, difficulty):
            answers.append((discrimination, difficulty, credits[choice]))
    prior_sd = math.hypot(attempt.prior_se, DRIFT) if attempt.prior_se else 1.0
    mean, sd = pool.ability(answers, attempt.prior_ability or 0.0, prior_sd)
    # A question from an earlier test, whose answer may have been released, is a last resort.
    barred = seen if len(seen) < len(offer.places) else asked
    candidates = offer.pool.candidates(mean, sd, barred, _random)
    return offer.wordings[_random.choice(candidates)] if candidates else None
