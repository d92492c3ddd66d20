"""The next question of an adaptive test: a few stored numbers in, one small `irt.next_item` call."""

import math
import secrets

from forewarn.web.models import Answer, Attempt
from forewarn.web.sittings import pool


def next_wording(attempt: Attempt) -> list[int]:
    """The id of what to ask next, or none if the unit is used up. The attempt need not be saved yet.

    The choice is stored as soon as it is made, which is why a student who resumes sees the same question.
    """
    from forewarn import irt

    parameters = ("discrimination", "difficulty", "answered")
    offered = list(pool(attempt.test).values_list("pk", "question", *parameters))
    met = Answer.objects.filter(
        attempt__student=attempt.student_id, wording__question__unit=attempt.test.unit_id
    )
    about = ("question", "credits", "voided", *parameters)
    known, scores, asked, seen = [], [], set(), set()
    for attempt_id, choice, question, credits, voided, *item in met.values_list(
        "attempt", "choice", *(f"wording__{name}" for name in about)
    ):
        seen.add(question)
        if attempt_id == attempt.pk:
            asked.add(question)
            if choice is not None and not voided:
                known.append(item)
                scores.append(credits[choice])
    # A question from an earlier test, whose answer may have been released, is a last resort.
    free = [row for row in offered if row[1] not in seen] or [row for row in offered if row[1] not in asked]
    if not free:
        return []
    discrimination, difficulty, answered = zip(*(row[2:] for row in free), *known, strict=True)
    place = irt.next_item(
        irt.Items(discrimination, difficulty, answered=answered),
        [math.nan] * len(free) + scores,
        seed=secrets.randbits(64),
        prior_mean=attempt.prior_ability or 0.0,
        prior_sd=attempt.prior_se or 1.0,
    )
    return [free[int(place)][0]]
