"""The server's tabulated draw agrees with `next_item` and `score`."""

from random import Random

import numpy as np
import pytest

from forewarn import irt
from forewarn.irt.pool import Pool, ability


@pytest.mark.parametrize("seed", range(20))
def test_it_measures_and_chooses_as_the_library_does(seed):
    rng = np.random.default_rng(seed)
    items = irt.Items(rng.uniform(-0.3, 2, 40), rng.normal(0, 1.2, 40))
    asked, scores = rng.permutation(40)[: 1 + seed % 8].tolist(), np.full(40, np.nan)
    scores[asked] = rng.choice([0, 0.5, 1], len(asked))
    prior = {"prior_mean": rng.normal(), "prior_sd": rng.uniform(0.3, 1.1)}

    answers = [(items.discrimination[n], items.difficulty[n], scores[n]) for n in asked]
    mean, sd = ability(answers, *prior.values())
    scored = irt.score(scores, items, **prior)
    assert (mean, sd) == pytest.approx((scored.ability, scored.ability_se), abs=1e-4)

    candidates = Pool(items).candidates(mean, sd, set(asked), Random(seed))
    drawn = set(irt.next_item(items, np.tile(scores, (300, 1)), seed=seed, **prior).tolist())
    # The table's step can swap two questions that are nearly tied for sixth place.
    assert len(candidates) == len(drawn) == 6
    assert len(drawn & set(candidates)) >= 5


@pytest.mark.parametrize(("new", "share"), [(0, 0), (1, 0.1), (20, 0.5), (40, 1)])
def test_new_questions_get_their_share_of_draws(new, share):
    pool, rng = Pool(irt.Items(1, np.linspace(-2, 2, 40), answered=[0] * new + [99] * (40 - new))), Random(1)
    explored = [max(pool.candidates(0, 1, set(), rng)) < new for _ in range(2000)]
    assert np.mean(explored) == pytest.approx(share, abs=0.03)


def test_miskeyed_questions_come_last_and_a_used_up_pool_is_empty():
    pool = Pool(irt.Items([-1, 1, -0.5], [0, 3, 0]))
    assert [pool.candidates(0, 1, barred, Random(1)) for barred in (set(), {1}, {0, 1, 2})] == [
        [1],
        [0, 2],
        [],
    ]
