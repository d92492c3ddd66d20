"""Last year's files differ from this year's in some way that says nothing about the students."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from forewarn import Term, abilities, forecast, write_term
from forewarn.report import build_report
from forewarn.risk import default
from forewarn.risk.cohort import Replay
from forewarn.risk.estimate import Options
from tests.risk.courses import ordinary, risks, term_of

LAST = term_of(*ordinary(1), prefix="past")
FAILURES = LAST.outcomes["passed"].not_().sum()


def with_dropouts(seed, share=0.1):
    """Some students stop coming, from any week after the second, and do not sit the exam."""
    marks, exam = ordinary(seed, 600, 12)
    rng = np.random.default_rng(seed + 100)
    stops = np.where(rng.random(600) < share, rng.integers(2, 9, 600), 99)
    marks[(np.arange(12) >= stops[:, None]) | (rng.random(marks.shape) < 0.06)] = np.nan
    return marks, np.where(stops < 99, np.nan, exam), stops


def sitters_only(marks, exam, *, with_marks=True, **settings):
    term = term_of(marks, exam, prefix="past", **settings)
    outcomes = term.outcomes.drop_nulls("score").drop([] if with_marks else "score")
    return Term.build(
        term.answers, roster=term.roster, outcomes=outcomes, settings=term.settings, name="past"
    )


def test_a_held_out_folds_outcomes_do_not_set_the_level_of_unlisted_no_shows():
    marks, exam, _ = with_dropouts(1)
    fold = np.arange(600) % 5 == 0

    def cross_validated(exam):
        now = Replay(sitters_only(marks, exam, with_marks=False)).at(8)
        return default.estimate(now, [now.hiding(fold)], Options()).risk

    assert cross_validated(exam * ~fold).tolist() == cross_validated(exam + 100 * fold).tolist()


@pytest.mark.parametrize("with_marks", [True, False])
@pytest.mark.parametrize("answer", [None, "stayed away", "unknown"])
def test_results_that_list_only_sitters_never_teach_that_vanishing_is_harmless(answer, with_marks):
    (marks, exam, _), (now, _, stops) = with_dropouts(1), with_dropouts(2)
    result = forecast(
        term_of(now), sitters_only(marks, exam, with_marks=with_marks, no_result=answer), week=8
    )
    complete = forecast(term_of(now), term_of(marks, exam, prefix="past"), week=8)
    flagged = result.table.sort("student")["flagged"].to_numpy()
    assert flagged[stops <= 5].mean() >= (0.7 if answer == "unknown" else 0.95)
    assert risks(result).sum() == pytest.approx(risks(complete).sum(), rel=0.1)
    assert any('no_result = "stayed away"' in warning for warning in result.warnings) == (answer is None)


def test_results_that_lack_students_at_random_raise_no_question():
    marks, exam, _ = with_dropouts(1)
    whole, now = term_of(marks, exam, prefix="past"), term_of(with_dropouts(2)[0])
    some = replace(whole, outcomes=whole.outcomes.head(450))
    results = [forecast(now, past, week=8) for past in (whole, some)]
    assert not results[1].warnings
    assert np.abs(risks(results[0]) - risks(results[1])).mean() < 0.03


@pytest.mark.parametrize("recorded_by", [0, 3, 6, 12])
def test_those_who_withdrew_are_left_out_of_learning_as_they_are_of_the_list(recorded_by):
    (marks, exam, stopped), (now, results, stops) = with_dropouts(1, 0.25), with_dropouts(2, 0.25)
    past = term_of(marks, exam, prefix="past", left=np.where(stopped < 99, 13, np.nan))
    current = term_of(now[:, :6], left=np.where(stops < recorded_by, 1, np.nan))
    result = forecast(current, past)
    assert result.past_cohorts[0].size == pytest.approx(result.table.height, abs=15)
    assert risks(result).mean() == pytest.approx(1 - (results >= 50)[stops >= recorded_by].mean(), abs=0.04)


def two_sections(shift=0.0):
    """Section B is abler by `shift`, and sits much harder versions of all quizzes."""
    marks = np.concatenate(
        [ordinary(2, 200, 5, easiness=1.2)[0], ordinary(3, 200, 5, easiness=-0.8, shift=shift)[0]]
    )
    return marks, np.tile(np.repeat(["A", "B"], 200)[:, None], 5)


def test_a_mark_is_judged_within_its_version():
    marks, versions = two_sections()
    result = forecast(term_of(marks, versions=versions), LAST)
    first, second = risks(result).reshape(2, -1).mean(axis=1)
    assert first == pytest.approx(second, abs=0.03)
    assert "taken to be equally able" in repr(result)
    usual = result.table.sort("student")["reason"].str.extract(r"averages \d+% \(class (\d+)%").cast(pl.Int32)
    assert usual[200:].mean() == pytest.approx(100 * marks[200:].mean(), abs=3)


def test_shared_work_shows_that_one_section_is_stronger():
    marks, versions = two_sections(shift=0.8)
    alike = np.concatenate([ordinary(2, 200, 5)[0], ordinary(3, 200, 5, shift=0.8)[0]])
    marks[:, 0], versions[:, 0] = alike[:, 0], ""
    linked, fair = (
        risks(forecast(term, LAST)).reshape(2, -1).mean(axis=1)
        for term in (term_of(marks, versions=versions), term_of(alike))
    )
    assert fair[0] > fair[1] + 0.1
    assert linked == pytest.approx(fair, abs=0.035)


def test_the_one_student_who_sat_a_make_up_is_judged_with_the_class():
    marks, versions = ordinary(2, 100, 2)[0], np.full((100, 2), "main")
    marks[0], versions[0] = 0.1, "make-up"
    assert forecast(term_of(marks, versions=versions), LAST).table.sort("student")["flagged"][0]


@pytest.mark.parametrize("full", [0.97, 0.8, 0.4])
@pytest.mark.parametrize("seed", [2, 3])
def test_marks_that_say_nothing_pull_risks_to_the_base_rate_and_it_is_said(seed, full):
    rng = np.random.default_rng(seed)
    marks = np.where(rng.random((400, 5)) < full, 1, rng.choice([0.8, 0.9], (400, 5)))
    result = forecast(term_of(marks), LAST)
    assert risks(result).sum() == pytest.approx(FAILURES, rel=0.15)
    assert risks(result).std() < 0.08
    assert "no longer tell students apart" in result.warnings[0]
    assert "do not tell students apart" in forecast(term_of(marks)).warnings[1]


def test_quizzes_that_went_unsupervised_in_mid_term_are_named():
    marks = ordinary(2, 400, 6)[0]
    marks[5:, 4:] = 1
    result = forecast(term_of(marks), LAST)
    assert "full marks in Week 5 and Week 6" in result.warnings[0]
    assert risks(result).sum() == pytest.approx(FAILURES, rel=0.15)


def test_full_marks_on_repeated_questions_are_no_stronger_class():
    rng = np.random.default_rng(0)
    marks, exam = ordinary(1, quizzes=5)
    past = term_of(1.0 * (rng.random((400, 5, 6)) < marks[..., None]), exam, prefix="past")
    result = forecast(term_of(1.0 * (rng.random((400, 5, 6)) < 0.98), same_questions=True), past)
    assert result.class_shift is None
    assert risks(result).sum() == pytest.approx((exam < 50).sum(), rel=0.15)


@pytest.mark.parametrize("students", [12, 30, 400])
def test_an_ordinary_class_is_never_told_that_its_quizzes_say_nothing(students):
    for seed in range(2, 8):
        assert not forecast(term_of(ordinary(seed, students, seed)[0]), LAST).warnings


NUMBERED, DATED = range(1, 7), range(2, 13, 2)


@pytest.mark.parametrize("held", [1, 3, 6])
@pytest.mark.parametrize(
    ("now_weeks", "past_weeks", "names", "past_length"),
    [
        (NUMBERED, NUMBERED, None, None),
        (DATED, NUMBERED, None, None),
        (DATED, DATED, None, None),
        (NUMBERED, NUMBERED, "Quiz {}", None),
        (NUMBERED, DATED, "Quiz {}", None),
        (NUMBERED, DATED, "Quiz {}", 14),
        (DATED, NUMBERED, "Quiz {}", 14),
    ],
)
def test_fortnightly_quizzes_learn_from_as_many_past_ones(held, now_weeks, past_weeks, names, past_length):
    past = term_of(*ordinary(1, 30, 6), prefix="past", weeks=past_weeks, names=names, planned=past_length)
    now = term_of(ordinary(2, 30, held)[0], weeks=now_weeks, names=names, planned=14)
    assert len(forecast(now, past).past_cohorts[0].matrix.quizzes) == held


def test_the_question_about_absentees_gives_the_command_that_answers_it(cli, tmp_path):
    past, now = tmp_path / "last year", tmp_path / "now"
    write_term(sitters_only(*with_dropouts(1)[:2]), past)
    write_term(term_of(with_dropouts(2)[0]), now)
    for command in (["forecast", now, "--past", past], ["backtest", past, "--week", 4]):
        assert f'    forewarn check "{past}" --save' in cli(*command).stderr
    (on_a_page,) = build_report(forecast(now, past), tested=False).warnings
    assert on_a_page.endswith("rests on built-in weights.")
    cli("check", past, "--save")
    assert not forecast(now, past).warnings


@pytest.mark.parametrize("right", [0.95, 0.99])
@pytest.mark.parametrize("sound", [1, 3, 6])
def test_a_ceiling_in_the_later_weeks_does_not_drown_the_earlier_ones(sound, right):
    marks, exam = ordinary(2)
    marks[:, sound:] = np.random.default_rng(3).binomial(10, right, marks[:, sound:].shape) / 10
    result = forecast(term_of(marks), LAST)
    from_sound_weeks = roc_auc_score(exam < 50, -marks[:, :sound].sum(axis=1))
    assert roc_auc_score(exam < 50, risks(result)) > from_sound_weeks - 0.02
    assert risks(result).sum() == pytest.approx(FAILURES, rel=0.1)
    assert result.warnings[0].startswith(f"Most students have full marks in Week {sound + 1}")


def test_quizzes_that_were_always_easy_are_no_news():
    (before, exam), (marks, _) = ordinary(1), ordinary(2)
    before[40:, -2:], marks[40:, -2:] = 1, 1
    assert not forecast(term_of(marks), term_of(before, exam, prefix="past")).warnings


def test_a_list_that_a_tie_cuts_short_says_so():
    marks, _ = ordinary(2)
    marks[30:] = 1
    result = forecast(term_of(marks), LAST)
    assert result.table["flagged"].sum() == 30
    assert any("The list holds 30 where" in note and "370 students share" in note for note in result.notes)


@pytest.mark.parametrize("questions", [1, 5])
@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.8, 0.2], [0.2] * 5])
def test_trends_and_similar_students_do_not_follow_the_version(shares, questions):
    rng = np.random.default_rng(4)
    ability, version = rng.normal(size=1000), rng.choice(len(shares), 1000, p=shares)
    easiness = np.linspace(-0.5, 1.5, len(shares))[version]
    right, out_of = 1 / (1 + np.exp(-ability - easiness)), 10 if questions == 1 else 1
    marks = rng.binomial(out_of, right[:, None, None], (1000, 6, questions)) / out_of
    marks[rng.random((1000, 6)) < 0.1] = np.nan
    term = term_of(marks, versions=np.tile(version.astype(str)[:, None], 6))
    trend = forecast(term, LAST).similar(term.roster["student"]).ability[:, -1]
    measured = abilities(term).filter(week=6)["ability"].to_numpy()
    votes = risks(forecast(term, LAST, method="neighbours"))
    for values, gap in ((trend, 0.3), (measured, 0.3), (votes, 0.08)):
        assert np.ptp(np.bincount(version, values) / np.bincount(version)) < gap
    assert np.corrcoef(trend, ability)[0, 1] > 0.65
