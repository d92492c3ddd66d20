import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from forewarn import ForewarnError, backtest, features, simulate_term
from tests.risk.courses import ordinary, term_of


@pytest.fixture(scope="module")
def terms():
    return [simulate_term(200, seed, weeks=5) for seed in (1, 2, 3)]


def spy():
    """A model with no help from scikit-learn, and a list of what its copies were given."""
    calls = []

    class Spy:
        def fit(self, rows, failed):
            assert not hasattr(self, "seen"), "fitted twice"
            self.seen = rows, failed

        def predict_proba(self, rows):
            calls.append((*self.seen, rows))
            risk = 1 / (1 + np.exp(rows["level"].to_numpy()))
            return np.column_stack([1 - risk, risk])

    return Spy(), calls


def mine(terms, model, week=3):
    return backtest(terms, models={"mine": model}, methods=[], weeks=week).predictions.filter(method="mine")


def with_outcomes(term, week):
    return features(term, week).join(
        term.outcomes.select("student", failed=~pl.col("passed")), on="student", maintain_order="left"
    )


def test_a_pipeline_predicts_what_it_would_if_fitted_by_hand(terms):
    def pipeline():
        chosen = make_column_transformer((StandardScaler(), ["level", "missed", "score: Week 2"]))
        return make_pipeline(chosen, LogisticRegression())

    past, now = pl.concat(with_outcomes(term, 3) for term in terms[:2]), with_outcomes(terms[2], 3)
    by_hand = pipeline().fit(past, past["failed"]).predict_proba(now)[:, 1]
    model = pipeline()
    found = mine(terms, model).filter(term=terms[2].name)
    assert_frame_equal(found.select("student", "failed"), now.select("student", "failed"))
    assert found["risk"].to_numpy() == pytest.approx(by_hand)
    assert not hasattr(model[-1], "coef_")


@pytest.mark.parametrize("given", [1, 3])
def test_the_table_can_be_worked_out_from_the_predictions(terms, given):
    models = {"bayes": GaussianNB(), "ties": KNeighborsClassifier(3)}
    result = backtest(terms[:given], models=models, weeks=[1, 4])
    groups = result.predictions.partition_by("term", "week", "method", as_dict=True)
    rows = result.table.filter(pl.col("term") != "pooled")
    assert list(groups) == rows.select("term", "week", "method").rows()
    assert len(groups) == max(given - 1, 1) * 2 * 6
    for row, each in zip(rows.iter_rows(named=True), groups.values(), strict=True):
        failed, risk, working = each["failed"], each["risk"], each.filter(no_work=False)
        score = -each["rank"] if row["method"] == "ability cut" else risk
        caught, base = each.filter("failed")["on_list"].sum(), each["base_rate"]
        odds = np.log(risk.clip(0.01, 0.99) / (1 - risk.clip(0.01, 0.99))).to_numpy()[:, None]
        slope = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10).fit(odds, failed).coef_
        expected = {
            "students": each["student"].n_unique(),
            "failed": failed.sum(),
            "flagged": each["on_list"].sum(),
            "caught": caught,
            "no_work": each["no_work"].sum(),
            "no_work_failed": each.filter("no_work")["failed"].sum(),
            "auc": metrics.roc_auc_score(failed, score),
            "auc_with_work": metrics.roc_auc_score(working["failed"], -working["rank"]),
            "average_precision": metrics.average_precision_score(failed, score),
            "brier_skill": 1
            - metrics.brier_score_loss(failed, risk) / metrics.brier_score_loss(failed, base),
            "calibration_slope": slope.item(),
            "precision": caught / each["on_list"].sum(),
            "recall": caught / failed.sum(),
            "mean_risk": risk.mean(),
            "fail_rate": failed.mean(),
        }
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("given", [1, 2])
def test_later_weeks_change_no_prediction_and_no_feature(given):
    def course(later_seed):
        built = []
        for seed in range(given):
            marks, exam = ordinary(seed, 150)
            marks[:, 3:] = ordinary(later_seed + seed, 150)[0][:, 3:]
            marks[:, 3:][np.random.default_rng(later_seed).random((150, 5)) < 0.2] = np.nan
            built.append(term_of(marks, exam, prefix=f"term{seed}"))
        return built

    one, other = (
        backtest(course(seed), models={"mine": LogisticRegression()}, weeks=[3, 8]).predictions
        for seed in (10, 20)
    )
    assert_frame_equal(one.filter(week=3), other.filter(week=3), check_exact=True)
    moved = one.with_columns(moved=one["risk"] != other["risk"]).filter("moved", week=8)
    assert moved["method"].n_unique() == 5
    assert_frame_equal(features(course(10)[-1], 3), features(course(20)[-1], 3), check_exact=True)


def test_the_forecast_term_changes_nothing_that_is_learned(terms):
    model, calls = spy()
    for last in terms[1:]:
        mine([terms[0], last], model)
    for (rows, failed, asked), last in zip(calls, terms[1:], strict=True):
        assert_frame_equal(rows, features(terms[0], 3).drop("student"), check_exact=True)
        assert failed.tolist() == with_outcomes(terms[0], 3)["failed"].to_list()
        assert_frame_equal(asked, features(last, 3).drop("student"), check_exact=True)


