"""The next question of an adaptive test: a few stored numbers in, one small `irt.next_item` call."""

import json
import math
import secrets

from forewarn.web.bank.models import ASKABLE
from forewarn.web.checks.models import Attempt, CheckTest
from forewarn.web.site.database import rows

_OFFERED = f"""
    SELECT w.id, w.question_id, w.discrimination, w.difficulty, w.answered
    FROM bank_question q JOIN bank_wording w ON w.question_id = q.id
    WHERE q.unit_id = %s AND {ASKABLE}
"""
_MET = """
    SELECT a.attempt_id, a.choice, w.question_id, w.credits, w.voided,
        w.discrimination, w.difficulty, w.answered
    FROM checks_attempt t JOIN checks_answer a ON a.attempt_id = t.id
    JOIN bank_wording w ON w.id = a.wording_id JOIN bank_question q ON q.id = w.question_id
    WHERE t.student_id = %s AND (t.test_id = %s OR q.unit_id = %s)
"""


def next_wording(test: CheckTest, attempt: Attempt) -> int | None:
    """The id of what to ask next, or None if the unit is used up. The attempt need not be saved yet.

    The choice is stored as soon as it is made, which is why a student who resumes sees the same question.
    """
    from forewarn import irt

    answered_items, scores, asked, seen = [], [], set(), set()
    for attempt_id, choice, question, credits, voided, *item in rows(
        _MET, attempt.student_id, test.pk, test.unit_id
    ):
        seen.add(question)
        if attempt_id == attempt.pk:
            asked.add(question)
            if choice is not None and not voided:
                answered_items.append(item)
                scores.append(json.loads(credits)[choice])
    offered = rows(_OFFERED, test.unit_id)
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
