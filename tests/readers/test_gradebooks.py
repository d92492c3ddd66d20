"""What real gradebooks and hand-made sheets do."""

import pytest

from forewarn import InputError
from forewarn.readers import OpenQuestionError
from tests.readers.making import (
    asked,
    codes,
    gradebook,
    mark,
    quizzes,
    read,
    totals,
    weeks,
    who,
    workbook,
)


def book(columns, students=range(1, 21), **settings):
    return read({"grades.csv": gradebook(columns, students)}, **settings)


def open_book(columns, students=range(1, 21), **settings):
    return asked({"grades.csv": gradebook(columns, students)}, **settings)


def exam(student):
    return 30 + 3 * student


def test_cells_as_teachers_type_them():
    cells = ["7", "7/10", "70%", "7,5", "abs", "EX", "", "0", " ７ ", "-1"]
    reading = book({"Quiz 1 (out of 10)": lambda s: cells[s]}, range(len(cells)))
    assert totals(reading) == {"s0": 7, "s1": 7, "s2": 7, "s3": 7.5, "s7": 0, "s8": 7, "s9": -1}
    assert (who(reading, "absent"), who(reading, "excused")) == ({"s4", "s6"}, {"s5"})


def test_fractions_and_percentages_keep_their_share_without_a_stated_maximum():
    cells = ["7", "7/10", "70%", "10"]
    table = book({"Quiz 1": lambda s: cells[s]}, range(4)).table
    assert (table["score"] / table["max_score"]).to_list() == [0.7, 0.7, 0.7, 1]


@pytest.mark.parametrize("cell", ["about 7", "07. Okt", "#DIV/0!", "inf", "good"])
def test_a_cell_that_is_no_mark_is_named(cell):
    with pytest.raises(InputError, match=f'row 4: "{cell}" under "Quiz 2"'):
        book({"Quiz 1": None, "Quiz 2": lambda s: cell if s == 3 else 5})


def test_an_impossible_mark_is_an_error_and_a_bonus_is_not():
    assert totals(book({"Quiz 1 /5": lambda s: 10}))["s1"] == 10
    with pytest.raises(InputError, match="row 3: 70 is far above the 5 points"):
        book({"Quiz 1 /5": lambda s: 70 if s == 2 else 3})


def test_maxima_come_from_a_row_the_settings_or_the_highest_score():
    rows = gradebook({"Quiz 1": lambda s: 4, "Quiz 2": lambda s: 4})
    assert set(read({"g.csv": [rows[0], ["Out of", 5, 8], *rows[1:]]}).table["max_score"]) == {5, 8}
    reading = read({"g.csv": [*rows, ["Average", 4, 4]]}, quiz={"Quiz 2": {"max_score": 20}})
    assert set(reading.table["max_score"]) == {4, 20}
    assert reading.term.roster.height == 20
    assert any('"Quiz 1", so the highest score' in note for note in reading.term.notes)


def test_a_student_called_max_is_a_student():
    rows = [["Name", "Quiz 1"], ["Ann", 1], ["Max", 2], ["Bo", 3], ["Mean", 2], ["Max", 3]]
    assert totals(read({"g.csv": rows})) == {"Ann": 1, "Max": 2, "Bo": 3}


def test_numbers_order_a_series_whatever_the_column_order():
    assert weeks(book(dict.fromkeys(["HW10", "HW2", "HW1"]))) == {"HW1": 1, "HW2": 2, "HW10": 10}
    assert list(weeks(book(dict.fromkeys(["Set 2.1", "Set 1.2", "Set 1.1"]))).values()) == [1, 2, 3]
    assert list(weeks(book(dict.fromkeys(["Sheet 0", "Sheet 1"]))).values()) == [1, 2]


def test_patterns_include_and_exclude():
    reading = book(quizzes(3) | quizzes(2, "Lab"), include=["lab*"], exclude=["Quiz 3"])
    assert weeks(reading) == {"Lab 1": 1, "Quiz 1": 1, "Lab 2": 2, "Quiz 2": 2}


def test_a_topic_is_not_taken_for_a_total_or_a_survey():
    names = ["Quiz 1: Total derivative", "Quiz 2 - Survey sampling", "Quiz 3 Sample size"]
    assert list(weeks(open_book(dict.fromkeys(names)))) == names
    assert codes(open_book(dict.fromkeys(names))) == []
    assert list(weeks(book(dict.fromkeys([*names, "Quiz 4 Mean", "Quiz 3 total"])))) == [
        *names,
        "Quiz 4 Mean",
    ]


def test_totals_and_the_exam_stay_out_even_when_asked_for():
    columns = quizzes(2) | {
        "Block 1": lambda s: mark(s, 0) + mark(s, 1),
        "Course total": exam,
        "Final exam": exam,
    }
    given = {"Course total": {"week": 3}, "Final exam": {"week": 3}}
    assert list(weeks(book(columns, include=["*"], quiz=given))) == ["Quiz 1", "Quiz 2"]


