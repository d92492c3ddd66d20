import numpy as np
import pytest

import forewarn
from benchmarks.accuracy import measure
from forewarn.risk.cohort import Replay
from forewarn.risk.estimate import Options
from forewarn.risk.methods import METHODS
from forewarn.risk.ranges import drift, failure_range


def cohort(students, seed, **options):
    return Replay(forewarn.simulate_term(students, seed, **options)).at(9)


@pytest.mark.parametrize("students", [1, 12, 200, 201, 900])
@pytest.mark.parametrize("spread", [0, 0.3, 1.1])
def test_the_range_is_that_of_many_simulated_terms(students, spread):
    rng = np.random.default_rng(students)
    risks = rng.beta(1, 3, students)
    odds = risks / (1 - risks) * np.exp(spread * rng.standard_normal((8000, 1)))
    failures = (rng.random(odds.shape) < odds / (1 + odds)).sum(axis=1)
    expected = np.quantile(failures, [0.1, 0.9])
    assert failure_range(risks, spread) == pytest.approx(expected, abs=1 + students / 100)


def test_nobody_and_the_certain_have_ranges_too():
    assert failure_range([], 0.5) == (0, 0)
    assert failure_range([0.0] * 300, 0.5) == (0, 0)
    assert failure_range([1.0] * 300, 0.5) == (300, 300)


def test_less_knowledge_and_a_restless_course_widen_the_range():
    now, last = cohort(600, 1), cohort(600, 2)
    usual = drift(now, [last])
    assert drift(now, []) > drift(now, [cohort(30, 2)]) > usual
    assert drift(cohort(40, 1), [last]) > usual
    assert drift(now, [last, cohort(600, 3, ability_shift=-1.2)]) > usual > drift(now, [last, cohort(600, 3)])


def test_the_chance_of_not_sitting_is_part_of_the_risk_and_finds_the_no_shows():
    now = cohort(1500, 1)
    found = METHODS["default"](now, [cohort(1500, 2)], Options())
    away = np.isnan(now.marks)
    assert (found.no_show <= found.risk).all()
    assert found.no_show.sum() == pytest.approx(away.sum(), rel=0.3)
    assert found.no_show[away].mean() > 8 * found.no_show[~away].mean()


def test_about_four_in_five_ranges_hold_on_real_terms(shared):
    found = measure(shared / "oulad/source", shared / "campus", ["default"])
    held = np.concatenate([figures[0, :, 2:] for figures in found.values()]).mean(axis=0)
    assert held == pytest.approx(0.8, abs=0.1)
