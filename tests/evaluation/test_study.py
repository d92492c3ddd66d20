from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import confusion_matrix, precision_recall_curve, roc_curve
from sklearn.tree import DecisionTreeClassifier

from forewarn import ForewarnError, Term, simulate_term, study


@pytest.fixture(scope="module")
def term():
    return simulate_term(300, seed=4)


@pytest.fixture(scope="module")
def found(term):
    return study(term)


def cells(row):
    return [row[name] for name in ("cleared", "false_alarms", "missed", "caught")]


def test_the_votes_are_those_of_a_naive_leave_one_out(found):
    trends = found.trends.ability[:, :7]
    distance = np.sqrt(((trends[:, None] - trends) ** 2).mean(axis=2))
    np.fill_diagonal(distance, np.inf)
    expected = found.failed[distance.argsort(axis=1)[:, :10]].mean(axis=1)
    assert found.predictions.filter(week=7)["p"].to_numpy() == pytest.approx(expected)


def test_the_confusion_matrices_match_scikit_learn(found):
    votes = found.confusion.filter(rule="neighbours")
    assert votes.select("week", "threshold").rows() == [(k, p) for k in (4, 7, 11) for p in (0.3, 0.4, 0.5)]
    for row in votes.iter_rows(named=True):
        flagged = found.predictions.filter(week=row["week"])["p"].round(9) >= row["threshold"]
        assert cells(row) == confusion_matrix(found.failed, flagged).ravel().tolist()
        assert row["hitting_ratio"] == pytest.approx(found.failed[flagged.to_numpy()].mean())
    baseline = found.confusion.filter(rule="always pass").row(0, named=True)
    assert (baseline["misclassification"], baseline["hitting_ratio"]) == (found.failed.mean(), 0)


def test_the_ability_cut_flags_the_lower_side_of_a_decision_stump(found):
    ability = found.students["ability"].to_numpy()
    cut = DecisionTreeClassifier(max_depth=1).fit(ability[:, None], found.failed).tree_.threshold[0]
    row = found.confusion.filter(rule="ability cut").row(0, named=True)
    assert row["threshold"] == pytest.approx(cut, abs=1e-5)
    assert cells(row) == confusion_matrix(found.failed, ability < cut).ravel().tolist()


def test_the_curves_and_counts_match_scikit_learn(found):
    p, curve = found.predictions.filter(week=11)["p"].to_numpy(), found.curves.filter(week=11).drop_nulls()
    alarms, caught, _ = roc_curve(found.failed, p, drop_intermediate=False)
    precision, recall, _ = precision_recall_curve(found.failed, p)
    assert set(curve.select("false_alarm_rate", "recall").rows()) == set(
        zip(alarms[1:], caught[1:], strict=True)
    )
    assert set(curve.select("recall", "hitting_ratio").rows()) == set(
        zip(recall[:-1], precision[:-1], strict=True)
    )
    votes = np.round(p * 10).astype(int)
    assert (
        found.counts.filter(week=11)["failed"].to_list()
        == np.bincount(votes[found.failed], None, 11).tolist()
    )


def test_placement_is_grouped_by_exam_mark(term, found):
    marks = found.placement.join(term.outcomes, on="student")
    ranges = marks.group_by("group").agg(low=pl.col("score").min(), high=pl.col("score").max())
    assert set(ranges["group"]) == {"0-39", "40-59", "60-100", "no exam mark"}
    for group, low, high in ranges.drop_nulls().iter_rows():
        bounds = [int(bound) for bound in group.split("-")]
        assert bounds[0] <= low <= high <= bounds[1]
    assert found.placement_groups["students"].sum() == 2 * term.placement.height


@pytest.mark.parametrize(("length", "weeks"), [(1, (1,)), (6, (2, 3, 5)), (10, (3, 5, 8)), (16, (4, 7, 11))])
def test_a_shorter_term_is_read_at_the_same_shares(length, weeks):
    assert study(simulate_term(60, weeks=length, totals=True)).weeks == weeks


def test_row_order_changes_nothing(term, found):
    answers, outcomes = (
        frame.sample(fraction=1, shuffle=True, seed=1) for frame in (term.answers, term.outcomes)
    )
    assert study(Term.build(answers, roster=term.roster, outcomes=outcomes)).curves.equals(found.curves)


def test_those_who_left_count_until_then_and_unknown_outcomes_not_at_all(term):
    place = pl.int_range(pl.len())
    roster = term.roster.with_columns(left_week=pl.when(place < 30).then(pl.lit(6, pl.Int32)))
    found = study(replace(term, roster=roster, outcomes=term.outcomes.head(290)))
    assert found.predictions["week"].value_counts().sort("week").rows() == [(4, 290), (7, 260), (11, 260)]
    assert "no known outcome: 10 students" in repr(found)
    assert "30 students left" in repr(found)


def test_the_joint_estimator_gives_other_abilities_in_much_the_same_order():
    term = simulate_term(150, weeks=6)
    abilities = [study(term, estimator).students["ability"] for estimator in ("marginal", "joint")]
    assert 0.9 < np.corrcoef(abilities)[0, 1] < 0.9999


def test_an_unfinished_term_is_refused(term):
    with pytest.raises(ForewarnError, match="has no outcomes"):
        study(term.until(7))


def test_a_real_term_with_totals_and_withdrawals(shared):
    found = study(shared / "oulad" / "BBB-2014J")
    assert found.ability_by_outcome["mean_ability"].is_sorted(descending=True)
    assert found.placement.is_empty()
    assert found.confusion.filter(rule="neighbours")["hitting_ratio"].min() > 0.3


def test_weeks_before_anybody_joined_are_passed_over(term):
    assert study(replace(term, roster=term.roster.with_columns(joined_week=6))).weeks == (6, 7, 11)