def test_a_sheet_without_numbers_runs_from_left_to_right():
    reading = book(dict.fromkeys(["Age", "Limits", "Derivatives", "Integrals", "Total", "Final"]))
    assert weeks(reading) == {"Limits": 1, "Derivatives": 2, "Integrals": 3}


def test_a_platforms_column_order_is_not_trusted():
    rows = gradebook(dict.fromkeys(["Quiz: Limits (Real)", "Quiz: Series (Real)"]))
    reading = asked({"g.csv": rows})
    assert (reading.term, codes(reading)) == (None, ["when_series"])
    told = asked({"g.csv": rows}, **reading.questions[0].apply({}, "5, 2"))
    assert (weeks(told), told.questions) == ({"Quiz: Series": 2, "Quiz: Limits": 5}, ())
    assert asked({"g.csv": rows}, order="columns").questions == ()


def test_a_column_per_question():
    rows = gradebook(
        {"Q1": lambda s: s % 2, "Q2": lambda s: 0, "Q3": lambda s: "EX" if s == 2 else 1, "Total": None}
    )
    table = read({"quiz 4.csv": rows}).table
    assert (set(table["week"]), set(table["item"]), set(table["max_score"])) == ({4}, {"1", "2", "3"}, {1})
    wide = book(dict.fromkeys(["W1Q1", "W1Q2", "W2Q1", "W2Q2"]))
    assert wide.table.select("week", "item").unique().height == 4
    assert list(weeks(book(dict.fromkeys(["Q1", "Q2"]))).values()) == [1, 2]


