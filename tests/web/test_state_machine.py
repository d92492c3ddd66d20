"""Staff do things in any order. FOREWARN_TEST_SEED and FOREWARN_TEST_RUNS try other and more orders."""

import os

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

pytest.register_assert_rewrite("tests.web.machine.staff")

from tests.web.machine.staff import Staff  # noqa: E402


def test_whatever_staff_do(db, cli):
    @seed(int(os.environ.get("FOREWARN_TEST_SEED", 0)))
    def staff():
        return Staff(cli)

    # A step takes too long for a failure to be shrunk. The steps that led to it are printed.
    brief = settings(
        max_examples=int(os.environ.get("FOREWARN_TEST_RUNS", 4)),
        stateful_step_count=14,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(staff, settings=brief)
