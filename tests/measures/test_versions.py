from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import forewarn
from forewarn.report import build_report, reteach_view
from tests.risk.courses import term_of


@pytest.fixture(scope="module")
def marks():
    """In week 3, the second hundred sit another paper, whose item 4 is wrongly keyed and item 0 hard."""
    rng = np.random.default_rng(0)
    pull = 1.5 * rng.normal(size=(200, 1, 1)) + np.ones((200, 3, 5))
    pull[100:, 2, 0] -= 2.5
    pull[100:, 2, 4] *= -1
    return 1.0 * (rng.logistic(size=pull.shape) < pull)


def sat(marks, *others):
    versions = np.full((200, 3), "", dtype=object)
    versions[:, 2] = [*others, *["Monday"] * (100 - len(others)), *["Tuesday"] * 100]
    return term_of(marks, versions=versions)


def test_each_version_has_its_own_rows_and_faults(marks):
    table = forewarn.items(sat(marks))
    assert table["version"].to_list() == [None] * 10 + ["Monday"] * 5 + ["Tuesday"] * 5
    means = [*marks[:100, 2].mean(axis=0), *marks[100:, 2].mean(axis=0)]
    assert table["mean_score"][10:].to_list() == pytest.approx(means)
    assert table.drop_nulls("problem").select("version", "item", "answered", "problem").rows() == [
        ("Tuesday", "4", 100, "likely wrong key")
    ]


@pytest.mark.parametrize(
    ("small", "name"), [(["Make-up"] * 2, "Make-up"), (["Make-up", "Oral", "Oral"], "other versions")]
)
def test_small_versions_are_kept_out_of_the_large_ones(marks, small, name):
    rows = forewarn.items(sat(marks, *small)).filter(week=3, item="0").select("version", "answered").rows()
    assert dict(rows) == {name: len(small), "Monday": 100 - len(small), "Tuesday": 100}


def test_a_question_with_an_id_is_the_same_in_every_version(marks):
    term = sat(marks)
    named = replace(term, answers=term.answers.with_columns(question=pl.col("item")))
    assert forewarn.items(named).select("version", "answered").rows() == [(None, 200)] * 15


def test_the_report_names_the_version_to_check_and_to_reteach(marks):
    report = build_report(forewarn.forecast(sat(marks)), tested=False)
    (faulty,), hardest = report.reteach.faulty, report.reteach.hardest[0]
    assert [(each.version, each.item) for each in (faulty, hardest)] == [("Tuesday", "4"), ("Tuesday", "0")]
    assert hardest.mark == pytest.approx(marks[100:, 2, 0].mean())
    topic = next(topic for topic in report.reteach.topics if topic.name == "Week 3")
    assert topic.mark == pytest.approx((marks[:, 2].sum() - marks[100:, 2, 4].sum()) / 900, abs=0.02)
    assert "(<bdi>Tuesday</bdi>), question <bdi>4" in reteach_view(report)
    assert "Tuesday" not in reteach_view(report.anonymised())


def test_totals_in_versions_are_still_totals(marks):
    reteach = build_report(forewarn.forecast(sat(marks.mean(axis=2))), tested=False).reteach
    assert (reteach.totals_only, reteach.hardest, reteach.caution) == (True, (), None)
