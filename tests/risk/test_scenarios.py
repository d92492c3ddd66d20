"""The default method on simulated courses, each figure a mean over fixed seeds."""

import pytest

from benchmarks.scenarios import (
    COPIED,
    HARDER,
    PLACED,
    UNEVEN,
    UNRELATED,
    WEAKER,
    auc,
    bias,
    choose,
    runs,
    slope,
    spread,
)


def test_on_the_papers_course_week_4_ranks_as_well_as_the_paper_in_week_11():
    assert auc(runs(PLACED, week=4)) >= auc(runs(PLACED, week=11, method="neighbours"))


@pytest.mark.parametrize("found", [lambda: runs(week=4), runs, lambda: runs(PLACED, week=4)])
def test_risks_are_probabilities(found):
    assert 0.85 <= slope(found()) <= 1.15


def test_a_weaker_class_on_the_same_questions_gets_higher_risks():
    found = runs(now=WEAKER)
    assert abs(bias(found)) <= 0.04
    assert all(run.failed.mean() > 0.22 and "standard deviations weaker" in run.said for run in found)


def test_harder_questions_under_the_old_labels_do_not_read_as_a_weaker_class():
    found = runs(now=HARDER)
    assert abs(bias(found)) <= 0.04
    assert all("taken to be as able" in run.said for run in found)


def test_copied_weeks_are_discounted():
    assert auc(runs(COPIED)) > 0.01 + max(
        auc(runs(COPIED, method=name)) for name in ("neighbours", "percent")
    )


def test_question_weights_gain_where_questions_differ_and_cost_nothing_elsewhere():
    assert auc(runs(UNEVEN)) > auc(runs(UNEVEN, repeats=False)) + 0.01
    assert all("they count for more" in run.said for run in runs(UNEVEN))
    assert auc(runs()) > auc(runs(repeats=False)) - 0.001


def test_unrelated_quizzes_give_the_base_rate_and_say_so():
    found = runs(UNRELATED)
    assert spread(found) < 0.04
    assert abs(bias(found)) < 0.03
    assert all("These quizzes do not predict this exam" in run.said for run in found)
    assert not any("do not predict" in run.said for run in runs())


def test_placement_tests_and_a_midterm_help():
    assert auc(runs(PLACED, week=4)) > auc(runs(week=4)) + 0.01
    assert auc(runs(choose(midterm_week=7))) > auc(runs()) + 0.01
