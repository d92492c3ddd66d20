import numpy as np
import polars as pl
import pytest

from forewarn import ForewarnError, read_term, study
from forewarn.arrays import logistic
from forewarn.matrix import Matrix, Presence
from forewarn.metrics import Ranking
from forewarn.simulate import simulate_term, simulation


def failed(term):
    return (~term.outcomes["passed"]).to_numpy()


def percent(term):
    return np.nanmean(np.asarray(Matrix.of(term).absent_as_wrong()), axis=1)


def asked_with_truth(truth):
    rows = truth.term.answers.with_columns(pl.col("question").cast(pl.String)).join(
        truth.items, on="question"
    )
    return rows.with_columns(
        ability=truth.ability[rows["student"].to_physical().to_numpy(), rows["week"].to_numpy() - 1]
    )


def test_the_default_course_has_the_papers_shape():
    term = simulate_term()
    matrix = Matrix.of(term)
    assert matrix.scores.shape == (1127, 70)
    assert len({quiz.topic for quiz in term.quizzes}) == 14
    assert 0.03 < np.mean(matrix.presence == Presence.ABSENT) < 0.15
    assert term.placement.columns == ["student", "fundamental", "advanced"]
    assert 0 < term.outcomes["score"].null_count() < 80
    assert term.roster["section"].n_unique() == 20
    assert term.settings.simulated


def test_over_seeds_the_study_comes_close_to_the_papers_results():
    studies = [study(simulate_term(seed=seed)) for seed in range(20)]
    rows = pl.concat(found.confusion.filter(rule="neighbours", threshold=0.4) for found in studies)
    means = rows.group_by("week").agg(pl.col("hitting_ratio", "recall").mean()).sort("week")
    assert means["hitting_ratio"].to_list() == pytest.approx([0.40, 0.40, 0.49], abs=0.05)
    assert means["recall"][1] == pytest.approx(0.33, abs=0.05)
    assert np.mean([found.failed.mean() for found in studies]) == pytest.approx(0.18, abs=0.015)


def test_the_seed_draws_the_class_and_the_bank_seed_the_questions():
    one, again = simulation(80, 1), simulation(80, 1)
    other_class, other_bank = simulation(80, 2), simulation(80, 1, bank_seed=1)
    assert one.term == again.term
    assert one.items.equals(other_class.items)
    assert not np.allclose(one.ability, other_class.ability)
    assert one.term.outcomes.equals(other_bank.term.outcomes)
    assert set(one.items["question"]).isdisjoint(other_bank.items["question"])


@pytest.mark.parametrize(
    "options", [{"question_ids": True}, {"pool": 8}, {"pool": 8, "partial_credit": True}]
)
def test_answers_follow_equation_1_on_the_stated_truth(options):
    rows = asked_with_truth(simulation(4000, weeks=3, **options))
    chance = logistic(1.7 * rows["discrimination"] * (rows["ability"] - rows["difficulty"]))
    gaps = rows.with_columns(gap=pl.col("score") / pl.col("max_score") - chance, able=pl.col("ability") > 0)
    assert gaps.group_by("question", "able").agg(pl.col("gap").mean())["gap"].abs().max() < 0.05


@pytest.mark.parametrize("options", [{"pool": 8}, {"pool": 8, "adaptive": True}])
def test_a_student_who_does_not_know_an_answer_may_guess_it(options):
    rows = asked_with_truth(simulation(2000, weeks=2, guessing=0.25, **options))
    known = logistic(1.7 * rows["discrimination"] * (rows["ability"] - rows["difficulty"]))
    gaps = rows.with_columns(gap=pl.col("score") - (0.25 + 0.75 * known), hard=known < 0.3)
    assert gaps.group_by("hard").agg(pl.col("gap").mean())["gap"].abs().max() < 0.03
    with pytest.raises(ForewarnError, match="guessing"):
        simulation(10, guessing=1.5)


