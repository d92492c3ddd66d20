from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from forewarn import ForewarnError, Quiz, Settings, Term, forecast, simulate_term
from forewarn.risk.methods import METHODS

LAST, NOW = simulate_term(300, seed=1), simulate_term(200, seed=2)
FIRST = NOW.roster["student"][0]
IS_FIRST = pl.col("student") == FIRST


def changed(term, **parts):
    """The term rebuilt from plain text columns, with some parts changed by a function."""
    tables = {name: getattr(term, name) for name in ("answers", "roster", "outcomes", "placement", "quizzes")}
    tables["answers"] = term.answers.cast({pl.selectors.enum(): pl.String})
    tables["settings"] = term.settings
    return Term.build(**{name: parts.get(name, lambda same: same)(table) for name, table in tables.items()})


def only(term, students):
    def keep(table):
        return table.filter(pl.col("student").is_in(students))

    return changed(term, answers=keep, roster=keep, outcomes=keep)


def with_status(status, weeks):
    def change(answers):
        hit = IS_FIRST & pl.col("week").is_in(weeks)
        return answers.with_columns(status=pl.when(hit).then(pl.lit(status)).otherwise("status"))

    return changed(NOW, answers=change)


def row(term, **choices):
    return forecast(term, [LAST], week=6, **choices).table.filter(IS_FIRST).row(0, named=True)


def quality(result, term):
    table = result.table.join(term.outcomes, on="student")
    return roc_auc_score(~table["passed"], table["risk"])


@pytest.mark.parametrize("method", METHODS)
def test_nothing_from_after_the_week_changes_a_forecast(method):
    late = pl.DataFrame({"student": ["newcomer"], "week": [9], "item": ["Q1"], "score": [1.0]})
    full = changed(
        NOW,
        answers=lambda table: pl.concat([table, late], how="diagonal_relaxed"),
        roster=lambda table: table.with_columns(left_week=pl.when(IS_FIRST).then(5)),
    )
    as_it_stood = changed(NOW, answers=lambda t: t.filter(pl.col("week") <= 4), outcomes=lambda t: None)
    assert_frame_equal(*(forecast(term, [LAST], week=4, method=method).table for term in (full, as_it_stood)))


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=4)
@given(seed=st.integers(0, 1000), week=st.sampled_from([1, 2, 7]))
def test_row_order_id_spelling_and_other_roster_columns_change_nothing(method, seed, week):
    def respelt(term):
        def rename(table):
            return table.with_columns(pl.col("student").str.reverse()).sample(
                fraction=1, shuffle=True, seed=seed
            )

        audited = changed(term, roster=lambda t: t.with_columns(gender=pl.int_range(pl.len()) % 2))
        return changed(audited, answers=rename, roster=rename, outcomes=rename, placement=rename)

    plain = forecast(NOW, [LAST], week=week, method=method).table
    other = forecast(respelt(NOW), [respelt(LAST)], week=week, method=method).table
    other = other.with_columns(pl.col("student").str.reverse())
    assert_frame_equal(plain.sort("student"), other.sort("student"), abs_tol=2e-6)


def test_percent_is_a_logistic_regression_on_percent_correct():
    def percent(term):
        totals = term.answers.filter(pl.col("week") <= 5).group_by(pl.col("student").cast(pl.String))
        table = term.roster.join(totals.agg(pl.col("score").sum()), on="student", how="left").sort("student")
        return table["score"].fill_null(0).to_numpy()[:, None] / 25

    fit = LogisticRegression(C=1e6).fit(percent(LAST), ~LAST.outcomes["passed"].to_numpy())
    table = forecast(NOW, [LAST], week=5, method="percent").table.sort("student")
    assert table["risk"].to_numpy() == pytest.approx(fit.predict_proba(percent(NOW))[:, 1], abs=0.005)


