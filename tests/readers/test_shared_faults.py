"""Terms that once gave a wrong list without a word."""

import shutil

import pytest

import forewarn


@pytest.fixture
def copy(shared, tmp_path):
    def copied(case):
        shutil.copytree(shared / "faults/reading" / case, tmp_path / case, copy_function=shutil.copyfile)
        for folder in (tmp_path / case).glob("**/"):
            folder.chmod(0o755)
        return tmp_path / case

    return copied


@pytest.mark.parametrize(
    ("case", "students", "quizzes", "failed"),
    [
        ("click-counts-as-quizzes/term", 12, 3, None),
        ("clicker-session-totals/term", 12, 4, None),
        ("exam-part-missed/term", 12, 3, 3),
        ("exam-question-loops/term", 22, 3, 8),
        ("game-report-phantom-student/term", 5, 1, None),
        ("helper-sheet-blocks/term", 12, 3, None),
        ("low-turnout-is-not-open/now", 400, 10, None),
        ("no-id-column/term", 12, 3, 5),
        ("renamed-quiz-counts-twice", 30, 6, None),
        ("row-numbers-merge-sections/term", 22, 3, None),
        ("running-grade-as-exam/term", 12, 3, None),
        ("scan-sheet-questions-as-weeks/term", 12, 1, None),
        ("shorter-series-left-out/term", 12, 14, None),
    ],
)
def test_the_proposed_reading_is_the_right_one(copy, case, students, quizzes, failed):
    reading = forewarn.check(copy(case), save=True)
    assert (reading.term.roster.height, len(reading.term.held)) == (students, quizzes)
    assert (reading.outcomes and reading.outcomes.failed) == failed
    assert not any(quiz.open for quiz in reading.term.quizzes)


@pytest.mark.parametrize(
    ("early", "late", "week"), [("at_week_3", "at_week_12", 3), ("b_at_week_4", "b_at_week_11", 4)]
)
def test_a_later_file_gives_a_saved_week_the_same_list(copy, early, late, week):
    case = copy("later-weeks-change-list")
    assert any("Lab" in quiz.name for quiz in forewarn.check(case / early, save=True).term.held)
    shutil.copyfile(case / early / "term.toml", case / late / "term.toml")
    before, after = (forewarn.forecast(case / name, case / "past", week=week).table for name in (early, late))
    assert before.equals(after)
