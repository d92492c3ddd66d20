import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import forewarn
from forewarn import Quiz, Term, irt

STUDENTS = [f"{number:04}" for number in range(200)]


@pytest.fixture(scope="module")
def scores():
    """Three weeks of six questions. The last is miskeyed, and ten students miss week 1."""
    rng = np.random.default_rng(0)
    scores = 1.0 * (rng.logistic(size=(200, 18)) < 1.5 * rng.normal(size=(200, 1)) + rng.normal(size=18))
    scores[:, 0], scores[:, 17], scores[:10, :6] = 1, 1 - scores[:, 17], np.nan
    return scores


def term_of(scores, **tables):
    row, column = np.nonzero(~np.isnan(scores))
    answers = pl.DataFrame(
        {
            "student": np.array(STUDENTS)[row],
            "week": column // 6 + 1,
            "item": [f"q{c % 6 + 1}" for c in column],
            "score": scores[row, column],
        }
    )
    return Term.build(answers, **{"roster": pl.DataFrame({"student": [*STUDENTS, "never came"]}), **tables})


def test_abilities_are_the_two_trends_with_absence_left_out(scores):
    table = forewarn.abilities(term_of(scores))
    assert table.height == 201 * 3
    second = table.filter(week=2).head(200)
    assert second["student"].to_list() == STUDENTS
    np.testing.assert_allclose(second["ability"], irt.fit(scores[:, :12]).ability, atol=1e-4)
    np.testing.assert_allclose(second["quiz_ability"], irt.fit(scores[:, 6:12]).ability, atol=1e-4)
    np.testing.assert_allclose(second["correct_rate"], np.nanmean(scores[:, :12], axis=1))
    assert table.filter(student="0000")["answered"].to_list() == [0, 6, 12]
    assert table.filter(student="0000")["ability"].is_null().to_list() == [True, False, False]
    assert table.filter(student="never came")["ability"].is_null().all()


def test_later_weeks_and_departures_do_not_change_earlier_rows(scores):
    scores = scores.copy()
    scores[150:, 12:] = np.nan
    term = term_of(scores, roster=pl.DataFrame({"student": STUDENTS, "left_week": [None] * 150 + [3] * 50}))
    whole = forewarn.abilities(term)
    assert_frame_equal(whole.filter(pl.col("week") <= 2), forewarn.abilities(term, week=2))
    assert whole.filter(week=3).height == 150


def test_rates_stop_where_students_got_different_questions(scores):
    scores = scores.copy()
    scores[::2, 6:9] = scores[1::2, 9:12] = np.nan
    table = forewarn.abilities(term_of(scores))
    student = table.filter(student="0100")
    assert student["correct_rate"].is_null().to_list() == [False, True, True]
    assert student["quiz_correct_rate"].is_null().to_list() == [False, True, False]
    expected = irt.score(scores[100, 6:12], irt.fit(scores[:, :12]).items[6:])
    assert student["quiz_ability"][1] == pytest.approx(expected.ability, abs=1e-4)


def test_items_name_their_problems(scores):
    table = forewarn.items(term_of(scores, quizzes=[Quiz("Week 3", 3, "Limits")]))
    assert table.drop_nulls("problem").select("week", "topic", "item", "answered", "problem").rows() == [
        (1, None, "q1", 190, "everyone right"),
        (3, "Limits", "q6", 200, "likely wrong key"),
    ]
    np.testing.assert_allclose(table["mean_score"], np.nanmean(scores, axis=0))
    np.testing.assert_allclose(table["difficulty"], irt.fit(scores).difficulty, atol=1e-4)
    assert forewarn.items(term_of(scores), week=1).height == 6


@pytest.fixture
def folder(scores, tmp_path):
    forewarn.write_term(term_of(scores), tmp_path / "term")
    return tmp_path / "term"


def test_the_items_command_puts_problems_first(cli, folder):
    lines = [line for line in cli("items", folder).stdout.splitlines() if "Week" in line]
    assert "likely wrong key" in lines[0] and "everyone right" in lines[1]


def test_the_abilities_command_starts_with_the_weakest(cli, folder, scores):
    printed = cli("abilities", folder).stdout
    assert printed.splitlines()[4].split()[0] == STUDENTS[irt.fit(scores).ability.argmin()]
    assert "no ability: 1 student" in printed


@pytest.mark.parametrize("name", ["abilities", "items"])
def test_commands_save_what_the_functions_return(cli, folder, tmp_path, name):
    cli(name, folder, "--week", 2, "-o", tmp_path / "out.parquet")
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), getattr(forewarn, name)(folder, week=2))
    assert "has not happened" in cli(name, folder, "--week", 9, ok=False).output


@pytest.mark.parametrize("name", ["abilities", "items"])
def test_a_term_with_nothing_marked_yet(cli, tmp_path, name):
    (tmp_path / "responses.csv").write_text(
        "student,week,item,score,status\na,1,q1,,unmarked\nb,1,q1,,unmarked\n"
    )
    assert "no marked answers" in cli(name, tmp_path).stdout
