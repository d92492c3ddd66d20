from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn import metrics

from forewarn import ForewarnError, Term, backtest, forecast, simulate_term, write_term
from forewarn.evaluation.verdict import trusted_from
from forewarn.report.trust import trust
from tests.risk.courses import ordinary, term_of


@pytest.fixture(scope="module")
def terms():
    return [simulate_term(400, seed, weeks=6) for seed in (1, 2, 3)]


@pytest.fixture(scope="module")
def result(terms):
    return backtest(terms)


def forecast_with_outcomes(term, past, **options):
    return (
        forecast(term, past, **options)
        .table.join(term.outcomes, on="student")
        .with_columns(failed=~pl.col("passed"))
    )


@pytest.mark.parametrize("method", ["default", "neighbours", "percent"])
def test_it_scores_the_forecast_that_a_teacher_would_have_had(terms, result, method):
    seen = forecast_with_outcomes(terms[2], terms[:2], week=3, method=method)
    failed, risk = seen["failed"].to_numpy(), seen["risk"].to_numpy()
    past_rate = 1 - pl.concat(term.outcomes for term in terms[:2])["passed"].mean()
    row = result.table.filter(term="simulated-3", week=3, method=method).row(0, named=True)
    assert row["auc"] == pytest.approx(metrics.roc_auc_score(failed, risk), abs=1e-5)
    assert row["average_precision"] == pytest.approx(metrics.average_precision_score(failed, risk), abs=1e-5)
    skill = 1 - metrics.brier_score_loss(failed, risk) / np.mean((past_rate - failed) ** 2)
    assert row["brier_skill"] == pytest.approx(skill, abs=1e-5)
    if method == "default":
        assert (row["flagged"], row["caught"]) == (
            seen["flagged"].sum(),
            seen.filter("flagged", "failed").height,
        )


def test_every_method_gets_a_list_of_the_same_size_and_every_figure_an_interval(result):
    assert result.table.group_by("term", "week").agg(pl.col("flagged").n_unique())["flagged"].max() == 1
    assert result.table.height == 3 * 6 * 4
    for name in ("auc", "average_precision", "brier_skill", "calibration_slope", "precision", "recall"):
        assert result.table.select(pl.col(name).is_between(f"{name}_low", f"{name}_high").all()).item()


def test_pooled_rows_add_up_the_terms(result):
    counts = pl.col("students", "failed", "flagged", "caught")
    sums = result.table.filter(pl.col("term") != "pooled").group_by("week", "method").agg(counts.sum())
    assert_frame_equal(result.overall.select(sums.columns), sums, check_row_order=False)


def test_terms_of_different_lengths_are_pooled_at_the_same_share(terms):
    longer = simulate_term(300, 9, weeks=12)
    table = backtest([*terms[:2], longer], weeks=[8], methods=[]).table
    assert table.select("term", "week").rows() == [("simulated-2", 4), ("simulated-9", 8), ("pooled", 8)]


def test_calibration_and_list_sizes_account_for_everyone(result):
    where = {"week": 4, "method": "default"}
    row, points = result.overall.filter(**where).row(0, named=True), result.calibration.filter(**where)
    assert (points["students"] * points["fail_rate"]).sum() == pytest.approx(row["failed"], abs=0.01)
    lists = result.list_sizes.filter(**where)
    assert lists.select("flagged", "caught").gather([0, -1]).rows() == [
        (0, 0),
        (row["students"] - row["no_work"], row["failed"] - row["no_work_failed"]),
    ]
    assert np.trapezoid(lists["recall"], lists["false_alarm_rate"]) == pytest.approx(row["auc"], abs=0.01)


def test_cross_validation_does_not_see_the_outcomes_it_forecasts():
    unrelated = [simulate_term(500, seed, weeks=4, exam_link=0, placement=False) for seed in range(6)]
    table = pl.concat(backtest(term, weeks=[4]).table for term in unrelated)
    assert table.group_by("method").agg(pl.col("auc").mean())["auc"].max() < 0.55


