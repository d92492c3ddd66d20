"""Staff do things in any order. FOREWARN_TEST_SEED and FOREWARN_TEST_RUNS try other and more orders."""

import os

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

pytest.register_assert_rewrite("tests.web.machine.staff")

from tests.web.machine.staff import Staff  # noqa: E402


def test_a_year_in_which_staff_do_everything_once(db, cli):
    """A short random search can miss a rule, so each is also taken in a fixed order."""
    staff = Staff(cli)
    steps = [
        staff.begin,
        lambda: staff.upload_wrong("marks.csv", year=-1, weeks=5, take_back=True),
        lambda: staff.upload_newer("download (1).csv", "joined", 1, take_back=False),
        lambda: staff.set_capacity(3),
        lambda: staff.upload_corrected(0, "download (1).csv", "mark", 2, take_back=False),
        lambda: staff.move_student(0, 1, "A", take_back=False),
        lambda: staff.write_note(0, 1, contacted=True, take_back=False),
        lambda: staff.undo_or_restore(0, 0, take_back=True),
        lambda: staff.upload_class_list("left", 4, take_back=True),
        lambda: staff.tutor_downloads(0),
        lambda: staff.erase_student(0, 1),
        lambda: staff.upload_exam_results(0, take_back=False),
        lambda: staff.finish_or_reopen_term(0, take_back=True),
        lambda: staff.start_term(finish=True),
        lambda: staff.invite_tutor("bob", "B", 0),
        lambda: staff.restart(upgrade=True),
    ]
    try:
        for step in steps:
            step()
            staff.all_is_well()
    finally:
        staff.teardown()


def test_whatever_staff_do(db, cli):
    @seed(int(os.environ.get("FOREWARN_TEST_SEED", 0)))
    def staff():
        return Staff(cli)

    # A step takes too long for a failure to be shrunk. The steps that led to it are printed.
    brief = settings(
        max_examples=int(os.environ.get("FOREWARN_TEST_RUNS", 3)),
        stateful_step_count=14,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(staff, settings=brief)
