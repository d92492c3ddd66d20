"""Whole courses as teachers keep them: nothing from the end of term comes in early, and nothing is lost."""

import random
from datetime import date, timedelta

import pytest

import forewarn
from forewarn.readers import OpenQuestionError
from tests.readers.making import (
    asked,
    attempt,
    codes,
    gradebook,
    left_out,
    mark,
    moodle,
    quizzes,
    read,
    report,
    text,
    totals,
    weeks,
    who,
    workbook,
)

TOPICS = ["Limits", "Mean value theorem", "Total derivative", "Series"]
GERMAN = [1, 1.3, 1.7, 2, 2.3, 2.7, 3, 3.3, 4, 5]


def book(columns, students=range(1, 21), file="grades.csv", **settings):
    return read({file: gradebook(columns, students)}, **settings)


def open_book(columns, students=range(1, 21), **settings):
    return asked({"grades.csv": gradebook(columns, students)}, **settings)


def exam(student):
    return 30 + 3 * student


def scores(reading):
    return dict(reading.term.outcomes.select("student", "score").rows())


@pytest.mark.parametrize(
    "name",
    [
        "Arholiad",
        "Zkouška",
        "Contrôle terminal",
        "Final written",
        "Final Part A",
        "Punkte",
        "Moy.",
        "Quizzes (20%)",
    ],
)
def test_the_end_of_term_is_no_quiz_under_any_name(name):
    assert weeks(book(dict.fromkeys(TOPICS) | {name: exam})) == dict(zip(TOPICS, range(1, 5), strict=True))


def test_a_mean_or_a_percentage_under_any_name_is_no_quiz():
    columns = dict.fromkeys(TOPICS) | {"Ka": lambda s: round(sum(mark(s, q) for q in range(4)) / 4, 1)}
    assert list(weeks(book(columns))) == TOPICS
    twice = {"Quiz 1": None, "Quiz 1 %": lambda s: 10 * mark(s, 0), "Quiz 2": None}
    assert list(weeks(book(twice))) == ["Quiz 1", "Quiz 2"]


@pytest.mark.parametrize(
    "part", ["Final Q{}", "Exam Q{}", "Exam part {}", "Klausur Aufgabe {}", "Final exam Part {}"]
)
@pytest.mark.parametrize("total", [None, "Final exam total"])
def test_an_exam_in_parts_is_added_up(part, total):
    parts = {
        part.format(n): lambda s, n=n: "" if s == 1 or (s, n) == (2, 3) else mark(s, n) for n in (1, 2, 3)
    }

    def added(s):
        return sum(cell(s) or 0 for cell in parts.values()) or ""

    reading = book(quizzes(2) | parts | ({total: added} if total else {}), pass_mark=10)
    assert list(weeks(reading)) == ["Quiz 1", "Quiz 2"]
    assert scores(reading) == {f"s{s}": added(s) or None for s in range(1, 21)}


def test_listed_columns_that_everyone_sat_are_parts():
    columns = quizzes(2) | {"Theory": exam, "Practical": lambda s: mark(s, 3)}
    assert scores(book(columns, exam=["Theory", "Practical"], pass_mark=50))["s4"] == exam(4) + mark(4, 3)


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d.%m.", "%d.%m", "%m/%d", "%d/%m/%Y", "Quiz %b %d", "%d-%b-%y"]
)
def test_columns_headed_by_dates_are_put_in_their_weeks(form):
    held = {(date(2025, 11, 24) + timedelta(weeks=week - 1)).strftime(form): week for week in (8, 2, 1, 3)}
    later = {date(2026, 1, 19).strftime(form): lambda s: 0}
    reading = book({day: lambda s, w=w: "" if s == 1 else mark(s, w) for day, w in held.items()} | later)
    assert (weeks(reading), who(reading, "absent", 0)) == (held, {"s1"})


@pytest.mark.parametrize(
    "names",
    [
        ["Quiz 1 Sep 22", "Quiz 2 Sep 29", "Quiz 3 Oct 6"],
        ["Limits quiz 1", "Series quiz 2", "Vectors (Quiz 3)"],
        ["HW 1", "Homework 2", "HW3"],
        ["Limits (10 pts)", "Series (20 pts)", "Vectors (5 pts)"],
        ["1", "2", "3"],
        ["Q1", "Q2", "Q3"],
    ],
)
def test_weeks_from_names_in_a_file_named_for_the_course(names):
    assert list(weeks(book(dict.fromkeys(names), file="Calculus 2.csv")).values()) == [1, 2, 3]