def test_cross_validation_ignores_row_order_and_the_spelling_of_ids(terms):
    def respelled(frame):
        shuffled = frame.sample(fraction=1, shuffle=True, seed=0)
        return shuffled.with_columns(pl.col("student").cast(pl.String).str.reverse())

    term = terms[0]
    tables = {name: respelled(getattr(term, name)) for name in ("answers", "roster", "outcomes", "placement")}
    other = Term.build(**tables, settings=term.settings, name=term.name)
    assert_frame_equal(backtest(other, weeks=[4]).table, backtest(term, weeks=[4]).table, abs_tol=1e-4)


def test_a_week_uses_nothing_from_later_ones(terms, result):
    score = pl.when(pl.col("week") > 3).then(1 - pl.col("score")).otherwise("score")
    changed = [replace(term, answers=term.answers.with_columns(score=score)) for term in terms]
    early = pl.col("week") <= 3
    assert_frame_equal(backtest(changed).table.filter(early), result.table.filter(early))


def test_an_empty_list_of_weeks_is_refused_as_such(terms):
    with pytest.raises(ForewarnError, match="`weeks` is empty"):
        backtest(terms, weeks=[])


def test_the_verdict_names_the_week_and_the_outcome(terms, result):
    assert f"From week {result.trusted_from}, the list of who will fail the final exam" in result.verdict
    course = replace(terms[0], settings=replace(terms[0].settings, outcome="course"))
    assert "who will fail the course" in backtest(course, weeks=[6]).verdict


def test_the_verdict_is_honest_about_useless_quizzes_and_small_classes():
    useless = backtest(simulate_term(1000, weeks=3, exam_link=0, placement=False), methods=[])
    assert useless.trusted_from is None
    assert useless.verdict.startswith("In no week is the list worth acting on")
    small = backtest(simulate_term(25, weeks=3))
    assert small.trusted_from is None
    assert "too few students to tell" in small.verdict


@pytest.mark.parametrize(
    ("aucs", "margin", "week"),
    [
        ([0.6, 0.72, 0.69, 0.8], 0.05, 2),
        ([0.72, 0.6, 0.6, 0.62], 0.05, None),
        ([0.72, 0.73, 0.8, 0.8], 0.25, 3),
    ],
)
def test_trust_starts_where_the_list_is_clearly_good_and_stays_so(aucs, margin, week):
    rows = pl.DataFrame(
        {"week": [1, 2, 3, 4], "auc_with_work": aucs, "method": "default", "students": 200, "failed": 40}
    ).with_columns(no_work=0, no_work_failed=0, auc_with_work_low=pl.col("auc_with_work") - margin)
    assert trusted_from(rows) == week


