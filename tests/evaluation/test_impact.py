from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats

import forewarn
from benchmarks.impact import LOTTERIES, coverage
from forewarn import ForewarnError, InputError, Settings, Term, impact
from forewarn.evaluation.effects import estimate


def term_of(score, offered, week=3, risk=0.5, settings=Settings(pass_mark=50)):  # noqa: B008
    students = pl.DataFrame({"student": [f"s{n:03}" for n in range(len(score))]})
    columns = {"offered": offered, "week": week, "risk": risk}
    return Term.build(
        students.with_columns(week=1, item=pl.lit("q"), score=1.0),
        outcomes=students.with_columns(score=pl.Series(score, dtype=pl.Float64)).drop_nulls(),
        lottery=students.with_columns(
            **{k: np.broadcast_to(v, len(score)).copy() for k, v in columns.items()}
        ),
        settings=settings,
    )


def row(found, measure="exam mark"):
    return found.table.filter(measure=measure).row(0, named=True)


def test_one_even_draw_at_one_risk_is_the_t_interval():
    marks, offered = np.random.default_rng(0).normal(50, 10, 14), np.arange(14) < 7
    found = estimate(marks, offered, np.full(14, 0.4), np.zeros(14, int))
    expected = stats.ttest_ind(marks[offered], marks[~offered]).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("gain", [0, 6])
def test_intervals_cover_the_truth_in_a_small_class(gain):
    mark, fail_rate, _ = coverage(LOTTERIES["30, in 4 uneven draws"], gain, runs=1500)
    assert 0.93 <= mark <= 0.97
    assert 0.93 <= fail_rate <= 0.97


def test_draws_with_different_chances_and_risks_do_not_confound():
    random, week = np.random.default_rng(1), np.repeat([2, 6], 40)
    offered, risk = np.r_[np.arange(40) < 32, np.arange(40) < 8], random.uniform(0.2, 0.8, 80)
    score = 60 + 5 * week - 40 * risk + 3 * offered + random.normal(0, 0.1, 80)
    found = row(impact(term_of(score, offered, week, risk)))
    assert found["effect"] == pytest.approx(3, abs=0.1)
    assert found["verdict"].startswith("The offer raised the marks.")


def test_terms_pool_with_their_own_levels_and_scales():
    offered = np.arange(20) % 2 == 0
    score = 40.0 + np.arange(20) // 2 + 4 * offered
    one, easier, out_of_ten = (term_of(each, offered) for each in (score, score + 15, score / 10))
    alone, pooled = row(impact(one)), row(impact([out_of_ten, easier, one, one]))
    assert (pooled["effect"], pooled["offered"]) == (pytest.approx(4), 30)
    assert pooled["high"] < alone["high"]


def test_a_second_download_with_a_corrected_mark_is_not_another_term():
    score, offered = np.arange(40.0, 60), np.arange(20) % 2 == 0
    found = impact([term_of(score, offered), term_of([55, *score[1:]], offered)])
    assert row(found)["offered"] == 10
    assert "repeats another term" in found.notes[1]


def test_staying_away_is_a_fail_and_cannot_fake_a_gain_in_marks():
    # The offer only keeps the weaker half away from the exam.
    score = [None, 70, None, 72] * 10 + [30, 70, 32, 72] * 10
    offered = np.arange(80) < 40
    found = impact(term_of(score, offered))
    assert row(found)["low"] > 0
    assert row(found)["verdict"].startswith("Too early to tell.")
    assert "With 0 marks for them, the difference is -15.5" in row(found)["verdict"]
    assert row(found, "fail rate")["effect"] == pytest.approx(0)

    unknown = row(
        impact(term_of(score, offered, settings=Settings(pass_mark=50, no_result="unknown"))), "fail rate"
    )
    assert unknown["high"] < 0
    assert unknown["verdict"].startswith("Too early to tell.")


def test_another_terms_lottery_gives_no_answer_but_those_who_left_count():
    term = term_of(np.arange(40.0, 60), np.arange(20) % 2 == 0)

    def renamed(size):
        ids = [f"x{n}" for n in range(size)] + term.lottery["student"].to_list()[size:]
        return replace(term, lottery=term.lottery.with_columns(student=pl.Series(ids)))

    assert row(impact(renamed(4)), "fail rate")["offered"] == 10
    with pytest.raises(ForewarnError, match="mostly not its own"):
        impact(renamed(18))


def test_too_few_or_all_alike_claim_nothing():
    assert row(impact(term_of([60, 40], [True, False])))["effect"] is None
    assert row(impact(term_of([60, 40, 55, 45], True)))["effect"] is None
    all_pass = row(impact(term_of([60, 70, 80] * 4, np.arange(12) < 6)), "fail rate")
    assert all_pass["low"] < -0.3 < 0.3 < all_pass["high"]


def test_the_command_reads_a_lottery_as_written_or_as_typed(cli, tmp_path):
    term, folder = term_of(np.arange(40.0, 60), np.arange(20) % 2 == 0, risk=0.25), tmp_path / "term"
    forewarn.write_term(term, folder)
    assert forewarn.read_term(folder) == term != replace(term, lottery=term.lottery.clear())
    assert "Too early to tell" in cli("impact", folder, "-o", tmp_path / "out.csv").output
    saved = pl.read_csv(tmp_path / "out.csv")
    assert saved["measure"].to_list() == ["exam mark", "fail rate"]
    assert saved["effect"][0] == pytest.approx(-1)

    typed = [f"S{n:03};3;{'25%' if n % 3 else '0,25'};{'No' if n % 2 else 'yes'}" for n in range(20)]
    (folder / "lottery.csv").write_text("\n".join(["Student;Week;Risk;Offered", "", *typed]))
    assert forewarn.read_term(folder) == term
    assert "never overwritten" in cli("impact", folder, "-o", folder / "lottery.csv", ok=False).output
    for wrong, cause in (
        ("s000,3,35,1", "not a risk"),
        ("s000,3,0.3,", "offered"),
        ("s001,4,0.3,1", "twice"),
    ):
        (folder / "lottery.csv").write_text(f"student,week,risk,offered\ns001,3,0.3,0\n{wrong}\n")
        with pytest.raises(InputError, match=cause) as error:
            impact(folder)
        assert error.value.row == 3
    (folder / "lottery.csv").unlink()
    with pytest.raises(ForewarnError, match="has no lottery"):
        impact(folder)


def test_no_difference_is_said_in_words():
    found = impact(term_of(40.0 + 2 * (np.arange(20) // 2), np.arange(20) % 2 == 0))
    assert "offered a place were about the same." in row(found)["verdict"]
    assert "offered a place was about the same." in row(found, "fail rate")["verdict"]