def test_a_number_in_the_courses_name_is_no_week():
    files = {f"Calculus 1-{topic}-grades.csv": report(7 * week) for week, topic in enumerate(TOPICS)}
    assert list(weeks(read(files)).values()) == [1, 2, 3, 4]


def test_a_series_that_is_one_behind_stays_in():
    assert list(weeks(book(quizzes(5, "HW") | quizzes(4))).values()) == [1, 1, 2, 2, 3, 3, 4, 4, 5]


def test_a_dated_midterm_beside_undated_quizzes_is_not_week_one():
    reading = read(
        {
            "g.csv": gradebook(quizzes(8)),
            "Midterm.csv": report(50),
            "roster.csv": [["student", "email"], *([f"s{s}", f"s{s}@example.edu"] for s in range(1, 21))],
        }
    )
    assert weeks(reading) == dict(zip(quizzes(8), range(1, 9), strict=True)) | {"Midterm": 7}


def test_students_who_come_only_for_the_exam_start_no_new_term():
    files = {f"Quiz {week}.csv": report(7 * week) for week in range(1, 15)}
    assert len(weeks(read(files | {"Final exam.csv": report(110, range(1, 31))}))) == 14


@pytest.mark.parametrize("widths", [(2, 2), (5, 6)])
@pytest.mark.parametrize("label", ["Q{}", "{}"])
@pytest.mark.parametrize("student_above", [True, False])
def test_questions_under_a_merged_heading(widths, label, student_above):
    top = [f"Quiz {quiz}" * (n == 0) for quiz, width in enumerate(widths, 1) for n in range(width)]
    below = [label.format(n + 1) for width in widths for n in range(width)]
    corner = ["Student", ""][:: 1 if student_above else -1]
    rows = [[f"s{s}", *(mark(s, n) % 3 for n in range(len(top)))] for s in range(12)]
    reading = read({"g.csv": [[corner[0], *top], [corner[1], *below], *rows]})
    assert weeks(reading) == {"Quiz 1": 1, "Quiz 2": 2}
    assert totals(reading) == {row[0]: sum(row[1:]) for row in rows}