def test_a_sheet_for_each_section_or_week():
    sections = workbook(A=gradebook(quizzes(2), range(10)), B=gradebook(quizzes(2), range(10, 20)))
    one_sheet = book(
        {"Section": lambda s: "AB"[s // 10], "Quiz 1": lambda s: mark(s, 0), "Quiz 2": lambda s: mark(s, 1)},
        range(20),
    )
    assert asked({"g.xlsx": sections}).term == one_sheet.term
    weekly = workbook(Week_1=gradebook({"Score": None}), Week_2=gradebook({"Score": lambda s: s}))
    assert weeks(read({"g.xlsx": weekly})) == {"Week 1": 1, "Week 2": 2}


def test_a_student_with_two_rows_must_not_have_two_marks():
    rows = gradebook(quizzes(1))
    assert read({"g.csv": [*rows, rows[1]]}).term == read({"g.csv": rows}).term
    with pytest.raises(InputError, match="row 22: s1 is also in row 2"):
        read({"g.csv": [*rows, ["s1", 1]]})


@pytest.mark.parametrize(
    "names",
    [("Quiz {} A", "Quiz {} B"), ("Devoir {}", "Hausaufgabe {}"), ("Section 1 Quiz {}", "Section 2 Quiz {}")],
)
def test_versions_are_one_quiz_and_the_best_mark_counts(names):
    columns = {}
    for week in (1, 2, 3):
        columns[names[0].format(week)] = lambda s: 5 if s % 2 else 0 if s == 4 else ""
        columns[names[1].format(week)] = lambda s: 7 if s % 2 == 0 or s == 5 else ""
    reading = book(columns)
    assert list(weeks(reading).values()) == [1, 2, 3]
    assert totals(reading, 2) == {f"s{s}": 5 if s % 2 and s != 5 else 7 for s in range(1, 21)}


def test_a_make_up_fills_in_and_two_parts_do_not_merge():
    columns = {"Quiz 1": lambda s: "" if s == 1 else 5, "Quiz 1 make-up": lambda s: 8 if s == 1 else ""}
    reading = book(columns | dict.fromkeys(["Quiz 2 part A", "Quiz 2 part B"]))
    assert list(weeks(reading).values()) == [1, 2, 2]
    assert (totals(reading, 1)["s1"], who(reading, "absent", 0)) == (8, set())


@pytest.mark.parametrize("blank", ["", "Needs Grading", 0])
def test_a_half_marked_newest_column_is_open(blank):
    reading = book(quizzes(3) | {"Quiz 4": lambda s: 5 if s < 8 else blank, "Quiz 5": lambda s: 0})
    assert [quiz.open for quiz in reading.term.held] == [False, False, False, True]
    assert (reading.term.resolve_week(), who(reading, "absent")) == (3, set())


def test_a_few_absences_leave_the_newest_column_closed_and_the_settings_decide():
    assert len(who(book(quizzes(2) | {"Quiz 3": lambda s: 5 if s > 3 else ""}), "absent")) == 3
    half = quizzes(2) | {"Quiz 3": lambda s: 5 if s > 10 else ""}
    assert len(who(book(half, quiz={"Quiz 3": {"open": False}}), "absent")) == 10
    assert len(who(book(half | {"Final exam": exam}, pass_mark=50), "absent")) == 10


def test_a_section_that_has_not_sat_a_quiz_is_not_absent():
    def only_others(s):
        return "" if s < 5 or s == 30 else 5

    columns = {"Section": lambda s: s // 5} | quizzes(2) | {"Quiz 3": only_others}
    assert who(book(columns, range(40)), "absent") == set()
    assert who(book(columns | {"Quiz 4": None}, range(40)), "absent", 2) == {"s30"}


def test_the_pass_mark_is_never_assumed():
    reading = book(quizzes(2) | {"Final exam": lambda s: "" if s == 1 else exam(s)})
    assert not reading.term.has_outcomes
    with pytest.raises(OpenQuestionError, match=r"What is the pass mark.*run from 36 to 90"):
        reading.require(finished=True)


def test_an_unclear_exam_lists_the_candidates():
    columns = quizzes(2) | {"Final exam theory": exam, "Final exam practical": lambda s: 100 - exam(s)}
    (question,) = open_book(columns, pass_mark=40).questions
    assert not open_book(columns, pass_mark=40).term.has_outcomes
    assert question.candidates == ("the sum", "Final exam theory", "Final exam practical")
    answered = book(columns, **question.apply({"pass_mark": 40}, "Final exam theory"))
    assert (answered.outcomes.failed, list(weeks(answered))) == (3, ["Quiz 1", "Quiz 2"])
    with pytest.raises(OpenQuestionError, match='No column is called "Finale"'):
        open_book(columns, exam="Finale", finished=True).require(finished=True)


@pytest.mark.parametrize(
    ("sitting", "scores"), [(None, [30, 45, 70]), ("best", [60, 45, 70]), ("last", [60, 20, 70])]
)
def test_sittings(sitting, scores):
    first, again = {1: 30, 2: 45, 3: "", 4: "", 5: "EX"}, {1: 60, 2: 20, 3: 70}
    columns = quizzes(1) | {"Exam": lambda s: first.get(s, 80), "Resit": lambda s: again.get(s, "")}
    reading = book(columns, pass_mark=50, sitting=sitting)
    ended = {student: rest for student, *rest in reading.term.outcomes.rows()}
    assert [ended[f"s{s}"][1] for s in (1, 2, 3)] == scores
    assert (ended["s4"], "s5" in ended, reading.outcomes.unknown) == ([False, None], False, 1)


@pytest.mark.parametrize("pass_mark", [89, 0.5])
def test_an_implausible_fail_rate_stops_the_reading(pass_mark):
    columns = quizzes(1) | {"Final exam": exam}
    with pytest.raises(OpenQuestionError, match="implausible"):
        book(columns, pass_mark=pass_mark).require()
    assert book(columns, pass_mark=pass_mark, fail_rate_checked=True).term.has_outcomes


def test_a_pass_mark_in_percent_and_the_course_as_outcome():
    assert book(quizzes(1) | {"Final exam /120": exam}, pass_mark="50%").term.settings.pass_mark == 60
    term = book(quizzes(1) | {"Course total": exam}, exam="Course total", pass_mark=50).term
    assert term.settings.outcome == "course"
    reading = book(quizzes(1) | {"Passed": lambda s: "yes" if s > 4 else "no"})
    assert (reading.outcomes.failed, list(weeks(reading))) == (4, ["Quiz 1"])


def test_an_exam_that_one_student_sat_early_does_not_end_the_term():
    assert not book(
        quizzes(2) | {"Final exam": lambda s: 70 if s == 1 else ""}, pass_mark=50
    ).term.has_outcomes


def test_two_gradebooks_with_like_headings_and_other_marks_both_count():
    labs = gradebook({"Week 1": lambda s: 20 + s, "Week 2": lambda s: 50 - s})
    assert len(read({"labs.csv": labs, "tests.csv": gradebook(quizzes(2, "Week"))}).term.held) == 4


def test_a_summary_in_any_language_is_no_student_and_a_student_without_an_id_is_one():
    rows = gradebook(quizzes(2))
    assert read({"g.csv": [*rows, ["Keskiarvo", 5.5, 5.5]]}).term.roster.height == 20
    named = [["ID", "Name", "Quiz 1"], ["41", "Ann", 1], ["", "Bo", 2], ["43", "Cy", 3], ["", "Snitt", 2]]
    assert totals(read({"g.csv": named})) == {"41": 1, "Bo": 2, "43": 3}


@pytest.mark.parametrize("named", ["Zkouška (A)", "Zkouška"])
def test_naming_the_exam_brings_its_other_versions_and_its_resit(named):
    columns = {
        "Zkouška (A)": lambda s: 70 if s > 4 else "",
        "Zkouška (B)": lambda s: 70 if s > 2 and s < 5 else "",
    }
    reading = book(quizzes(2) | columns | {"Resit": lambda s: 60 if s == 2 else ""}, exam=named, pass_mark=50)
    assert (reading.outcomes.passed, reading.outcomes.stayed_away) == (19, 1)


def test_a_lasting_fall_in_turnout_is_absence():
    def half(s):
        return 5 if s > 10 else ""

    reading = book(quizzes(2) | dict.fromkeys(["Quiz 3", "Quiz 4", "Quiz 5"], half))
    assert (reading.term.resolve_week(), len(who(reading, "absent"))) == (5, 10)
    assert book(dict.fromkeys(["Quiz 1", "Quiz 2"], half)).term.resolve_week() == 2