def with_students_who_never_came(seed, prefix, students=600):
    """The marks say nothing about the exam, but a quarter of the class has none and stays away."""
    marks, exam = ordinary(seed, students, 4)[0], ordinary(seed + 10, students)[1]
    marks[: students // 4], exam[: students // 4] = np.nan, np.nan
    return term_of(marks, exam, prefix=prefix)


def test_students_who_are_on_no_list_do_not_make_it_worth_acting_on():
    last, now = with_students_who_never_came(1, "last"), with_students_who_never_came(2, "now")
    result = backtest([last, now], methods=[], weeks=4)
    working = forecast_with_outcomes(now, last).filter(check_enrolment=False)
    assert result.overall["auc"].item() > 0.75
    assert result.overall["auc_with_work"].item() == pytest.approx(
        metrics.roc_auc_score(working["failed"], working["risk"]), abs=1e-6
    )
    assert result.verdict.startswith("In no week is the list worth acting on")
    assert trust(forecast(now, last)).heading == "Weak at this point"


def test_students_who_are_on_no_list_do_not_make_up_the_numbers():
    result = backtest(with_students_who_never_came(1, "last", 40), methods=[])
    assert result.overall["failed"].min() >= 10
    assert "too few students to tell" in result.verdict
    assert "of 30 with work failed" in result.verdict


def test_the_audit_counts_the_lists_errors_by_group(terms):
    place = pl.int_range(pl.len())
    group = (
        pl.when(place < 6).then(None).when(place < 200).then(pl.lit("A")).when(place < 300).then(pl.lit("b "))
    )
    term = replace(terms[1], roster=terms[1].roster.with_columns(Campus=group.otherwise(pl.lit("B"))))
    audit = backtest([terms[0], term], "campus", weeks=[4]).audit
    assert audit.select("group", "students", "note").rows() == [
        ("(not given)", 6, "too few to tell"),
        ("A", 194, ""),
        ("B", 200, ""),
    ]
    seen = forecast_with_outcomes(term, terms[0], week=4).join(term.roster.filter(Campus="A"), on="student")
    assert audit["miss_rate"][0] is None
    assert audit["miss_rate"][1] == pytest.approx(1 - seen.filter("failed")["flagged"].mean(), abs=1e-5)
    assert audit["false_alarm_rate"][1] == pytest.approx(seen.filter("passed")["flagged"].mean(), abs=1e-5)


@pytest.mark.parametrize("students", [2, 3, 12])
@pytest.mark.parametrize("passed", [True, False])
def test_a_tiny_class_with_one_outcome_gets_a_verdict(students, passed):
    term = simulate_term(students, weeks=2)
    term = replace(term, outcomes=term.outcomes.with_columns(passed=passed, score=pl.lit(None, pl.Float64)))
    assert "too few students to tell" in backtest(term).verdict


def test_mistakes_get_clear_errors(terms):
    for arguments, options, message in [
        ([], {}, "needs a finished term"),
        (terms[0].until(3), {}, "has no outcomes"),
        ([replace(terms[0], answers=terms[0].answers.clear()), terms[1]], {}, "has no quiz marks"),
        ([terms[0], terms[0]], {}, "given twice"),
        (terms[0], {"audit": "gender"}, "can be audited by section"),
        (terms[0], {"methods": ["magic"]}, "no method called"),
        (terms[0], {"weeks": [9]}, "has not happened"),
    ]:
        with pytest.raises(ForewarnError, match=message):
            backtest(arguments, **options)


def test_the_command_ends_with_the_verdict(cli, terms, tmp_path):
    folders = [tmp_path / year / "calculus" for year in ("2025", "2026")]
    for term, folder in zip(terms, folders, strict=False):
        write_term(term, folder)
    printed = cli("backtest", *folders, "--audit", "section").stdout
    assert "too few to tell" in printed
    assert printed.splitlines()[-1] == backtest(terms[:2]).verdict
    files = tmp_path / "table.csv", tmp_path / "audit.csv"
    cli("backtest", *folders, "--week", 3, "-o", files[0], "--audit", "section", "--audit-output", files[1])
    assert pl.read_csv(files[0]).select("term", "week").unique().rows() == [("calculus (2)", 3)]
    assert pl.read_csv(files[1])["students"].sum() == 400


def test_percent_correct_is_no_rival_where_students_got_different_questions(result):
    adaptive = backtest(simulate_term(500, weeks=3, pool=12, adaptive=True), weeks=[3], methods=["percent"])
    assert "by percent correct" in result.verdict
    assert adaptive.trusted_from == 3
    assert "by percent correct" not in adaptive.verdict
    assert "percent correct does not compare" in adaptive.notes[-1]


def test_with_too_few_students_that_comes_first_and_alone(cli, tmp_path):
    term = simulate_term(25, weeks=3)
    write_term(term, tmp_path / "term")
    shown = cli("backtest", tmp_path / "term", "--audit", "section")
    assert shown.output.startswith("There are too few students to tell")
    assert shown.stdout.strip() == backtest(term).verdict == repr(backtest(term)).splitlines()[0]
    cli("backtest", tmp_path / "term", "-o", tmp_path / "table.csv")
    assert pl.read_csv(tmp_path / "table.csv").height == 3 * 4


@pytest.mark.parametrize(("name", "said"), [("audit.txt", "which format"), ("term/roster.csv", "never")])
def test_a_bad_name_for_the_audit_is_refused_before_anything_is_replayed(cli, terms, tmp_path, name, said):
    write_term(terms[0], tmp_path / "term")
    options = ["--audit", "section", "-o", tmp_path / "table.csv", "--audit-output", tmp_path / name]
    assert said in cli("backtest", tmp_path / "term", *options, ok=False).output
    assert not (tmp_path / "table.csv").exists()
