"""Every command and page gives the same list and the same counts, where many students have no work."""

import re
from dataclasses import replace

import polars as pl
import pytest

import forewarn
from forewarn.report import build_report, render_page
from forewarn.risk.ranges import failure_range

RULES = [{}, {"top": 20}, {"catch": 0.5}, {"threshold": 0.4}]


def with_absentees(seed):
    """Of 300 simulated students, the first 30 hand in nothing and do not sit the exam."""
    term = forewarn.simulate_term(300, seed=seed, weeks=6)
    absent = pl.col("student").cast(pl.String).is_in(term.roster["student"].head(30).implode())
    outcomes = term.outcomes.with_columns(
        passed=pl.col("passed") & ~absent, score=pl.when(~absent).then("score")
    )
    return replace(term, answers=term.answers.filter(~absent), outcomes=outcomes)


LAST, NOW = with_absentees(1), with_absentees(2)


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_every_output_holds_the_same_list(rule):
    result = forewarn.forecast(NOW, LAST, week=4, **rule)
    table, report = result.table, build_report(result)
    listed, no_work = table.filter("flagged"), table.filter("check_enrolment")
    assert no_work.height >= 30
    assert not (no_work["flagged"] | no_work["was_flagged"]).any()
    assert f": {listed.height} of 300 students on the list" in result.summary
    assert f"enrolment of {no_work.height} students" in result.summary
    assert report.summary.startswith(f"{listed.height} of 300")
    assert report.summary.partition(". ")[2] == result.summary.partition(". ")[2]
    assert f"<b>{listed.height} students</b>" in render_page(report)
    assert forewarn.drafts(result)["student"].equals(listed["student"])
    assert forewarn.drafts(result, check_enrolment=True)["student"].equals(no_work["student"])
    assert [size.students for size in report.trust.sizes if size.current] == [listed.height]

    replayed = forewarn.backtest([LAST, NOW], weeks=4, methods=[], **rule).table.row(0, named=True)
    failed = NOW.outcomes.filter(passed=False)["student"].implode()
    assert (replayed["flagged"], replayed["no_work"]) == (listed.height, no_work.height)
    assert replayed["caught"] == listed["student"].is_in(failed).sum()
    assert replayed["no_work_failed"] == no_work["student"].is_in(failed).sum()


def test_students_with_no_work_do_not_lengthen_the_list():
    working = forewarn.forecast(NOW, LAST, week=4).table.filter(check_enrolment=False)
    assert working["flagged"].sum() == round(working["risk"].sum())


@pytest.mark.parametrize("top", [1, 3, 7, 20])
def test_the_trust_section_claims_no_more_than_the_list_can_hold(top):
    trust = build_report(forewarn.forecast(NOW, LAST, week=4, top=top)).trust
    (size,) = (size for size in trust.sizes if size.current)
    failures = LAST.outcomes.filter(passed=False).height
    assert size.caught == pytest.approx(size.failed * top / failures)
    assert f"a list like this one of {top} held" in trust.record
    assert all(record.caught <= top / failures + 1e-9 for record in trust.weeks)


def test_every_expected_count_has_its_range_also_in_a_tutors_copy():
    result = forewarn.forecast(NOW, LAST, week=4)
    report = build_report(result, tested=False)
    for copy in (report, report.for_sections(["Section 1"])):
        rows = copy.students
        groups = [rows.filter(flagged=a, check_enrolment=b)["risk"] for a, b in ((1, 0), (0, 0), (0, 1))]
        stated = re.findall(r"about (\d+) [a-z ]+\(80% range (\d+) to (\d+)\)", copy.summary)
        assert [tuple(map(int, found)) for found in stated] == [
            (round(risks.sum()), *failure_range(risks, result.drift)) for risks in groups
        ]


def test_a_class_in_which_nobody_is_listed_or_nobody_has_work(gradebook):
    result = forewarn.forecast(NOW, threshold=1)
    working = result.table.filter(check_enrolment=False).height
    assert f"0 of 300 students on the list. Of the {working} with work" in result.summary
    report = build_report(gradebook({"a": [None] * 4}, roster={"a": {"section": "A"}})).for_sections(["A"])
    assert report.summary.endswith("check the enrolment of 1 student with no work at all.")


def test_a_gradebook_that_writes_zero_for_missed_work_gives_the_same_group(gradebook):
    marks = {"zeros": [0] * 4, "blanks": [None] * 4, "tried": [0, 0, 0, 1], "too soon": [0, 0, "excused", 0]}
    table = gradebook(marks | {f"low{number}": [1, 2, 3, 2] for number in range(9)}).table
    assert set(table.filter("check_enrolment")["student"]) == {"zeros", "blanks"}
