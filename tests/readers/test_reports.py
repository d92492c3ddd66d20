"""Quiz reports: attempts, dates, repeats, and who is who across files."""

import csv
import io
from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn import InputError
from forewarn.readers import OpenQuestionError, term_files, without_student
from forewarn.readers.cells.times import read_times
from forewarn.readers.tables.column import Column
from tests.readers.making import (
    asked,
    attempt,
    gradebook,
    left_out,
    moodle,
    quizzes,
    read,
    report,
    sample,
    text,
    totals,
    weeks,
    who,
)


@given(
    st.lists(
        st.tuples(st.integers(1, 4), st.integers(0, 20_000), st.integers(1, 2)),
        min_size=1,
        max_size=12,
        unique_by=lambda tried: tried[:2],
    ),
    st.sampled_from(["first", "best", "last"]),
)
def test_the_attempt_that_counts_does_not_depend_on_row_order(tries, rule):
    rows = [attempt(student, 0, [points, 0, 1], minutes) for student, minutes, points in tries]
    rank = {"first": lambda t: t[1], "last": lambda t: -t[1], "best": lambda t: -t[2]}[rule]
    expected = {f"{s:05}": min((t for t in tries if t[0] == s), key=rank)[2] + 1 for s, *_ in tries}
    reading = read({"Quiz 1.csv": moodle(rows)}, attempt=rule)
    assert (totals(reading), reading.term.quizzes[0].attempt) == (expected, rule)


@pytest.mark.parametrize(
    "cell",
    [
        "8 April 2025  9:50 PM",
        "8. April 2025  21:50",
        "8 de abril de 2025  21:50",
        "mardi 8 avril 2025, 21:50",
        "8 апреля 2025  21:50",
        "8 Απριλίου 2025  9:50 μμ",
        "8 Nisan 2025  21:50",
        "8. huhtikuuta 2025  21.50",
        "2025年 04月 8日 21:50",
        "2025년 4월 8일 오후 9:50",
        "April 8 2025  9:50 pm",
        "2025/04/08 9:50:00 PM GMT+9",
        "2025-04-08T21:50:00-05:00",
        "08.04.25 21:50",
        "45755.909722",
    ],
)
def test_dates_in_any_spelling(cell):
    expected = (date(2025, 4, 8) - date(1970, 1, 1)).days + (21 + 50 / 60) / 24
    assert read_times(Column.of([cell])).ravel() == pytest.approx([expected] * 2, abs=1e-4)


def test_day_and_month_are_told_apart_by_the_other_files():
    def form(day):
        return [
            ["Timestamp", "Email", "Score"],
            *([f"{day} 10:0{s}:00", f"{s}@x.org", f"{s} / 9"] for s in range(9)),
        ]

    for days in (["3/9/2025", "10/9/2025", "1/10/2025"], ["9/3/2025", "9/10/2025", "10/1/2025"]):
        reading = read(dict(zip(["c.csv", "b.csv", "a.csv"], map(form, days), strict=True)))
        assert weeks(reading) == {"c": 1, "b": 2, "a": 5}


def test_dates_outrank_names_and_the_settings_outrank_dates():
    files = {"Quiz 1.csv": report(14), "Quiz 2.csv": report(0), "Limits.csv": report(7)}
    assert weeks(read(files)) == {"Quiz 2": 1, "Limits": 2, "Quiz 1": 3}
    assert weeks(read(files, start="2025-08-25")) == {"Quiz 2": 2, "Limits": 3, "Quiz 1": 4}
    assert weeks(read(files, quiz={"Limits.csv": {"week": 9}}))["Limits"] == 9


def test_numbers_that_agree_with_the_dates_are_the_weeks_as_in_a_gradebook():
    files = {
        "Quiz 1.csv": report(0),
        "Quiz 2.csv": report(21),
        "Midterm.csv": report(28),
        "Bonus.csv": report(9),
    }
    assert weeks(read(files)) == {"Quiz 1": 1, "Quiz 2": 2, "Midterm": 3}


def test_a_file_per_section_is_one_quiz():
    whole = read({"Quiz 1.csv": report(0)})
    for names in (["Quiz 1 A.csv", "Quiz 1 B.csv"], ["section1.csv", "section2.csv"], ["x.csv", "y.csv"]):
        parts = read(dict(zip(names, [report(0, range(1, 11)), report(0, range(11, 21))], strict=True)))
        assert (len(parts.term.quizzes), totals(parts)) == (1, totals(whole))