@pytest.mark.parametrize("rate", [None, 0.02, 0.45, 0.9])
def test_without_a_past_term_the_risks_average_the_assumed_rate(rate):
    result = forecast(NOW, week=7, expect_fail_rate=rate)
    assert result.table["risk"].mean() == pytest.approx(rate or 0.2, abs=1e-4)
    assert f"assumption: that {rate or 0.2:.0%}" in repr(result).splitlines()[0]
    assert quality(result, NOW) > 0.7


def test_a_growing_past_term_without_failures_lowers_the_risks_smoothly():
    passers = LAST.outcomes.filter("passed")["student"].to_list()
    without_marks = changed(LAST, outcomes=lambda table: table.drop("score"))
    pasts = [[], *([only(without_marks, passers[:size])] for size in (1, 3, 10, 30, 100))]
    results = [forecast(NOW, past, week=7) for past in pasts]
    means = np.array([result.table["risk"].mean() for result in results])
    assert (np.diff(means) < 0).all()
    assert np.diff(means).min() > -0.07
    assert min(quality(result, NOW) for result in results) > 0.7


def test_past_terms_pool_across_layouts_and_fail_rates():
    other = simulate_term(300, seed=3, weeks=8, questions=8, bank_seed=5, ability_shift=-1.0, totals=True)
    alone = [forecast(NOW, [past], week=7).table["risk"].mean() for past in (LAST, other)]
    pooled = forecast(NOW, [LAST, other], week=7)
    assert alone[0] + 0.03 < pooled.table["risk"].mean() < alone[1] - 0.03
    assert [cohort.week for cohort in pooled.past_cohorts] == [7, 4]
    assert quality(pooled, NOW) > 0.7


def test_a_grade_scale_on_which_low_is_good_teaches_the_same():
    upside_down = changed(
        LAST,
        outcomes=lambda table: table.with_columns(score=5 - pl.col("score") / 25),
        settings=lambda given: replace(given, pass_mark=2.6),
    )
    risks = [
        forecast(NOW, [past], week=7).table.sort("student")["risk"].to_numpy() for past in (LAST, upside_down)
    ]
    assert risks[0] == pytest.approx(risks[1], abs=1e-4)


def test_random_draws_are_compared_by_ability_and_show_no_percent():
    drawn = simulate_term(600, seed=4, pool=20, placement=False)
    result = forecast(drawn, [LAST], week=7)
    assert quality(result, drawn) > 0.7
    assert not result.table["reason"].str.contains("averages").any()


@pytest.mark.parametrize(
    ("options", "stated", "decision"),
    [
        ({"question_ids": True}, None, "their ids match"),
        ({}, None, "the same ones are easy and hard"),
        ({}, True, "the settings say so"),
        ({}, False, "the settings say that the questions are new"),
        ({"totals": True}, True, "quiz totals cannot tell"),
    ],
)
def test_what_carries_over_is_decided_and_said(options, stated, decision):
    last, now = (
        simulate_term(400, seed=1, **options),
        simulate_term(400, seed=2, ability_shift=-0.5, **options),
    )
    result = forecast(
        changed(now, settings=lambda given: replace(given, same_questions=stated)), [last], week=7
    )
    assert decision in repr(result)
    comparable = stated is not False and "totals" not in options
    assert result.class_shift == (pytest.approx(-0.5, abs=0.2) if comparable else None)


def test_best_marks_last_year_and_first_attempts_now_are_no_weaker_class():
    best = simulate_term(400, seed=1, difficulty_shift=-0.7)
    best = changed(best, quizzes=lambda quizzes: [replace(quiz, attempt="best") for quiz in quizzes])
    result = forecast(NOW, [best], week=7)
    assert result.class_shift is None
    assert "different attempts" in repr(result)


def test_absence_counts_and_is_named_but_an_excuse_does_not():
    absent, excused, not_asked = (row(with_status(s, [4, 5, 6])) for s in ("absent", "excused", "not asked"))
    assert absent["reason"].startswith("missed 3 of the last 4 quizzes")
    assert absent["risk"] > excused["risk"] + 0.05
    assert excused["risk"] <= not_asked["risk"] + 1e-3
    assert "missed" not in excused["reason"]


