"""Reading stays exact about the exam."""

import pytest

from tests.readers.making import asked, codes, gradebook, quizzes, read

QUIZZES = {"g.csv": gradebook(quizzes(3), range(1, 41))}


def results(heading, cell, students=range(1, 41)):
    return [["Student", heading], *([f"s{s}", cell(s)] for s in students)]


def test_a_half_marked_exam_is_asked_about_and_a_few_blanks_are_no_shows():
    def sheet(marked):
        return {
            "g.csv": gradebook(
                quizzes(3) | {"Final exam": lambda s: 45 + s if s <= marked else ""}, range(1, 41)
            )
        }

    reading = asked(sheet(22), pass_mark=50)
    assert (codes(reading), reading.term.has_outcomes) == (["exam_blanks"], False)
    assert any("no mark" in note for note in reading.term.notes)
    assert (reading.outcomes.unknown, read(sheet(22), pass_mark=50).outcomes.unknown) == (18, 18)
    assert asked(sheet(22), pass_mark=50, exam_blanks="stayed away").outcomes.stayed_away == 18
    few = asked(sheet(37), pass_mark=50)
    assert (few.questions, few.outcomes.stayed_away) == ((), 3)


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Exam", lambda s: f"{2 * s}/80"),
        ("Exam /200", lambda s: 5 * s),
        ("Exam (out of 40)", lambda s: s),
        ("score", lambda s: f"{2 * s}/80" if s % 3 else f"{5 * s}/200"),
        ("score", lambda s: f"{2.5 * s}%"),
        ("score", lambda s: 2.5 * s),
    ],
)
def test_a_pass_mark_in_percent_is_of_what_the_marks_are_out_of(heading, cell):
    reading = asked(QUIZZES | {"outcomes.csv": results(heading, cell)}, pass_mark="50%")
    assert (reading.questions, reading.outcomes.failed) == ((), 19)


@pytest.mark.parametrize(("out_of", "in_gradebook"), [(200, False), (40, False), (200, True)])
def test_a_pass_mark_in_percent_asks_for_a_maximum_that_nothing_gives(out_of, in_gradebook):
    files = QUIZZES | {"outcomes.csv": results("score", lambda s: s * out_of / 40)}
    if in_gradebook:
        files = {"g.csv": gradebook(quizzes(3) | {"Final exam": lambda s: s * out_of / 40}, range(1, 41))}
    reading = asked(files, pass_mark="50%")
    assert (codes(reading), reading.term.has_outcomes) == (["exam_out_of"], False)
    assert read(files, pass_mark="50%").outcomes.failed == 19


@pytest.mark.parametrize("names", [("outcomes.csv", "outcomes B.csv"), ("outcomes/a.csv", "outcomes/b.csv")])
def test_results_in_several_files(names):
    halves = [
        results("score", lambda s: 2 * s + 20, range(1, 21)),
        results("Exam", lambda s: 2 * s + 20, range(21, 41)),
    ]
    reading = asked(QUIZZES | dict(zip(names, halves, strict=True)), pass_mark=50)
    assert (reading.questions, reading.outcomes.failed, reading.outcomes.passed) == ((), 14, 26)


@pytest.mark.parametrize(("sitting", "failed"), [("first", 14), ("last", 10), ("best", 9)])
def test_results_that_differ_between_files_are_asked_about(sitting, failed):
    resit = results("score", lambda s: 60 if s < 6 else 10, [1, 2, 3, 4, 5, 40])
    files = QUIZZES | {"outcomes.csv": results("score", lambda s: 2 * s + 20), "outcomes resit.csv": resit}
    (question,) = asked(files, pass_mark=50).questions
    assert asked(files, **question.apply({"pass_mark": 50}, sitting)).outcomes.failed == failed


def test_exam_marks_that_are_not_used_are_remarked_on():
    verdicts = {"outcomes.csv": results("passed", lambda s: int(s > 5))}
    sheet = {"g.csv": gradebook(quizzes(3) | {"Final exam": None}, range(1, 41))}
    assert "exam_unused" in [notice.code for notice in asked(sheet | verdicts).notices]
    both = [["Student", "passed", "Written exam /80"], *([f"s{s}", int(s > 5), 2 * s] for s in range(1, 41))]
    assert asked(QUIZZES | {"outcomes.csv": both}).term.outcomes["score"].max() == 80


def test_parts_of_the_exam_are_found_under_other_names():
    parts = {"GEO101 FINAL Part B /50": lambda s: s, "Final Exam Part A /50": lambda s: 30}
    reading = asked({"g.csv": gradebook(quizzes(2) | parts, range(1, 41))}, pass_mark="50%")
    assert (reading.questions, reading.outcomes.failed) == ((), 19)


def test_results_that_leave_out_those_who_stopped_coming_are_asked_about():
    marks = {name: lambda s: 5 if s > 6 else "" for name in quizzes(6)}
    files = {
        "g.csv": gradebook(marks, range(1, 41)),
        "outcomes.csv": results("score", lambda s: 2 * s + 20, range(7, 41)),
    }
    assert (codes(asked(files, pass_mark=50)), asked(files, pass_mark=50).outcomes.unknown) == (
        ["no_result"],
        6,
    )
    assert read(files, pass_mark=50).outcomes.stayed_away == 6


@pytest.mark.parametrize(
    "name", ["Exam I", "First exam", "Internal Exam", "Ara Sınav", "Exam readiness quiz"]
)
def test_an_exam_that_may_be_a_midterm_is_asked_about(name):
    def sheet(count, **settings):
        return asked({"g.csv": gradebook(quizzes(count) | {name: lambda s: 30 + 3 * s})}, **settings)

    assert (codes(sheet(5)), codes(sheet(5, pass_mark=50))[0]) == (["when_held"], "final_or_midterm")
    assert (sheet(5, pass_mark=50).outcomes, sheet(12, pass_mark=50).outcomes.failed) == (None, 6)


@pytest.mark.parametrize(
    ("columns", "unknown"),
    [
        ({"Exam part A": lambda s: 20 + s, "Exam part B": lambda s: 30 if s <= 20 else ""}, 20),
        ({"Final exam": lambda s: 45 + s if s <= 20 else 0}, 20),
        ({"Exam part A": lambda s: 20 + s, "Exam part B": lambda s: ""}, None),
    ],
)
def test_an_exam_that_is_partly_marked_fails_nobody_for_that(columns, unknown):
    reading = read({"g.csv": gradebook(quizzes(3) | columns, range(1, 41))}, pass_mark=50)
    assert (reading.outcomes and reading.outcomes.unknown) == unknown


def test_parts_with_no_usual_names_can_be_named_and_a_curve_is_not_added():
    parts = {f"Klausur A{n}": lambda s, n=n: [s, s % 2, 9][n - 1] for n in (1, 2, 3)}
    files = {"g.csv": gradebook(quizzes(3) | parts)}
    question = next(q for q in asked(files, finished=True).questions if q.notice.code == "which_exam")
    assert asked(files, **question.apply({"pass_mark": 15}, ", ".join(parts))).outcomes.failed == 4
    curved = {"Final exam": lambda s: 30 + 3 * s, "Final exam (curved)": lambda s: 38 + 3 * s}
    assert read({"g.csv": gradebook(quizzes(3) | curved)}, pass_mark=50).outcomes.failed == 6
