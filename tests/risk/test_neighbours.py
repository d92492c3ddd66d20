import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import forewarn
from forewarn.risk import neighbours
from forewarn.risk.neighbours import at_least, leave_one_out_votes, nearest, votes


def naive_vote(trend, past, failed, count=10):
    """Equation 3 and the vote, one pair at a time."""
    distances = [round(float(np.sqrt(np.mean((trend - other) ** 2))), 9) for other in past]
    count = min(count, len(past))
    last = sorted(distances)[count - 1]
    inside = [fail for fail, distance in zip(failed, distances, strict=True) if distance < last]
    tied = [fail for fail, distance in zip(failed, distances, strict=True) if distance == last]
    return (sum(inside) + (count - len(inside)) * np.mean(tied)) / count


@pytest.fixture(params=["direct", "tree"])
def search(request, monkeypatch):
    if request.param == "tree":
        monkeypatch.setattr(neighbours, "_DIRECT_PAIRS", 0)


@pytest.mark.parametrize(("weeks", "levels"), [(1, 3), (3, 2), (5, 2), (4, 1000)])
@pytest.mark.parametrize("count", [1, 10, 200])
def test_votes_match_a_naive_count(search, weeks, levels, count):
    rng = np.random.default_rng(weeks)
    now, past = rng.integers(levels, size=(30, weeks)) / 3, rng.integers(levels, size=(90, weeks)) / 3
    failed = rng.random(90) < 0.3
    assert votes(now, past, failed, count) == pytest.approx([naive_vote(t, past, failed, count) for t in now])
    others = [naive_vote(t, np.delete(past, i, 0), np.delete(failed, i), count) for i, t in enumerate(past)]
    assert leave_one_out_votes(past, failed, count) == pytest.approx(others)


def test_nearest_come_in_order(search):
    past = np.array([[3.0, 3], [0, 0], [1, 1], [-5, 0]])
    assert nearest(np.array([[0.9, 0.9]]), past, 3).tolist() == [[2, 1, 0]]


@given(st.integers(0, 10_000))
def test_the_order_of_past_students_never_matters(seed):
    rng = np.random.default_rng(seed)
    now, past, failed = (
        rng.integers(3, size=(8, 2)) * 1.0,
        rng.integers(3, size=(40, 2)) * 1.0,
        rng.random(40) < 0.4,
    )
    order = rng.permutation(40)
    assert votes(now, past, failed).tolist() == votes(now, past[order], failed[order]).tolist()


def test_four_votes_in_ten_reach_the_threshold():
    assert at_least(np.array([1 - 0.6, 0.7 - 0.3, 0.399]), 0.4).tolist() == [True, True, False]


def test_the_whole_method_matches_the_paper_step_by_step():
    last, now = forewarn.simulate_term(150, seed=1), forewarn.simulate_term(80, seed=2)

    def trends(term):
        rows = term.answers.filter(pl.col("week") <= 3).drop_nulls("item")
        ids = term.roster["student"].to_list()
        columns = sorted(set(rows.select("week", "item").iter_rows()))
        scores = np.zeros((len(ids), len(columns)))
        for student, week, item, score in rows.select("student", "week", "item", "score").iter_rows():
            scores[ids.index(student), columns.index((week, item))] = score or 0
        ability = forewarn.irt.trend(scores, [week for week, _ in columns]).ability
        return ids, (ability - ability.mean(axis=0)) / ability.std(axis=0)

    (ids, ours), (_, theirs) = trends(now), trends(last)
    failed = (~last.outcomes["passed"]).to_list()
    table = forewarn.forecast(now, [last], week=3, method="neighbours").table.sort("student")
    expected = np.array([naive_vote(trend, theirs, failed) for trend in ours])
    assert table["student"].to_list() == ids
    assert table["risk"].to_numpy() == pytest.approx(expected)
    assert table["flagged"].to_list() == (expected.round(9) >= 0.4).tolist()
