"""The next question of an adaptive test: a few stored numbers in, one small `irt.next_item` call."""

import math
import secrets

from forewarn.web.checks import queries
from forewarn.web.checks.models import Attempt, CheckTest


def next_wording(test: CheckTest, attempt: Attempt) -> int | None:
    """Choose the wording to ask next, or None if the unit is used up. The attempt may be unsaved.

    The choice is stored as soon as it is made, which is why a student who resumes sees the same question.
    """
    from forewarn import irt

    answered_items, scores, asked, seen = [], [], set(), set()
    for attempt_id, choice, question, credits, voided, *item in queries.items_met(
        attempt.student_id, test.pk, test.unit_id
    ):
        seen.add(question)
        if attempt_id == attempt.pk:
            asked.add(question)
            if choice is not None and not voided:
                answered_items.append(item)
                scores.append(credits[choice])
    offered = queries.unit_items(test.unit_id)
    # A question from an earlier test, whose answer may have been released, is a last resort.
    free = [row for row in offered if row[1] not in seen] or [row for row in offered if row[1] not in asked]
    if not free:
        return None
    discrimination, difficulty, answered = zip(*(row[2:] for row in free), *answered_items, strict=True)
    place = irt.next_item(
        irt.Items(discrimination, difficulty, answered=answered),
        [math.nan] * len(free) + scores,
        seed=secrets.randbits(64),
        prior_mean=attempt.prior_ability or 0.0,
        prior_sd=math.hypot(attempt.prior_se, irt.DRIFT) if attempt.prior_se else 1.0,
    )
    return int(free[int(place)][0])