@pytest.mark.parametrize("form", ["Quiz {0} - Q{2}", "{0}.{2}", "Q{0}_{2}", "{1} Q{2}"])
def test_questions_by_name(form):
    names = [form.format(quiz, TOPICS[quiz - 1], n) for quiz in (1, 2) for n in (1, 2, 3)]
    table = book({name: lambda s, n=n: mark(s, n) // 6 for n, name in enumerate(names)}).table
    assert table.select("week", "item").unique().sort("*")["week"].to_list() == [1, 1, 1, 2, 2, 2]


def test_a_workbooks_attendance_and_exam_sheets_are_no_quizzes():
    sheets = workbook(
        Marks=gradebook(quizzes(2)),
        Attendance=gradebook(dict.fromkeys(quizzes(4, "Week"), lambda s: s % 2)),
        Final_exam=gradebook(dict.fromkeys(["Part 1", "Part 2", "Part 3"])),
    )
    reading = read({"Stats 1.xlsx": sheets}, pass_mark=10)
    assert list(weeks(reading)) == ["Quiz 1", "Quiz 2"]
    assert scores(reading)["s5"] == sum(mark(5, n) for n in range(3))


def test_letter_grades_in_a_sheet():
    def grade(s):
        return ["A", "B+", "C", "D", "F", ""][s % 6]

    columns = {"Quiz 1": grade, "Quiz 1 version": lambda s: "AB"[s % 2], "Final exam": grade}
    with pytest.raises(OpenQuestionError, match="lowest that passes"):
        book(columns, range(6)).require(finished=True)
    reading = book(columns, range(6), pass_grade="C")
    assert totals(reading) == {"s0": 4, "s1": 3.3, "s2": 2, "s3": 1, "s4": 0}
    assert reading.term.outcomes["passed"].to_list() == [True] * 3 + [False] * 3
    course = {"Quiz 1": None, "Final grade": grade}
    assert codes(book(course)) == ["pass_grade"]
    assert book(course, pass_grade="C").term.settings.outcome == "course"


@pytest.mark.parametrize(("written", "points"), [("1,000", 1000), ("1,250.5", 1250.5), ("7,5", 7.5)])
def test_a_blackboard_maximum_with_a_comma(written, points):
    assert set(book({f"Quiz 1 [Total Pts: {written} Score] |3": None}).table["max_score"]) == {points}


def test_those_who_left_did_not_stay_away():
    ended = "student,passed,score\ns1,0,\ns2,0,\ns3,1,70"
    counts = read(
        {"g.csv": gradebook(quizzes(1)), "outcomes.csv": ended, "roster.csv": "student,left_week\ns1,2"}
    ).outcomes
    assert (counts.withdrew, counts.stayed_away) == (1, 1)


def test_grades_of_which_one_is_the_best():
    columns = dict.fromkeys(["Test 1", "Klausur"], lambda s: GERMAN[s % 10])
    (question,) = open_book(columns, pass_mark=4).questions
    assert (question.blocks, question.notice.code, question.default) == (True, "which_way", "both")
    reading = book(columns, pass_mark=4, lower_is_better="both")
    assert (reading.outcomes.failed, totals(reading)["s10"], totals(reading)["s9"]) == (2, 6, 2)
    assert scores(reading)["s10"] > scores(reading)["s9"]


def test_the_quizzes_show_which_way_whole_grades_run():
    swiss = {"Quiz 1": lambda s: s, "Exam": lambda s: 2 + s // 5}
    assert book(swiss, pass_mark=4).outcomes.failed == 9
    german = open_book(swiss | {"Exam": lambda s: 6 - s // 5}, pass_mark=4)
    assert [(question.notice.code, question.default) for question in german.questions] == [
        ("which_way", "exam")
    ]


def test_results_that_go_against_the_exam_mark_are_the_courses(tmp_path):
    def ended(contrary, **settings):
        rows = [[f"s{s}", int(exam(s) >= 50 and s < 21 - contrary), exam(s)] for s in range(1, 21)]
        files = {"g.csv": gradebook(quizzes(2)), "outcomes.csv": [["student", "passed", "score"], *rows]}
        return read(files, pass_mark=50, **settings).term

    assert (ended(1).settings.outcome, ended(4).settings.outcome) == ("exam", "course")
    forewarn.write_term(ended(4, outcome="exam"), tmp_path)
    assert forewarn.read_term(tmp_path).settings.outcome == "exam"


def test_a_finished_terms_withdrawals_are_not_dated_by_hindsight():
    files = {"g.csv": gradebook(quizzes(3)), "roster.csv": "student,status\ns1,W\ns99,W\ns2,"}
    term = read(files | {"outcomes.csv": "student,passed\ns1,W\ns2,1"}).term
    assert term.roster["left_week"].drop_nulls().to_list() == [term.quizzes[-1].week + 1] * 2


def test_a_falling_turnout_leaves_only_the_newest_quiz_open():
    columns = {f"Quiz {n}": lambda s, n=n: 5 if s <= 100 * 0.7 ** (n - 1) else "" for n in range(1, 6)}
    assert book(columns, range(1, 101)).term.resolve_week() == 4


def test_notes_and_litter_in_the_folder_do_no_harm(tmp_path):
    (tmp_path / "grades.csv").write_text(
        text([["Élève", *TOPICS], ["Ann", 1, 2, 3, 4], ["Bo", 4, 3, 1, 1]]), "utf-8"
    )
    for name in ("notes.txt", ".DS_Store", "~$grades.xlsx", ".~lock.grades.csv#"):
        (tmp_path / name).write_text("ask about room")
    assert len(forewarn.check(tmp_path, save=True).term.held) == 4
    assert not any("Thumbs" in note for note in read({"Quiz 1.csv": report(0), "Thumbs.db": b"x"}).term.notes)


def test_marks_without_a_heading_are_reported():
    assert "has no heading" in left_out(book({"Quiz 1": None, "": None, "Quiz 2": None}))


@pytest.mark.parametrize("reports", [False, True])
def test_a_weeks_list_does_not_depend_on_later_weeks(reports):
    def marks(student, week):
        draw = random.Random(student * 100 + week)
        return [draw.randint(0, 1) + (draw.random() < student / 100) for _ in range(3)] * (
            draw.random() > 0.1
        )

    def cell(week, odd):
        return lambda s: sum(marks(s, week)) if marks(s, week) and s % 2 == odd else ""

    def listed(last):
        held, students = range(1, last + 1), range(1, 101)
        columns = {f"{name} {w}": cell(w, odd) for w in held for odd, name in enumerate(["Devoir", "Serie"])}
        files = {"g.csv": gradebook(columns, students)}
        if reports:
            files = {
                f"Topic {'abcdefghi'[-w]}.csv": moodle(
                    [attempt(s, 7 * w, marks(s, w)) for s in students if marks(s, w)]
                )
                for w in held
            }
        roster = [[f"s{s}", f"s{s}@example.edu", "W" * (s % 9 == 0)] for s in students]
        term = read(files | {"roster.csv": [["student", "email", "status"], *roster]}, weeks=12).term
        return forewarn.forecast(term, week=3).table.select("student", "risk", "reason")

    assert listed(3).equals(listed(9))


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["HW 1", "HW 2", "HW 2 part 2", "HW 3"], [1, 2, 2, 3]),
        (["Test 1", "Test 2", "Test 3 (Final)"], [1, 2, None]),
        (["Week 1", "Week 1-3 review", "Week 7 midterm", "Week 14 exam"], [1, 3, 7, 14]),
        (["Quiz 1", "Quiz 1 revised", "Quiz 1 reassessment"], [1, None, None]),
        (["1. Übung", "2. Übung", "3. Übung", "1. Test"], [1, 2, 3, 3]),
        ([*quizzes(3), *quizzes(5, "Lecture")], [1, 2, 3, 1, 2, 2, 3, 3]),
    ],
)
def test_names_that_must_not_move_a_week_or_come_in_early(names, expected):
    assert list(map(weeks(book(dict.fromkeys(names))).get, names)) == expected


def test_an_a_among_numbers_is_no_top_grade():
    with pytest.raises(forewarn.InputError, match='"A" under "Quiz 1"'):
        book({"Quiz 1": lambda s: "A" if s == 3 else 5})


def test_students_after_a_row_counter_and_series_named_by_their_sheet():
    rows = [["#", "Who", "Age", "Quiz 1", "Quiz 2"], *([s, f"s{s}", 20, s, 1] for s in range(1, 5))]
    reading = read({"g.csv": rows})
    assert (totals(reading), "week" in left_out(reading)) == ({f"s{s}": s + 1 for s in range(1, 5)}, False)
    sheets = workbook(Homework=gradebook(dict.fromkeys("1234")), Labs=gradebook(dict.fromkeys("12")))
    expected = dict(zip(quizzes(4, "Homework"), range(1, 5), strict=True)) | {"Lab 1": 2, "Lab 2": 4}
    assert weeks(read({"g.xlsx": sheets})) == expected


@pytest.mark.parametrize("names", [list(quizzes(4)), TOPICS])
def test_equal_completion_marks_are_no_total(names):
    assert list(weeks(book(dict.fromkeys(names, lambda s: s % 6)))) == names


def test_sections_that_each_count_their_students_from_one_are_not_merged():
    def section(*names):
        return [["ID", "Name", "Quiz 1"], *([row, name, row] for row, name in enumerate(names, start=1))]

    first = section("Ann", "Bo", "Cy")
    reading = read({"g.xlsx": workbook(A=first, B=section("Di", "Ed", "Flo"))})
    assert (reading.term.roster.height, len(reading.term.held)) == (6, 1)
    assert read({"a.csv": first, "roster.csv": first}).term.roster.height == 3


def test_versions_stay_one_series_whichever_stands_first():
    names = [("Devoir 1", "Serie 1"), ("Serie 2", "Devoir 2"), ("Devoir 3", "Serie 3")]
    columns = {
        name: lambda s, name=name: 5 if s % 2 == ("S" in name) else "" for pair in names for name in pair
    }
    assert weeks(book(columns)) == {"Devoir 1": 1, "Devoir 2": 2, "Devoir 3": 3}


def test_stated_results_show_that_lower_is_better_and_a_written_term_keeps_its_marks(tmp_path):
    files = {"g.csv": gradebook(quizzes(1)), "outcomes.csv": "student,passed,score\ns1,1,1\ns2,0,5"}
    assert scores(read(files)) == {"s1": 5, "s2": 1}
    term = read(files, lower_is_better="neither").term
    forewarn.write_term(term, tmp_path)
    assert forewarn.read_term(tmp_path) == term