def test_the_forecast_terms_outcomes_change_no_risk(terms):
    turned = replace(terms[1], outcomes=terms[1].outcomes.with_columns(pl.col("passed", "score").reverse()))
    one, other = (
        backtest([terms[0], last], models={"mine": LogisticRegression()}, weeks=3).predictions
        for last in (terms[1], turned)
    )
    assert not one["failed"].equals(other["failed"])
    assert_frame_equal(one.drop("failed"), other.drop("failed"), check_exact=True)


def test_each_fold_has_a_new_copy_that_has_not_seen_its_students():
    marks, exam = ordinary(1, 100)
    model, calls = spy()
    mine(term_of(marks + np.random.default_rng(0).uniform(0, 0.01, marks.shape), exam), model)
    assert not hasattr(model, "seen")
    assert [(rows.height, asked.height) for rows, _, asked in calls] == [(80, 20)] * 5
    assert all(set(rows["level"]).isdisjoint(asked["level"]) for rows, _, asked in calls)


def test_a_model_that_is_already_fitted_starts_afresh(terms):
    def forest():
        return RandomForestClassifier(5, warm_start=True, random_state=0)

    now = with_outcomes(terms[1], 3)
    knowing = forest().fit(now.drop("student", "failed"), now["failed"])
    assert_frame_equal(mine(terms[:2], knowing), mine(terms[:2], forest()))


def test_the_order_of_classes_is_heeded(terms):
    model, _ = spy()

    class Backwards(type(model)):
        classes_ = (1, 0)

        def predict_proba(self, rows):
            return super().predict_proba(rows)[:, ::-1]

    assert_frame_equal(mine(terms[:2], Backwards()), mine(terms[:2], model))


def test_terms_of_other_shapes_give_the_same_columns_with_no_blank(terms):
    marks, exam = ordinary(1, 80, 10)
    marks[:5] = marks[5:20, 0] = np.nan
    longer = term_of(marks, exam, prefix="longer", planned=10)
    renamed = term_of(*ordinary(2, 80, 5), prefix="renamed", names="Quiz {}", planned=5)
    model, calls = spy()
    mine([longer, renamed, terms[0]], model)
    rows, _, asked = next(call for call in calls if call[0].height == 80 + 80)
    assert rows.columns == asked.columns == features(terms[0], 3).columns[1:]
    assert np.isfinite(rows.to_numpy()).all()
    assert rows["score: Week 2"].to_list() == [0] * 80 + features(renamed, 3)["score: Quiz 2"].to_list()
    assert not rows.select("^placement: .*$").to_numpy().any()


@pytest.mark.parametrize("given", [1, 2])
def test_a_model_is_not_fitted_where_nobody_failed(given):
    marks, _ = ordinary(1, 30)
    passed = term_of(marks, np.where(np.arange(30) < 2 - given, 10.0, 80.0), prefix="passed")
    result = backtest(
        [passed, term_of(*ordinary(2, 30))][:given], models={"mine": LogisticRegression()}, weeks=3
    )
    assert result.predictions.filter(method="mine", failed=True)["risk"].unique().to_list() == [0]
    assert "Your models were not fitted" in result.notes[-1]


def answering(answer):
    return type("Model", (), {"fit": lambda *_: None, "predict_proba": lambda _, rows: answer(len(rows))})()


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ({"percent": GaussianNB()}, "'percent' is the name of a built-in"),
        (GaussianNB(), "needs a name"),
        ({1: GaussianNB()}, "needs a name"),
        ({"mine": GaussianNB}, "is a class"),
        ({"mine": make_pipeline(LinearSVC())}, "'mine' has no predict_proba"),
        ({"mine": answering(np.zeros)}, "must give the shape"),
        ({"mine": answering(lambda size: np.full((size, 2), np.nan))}, "from 0 to 1"),
        ({"mine": answering(lambda size: np.full((size, 2), 1.5))}, "from 0 to 1"),
    ],
)
def test_a_mistaken_model_gets_a_clear_error(terms, models, message):
    with pytest.raises(ForewarnError, match=message):
        backtest(terms[:2], models=models, methods=[], weeks=3)


def test_a_model_that_raises_is_named_and_its_error_kept(terms):
    with pytest.raises(
        ForewarnError, match=r"'mine' failed on week 3 of simulated-2\. ZeroDivision"
    ) as raised:
        mine(terms[:2], answering(lambda _: 1 / 0))
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_printing_the_result_sets_the_model_beside_the_default(terms):
    result = backtest(terms[:2], models={"mine": GaussianNB()}, methods=["percent"], weeks=[3, 5])
    own, default = (result.table.filter(method=name)["auc_with_work"].mean() for name in ("mine", "default"))
    *_, note, verdict, last = str(result).splitlines()
    assert (note.startswith("Other weeks were not replayed"), verdict) == (True, result.verdict)
    assert last.endswith(
        f"'mine' has an AUC of {own:.3f} on average over 2 weeks, and the default {default:.3f}."
    )
    assert "Other weeks" not in str(backtest(terms[:2], methods=[]))


def test_two_terms_given_apart_as_to_forecast_get_a_remedy(terms):
    with pytest.raises(ForewarnError, match="several terms as a list"):
        backtest(terms[0], terms[1])


def test_scikit_learn_is_not_imported():
    code = "import sys, forewarn.evaluation; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
