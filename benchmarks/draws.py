"""How many students a term's lottery draws, against what its page predicts, in simulated terms.

Staff contact everyone who has a place, each week. Each student has a chance of their own to reply or
practise after a contact, so those who stay silent are ever less likely to. Nobody's marks change.
"""

import os
from datetime import timedelta
from functools import partial
from random import Random
from statistics import fmean
from typing import Any

import django
from django.utils import timezone

import forewarn
from benchmarks.timing import print_row

FIRST_WEEK, WEEKS = 3, 12
# Each class's students and places.
CLASSES = ((1100, 60), (1100, 20), (400, 30), (200, 10), (120, 10))
ANSWERING = (0.0, 0.2, 0.4, 0.6)
Weeks = dict[int, list[dict[str, Any]]]


def forecasts(students: int, capacity: int, seed: int = 0) -> Weeks:
    """Give each week's rows, as the server has them."""
    term, weeks = forewarn.simulate_term(students, seed=seed, weeks=WEEKS), {}
    earlier: dict[str, dict[int, float]] = {}
    for week in range(FIRST_WEEK, WEEKS + 1):
        rows = forewarn.forecast(term, week=week, top=capacity).table.to_dicts()
        weeks[week] = [
            row | {"id": row["student"], "earlier": earlier.get(row["student"], {})} for row in rows
        ]
        earlier = {row["id"]: row["earlier"] | {week: row["risk"]} for row in weeks[week]}
    return weeks


def drawn(weeks: Weeks, capacity: int, answering: float, rng: Random) -> int:
    """Count the students who are drawn, if the share `answering` respond to a first contact."""
    from forewarn.web.follow_up import groups, lottery
    from forewarn.web.follow_up.models import ContactState, Draw, FollowUp, Outcome

    follow_ups, draws, chances = dict[Any, FollowUp](), dict[Any, Draw](), dict[Any, float]()
    reminded = set[int]()
    for week, rows in weeks.items():
        cases = partial(groups.cases, rows, week, follow_ups, capacity, by_lot=True, reminded=reminded)
        pool, places = lottery.entrants(cases(draws=draws))
        winners = rng.sample(range(len(pool)), places)
        draws |= {
            case.row["id"]: Draw(week=week, offered=place in winners) for place, case in enumerate(pool)
        }
        for case in cases(draws=draws):
            if case.group in groups.OFFERED:
                own = answering and rng.betavariate(3 * answering, 3 * (1 - answering))
                responds = rng.random() < chances.setdefault(case.row["id"], own)
                last = follow_ups.get(case.row["id"])
                if responds:
                    reminded.discard(case.row["id"])
                elif last and last.outcome == Outcome.NO_REPLY:
                    reminded.add(case.row["id"])
                follow_ups[case.row["id"]] = FollowUp(
                    state=ContactState.CONTACTED,
                    week=week,
                    risk=case.row["risk"],
                    outcome=Outcome.REPLIED if responds else Outcome.NO_REPLY,
                    since=timezone.now() - timedelta(weeks=1),
                )
    return len(draws)


def main() -> None:
    os.environ |= {"DJANGO_SETTINGS_MODULE": "forewarn.web.site.settings", "FOREWARN_SECRET": "unused"}
    django.setup()
    from forewarn.web.follow_up.lottery import outlook

    rng = Random(0)
    print_row(["Students", "Places", "Responding", "Predicted", "Drawn"], header=True)
    for students, capacity in CLASSES:
        terms = [forecasts(students, capacity, seed) for seed in range(3)]
        for share in ANSWERING:
            mean = fmean(drawn(weeks, capacity, share, rng) for weeks in terms * 2)
            predicted = outlook(students, capacity, len(terms[0]))
            print_row(
                [students, capacity, f"{share:.0%}", predicted.students if predicted else 0, round(mean)]
            )


if __name__ == "__main__":
    main()