def test_a_later_download_wins_and_different_quizzes_may_share_a_name():
    late = moodle([attempt(1, 0, [2, 2, 2]), *report(0, range(2, 23))[1:]])
    assert read({"a.csv": late, "b.csv": report(0)}).term == read({"a.csv": late}).term
    assert len(read({"Untitled.csv": report(0), "Untitled (1).csv": report(7)}).term.held) == 2


@pytest.mark.parametrize("heading", ["Quiz: Quiz 1 (Real)", "Week 1 check"])
def test_a_quiz_in_a_report_and_a_gradebook_counts_once(heading):
    alone = read({"MATH-Quiz 1-grades.csv": report(0, range(1, 20))})
    marks = totals(alone)
    book = [
        ["ID number", heading, heading.replace("1", "2")],
        *([s, m, 3] for s, m in marks.items()),
        [20, "EX", 3],
    ]
    reading = read({"MATH-Quiz 1-grades.csv": report(0, range(1, 20)), "book.csv": book})
    assert (list(weeks(reading).values()), totals(reading, 1)) == ([1, 2], marks)
    assert who(reading, "excused", 0) == {"20"}
    assert [quiz.attempt for quiz in reading.term.quizzes] == ["first", "best"]


def test_last_years_attempts_are_left_out_even_if_they_are_the_majority():
    def old(day):
        return report(day - 364, range(100, 160))[1:]

    files = {
        "Quiz 1.csv": report(0) + old(0),
        "Quiz 2.csv": report(7) + old(7),
        "Quiz 9.csv": moodle(old(56)),
    }
    files["Quiz 1.csv"].append(attempt(1, -364, [2, 2, 2]))
    reading = read(files)
    assert reading.term == read({"Quiz 1.csv": report(0), "Quiz 2.csv": report(7)}).term
    (question,) = asked(files).questions
    assert (question.notice.code, question.notice.values["number"]) == ("old_attempts", 181)
    assert read(files, **question.apply({}, "no")).term.roster.height == 80


def test_a_long_break_does_not_end_a_term():
    assert len(read({"Quiz 1.csv": report(0), "Quiz 2.csv": report(130)}).term.held) == 2


def test_an_unfinished_attempt_enrols_and_scores_nothing():
    reading = read({"Week 1.csv": sample("moodle-grades-v39").read_bytes()})
    assert who(reading, "absent") == {"0041008"}
    assert any("invisible" in note for note in reading.term.notes)
    assert reading.term.roster.row(0, named=True).items() >= {"name": "Ari Alder", "listed": False}.items()


def test_the_exam_as_a_report_supplies_outcomes_only():
    reading = read(
        {"Quiz 1.csv": report(0), "C101-Final exam-grades.csv": report(90, range(2, 21))}, pass_mark=2
    )
    assert (list(weeks(reading)), reading.outcomes.stayed_away) == (["Quiz 1"], 1)


def test_moodle_in_a_language_with_no_known_words():
    rows = report(0)
    rows[0] = ["Sukunimi", "Etunimi", "Tunnistenumero", "Sähköposti", "Tila", "Aloitettiin", "Valmis", "Aika"]
    rows[0] += ["Arvosana/6,00", "K. 1 /2,00", "K. 2 /2,00", "K. 3 /2,00"]
    rows.append(["Keskiarvo", *[""] * 7, "3,00", "1,00", "1,00", "1,00"])
    assert read({"Quiz 1.csv": rows}).term == read({"Quiz 1.csv": report(0)}).term


def test_moodle_responses_with_all_tries():
    lead = moodle([])[0][:9]
    row = attempt(1, 0, [2, 2, 1])[:9]
    rows = [[*lead, "Response 1"], [*row[:4], "", *row[5:8], "", "x"], [*row[:2], "", "", *row[4:], "2x"]]
    assert totals(read({"Quiz 1.csv": rows})) == {"00001": 5}


def test_shuffled_questions_are_known_by_their_text():
    rows = [["Username", "Attempt #", "Attempt End", "Q #", "Q Text", "Answer Match", "Score", "Out Of"]]
    for student, order in (("a", "xy"), ("b", "yx"), ("c", "zx")):
        rows += [
            [student, 1, "4/8/2025 9:58 AM", n, q, "Checked", int(q == "x"), 1]
            for n, q in enumerate(order, 1)
        ]
    table = read({"Quiz 1.csv": rows}).table
    assert table.filter(pl.col("score") == 1)["item"].to_list() == ["1"] * 3
    assert (table.height, table["item"].n_unique()) == (6, 3)


