"""Terms that are not as tidy as the simulator's, from a generator of their own."""

import numpy as np
import polars as pl
import pytest

from forewarn import ForewarnError, Settings, Term, backtest, forecast


def course(seed, *, students=300, weeks=8, skipping=0.0, edit=lambda answers: answers, **settings):
    """Five questions a week, the same every term. Weak students skip more, and a skip leaves no row."""
    rng = np.random.default_rng(seed)
    ability, difficulty = rng.normal(size=students), np.random.default_rng(99).normal(-0.5, 1, 150)
    chance = 1 / (1 + np.exp(1.3 * (difficulty[: 5 * weeks] - ability[:, None])))
    right, kept = rng.random(chance.shape) < chance, rng.random(chance.shape) > 2 * skipping * (1 - chance)
    ids, (row, column) = np.array([f"{seed}-{place:03}" for place in range(students)]), np.nonzero(kept)
    answers = pl.DataFrame(
        {"student": ids[row], "week": column // 5 + 1, "item": column % 5, "score": 1.0 * right[kept]}
    )
    mark = 60 + 10 * (ability + rng.normal(0, 0.7, students))
    return Term.build(
        edit(answers.with_columns(status=pl.lit("answered"))),
        outcomes=pl.DataFrame({"student": ids, "score": mark}),
        settings=Settings(weeks=settings.pop("planned", None), pass_mark=50, **settings),
    )


def stating(status, rows):
    return lambda answers: answers.with_columns(status=pl.when(rows).then(pl.lit(status)).otherwise("status"))


LAST = course(1)


def test_a_quiz_that_nobody_took_counts_against_nobody():
    absent, unasked = (
        forecast(course(2, edit=stating(status, pl.col("week") == 5)), LAST, week=6)
        for status in ("absent", "not asked")
    )
    assert not absent.table["reason"].str.contains("missed").any()
    assert absent.table["risk"].mean() == pytest.approx(unasked.table["risk"].mean(), abs=0.01)
    assert "Nobody took Week 5" in absent.notes[0]


@pytest.mark.parametrize("status", ["excused", "unmarked"])
def test_weeks_without_a_mark_do_not_wash_out_the_earlier_ones(status):
    before = forecast(course(2), week=4).table
    weak, strong = before["student"][10], before["student"][-10]
    blank = pl.col("student").is_in([weak, strong]) & (pl.col("week") > 4)
    then, now = (
        dict(table.select("student", "risk").iter_rows())
        for table in (before, forecast(course(2, edit=stating(status, blank)), week=8).table)
    )
    assert now[weak] == pytest.approx(then[weak], abs=0.03)
    assert now[strong] == pytest.approx(then[strong], rel=0.15)


@pytest.mark.parametrize(
    ("planned", "past_weeks", "past_planned", "matched"),
    [
        (14, 12, None, 7),
        (14, 7, None, 7),
        (14, 6, None, 3),
        (14, 12, 12, 6),
        (4, 14, 14, 7),
        (14, 14, 2, 7),
        (14, 16, 14, 7),
    ],
)
def test_a_missing_or_wrong_length_matches_the_sensible_week(planned, past_weeks, past_planned, matched):
    past = course(1, students=40, weeks=past_weeks, planned=past_planned)
    result = forecast(course(2, students=40, planned=planned), past, week=7)
    assert result.past_cohorts[0].week == matched


@pytest.mark.parametrize("stated", [True, None])
def test_questions_carry_over_from_a_term_of_another_length(stated):
    result = forecast(course(2, planned=8, same_questions=stated), course(1, weeks=10, planned=10), week=5)
    assert result.class_shift == pytest.approx(0, abs=0.25)


@pytest.mark.parametrize("method", ["default", "neighbours", "percent"])
def test_only_students_with_the_same_answers_are_parted_by_id(method):
    now = course(2)
    papers = now.answers.filter(pl.col("week") <= 2).group_by(pl.col("student").cast(pl.String)).agg("score")

    def listed(term):
        table = forecast(term, LAST, week=2, method=method, top=40).table
        assert table["flagged"].is_sorted(descending=True)
        ids = table.filter("flagged").select(pl.col("student").str.tail(5))
        return sorted(ids.join(papers, on="student")["score"].to_list())

    backwards = pl.col("student").str.reverse() + pl.col("student")
    assert listed(course(2, edit=lambda answers: answers.with_columns(backwards))) == listed(now)


def test_skipped_questions_count_even_where_they_look_like_a_random_draw():
    now = course(2, skipping=0.35)
    result = forecast(now, course(1, students=600, skipping=0.35), week=5)
    assert result.cohort.matrix.drawn.any()
    assert result.table.filter("flagged")["reason"].str.contains("no mark for parts").mean() > 0.5


def test_a_shorter_copy_of_a_term_is_still_that_term():
    shorter = course(1, edit=lambda answers: answers.filter(pl.col("week") <= 4))
    with pytest.raises(ForewarnError, match=r"is the current term[^`]*$"):
        forecast(LAST, shorter, week=6)
    with pytest.raises(ForewarnError, match="given twice"):
        backtest([shorter, LAST])


def test_arguments_as_a_notebook_gives_them():
    result = forecast(course(2), past=None, week=np.int64(3), top=np.int64(4))
    assert result.table["flagged"].sum() == 4
    assert len(result.similar("2-007").ability) == 1
    assert backtest(LAST, weeks=3, methods="percent").overall["week"].to_list() == [3, 3]
    with pytest.raises(ForewarnError, match="whole number"):
        forecast(LAST, top=7.5)
