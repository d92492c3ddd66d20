import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from forewarn.arrays import logistic, logit
from forewarn.metrics import (
    Confusion,
    Ranking,
    Share,
    brier_skill,
    calibration_bins,
    calibration_slope,
    places,
)


def forecast(seed, students=300, decimals=6):
    rng = np.random.default_rng(seed)
    risk = logistic(rng.normal(-1.5, 1.2, students)).clip(0.01, 0.99)
    return risk.round(decimals), rng.random(students) < risk


@given(st.integers(0, 1000), st.sampled_from([1, 2, 6]))
def test_scores_match_scikit_learn_with_and_without_ties(seed, decimals):
    risk, failed = forecast(seed, decimals=decimals)
    ranking = Ranking.of(risk, failed)
    assert ranking.auc.value == pytest.approx(reference.roc_auc_score(failed, risk))
    assert ranking.average_precision.value == pytest.approx(reference.average_precision_score(failed, risk))
    assert brier_skill(risk, failed, failed.mean()).value == pytest.approx(
        reference.d2_brier_score(failed, risk)
    )
    counts = Confusion.of(risk >= 0.3, failed)
    expected = reference.confusion_matrix(failed, risk >= 0.3).ravel().tolist()
    assert [counts.cleared, counts.false_alarms, counts.missed, counts.caught] == expected


@pytest.mark.parametrize("seed", range(5))
def test_calibration_slope_and_gini_cut_match_scikit_learn(seed):
    risk, failed = forecast(seed)
    model = LogisticRegression(C=1e12, tol=1e-10).fit(logit(risk)[:, None], failed)
    assert calibration_slope(risk, failed).value == pytest.approx(model.coef_[0, 0], abs=1e-4)
    tree = DecisionTreeClassifier(max_depth=1).fit(risk[:, None], failed)
    assert Ranking.of(risk, failed).gini_cut() == pytest.approx(tree.tree_.threshold[0], abs=1e-6)


@pytest.mark.parametrize(
    ("caught", "false_alarms", "hitting_ratio", "misclassification"),
    [
        (169, 277, 0.38, 0.28),
        (99, 193, 0.34, 0.27),
        (63, 95, 0.40, 0.21),
        (44, 49, 0.47, 0.19),
        (69, 104, 0.40, 0.21),
    ],
)
def test_the_papers_rows(caught, false_alarms, hitting_ratio, misclassification):
    failed = np.arange(1127) < 206
    flagged = np.concatenate([np.arange(206) < caught, np.arange(921) < false_alarms])
    counts = Confusion.of(flagged, failed)
    assert round(counts.precision.value, 2) == hitting_ratio
    assert round(counts.misclassification.value, 2) == misclassification


@pytest.mark.parametrize(("count", "trials"), [(0, 10), (3, 10), (10, 10), (69, 173)])
def test_wilson_interval_matches_scipy(count, trials):
    interval = Share.of(count, trials)
    expected = stats.binomtest(count, trials).proportion_ci(method="wilson")
    assert (interval.low, interval.high) == pytest.approx(tuple(expected), abs=1e-6)


@pytest.mark.parametrize("students", [100, 1000])
def test_intervals_cover_the_truth(students):
    def scores(risk, failed):
        ranking = Ranking.of(risk, failed)
        return [
            ranking.auc,
            ranking.average_precision,
            brier_skill(risk, failed, failed.mean()),
            calibration_slope(risk, failed),
        ]

    truth = [score.value for score in scores(*forecast(0, 300_000))]
    covered = [
        [
            got.low <= true <= got.high
            for got, true in zip(scores(*forecast(seed, students)), truth, strict=True)
        ]
        for seed in range(1, 301)
    ]
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.04)


@given(st.integers(0, 1000), st.integers(0, 300))
def test_tied_students_share_the_last_places_whatever_their_order(seed, size):
    risk, failed = forecast(seed, decimals=1)
    order = np.random.default_rng(seed).permutation(len(risk))
    shares = places(risk, size)
    assert shares.sum() == pytest.approx(size)
    assert np.array_equal(places(risk[order], size), shares[order])
    assert Confusion.of(shares, failed).caught == pytest.approx(Ranking.of(risk, failed).caught(size))


def test_calibration_bins_hold_everyone_and_keep_ties_together():
    risk = np.repeat([0.1, 0.5, 0.9], [60, 20, 20])
    failed = np.arange(100) >= 70
    points = [(mean, share.value, share.trials) for mean, share in calibration_bins(risk, failed, 10)]
    assert np.allclose(points, [(0.1, 0, 60), (0.5, 0.5, 20), (0.9, 1, 20)])


def test_what_cannot_be_known_is_nan():
    risk, nobody = np.array([0.1, 0.2, 0.3]), np.zeros(3, dtype=bool)
    assert np.isnan(Ranking.of(risk, nobody).auc.high)
    assert np.isnan(brier_skill(risk, nobody, 0.0).value)
    assert np.isnan(calibration_slope(risk, risk > 0.25).value)
    assert np.isnan(Confusion.of(nobody, nobody).precision.value)