def test_a_student_excused_from_everything_is_listed_without_blame():
    for method in METHODS:
        found = row(with_status("excused", list(range(1, 15))), method=method)
        assert (found["reason"], found["check_enrolment"]) == ("no marks yet: excused so far", False)


def test_a_late_joiner_has_missed_nothing_and_a_leaver_is_not_listed():
    def enrolled(**weeks):
        columns = {name: pl.when(IS_FIRST).then(week) for name, week in weeks.items()}
        answers = changed(NOW, answers=lambda table: table.filter(~IS_FIRST | (pl.col("week") >= 5)))
        return changed(answers, roster=lambda table: table.with_columns(**columns))

    assert "missed" not in row(enrolled(joined_week=5))["reason"]
    assert "missed 4 of 6" in row(enrolled(joined_week=1))["reason"]
    assert FIRST not in forecast(enrolled(left_week=6), [LAST], week=6).table["student"]


def test_no_work_at_all_means_check_enrolment_and_takes_no_place():
    ghost = changed(NOW, answers=lambda t: t.filter(~IS_FIRST), placement=lambda t: t.filter(~IS_FIRST))
    table = forecast(ghost, [LAST], week=6, top=150).table
    found = table.filter(IS_FIRST).row(0, named=True)
    assert found["reason"].startswith("check enrolment")
    assert (found["flagged"], table["flagged"].sum()) == (False, 150)


def test_a_zero_total_is_not_claimed_to_be_missed_or_earned():
    marks = {"a": [0, 0, 0], "b": [15, 0, 0]} | {
        f"s{n}": [12 + n % 8, 13 + n % 7, 11 + n % 9] for n in range(30)
    }
    rows = [(name, week, "HW", mark, 20) for name, row in marks.items() for week, mark in enumerate(row, 1)]
    answers = pl.DataFrame(rows, ["student", "week", "item", "score", "max_score"], orient="row")
    table = forecast(Term.build(answers)).table
    assert table["student"][:2].to_list() == ["a", "b"]
    assert table["reason"][1].startswith("missed or scored 0 on 2 of 3 quizzes")


def test_each_rule_sets_the_length_of_the_list():
    def table(**rule):
        return forecast(NOW, [LAST], week=7, **rule).table

    risk = table()["risk"]
    assert risk.is_sorted(descending=True)
    assert table()["flagged"].sum() == round(risk.sum())
    assert table(threshold=0.3)["flagged"].to_list() == (risk >= 0.3).to_list()
    size = table(catch=0.8)["flagged"].sum()
    assert risk[: size - 1].sum() < 0.8 * risk.sum() <= risk[:size].sum()
    summary = forecast(NOW, [LAST], week=7, top=20).summary
    assert f"Of these 20, about {round(risk[:20].sum())} would fail the final exam" in summary
    assert f"Of the other 180, about {round(risk[20:].sum())} would fail" in summary


def test_change_and_evidence_agree_with_the_forecasts_they_stand_for():
    now, before = (forecast(NOW, [LAST], week=week).table.sort("student") for week in (7, 6))
    assert now["change"].to_numpy() == pytest.approx((now["risk"] - before["risk"]).to_numpy(), abs=1e-6)
    assert now["was_flagged"].to_list() == before["flagged"].to_list()
    paper = forecast(NOW, [LAST], week=7, method="neighbours").table.sort("student")
    assert now.filter("flagged")["evidence"].to_list() == paper.filter(now["flagged"])["evidence"].to_list()
    assert forecast(NOW, [LAST], week=1).table["change"].is_null().all()


def test_the_default_week_is_the_last_closed_one():
    opened = changed(
        NOW.until(5), quizzes=lambda quizzes: [*quizzes[:-1], Quiz(quizzes[-1].name, 5, open=True)]
    )
    assert forecast(opened).week == 4