def test_totals_are_the_sums_of_the_answers():
    answers, totals = (simulate_term(50, totals=totals).answers for totals in (False, True))
    sums = answers.group_by("student", "week").agg(pl.col("score", "max_score").sum())
    assert sums.sort("student", "week").equals(totals.select(sums.columns).sort("student", "week"))


def test_a_weaker_class_fails_more_and_harder_questions_change_only_the_marks():
    usual, weaker, harder = (
        simulate_term(3000, **options) for options in ({}, {"ability_shift": -0.5}, {"difficulty_shift": 0.5})
    )
    assert failed(weaker).mean() > failed(usual).mean() + 0.05
    assert np.array_equal(failed(harder), failed(usual))
    assert percent(harder).mean() == pytest.approx(percent(weaker).mean())
    assert percent(harder).mean() < percent(usual).mean() - 0.05


def test_with_no_exam_link_the_quizzes_tell_nothing():
    term = simulate_term(20_000, weeks=6, exam_link=0)
    assert Ranking.of(percent(term), failed(term)).auc.value == pytest.approx(0.5, abs=0.02)


def test_in_copied_weeks_weak_students_outscore_middling_ones():
    truth = simulation(3000, weeks=3, copied_weeks=[2])
    marks = Matrix.of(truth.term).scores.reshape(3000, 3, 5).sum(axis=2)
    weak, middling = (
        np.nanmean(np.where(group, marks, np.nan), axis=0)
        for group in (truth.ability < -0.5, abs(truth.ability) < 0.2)
    )
    assert (weak > middling).tolist() == [False, True, False]


def test_the_midterm_is_a_quiz_of_its_own():
    term = simulate_term(100, midterm_week=7, placement=False)
    assert [(quiz.week, quiz.name) for quiz in term.quizzes if quiz.kind == "midterm"] == [(7, "Midterm")]
    assert term.placement.is_empty()


@pytest.mark.parametrize(
    "options",
    [{"students": 0}, {"seed": -1}, {"pool": 3}, {"midterm_week": 15}, {"exam_link": 2}, {"students": 10**9}],
)
def test_an_impossible_course_is_refused(options):
    with pytest.raises(ForewarnError, match="A simulated course needs"):
        simulate_term(**options)


def test_the_command_writes_the_term_and_overwrites_nothing(cli, tmp_path):
    folder = tmp_path / "term"
    assert "simulated" in cli("simulate", folder, "--students", 40, "--seed", 3, "--midterm-week", 6).stdout
    assert read_term(folder) == simulate_term(40, 3, midterm_week=6)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert "already has files" in cli("simulate", folder, ok=False).stderr
    assert before == {path: path.read_bytes() for path in folder.iterdir()}


def test_adaptive_tests_fit_the_student_once_the_bank_is_calibrated():
    def fit_to_student(rows):
        return rows.select(pl.corr("ability", "difficulty")).item()

    options = {"weeks": 3, "pool": 20, "adaptive": True}
    first = simulation(600, 1, **options)
    new, known = (
        asked_with_truth(truth) for truth in (first, simulation(600, 2, past=[first.term], **options))
    )
    early = pl.col("student").to_physical() < 200
    assert abs(fit_to_student(new.filter(early))) < 0.06
    assert fit_to_student(new.filter(~early)) > 0.2
    assert fit_to_student(known.filter(early)) > 0.2
    assert set(known.group_by("student", "week").agg(pl.col("question").n_unique())["question"]) == {5}
    assert first.term == simulate_term(600, 1, **options)


@pytest.mark.parametrize("students", [1, 2, 30])
def test_the_command_writes_an_adaptive_term_of_any_size(cli, tmp_path, students):
    cli("simulate", tmp_path, "--adaptive", "--students", students, "--weeks", 3)
    answers = read_term(tmp_path).answers
    assert answers["question"].null_count() == 0 < answers.height