@pytest.mark.parametrize(
    ("content", "download"),
    [
        ("Timestamp,Email,How hard was week 1?\n2025/04/08 9:50:00,a@x.org,4", "Google Forms quiz"),
        (
            'Timestamp,Total score,Name,Name [Score]\n2025/04/08 9:50:00,0.00 / 0,A,"-- / 0"',
            "Google Forms quiz",
        ),
        (
            "ID,Start time,Completion time,Email,Name,Rate 1\n1,4/8/25 9:50,4/8/25 9:55,a@x.org,A,4",
            "Microsoft",
        ),
        (
            "name,id,submitted,12: Happy?,0.0,n correct,n incorrect,score\nA,1,2025-04-08,y,0.0,0,0,0",
            "Analysis",
        ),
        ("Question Id,Question Title,Answered Student Count\n1,Limits,20", "Student Analysis"),
        (
            "Q#,Question name,Attempts,Facility index\n1,Limits,20,50%\n2,Sums,20,60%",
            "Moodle's Grades report",
        ),
        ("Student ID,Name,Comment\n1,A,fine", "gradebook"),
    ],
)
def test_a_file_with_nothing_to_score_is_refused_with_the_right_download(content, download):
    with pytest.raises(InputError, match=f"The right download is .*{download}"):
        read({"week 1.csv": content})


def test_ids_that_were_mangled_are_one_student():
    reading = read(
        {
            "roster.csv": "Student ID,E-mail\n41,Ann@X.org\n42,bo@x.org",
            "Quiz 1.csv": "ID,Score\n0041,1\n42.0,2",
            "Quiz 2.csv": "OrgDefinedId,Score\n#0041,3\n#42,1",
            "Quiz 3.csv": "Email,Score\nann@x.org,5\nBO@X.ORG,6\ncy@x.org,7",
            "outcomes.csv": "student,passed\nANN@x.org,1\n99,0",
        }
    )
    assert totals(reading) == {"0041": 9, "42": 9, "cy@x.org": 7}
    assert reading.term.roster["student"].to_list() == ["0041", "42", "cy@x.org"]
    assert {file.file: file.unmatched for file in reading.files if file.unmatched} == {
        "quizzes/Quiz 3.csv": ("cy@x.org",),
        "outcomes.csv": ("99",),
    }
    assert "Ann@X.org" in reading.aliases["0041"]


def test_nobody_is_merged_on_a_guess():
    roster = "student,name,email\n7,Kim Lee,none@x.org\n007,Kim Lee,none@x.org\nann,Ann Ash,\n8,Bo Bay,"
    by_name = [["Name", "Quiz 1"], ["Kim Lee", 1], ["Bay, Bo", 2]]
    by_id = [["ID", "Quiz 2"], ["7", 3], ["007", 4], ["ann@x.org", 5]]
    reading = read({"roster.csv": roster, "a.csv": by_name, "b.csv": by_id})
    assert totals(reading) == {"Kim Lee": 1, "8": 2, "7": 3, "007": 4, "ann@x.org": 5}
    assert b"Bay" not in without_student("a.csv", text(by_name).encode(), ["8", *reading.aliases["8"]])
    assert b"\n7," in without_student("b.csv", text(by_id).encode(), ["007"])
    told = read(
        {"roster.csv": roster, "b.csv": by_id}, same_student={"ann@x.org": "ann"}, not_students=["007"]
    )
    assert totals(told) == {"7": 3, "ann": 5}


def test_emails_and_numbers_with_nothing_to_join_them_stop_the_reading():
    with pytest.raises(OpenQuestionError, match="add a class list with both kinds of id"):
        read({"Quiz 1.csv": "ID,Score\n41,1", "Quiz 2.csv": "Email,Score\na@x.org,2"}).require()


def test_a_mistyped_id_gives_way_to_the_collected_email():
    rows = [["Timestamp", "Username", "Total score", "Your student number"]]
    rows += [
        ["2025/04/08 9:50:00", "a@x.org", "1 / 5", "42"],
        ["2025/04/08 9:51:00", "b@x.org", "2 / 5", "42"],
    ]
    reading = read({"roster.csv": "student,email\n41,a@x.org\n42,b@x.org", "Quiz 1.csv": rows})
    assert totals(reading) == {"41": 1, "42": 2}


