import pickle
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import forewarn
from forewarn.report import build_report, render_page, reteach_view, student_view, trust_view
from forewarn.report.students import QuizState


def row_of(report, student):
    return report.students.filter(student=student).row(0, named=True)


def test_the_report_has_the_forecasts_rows(forecast, report, embedded):
    students = embedded(render_page(report))["students"]
    for column in ("student", "risk", "change", "flagged", "reason", "was_flagged", "check_enrolment"):
        assert students[column] == forecast.table[column].to_list()


def test_a_pickled_report_gives_the_same_page(report):
    assert render_page(pickle.loads(pickle.dumps(report))) == render_page(report)


def test_the_backtest_can_be_added_later(forecast, report):
    early = build_report(forecast, tested=False)
    assert not early.trust.sizes
    assert render_page(replace(early, trust=report.trust)) == render_page(report)


def test_marks_and_attendance_are_those_of_the_gradebook(gradebook):
    marks = {"a": [3, None, "excused", 0], "b": [10, "unmarked", 5, 8], "late": [None, None, 6, 6]}
    report = build_report(gradebook(marks, roster={"late": {"joined_week": 3}}))
    a, b, late = (row_of(report, student) for student in marks)
    assert a["states"] == [QuizState.MARKED, QuizState.MISSED, QuizState.EXCUSED, QuizState.ZERO]
    assert (a["marks"], a["weakest"]) == ([30, None, None, 0], [3, 0])
    assert b["states"] == [QuizState.MARKED, QuizState.UNMARKED, QuizState.MARKED, QuizState.MARKED]
    assert b["weakest"] == [2]
    assert late["states"][:2] == [QuizState.NOT_DUE] * 2
    assert [ability is None for ability in late["trend"]] == [True, True, False, False]
    assert report.quizzes[0].class_mark == round(100 * (3 + 10 + 20 * 8) / 220)


def test_similar_trends_are_the_forecasts_to_the_nearest_step(forecast, report):
    row = report.students.row(5, named=True)
    found = forecast.similar([row["student"]])
    shown = [report.past[place] for place in row["similar"]]
    assert sum(trend.failed for trend in shown) == found.past_failed[found.nearest[0]].sum()
    true = np.sort(found.past_ability[found.nearest[0]].clip(-3, 3), axis=0)
    assert np.abs(np.sort([trend.ability for trend in shown], axis=0) - true).max() <= 0.1001


def test_topics_come_hardest_first_and_absence_makes_none_hard(gradebook):
    marks = {f"s{n}": [None if n % 2 else 9, 2, 6, 7] for n in range(20)}
    topics = build_report(gradebook(marks)).reteach.topics
    assert [topic.name for topic in topics] == ["Series", "Vectors", "Matrices", "Limits"]
    assert [topic.mark for topic in topics] == pytest.approx([0.5, 0.7, 0.75, (90 + 160) / 300])


def test_a_wrong_key_comes_first_and_is_not_offered_for_reteaching(this_year):
    swapped = (pl.col("week") == 1) & (pl.col("item") == "Q2")
    answers = this_year.answers.with_columns(
        score=pl.when(swapped).then(1 - pl.col("score")).otherwise("score")
    )
    report = build_report(forewarn.forecast(replace(this_year, answers=answers)))
    (suspect,) = report.reteach.suspect
    assert (suspect.quiz, suspect.item) == ("Week 1", "Q2")
    assert suspect.halves[0].mark > suspect.halves[1].mark
    view = reteach_view(report)
    assert view.count("<bdi>Week 1</bdi>, <bdi>Q2</bdi>") == 1
    assert view.index("answer key is probably wrong") < view.index("Topics, hardest first")


def test_drawn_quizzes_show_no_percent_correct():
    simulated = forewarn.simulate_term(150, seed=3, pool=20, weeks=3)
    report = build_report(forewarn.forecast(simulated))
    assert all(quiz.drawn and quiz.class_mark is None for quiz in report.quizzes)
    assert all(topic.estimated for topic in report.reteach.topics)
    places = report.students["marks"].list.first().drop_nulls()
    assert places.mean() == pytest.approx(50, abs=3)


def test_trust_has_the_backtests_numbers(forecast, report, last_year):
    lists = forewarn.backtest(last_year, methods=["percent"], weeks=[6]).list_sizes
    others = [size for size in report.trust.sizes if not size.current]
    assert len(others) > 3
    for size in others:
        assert size.caught == lists.filter(method="default", share=size.share)["recall"].item()
        assert size.by_percent == lists.filter(method="percent", share=size.share)["recall"].item()
    assert sum(group.students for group in report.trust.calibration) == 300


