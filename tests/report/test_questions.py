import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import forewarn
from forewarn import Term
from forewarn.report import build_report, reteach_view


def term_of(scores, **tables):
    """Students x questions, with five questions a week and NaN for no answer."""
    row, column = np.nonzero(~np.isnan(scores))
    answers = {
        "student": [f"s{number:03}" for number in row],
        "week": column // 5 + 1,
        "item": [f"Q{number % 5 + 1}" for number in column],
        "score": scores[row, column],
    }
    return Term.build(pl.DataFrame(answers), **tables)


def ladder(last):
    """Student k of 22 gets 19 questions right up to the kth, and `last` holds the answers to one more."""
    return np.column_stack([np.arange(22)[:, None] > np.arange(1, 20), last]).astype(float)


def report_of(term):
    return build_report(forewarn.forecast(term))


def test_a_falling_question_in_a_small_class_is_drawn_as_answered_and_not_retaught(cli, tmp_path):
    term = term_of(ladder(np.isin(np.arange(22), [2, 5, 7, 10])))
    report = report_of(term)
    (question,) = (q for q in report.reteach.suspect if (q.quiz, q.item) == ("Week 4", "Q5"))
    assert [(half.answered, half.mark) for half in question.halves] == [(11, pytest.approx(4 / 11)), (11, 0)]
    assert "wrong key" in question.problem
    view = reteach_view(report)
    assert view.count("<bdi>Week 4</bdi>, <bdi>Q5</bdi>") == 1
    forewarn.write_term(term, tmp_path / "term")
    for text in (view, cli("items", tmp_path / "term").stdout):
        assert "the class is too small to tell" in text


@pytest.mark.parametrize(
    ("right", "problem"), [([3, 15], "very few right"), (range(0, 22, 2), None), (range(18, 22), None)]
)
def test_a_very_low_question_is_doubted_unless_the_strongest_get_it(right, problem):
    assert forewarn.items(term_of(ladder(np.isin(np.arange(22), right))))["problem"][-1] == problem


def test_a_right_answer_does_not_itself_make_a_student_stronger():
    guesses = 1.0 * (np.random.default_rng(0).random((900, 5)) < 0.5)
    table = forewarn.items(term_of(guesses))
    assert (table["stronger_score"] - table["weaker_score"]).abs().max() < 0.1


def test_most_wrong_keys_are_named_in_small_classes_and_few_sound_ones():
    named = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        scores = 1.0 * (rng.logistic(size=(25, 20)) < 1.3 * rng.normal(size=(25, 1)) + rng.normal(0.7, 1, 20))
        # Of four options, a wrong key rewards a third of those who did not know.
        scores[:, 0] = (1 - scores[:, 0]) * (rng.random(25) < 1 / 3)
        named.append(forewarn.items(term_of(scores))["problem"].str.contains("wrong|few").fill_null(False))
    assert np.mean(named, axis=0)[0] >= 0.7
    assert np.mean(named, axis=0)[1:].mean() < 0.04


@settings(max_examples=8)
@given(seed=st.integers(0, 1000), students=st.sampled_from([4, 25, 100]))
def test_the_report_names_what_items_names_even_after_students_leave(seed, students):
    rng = np.random.default_rng(seed)
    slopes = rng.choice([1.5, 1.5, 1.5, 0, -1], 15)
    ability = slopes * rng.normal(size=(students, 1)) + rng.normal(0, 2, 15)
    scores = 1.0 * (rng.logistic(size=ability.shape) < ability)
    scores[: students // 4, 10:] = np.nan
    leavers = pl.DataFrame({"student": [f"s{n:03}" for n in range(students // 4)], "left_week": 3})
    term = term_of(scores, roster=leavers)
    named = forewarn.items(term).drop_nulls("problem").select("quiz", "item", "problem").rows()
    report = report_of(term)
    assert sorted((q.quiz, q.item, q.problem) for q in report.reteach.faulty) == sorted(named)
    view = reteach_view(report)
    assert all(view.count(f"<bdi>{quiz}</bdi>, <bdi>{item}</bdi>") == 1 for quiz, item, _ in named)
    assert ("too small to tell" in view) == (students < 100)
