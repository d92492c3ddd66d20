"""The next question of an adaptive test."""

import math
import random
from typing import TYPE_CHECKING, NamedTuple

from forewarn.web.bank.models import curve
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
    state: object


_MOST_OFFERS = 32
# This has each unit's latest offer, by the unit's id.
_offers: dict[int, Offer] = {}


def offer_of(test: CheckTest) -> Offer:
    """Read a unit once for each state of its questions, which an edit or a calibration changes."""
    state, offer = queries.unit_state(test.unit_id), _offers.get(test.unit_id)
    if not offer or offer.state != state:
        if len(_offers) >= _MOST_OFFERS:
            _offers.clear()
        offer = _offers[test.unit_id] = _read(test.unit_id, state)
    return offer


def draw(
    test: CheckTest, attempt: Attempt, so_far: list[queries.Asked]
) -> tuple[list[queries.Askable], Offer]:
    """Give the next wording, or none if the unit is used up, and the offer that it came from.

    Each start reads the unit again. In mid-test that reading serves, unless the unit could run out or the
    drawn question has been withdrawn since.
    """
    offer = _offers.get(test.unit_id)
    if so_far and offer and len(offer.places) > 2 * test.length:
        found = queries.wording(_next_wording(offer, test, attempt, so_far), test.unit_id)
        if found:
            return found, offer
    offer = offer_of(test)
    return queries.wording(_next_wording(offer, test, attempt, so_far), test.unit_id), offer


def _read(unit: int, state: object) -> Offer:
    import numpy as np

    from forewarn.irt import Items
    from forewarn.irt.items import CALIBRATED_FROM
    from forewarn.irt.pool import Pool

    rows = queries.unit_items(unit)
    discrimination, difficulty = np.array([curve(*row[2:]) for row in rows], float).reshape(-1, 2).T
    answered = np.array([row[4] for row in rows], int)
    by_level = (answered < CALIBRATED_FROM) & np.array([bool(row[5]) for row in rows], bool)
    # A question that has only a level is rated as the unit's sharpest, or it might never get its answers.
    discrimination[by_level] = np.nanmax(discrimination[answered >= CALIBRATED_FROM], initial=1.0)
    items = Items(discrimination, difficulty, answered=np.where(by_level, CALIBRATED_FROM, answered))
    places = {row[1]: place for place, row in enumerate(rows)}
    return Offer([row[0] for row in rows], places, Pool(items), state)


def _next_wording(offer: Offer, test: CheckTest, attempt: Attempt, so_far: list[queries.Asked]) -> int | None:
    """Choose the wording to ask next, or None if the unit is used up.

    The choice is stored as soon as it is made, which is why a student who resumes sees the same question.
    """
    from forewarn.irt import DRIFT, pool

    answers = []
    for each in so_far:
        discrimination, difficulty = curve(each.discrimination, each.difficulty, each.answered, each.level)
        if not (each.voided or each.response is None or discrimination is None or difficulty is None):
            answers.append((discrimination, difficulty, each.mark))
    asked = {offer.places[each.question] for each in so_far if each.question in offer.places}
    earlier = queries.met_in_unit(attempt.student_id, test.pk, test.unit_id)
    seen = asked | {offer.places[question] for (question,) in earlier if question in offer.places}
    prior_sd = math.hypot(attempt.prior_se, DRIFT) if attempt.prior_se else 1.0
    mean, sd = pool.ability(answers, attempt.prior_ability or 0.0, prior_sd)
    # A question from an earlier test, whose answer may have been released, is a last resort.
    barred = seen if len(seen) < len(offer.places) else asked
    candidates = offer.pool.candidates(mean, sd, barred, _random)
    return offer.wordings[_random.choice(candidates)] if candidates else None