def test_trust_follows_a_list_of_this_length_through_the_past_term(forecast, report, last_year):
    as_long = round(forecast.table["flagged"].mean() * 300)
    past = forewarn.backtest(last_year, methods=[], top=as_long).table
    assert [(record.week, record.current) for record in report.trust.weeks] == [
        (week, week == 6) for week in (2, 5, 6, 8, 12)
    ]
    for record in report.trust.weeks:
        assert record.caught == pytest.approx(past.filter(week=record.week)["recall"].item(), abs=1e-6)
        assert f"Week {record.week}</th>" in trust_view(report)


@pytest.mark.parametrize(("zeros", "doubted"), [(1, False), (2, False), (12, True)])
def test_reason_view_and_draft_doubt_the_same_zeros(zeros, doubted):
    rows = [
        (f"s{student:02}", week, item, float(item <= 2 + student % 3 and (week == 1 or student >= zeros)))
        for student in range(30)
        for week in (1, 2)
        for item in range(5)
    ]
    answers = pl.DataFrame(rows, ["student", "week", "item", "score"], orient="row")
    result = forewarn.forecast(answers, threshold=0)
    report = build_report(result)
    row, draft = row_of(report, "s00"), forewarn.drafts(result).filter(student="s00")["body"].item()
    assert ("missed or scored 0" in row["reason"]) == doubted
    assert (row["states"][1] == QuizState.ZERO) == doubted
    assert ("did not reach me" in draft) == doubted
    if not doubted:
        assert f"averages 30% (class {100 * answers['score'].mean():.0f}%)" in row["reason"]


def test_a_term_stands_in_for_its_forecast(this_year):
    assert forewarn.report_html(this_year) == forewarn.report_html(forewarn.forecast(this_year))
    assert forewarn.drafts(this_year).equals(forewarn.drafts(forewarn.forecast(this_year)))


def test_quizzes_that_predict_nothing_are_called_weak_and_the_warning_comes_first(this_year):
    unrelated = forewarn.simulate_term(700, seed=5, exam_link=0, placement=False)
    result = forewarn.forecast(this_year, past=[unrelated])
    page = forewarn.report_html(result)
    assert "Weak at this point" in page
    assert "Worth acting on" not in page
    assert page.index(result.warnings[0][:40]) < page.index("Whom to talk to")


def test_a_good_past_record_is_not_claimed_for_quizzes_that_everyone_now_aces(report, this_year, last_year):
    aced = replace(this_year, answers=this_year.answers.with_columns(score="max_score"))
    page = forewarn.report_html(forewarn.forecast(aced, past=[last_year]))
    assert report.trust.heading == "Worth acting on"
    assert "Worth acting on" not in page
    assert "expect this list to do worse" in page


def test_with_no_past_term_it_says_so(this_year):
    page = forewarn.report_html(forewarn.forecast(this_year))
    assert "There is no past term to test it on" in page
    assert "The hardest questions" in page


def test_the_outcome_is_named(gradebook):
    page = forewarn.report_html(gradebook({"a": [1, 2, 3, 4]}, outcome="course"))
    assert "Who may fail the course" in page
    assert "final exam" not in page


def test_views_need_no_inline_style_or_script(report):
    views = reteach_view(report) + trust_view(report) + student_view(report, "S2-0010")
    assert views.count("<svg") > 2
    assert not re.search(r"<style|\sstyle=|\son\w+=|<script(?! type=\"application/json\")", views)


def test_real_terms_of_totals_with_no_names(shared):
    terms = [shared / "oulad" / f"DDD-{year}" for year in ("2013B", "2013J", "2014B")]
    report = build_report(forewarn.forecast(terms[-1], past=terms[:-1], week=3))
    assert report.trust.level == "good"
    assert report.reteach.totals_only
    assert not report.reteach.hardest
    assert "one total per quiz" in render_page(report)


def test_matplotlib_loads_only_to_draw():
    code = (
        "import sys, forewarn; result = forewarn.forecast(forewarn.simulate_term(30), week=2);"
        "forewarn.report_html(result); forewarn.drafts(result); assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_command(cli, tmp_path, this_year):
    term, page = tmp_path / "term", tmp_path / "out" / "report.html"
    forewarn.write_term(this_year, term)
    cli("report", term, "--week", 3, "--top", 7, "--section", " section 2", "--anonymise", "-o", page)
    text = page.read_text("utf-8")
    assert "week 3" in text
    assert "the 7 highest risks" in text
    assert "Section 2" not in text
    assert "S2-0" not in text
    assert (
        "Section 1, Section 2 and Section 3"
        in cli("report", term, "--section", "9", "-o", page, ok=False).output
    )
    assert page.read_text("utf-8") == text
    roster = (term / "roster.csv").read_bytes()
    assert ".html" in cli("report", term, "-o", term / "roster.csv", ok=False).output
    assert (term / "roster.csv").read_bytes() == roster
