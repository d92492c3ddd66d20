from math import comb
from random import Random

import pytest

from benchmarks.practice import Unit, passed_within, practise
from forewarn.irt import practice
from forewarn.irt.practice import Curve

WIDE = {n: Curve(1.0, n / 2) for n in range(-10, 11)}


@pytest.mark.parametrize("ability", [-2, 0, 2])
def test_three_in_four_are_right_at_any_ability_even_if_every_difficulty_is_off(ability):
    rng = Random(1)
    unit = Unit([Curve(1.0, n / 2 + 1) for n in range(-10, 11)], dict(enumerate(WIDE.values())), 0)
    assert sum(practise(unit, ability, 120, rng) for _ in range(20)) / 20 == pytest.approx(0.75, abs=0.04)


def test_one_lucky_answer_does_not_take_a_struggling_student_off_the_easiest_questions():
    curves = {n: Curve(0.8, -1.8 + 0.7 * (n // 4)) for n in range(20)}
    history = [(n % 4, 0) for n in range(6)] + [(2, 1)]
    assert all(practice.choose(curves, -0.5, history, curves, Random(seed)) < 4 for seed in range(200))


def test_a_miss_is_followed_by_one_more_variant_if_there_is_one():
    def after(history, unseen=WIDE):
        return {practice.choose(WIDE, 0, history, unseen, Random(seed)) for seed in range(30)}

    assert after([(3, 0)]) == after([(1, 1), (3, 0.5)]) == {3}
    assert 3 not in after([(3, 0), (3, 0)]) | after([(3, 0), (3, 1)]) | after([(3, 0)], unseen=[1, 2])
    assert max(after([(3, 0), (3, 0)])) < min(after([(3, 1), (4, 1)]))


def test_choosing_never_runs_out_and_prefers_what_is_unseen():
    for seed in range(200):
        rng, history = Random(seed), []
        curves = {n: Curve(rng.uniform(-1, 2), rng.gauss(0, 3)) for n in range(rng.randint(1, 6))}
        for _ in range(12):
            unseen = [n for n in curves if rng.random() < 0.5]
            chosen = practice.choose(curves, rng.gauss(0, 3), history, unseen, rng)
            assert chosen in unseen or not set(unseen) - {key for key, _ in history[-2:]}
            history.append((chosen, rng.choice([0, 0.5, 1])))


def test_every_sixth_question_is_from_an_earlier_topic():
    asked = []
    for _ in range(18):
        asked.append(practice.is_review_due(asked))
    assert [place for place, is_review in enumerate(asked, start=1) if is_review] == [6, 12, 18]


def test_the_recheck_passes_as_often_as_the_binomial_law_says():
    def passing(bar, chance, credits=()):
        if (passed := practice.verdict(bar, credits)) is not None:
            return float(passed)
        return chance * passing(bar, chance, (*credits, 1)) + (1 - chance) * passing(
            bar, chance, (*credits, 0.9)
        )

    assert [practice.bar_after(n) for n in range(6)] == [6, 8, 10, 12, 14, 14]
    assert passing(6, 0.4) == pytest.approx(sum(comb(8, k) * 0.4**k * 0.6 ** (8 - k) for k in (6, 7, 8)))
    for guess in (0.25, 0.5):
        assert sum(passing(practice.bar_after(n, guess), guess) for n in range(20)) < 0.02


def test_trying_again_and_again_does_not_grind_out_a_pass_but_learning_earns_one():
    rng = Random(2)
    assert passed_within(-1.5, 0, 200, rng)[-1] < 0.12
    assert passed_within(-1.5, 0, 200, rng, rising=False)[-1] > 0.3
    first, _, third, *_ = passed_within(0, 0, 200, rng)
    assert first > 0.68 and third > 0.9


def test_an_adaptive_test_is_judged_by_its_questions_difficulty():
    hard, easy = ([(Curve(1, b), credit) for credit in (1, 0, 1, 0, 1)] for b in (1, -2))
    assert practice.is_secure_adaptive(hard) and not practice.is_secure_adaptive(easy)
    assert practice.is_secure(7 / 10) and not practice.is_secure(3 / 5)
