import numpy as np
import pytest

from forewarn import ForewarnError, irt

UNKNOWN = irt.Items(1, np.full(50, np.nan))
LADDER = irt.Items(1, np.linspace(-3, 3, 13))


def blank(*shape):
    return np.full(shape, np.nan)


def sit(would_score, items, questions, rng, **prior):
    """Every student's answers to a test chosen by `next_item`."""
    scores, rows = blank(*would_score.shape), np.arange(len(would_score))
    for _ in range(questions):
        chosen = irt.next_item(items, scores, seed=rng, **prior)
        scores[rows, chosen] = would_score[rows, chosen]
    return scores


@pytest.mark.parametrize("prior_sd", [1, 0.5])
def test_five_adaptive_questions_measure_better_than_nine_random_ones(course, prior_sd):
    rng, errors = np.random.default_rng(1), []
    for seed in range(100, 105):
        would_score, true, items = course(1500, 50, seed)
        # An earlier measurement that leaves this much doubt.
        known = 1 - prior_sd**2
        prior = {
            "prior_mean": known * true + rng.normal(0, prior_sd * known**0.5, 1500),
            "prior_sd": prior_sd,
        }
        tests = sit(would_score, items, 5, rng, **prior), sit(would_score, UNKNOWN, 9, rng)
        errors.append([np.mean((irt.score(scores, items, **prior).ability - true) ** 2) for scores in tests])
    adaptive, random = np.mean(errors, axis=0)
    assert adaptive < random


def test_items_do_not_drift_over_three_adaptive_terms(course):
    students, weeks = 1000, 6
    would_score, _, true = course(4 * students, 50 * weeks)
    rng, known, seen = np.random.default_rng(1), irt.Items(1, blank(50 * weeks)), []
    for term in np.split(would_score, 4):
        scores = blank(*term.shape)
        for week in range(weeks):
            unit, so_far = slice(50 * week, 50 * week + 50), irt.score(scores, known)
            scores[:, unit] = sit(
                term[:, unit], known[unit], 5, rng, prior_mean=so_far.ability, prior_sd=so_far.ability_se
            )
        seen.append(scores)
        known = irt.fit(np.vstack(seen)).items
        assert abs(np.average(np.log(known.slope / true.slope), weights=known.answered)) < 0.06
        assert abs(np.average(known.difficulty - true.difficulty, weights=known.answered)) < 0.06
        assert np.polyfit(true.difficulty, known.difficulty, 1)[0] == pytest.approx(1, abs=0.08)


def test_questions_follow_the_prior_and_the_answers():
    assert irt.next_item(LADDER, blank(13), seed=0, among=1, prior_mean=2, prior_sd=0.4) == 10
    scores = blank(2, 13)
    scores[:, 6] = 0, 1
    assert irt.next_item(LADDER, scores, seed=0, among=1).tolist() == [5, 7]


def test_equal_students_get_different_questions_among_the_best():
    chosen = irt.next_item(LADDER, blank(3000, 13), seed=0, among=5)
    np.testing.assert_allclose(
        np.bincount(chosen, minlength=13) / 3000, [0] * 4 + [0.2] * 5 + [0] * 4, atol=0.03
    )


def test_one_seed_repeats_itself_and_serves_a_whole_test():
    def ask(seed):
        scores, order = blank(50), []
        for _ in range(51):
            order.append(int(irt.next_item(UNKNOWN, scores, seed=seed)))
            scores[order[-1]] = 1
        return order

    assert ask([7, 1]) == ask([7, 1]) != ask([7, 2])
    assert sorted(ask(3)[:50]) == list(range(50)) and ask(3)[50] == -1
    assert np.ptp(ask(3)[:10]) > 20


def test_a_new_bank_is_drawn_evenly():
    counts = np.bincount(irt.next_item(UNKNOWN, blank(20_000, 50), seed=0))
    assert 320 < counts.min() < counts.max() < 480


@pytest.mark.parametrize(("new", "share"), [(0, 0), (1, 0.1), (20, 0.4)])
def test_new_questions_are_mixed_in_until_calibrated(new, share):
    items = irt.Items(
        1, np.r_[np.full(new, 5), np.zeros(50 - new)], answered=np.r_[np.full(new, 29), np.full(50 - new, 30)]
    )
    assert np.mean(irt.next_item(items, blank(4000, 50), seed=0) < new) == pytest.approx(share, abs=0.02)


def test_a_miskeyed_question_comes_last():
    items = irt.Items([-2, 0.5, 0.5], [0, 0, 0])
    assert set(irt.next_item(items, blank(100, 3), seed=0)) == {1, 2}
    assert irt.next_item(items, [np.nan, 1, 0], seed=0) == 0


def test_only_allowed_questions_are_asked():
    allowed = np.zeros((2, 13), dtype=bool)
    allowed[0, 0] = True
    assert irt.next_item(LADDER, blank(2, 13), seed=0, allowed=allowed).tolist() == [0, -1]
    with pytest.raises(ForewarnError, match="True or False"):
        irt.next_item(LADDER, blank(13), seed=0, allowed=[0, 3])