def test_downloads_stand_beside_tables_of_answers():
    tests = read({"responses.csv": "student,week,item,score\ns1,1,a,1\ns2,1,a,0"}).term
    more = "student,week,item,score\ns1,2,a,1"
    reading = read(term_files(tests) | {"more.csv": more, "book.csv": gradebook({"Quiz 3": None})})
    assert weeks(reading) == {"Week 1": 1, "Week 2": 2, "Quiz 3": 3}
    with pytest.raises(InputError, match="conflicting answers"):
        read({"a.csv": more, "b.csv": more[:-1] + "0"})


def test_erasing_the_last_student_leaves_nothing():
    assert without_student("a.csv", text(gradebook(quizzes(1), [1])).encode(), ["S1"]) == b""


def test_every_row_left_out_has_its_reason():
    said = left_out(read({"Week 1.csv": sample("moodle-grades-v39").read_bytes()}))
    for line in (
        "row 13: an average",
        "row 10: not the first attempt",
        "rows 8, 9 and 12: no finished attempt",
    ):
        assert line in said


def test_revision_before_the_exam_starts_no_new_term():
    revised = report(0) + report(100, range(1, 24))[1:]
    first = totals(read({"Quiz 1.csv": report(0)}))
    assert (
        first.items()
        <= totals(read({"Quiz 1.csv": revised, "Quiz 2.csv": report(7, range(1, 24))}), 1).items()
    )


def test_the_roster_says_which_years_attempts_are_meant():
    both = report(0) + report(364, range(100, 160))[1:]
    roster = [["student"], *([student] for student in range(1, 21))]
    assert totals(read({"Quiz 1.csv": both, "roster.csv": roster})) == totals(read({"Quiz 1.csv": report(0)}))


def test_a_few_numbered_tests_do_not_set_the_weeks_of_dated_quizzes():
    files = {
        f"{name}.csv": report(7 * week)
        for week, name in enumerate(["Sets", "Test 1", "Maps", "Sums", "Test 2"])
    }
    assert list(weeks(read(files)).values()) == [1, 2, 3, 4, 5]


def test_canvas_joins_by_its_own_id_where_a_report_has_no_other():
    rows = list(csv.reader(io.StringIO(sample("canvas-classic").read_text())))
    bare = text([row[:2] + row[3:] for row in rows]).encode()
    reading = read(
        {"Survival 7.csv": bare, "book.csv": sample("canvas-gradebook").read_bytes()}, include="Surv*"
    )
    assert (reading.term.roster.height, totals(reading, 7)["0041002"]) == (8, 3)
    assert b"Birch" not in without_student("a.csv", bare, ["0041002", *reading.aliases["0041002"]])


def test_ids_that_a_spreadsheet_rounded_are_never_used():
    rows = moodle([[*row[:2], "2.02E+11", *row[3:]] for row in report(0)[1:]])
    assert read({"Quiz 1.csv": rows}).term.roster.height == 20
    with pytest.raises(InputError, match="row 2: a spreadsheet has rounded"):
        read({"Quiz 1.csv": [row[:3] + row[4:] for row in rows]})


def test_a_form_without_sign_in_goes_by_what_was_typed():
    lead = ["ID", "Start time", "Completion time", "Email", "Name", "Total points"]
    for question, answers, students in (
        ("Name", ["Ann", "Bo"], "Ann Bo"),
        ("Your ID?", ["00 41", "42"], "0041 42"),
    ):
        rows = [
            [
                *lead,
                f"{question}2" if question == "Name" else question,
                f"Points - {question}",
                "Q",
                "Points - Q",
            ]
        ]
        rows += [
            [n, "4/8/25 9:50", "4/8/25 9:55", "anonymous", "", 1, a, "", "x", 1]
            for n, a in enumerate(answers)
        ]
        assert totals(read({"Quiz 1.csv": rows})) == dict.fromkeys(students.split(), 1)


def test_a_shared_email_erases_only_the_one_student():
    rows = b"Student ID,Email,Quiz 1\n41,none@x.org,1\n42,none@x.org,2"
    assert totals(read({"a.csv": without_student("a.csv", rows, ["41", "none@x.org"])})) == {"42": 2}
