import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal

from forewarn import ForewarnError, irt


def test_a_fit_without_priors_says_where_it_found_no_maximum(monkeypatch):
    rng = np.random.default_rng(0)
    scores = 1.0 * (rng.normal(size=(500, 1)) + rng.logistic(size=(500, 6)) > 0)
    assert irt.fit(scores, priors=None).converged
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="did not settle"):
        patch.setattr("forewarn.irt.accelerate.MOST_STEPS", 2)
        assert not irt.fit(scores, priors=None).converged
    scores[:, 4] = 1
    with pytest.warns(UserWarning, match="no finite estimate for column 4"):
        assert not irt.fit(scores, priors=None).converged
    assert irt.fit(scores).converged


def correlation(a, b):
    return np.corrcoef(a, b)[0, 1]


@pytest.mark.parametrize(("students", "questions"), [(25, 5), (25, 70), (100, 5)])
def test_small_classes_are_measured_as_well_as_by_percent_correct(course, students, questions):
    courses = [course(students, questions, seed) for seed in range(40)]
    gains = [
        correlation(irt.fit(scores).ability, true) - correlation(scores.mean(axis=1), true)
        for scores, true, _ in courses
    ]
    assert np.mean(gains) > -0.01


@pytest.mark.parametrize(
    ("students", "questions", "missing"), [(25, 70, 0), (200, 5, 0), (200, 30, 0.6), (60, 500, 0)]
)
def test_ability_intervals_cover_the_truth(course, students, questions, missing):
    covered = []
    for seed in range(20):
        scores, true, _ = course(students, questions, seed, missing)
        fit = irt.fit(scores)
        covered.append(np.abs(fit.ability - true) < 1.96 * fit.ability_se)
    assert 0.9 < np.mean(covered) < 0.985


def test_item_intervals_cover_the_truth(course):
    errors = []
    for seed in range(10):
        scores, _, true = course(400, 30, seed)
        fit = irt.fit(scores)
        errors.append(
            [
                (fit.discrimination - true.discrimination) / fit.discrimination_se,
                (fit.difficulty - true.difficulty) / fit.difficulty_se,
            ]
        )
    assert_allclose((np.abs(errors) < 1.96).mean(axis=(0, 2)), 0.94, atol=0.04)


@pytest.mark.filterwarnings("ignore:Without priors")
@pytest.mark.parametrize("options", [{}, {"priors": None}])
def test_unanimous_and_unseen_items_leave_the_rest_alone(course, options):
    scores, _, _ = course(300, 12)
    plain = irt.fit(scores, **options)
    fit = irt.fit(np.c_[scores, np.tile([1, 0, np.nan], (300, 1))], **options)
    assert_allclose(fit.ability, plain.ability, atol=0.03)
    assert fit.difficulty[12] < -3 and fit.difficulty[13] > 3
    assert fit.problems[12:] == ("everyone right", "everyone wrong", None)


@pytest.mark.parametrize("options", [{}, {"priors": None}])
@pytest.mark.parametrize(("questions", "miskeyed"), [(5, 1), (20, 1), (20, 6)])
def test_a_wrong_key_turns_its_slope_and_not_the_scale(course, questions, miskeyed, options):
    for seed in range(5):
        scores, true, _ = course(500, questions, seed)
        scores[:, :miskeyed] = 1 - scores[:, :miskeyed]
        fit = irt.fit(scores, **options)
        assert_array_equal(fit.discrimination < 0, np.arange(questions) < miskeyed)
        assert [problem == "likely wrong key" for problem in fit.problems] == list(fit.discrimination < 0)
        assert correlation(fit.ability, true) > 0.65


def test_a_question_that_ignores_ability_is_named(course):
    scores, _, _ = course(600, 20)
    scores[:, 3] = np.random.default_rng(1).random(600) < 0.6
    assert irt.fit(scores).problems == (None,) * 3 + ("no discrimination",) + (None,) * 16


def test_a_small_class_gets_few_false_alarms(course):
    problems = [problem for seed in range(20) for problem in irt.fit(course(25, 70, seed)[0]).problems]
    assert problems.count("likely wrong key") + problems.count("no discrimination") < 0.005 * len(problems)


