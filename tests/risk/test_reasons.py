import re
from dataclasses import replace

import polars as pl
import pytest

from forewarn import forecast, simulate_term

LAST, NOW = (simulate_term(400, seed=seed, midterm_week=4) for seed in (1, 2))


@pytest.fixture(scope="module")
def table():
    return forecast(NOW, LAST, week=7).table


def test_every_reason_has_its_figures_and_leads_with_what_can_change(table):
    for reason in table["reason"]:
        assert not re.match("(low )?(placement|midterm)|the whole class", reason)
        assert all(re.search(r"\d|no marks", part) for part in reason.split("; ")), reason


def test_the_placement_and_midterm_marks_quoted_are_the_students_own(table):
    rows = table.join(NOW.placement, on="student").filter(pl.col("reason").str.contains("low placement"))
    assert rows.height > 10
    for row in rows.iter_rows(named=True):
        test, mark, usual = re.search(r"score \((\w+): ([\d.]+), class ([\d.]+)\)", row["reason"]).groups()
        assert float(mark) == row[test] < float(usual) == pytest.approx(NOW.placement[test].mean(), abs=0.05)
    (midterm,) = (quiz.name for quiz in NOW.quizzes if quiz.kind == "midterm")
    marks = NOW.answers.filter(quiz=midterm).group_by(pl.col("student").cast(pl.String))
    shares = marks.agg(share=100 * pl.col("score").sum() / pl.col("max_score").sum())
    quoted = pl.col("reason").str.extract(r"midterm mark \((\d+)%").cast(int)
    rows = table.with_columns(quoted=quoted).drop_nulls("quoted").join(shares, on="student")
    assert rows.height > 10
    assert (rows["quoted"] - rows["share"]).abs().max() <= 0.5001


def test_recent_zeros_come_before_a_placement_score():
    student = (
        NOW.answers.group_by("student").agg(pl.col("score").count()).sort("score", "student")["student"][-1]
    )
    own = pl.col("student") == student
    score = pl.when(own).then(pl.col("max_score") * (pl.col("week") < 6)).otherwise("score")
    placement = NOW.placement.with_columns(pl.when(~own).then(pl.exclude("student")).otherwise(3.0))
    term = replace(NOW, answers=NOW.answers.with_columns(score=score), placement=placement)
    reason = forecast(term, LAST, week=7).table.filter(own)["reason"].item()
    assert re.match(
        r"(missed or )?scored 0 on 2 of the last 4 quizzes; .*low placement score \(\w+: 3,", reason
    )


def test_the_two_ways_of_failing_add_up_and_follow_attendance(table):
    assert (table["not_sitting"] + table["sitting_and_failing"] - table["risk"]).abs().max() < 1e-6
    assert table["sitting_and_failing"].min() >= 0
    absent = table["reason"].str.contains("^missed [3-7]")
    assert table.filter(absent)["not_sitting"].mean() > 2 * table.filter(~absent)["not_sitting"].mean()
    assert forecast(NOW, LAST, week=7, method="percent").table["not_sitting"].is_null().all()