@pytest.mark.parametrize(
    ("past", "choices", "message"),
    [
        ([LAST.until(14)], {}, "has no outcomes"),
        ([changed(LAST, answers=lambda table: table.clear())], {}, "has no quiz marks"),
        ([NOW], {}, "is the current term"),
        ([LAST, LAST], {}, "given twice"),
        (
            [LAST, changed(simulate_term(30, seed=7), settings=lambda _: Settings(outcome="course"))],
            {},
            "one kind",
        ),
        ([LAST], {"week": 8}, "Week 8 has not happened yet"),
        ([], {"week": "3"}, "week '3' is not a whole number"),
        ([], {"week": 2.5}, "week 2.5 is not a whole number"),
        ([], {"method": "neighbours"}, "Add a finished term"),
        ([], {"expect_fail_rate": 20}, "write 0.2"),
        ([], {"top": 5, "catch": 0.5}, "only one"),
        ([], {"catch": 80}, "write 0.8"),
    ],
)
def test_impossible_requests_name_their_cause(past, choices, message):
    with pytest.raises(ForewarnError, match=message):
        forecast(NOW.until(7), past, **choices)


@given(st.data())
def test_any_small_term_gets_a_probability_and_a_reason_for_everyone(data):
    def term(seed, prefix):
        rng = np.random.default_rng(seed)
        students, weeks, items = rng.integers(1, 7), rng.integers(1, 4), rng.integers(1, 5)
        cells = [(f"{prefix}{s}", w + 1, f"q{i}") for s, w, i in np.ndindex(students, weeks, items)]
        answers = pl.DataFrame(cells, ["student", "week", "item"], orient="row").with_columns(
            score=rng.choice(rng.choice([0, 0.5, 1], 3), len(cells)),
            status=pl.Series(
                [
                    "answered",
                    *rng.choice(["answered"] * 4 + ["absent", "excused", "unmarked"], len(cells) - 1),
                ]
            ),
        )
        kept = answers.filter(np.concatenate([[True], rng.random(len(cells) - 1) < 0.8]))
        outcomes = kept.select(pl.col("student").unique(maintain_order=True))
        marks = rng.integers(0, 100, outcomes.height) * 1.0
        return Term.build(
            kept, outcomes=outcomes.with_columns(score=marks, passed=marks >= rng.integers(0, 100))
        )

    now, last = (term(data.draw(st.integers(0, 10**6)), prefix) for prefix in "ab")
    table = forecast(now, [last], method=data.draw(st.sampled_from(list(METHODS)))).table
    assert table.height == now.roster.height
    assert table["risk"].is_between(0, 1).all()
    assert table["reason"].str.len_chars().min() > 0
    assert table["reason"].null_count() == 0


def test_homework_that_runs_against_the_exam_is_learned_from_a_small_class():
    def term(students, seed):
        rng = np.random.default_rng(seed)
        ability, ids = rng.normal(size=students), [f"{seed}-{number}" for number in range(students)]
        marks = np.outer(ability, [0.5, -0.3, 0.5, -0.4, 0, -0.3]) + rng.normal(0, 0.8, (students, 6))
        answers = {"student": np.repeat(ids, 6), "week": np.tile(range(1, 7), students), "item": "homework"}
        passed = ability + rng.normal(0, 0.7, students) > -0.6
        return Term.build(
            pl.DataFrame(answers | {"score": np.clip(0.7 + 0.12 * marks.ravel(), 0, 1)}),
            outcomes=pl.DataFrame({"student": ids, "passed": passed}),
        )

    now = term(500, 0)
    found = {
        m: np.mean([quality(forecast(now, [term(150, s)], method=m), now) for s in (1, 2, 3)])
        for m in METHODS
    }
    assert found["percent"] < 0.55
    assert found["default"] > found["neighbours"] > 0.6