def test_a_pool_with_rarely_seen_questions(course):
    scores, true, _ = course(60, 700, missing=0.96)
    fit = irt.fit(scores)
    assert {0, 1, 2, 3} <= set(fit.items.answered)
    assert correlation(fit.ability, true) > 0.8
    assert 0.3 < fit.discrimination.min() < fit.discrimination.max() < 1.5
    assert not any(
        problem for problem, count in zip(fit.problems, fit.items.answered, strict=True) if count < 5
    )


def test_students_with_no_answers_have_no_ability_and_no_effect(course):
    scores, _, _ = course(50, 8)
    fit = irt.fit(np.r_[scores, np.full((200, 8), np.nan)])
    assert np.isnan(fit.ability[50:]).all() and np.isnan(fit.ability_se[50:]).all()
    assert_allclose(fit.ability[:50], irt.fit(scores).ability, atol=1e-4)


@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=9),
        elements=st.sampled_from([0, 1, 0.5, 0.93, np.nan]),
    )
)
def test_any_table_gives_finite_results(scores):
    fit = irt.fit(scores)
    assert_array_equal(np.isfinite([fit.ability, fit.ability_se]).all(axis=0), ~np.isnan(scores).all(axis=1))
    assert np.isfinite([fit.discrimination, fit.difficulty, fit.discrimination_se, fit.difficulty_se]).all()
    assert np.isfinite(fit.log_likelihood)


@pytest.mark.parametrize(
    "convert",
    [
        lambda scores: scores.astype(np.float32),
        lambda scores: [[None if np.isnan(cell) else cell for cell in row] for row in scores],
        lambda scores: pd.DataFrame(scores).astype("Int64"),
        lambda scores: pd.DataFrame(scores).astype("boolean"),
        lambda scores: pl.DataFrame(scores).fill_nan(None).cast(pl.Int8),
        lambda scores: np.ma.array(np.nan_to_num(scores), mask=np.isnan(scores)),
    ],
)
def test_every_kind_of_table_gives_the_same_fit(course, convert):
    scores, _, _ = course(40, 6, missing=0.2)
    assert_array_equal(irt.fit(convert(scores)).ability, irt.fit(scores).ability)


def test_raw_marks_with_their_maxima_equal_shares(course):
    scores, _, _ = course(40, 3)
    marks = scores * [5, 10, 1]
    marks[scores[:, 0] == 1, 0] = 6
    assert_array_equal(irt.fit(marks, max_scores=[5, 10, 1]).ability, irt.fit(scores).ability)


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ([[1, 0], [3, 1]], {}, r"scores\[1, 0\] is 3(.|\n)*max_scores"),
        ([[1, -1]], {}, "NaN for no answer"),
        ([[1, np.inf]], {}, "out of range"),
        ([[70, 1]], {"max_scores": 5}, "out of range"),
        ([[1, 1]], {"max_scores": [1, 0]}, "above 0"),
        ([[1, 1]], {"max_scores": [1, 1, 1]}, "one per item"),
        ([1, 0, 1], {}, "a row per student"),
        (pl.DataFrame({"student": ["a"], "q1": [1]}), {}, "Leave out names and ids"),
    ],
)
def test_bad_input_is_refused(scores, options, message):
    with pytest.raises(ForewarnError, match=message):
        irt.fit(scores, **options)


def test_the_length_of_a_step_does_not_move_the_estimates(course, monkeypatch):
    scores, _, _ = course(45, 12)
    quick = irt.fit(scores)
    monkeypatch.setattr("forewarn.irt.em.MOST_LOST", 0)
    assert_allclose(irt.fit(scores).discrimination, quick.discrimination, atol=1e-3)


def test_a_warning_points_at_the_call():
    for call in (irt.fit, lambda *scores, **options: irt.trend(*scores, [1, 1], **options)):
        with pytest.warns(UserWarning, match="Without priors") as caught:
            call([[1, 0], [1, 1]], priors=None)
        assert caught[0].filename == __file__
