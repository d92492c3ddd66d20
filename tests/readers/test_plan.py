"""The plan: what is sure, what is proposed, and that an answer holds for later files."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import forewarn
from forewarn import ForewarnError
from forewarn.readers import changed, with_role
from forewarn.readers.notices import Notice
from forewarn.readers.wording import WORDING
from tests.readers.making import (
    asked,
    codes,
    gradebook,
    mark,
    quizzes,
    read,
    report,
    text,
    totals,
    weeks,
    workbook,
)


def book(headings, /, students=range(1, 21), **settings):
    """A sheet whose marks depend on the heading, so that they stay the same wherever the column stands."""
    cells = {
        heading: cell or (lambda s, heading=heading: mark(s, sum(map(ord, heading))))
        for heading, cell in headings.items()
    }
    return asked({"grades.csv": gradebook(cells, students)}, **settings)


def saved(reading, settings=None):
    return changed(settings or {}, reading.plan)


def exam(student):
    return 30 + 3 * student


@pytest.mark.parametrize(
    "columns",
    [
        quizzes(3),
        quizzes(3) | quizzes(3, "Lab") | {"Total": None},
        quizzes(2, "Week") | {"Final exam": lambda s: ""},
        quizzes(2) | dict.fromkeys(["Midterm", "Bonus", "Lab 1"], lambda s: ""),
    ],
)
def test_a_plain_sheet_asks_nothing(columns):
    assert book(columns, pass_mark=50).questions == ()


def test_one_answer_settles_a_series_and_all_work_counts():
    reading = book(quizzes(8, "HW") | quizzes(4))
    assert (reading.term, codes(reading)) == (None, ["when_series"])
    assert [weeks(reading)[name] for name in quizzes(4)] == [2, 4, 6, 8]
    later = book(quizzes(12, "HW") | quizzes(6), **saved(reading))
    assert later.questions == ()
    assert [weeks(later)[name] for name in quizzes(6)] == [2, 4, 6, 8, 10, 12]


def test_the_main_series_goes_on_at_the_pace_that_it_was_given():
    fortnightly = {"quiz": {"Quiz 1": {"week": 2}, "Quiz 2": {"week": 4}}}
    later = book(quizzes(4), **saved(book(quizzes(2), **fortnightly), fortnightly))
    assert list(weeks(later).values()) == [2, 4, 6, 8]


@pytest.mark.parametrize(
    ("columns", "settings", "week"),
    [
        (quizzes(4) | {"Midterm": None} | {f"Quiz {n}": None for n in range(5, 13)}, {}, 4),
        (quizzes(12) | {"Midterm": None, "Final exam": exam}, {"pass_mark": 50}, 6),
        (quizzes(10) | {"Midterm": None}, {"weeks": 16}, 8),
        (quizzes(5) | {"Midterm": None}, {}, 5),
    ],
)
def test_a_midterm_is_proposed_where_it_stands_or_else_in_the_middle(columns, settings, week):
    reading = book(columns, **settings)
    assert (codes(reading), weeks(reading)["Midterm"]) == (["when_held"], week)


@pytest.mark.parametrize(
    "other",
    [
        {"Project /100": exam},
        {"Exam": exam, "Final exam": lambda s: ""},
        {"Current grade": lambda s: "ABC"[s % 3]},
    ],
)
def test_a_running_term_is_never_asked_for_its_exam(other):
    reading = book(quizzes(3) | other)
    assert set(codes(reading)) <= {"when_held"}
    assert not any(question.blocks_outcomes for question in reading.questions)


def test_a_past_term_is_asked_for_an_exam_that_has_no_usual_name():
    columns = quizzes(3) | {"Arholiad": exam}
    reading = book(columns, pass_mark=50, finished=True)
    assert [(q.notice.code, q.default) for q in reading.questions] == [("which_exam", "Arholiad")]
    assert not reading.term.has_outcomes
    assert book(columns, **saved(reading, {"pass_mark": 50})).outcomes.failed == 6


@pytest.mark.parametrize("word", ["Sample", "Feedback", "Revision", "Total", "Poll", "Bonus"])
def test_a_word_in_a_title_is_a_proposal_at_most(word):
    reading = book(quizzes(2) | {f"Quiz 3: {word}": None, "Quiz 4": None})
    assert (codes(reading), list(weeks(reading).values())) == (["odd_title"], [1, 2, 3, 4])


@pytest.mark.parametrize("other", ["Week{}_Clicks", "Attendance {}", "Week {} logins", "Minutes online {}"])
def test_attendance_and_clicks_are_proposed_out_and_stay_out(other):
    def columns(count):
        return {name.format(week): None for week in range(1, count + 1) for name in ("Week{}_Quiz", other)}

    reading = book(columns(1))
    assert (codes(reading), list(weeks(reading))) == (["not_marks"], ["Week1_Quiz"])
    later = book(columns(4), **saved(reading))
    assert (later.questions, len(weeks(later))) == ((), 4)


@pytest.mark.parametrize("other", ["Week{}_Xyz", "Xyz {}"])
def test_an_unheard_of_series_is_never_taken_silently(other):
    reading = book({name.format(week): None for week in (1, 2, 3) for name in ("Week{}_Quiz", other)})
    assert codes(reading) == ["when_series"]


def test_quizzes_left_out_by_name_say_nothing_about_the_next():
    assert list(weeks(book(quizzes(4), exclude=["Quiz 1", "Quiz 2"]))) == ["Quiz 3", "Quiz 4"]


def test_a_series_that_was_left_out_stays_out():
    (question,) = book(quizzes(4) | quizzes(2, "HW")).questions
    later = book(quizzes(5) | quizzes(9, "HW"), **question.apply({}, "leave out"))
    assert (later.questions, list(weeks(later))) == ((), list(quizzes(5)))


@pytest.mark.parametrize("word", ["wrong", "rank", "time (min)", "adjusted", "(curved)"])
def test_a_column_beside_each_quiz_is_no_further_quiz(word):
    def columns(count):
        return {name: None for n in range(1, count + 1) for name in (f"Quiz {n}", f"Quiz {n} {word}")}

    reading = book(columns(2))
    assert (len(reading.questions), list(weeks(reading))) == (1, list(quizzes(2)))
    assert list(weeks(book(columns(3), **saved(reading)))) == list(quizzes(3))


@pytest.mark.parametrize(("new", "week"), [("Matrices", 4), ("Midterm exam", 3)])
def test_unnumbered_work_follows_on_and_keeps_its_week_when_renamed(new, week):
    topics = dict.fromkeys(["Limits", "Series", "Vectors"])
    assert weeks(book(topics | {new: None}, **saved(book(topics | {"Midterm": None}))))[new] == week


def test_new_work_enters_a_saved_week_only_when_asked():
    kept = saved(book(quizzes(4) | quizzes(2, "HW")))
    assert codes(book(quizzes(4) | quizzes(3, "HW"), **kept)) == ["when_held"]
    assert weeks(book(quizzes(5) | quizzes(3, "HW"), **kept))["HW 3"] == 5


def test_the_teachers_later_settings_outrank_the_saved_plan():
    kept = saved(book(quizzes(3))) | {"quiz": {"Quiz *": {"weeks": [2, 4, 6], "max_score": 20}}}
    reading = book(quizzes(3), **kept)
    assert (list(weeks(reading).values()), set(reading.table["max_score"])) == ([2, 4, 6], {20})


def test_last_years_plan_is_not_trusted():
    old = saved(book(quizzes(10) | quizzes(4, "HW")))
    reading = book(quizzes(3) | quizzes(3, "HW"), **old)
    afresh = book(quizzes(3) | quizzes(3, "HW"), **saved(reading, old))
    assert (codes(reading), afresh.term) == (["new_term"], book(quizzes(3) | quizzes(3, "HW")).term)
    dated = saved(asked({"Limits.csv": report(0), "Series.csv": report(7)}))
    assert weeks(read({"Series.csv": report(364), "Limits.csv": report(371)}, **dated))["Series"] == 1


@pytest.mark.parametrize(
    ("names", "settings", "expected"),
    [
        (["Quiz 1", "HW 1", "Quiz 2", "HW 2"], {"order": "columns"}, [1, 2, 3, 4]),
        (["Week 50", "Week 51", "Week 2"], {}, [50, 51, 54]),
        ([*quizzes(3, "Lista"), "Recurso"], {}, [1, 2, 3, 3]),
        (list(quizzes(4, "Kısa Sınav")), {}, [1, 2, 3, 4]),
    ],
)
def test_weeks_of_other_habits(names, settings, expected):
    assert list(map(weeks(book(dict.fromkeys(names), **settings)).get, names)) == expected


@pytest.mark.parametrize("label", ["Full marks", "Marks available", "Total marks", "Barème"])
def test_rows_of_maxima_and_weeks_are_used_and_captions_are_not(label):
    heading, *rows = gradebook(quizzes(2))
    sheet = [heading, [label, 20, 20], ["Week", 2, 5], *rows[:10], ["Group B"], *rows[10:], ["Held online"]]
    reading = asked({"g.csv": sheet})
    assert (reading.term.roster.height, set(reading.table["max_score"])) == (20, {20})
    assert list(weeks(reading).values()) == [2, 5]


def test_maxima_that_nothing_states_survive_a_slip_and_two_scales():
    (question,) = book({"Quiz 1": lambda s: 77 if s == 3 else mark(s, 1)}).questions
    assert question.wording.startswith('Row 4 has 77 in "Quiz 1"')
    percent = gradebook({"Quiz 1": lambda s: 5 * (s - 20)}, range(21, 41))
    table = asked({"a.csv": gradebook({"Quiz 1": lambda s: s / 2}), "b.csv": percent}).table
    assert dict(table.group_by("max_score").len().rows()) == {10: 20, 100: 20}


def test_sheets_for_two_years_are_not_one_class():
    files = {
        "g.xlsx": workbook(**{"2025": gradebook(quizzes(4), range(30, 60)), "2026": gradebook(quizzes(4))})
    }
    (question,) = asked(files).questions
    sizes = [asked(files, **question.apply({}, answer)).term.roster.height for answer in question.candidates]
    assert (question.default, sizes) == (None, [30, 20, 50])


def test_ticks_are_marks_and_blocks_side_by_side_are_refused():
    assert totals(book({"Sheet 1": lambda s: "✓✗"[s % 2]}, range(2))) == {"s0": 1, "s1": 0}
    heading, *rows = gradebook(quizzes(1))
    with pytest.raises(ForewarnError, match="one below the other"):
        asked({"g.csv": [heading * 2, *(a + b for a, b in zip(rows[:10], rows[10:], strict=True))]})


def test_class_meetings_are_no_resits():
    assert list(weeks(book(quizzes(3, "Session"))).values()) == [1, 2, 3]


@pytest.mark.parametrize("name", ["Points{}", "Q{}", "Score {}"])
def test_right_or_wrong_columns_are_proposed_as_one_quiz(name):
    reading = book({name.format(n): lambda s, n=n: mark(s, n) % 2 for n in range(1, 6)})
    assert (codes(reading), len(weeks(reading))) == (["questions_or_quizzes"], 1)


@pytest.mark.parametrize(
    ("name", "proposed"),
    [
        *[(name, "questions") for name in ("Limits quiz", "quiz_on_series", "MA101 Vectors test 2026-10-05")],
        *[
            (name, "quizzes")
            for name in ("Quiz marks", "Calculus quizzes", "MA101 quiz", "Weekly quiz", "quiz")
        ],
    ],
)
def test_a_file_named_for_one_topics_quiz_is_proposed_as_its_questions(name, proposed):
    columns = {f"Q{n}": lambda s, n=n: mark(s, n) for n in (1, 2, 3)}
    reading = asked({f"{name}.csv": gradebook(columns)})
    assert codes(reading)[0] == "questions_or_quizzes"
    assert len(weeks(reading)) == (1 if proposed == "questions" else 3)


def test_an_open_quiz_is_asked_about_until_it_fills():
    def sheet(done, **settings):
        return book(quizzes(3) | {"Quiz 4": lambda s: 5 if s <= done else ""}, **settings)

    (question,) = sheet(6).questions
    assert question.wording.startswith('Only 6 of 20 students have a mark above 0 in "Quiz 4"')
    kept = saved(sheet(6))
    assert sheet(6, **kept).term.resolve_week() == 3
    assert codes(sheet(9, **kept)) == ["still_open"]
    assert sheet(19, **kept).term.resolve_week() == 4
    assert sheet(6, **question.apply({}, "no")).term.resolve_week() == 4


def test_versions_under_other_names_are_asked_about_once():
    def sheet(count, **settings):
        names = {
            f"{name} {n}": odd for n in range(1, count + 1) for odd, name in enumerate(["Devoir", "Serie"])
        }
        return book(
            {name: lambda s, odd=odd: 5 if s % 2 == odd else "" for name, odd in names.items()}, **settings
        )

    (question,) = sheet(2).questions
    later = sheet(4, **saved(sheet(2)))
    assert (question.notice.code, later.questions, len(weeks(later))) == ("are_versions", (), 4)
    assert len(weeks(sheet(4, **question.apply({}, "no")))) == 8


def test_a_renamed_column_keeps_its_week():
    kept = saved(book(quizzes(6) | quizzes(2, "Lab")))
    later = book(quizzes(6) | {"Lab 1: Titration": None, "Lab 2": None}, **kept)
    assert (later.questions, weeks(later)["Lab 1: Titration"], len(later.term.quizzes)) == ((), 3, 8)


def test_saving_keeps_what_a_pattern_said():
    stated = {"quiz": {"Quiz *": {"max_score": 20, "topic": "Sets"}, "Lab *": {"weeks": [2, 5, 8]}}}
    first = book(quizzes(5) | quizzes(2, "Lab"), **stated)
    later = book(quizzes(8) | quizzes(3, "Lab"), **saved(first, stated))
    assert later.term == book(quizzes(8) | quizzes(3, "Lab"), **stated).term
    assert later.notices == book(quizzes(8) | quizzes(3, "Lab"), **stated).notices


NAMES = [
    "Quiz {}",
    "Lab {}",
    "HW{}",
    "Week {} check",
    "Bonus {}",
    "Practice {}",
    "Midterm {}",
    "Xyz {}",
    "Exam {}",
]
LONE = ["Midterm", "Project", "Attendance", "Total", "Essay", "Limits", "Mock exam"]


@st.composite
def growing_sheets(draw):
    """The headings of one sheet early in the term, and of the same sheet later."""
    early, late = {}, {}
    for name in draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=3, unique=True)):
        had, more = draw(st.integers(0, 5)), draw(st.integers(0, 5))
        early |= dict.fromkeys(name.format(n) for n in range(1, had + 1))
        late |= dict.fromkeys(name.format(n) for n in range(1, had + more + 1))
    for name in draw(st.lists(st.sampled_from(LONE), max_size=3, unique=True)):
        early |= {name: None} if draw(st.booleans()) else {}
        late[name] = None
    return early or {"Quiz 1": None}, (early or {"Quiz 1": None}) | late


@settings(max_examples=60)
@given(growing_sheets())
def test_accepting_gives_what_was_proposed_and_later_files_leave_it_alone(sheets):
    early, late = sheets
    first = book(early)
    again = book(early, **saved(first))
    assert ([q for q in again.questions if q.default], again.plan) == ([], {})
    assert again.term == first.proposed
    later = book(late, **saved(first))
    asked_about = {name for q in later.questions for name in q.notice.values.get("names", ())}
    assert asked_about.isdisjoint(early)
    assert weeks(first).items() <= weeks(later).items()
    until, latest = (max(weeks(each).values(), default=0) for each in (first, later))
    new = {name: week for name, week in weeks(later).items() if name not in early and "Week" not in name}
    # Only a series that goes on by its own numbers may fill a week that is over.
    over = {name for name, week in new.items() if week <= until < latest}
    assert all(name.endswith(str(new[name])) for name in over)
    assert len({name[:2] for name in over}) <= 1


def column(reading, heading):
    return next(each for file in reading.files for each in file.columns if each.heading == heading)


def test_every_column_shows_its_role_and_first_cells():
    rows = [
        [
            "ID",
            "Name",
            "Tutor",
            "Quiz 1 /10",
            "Quiz 2 Q1",
            "Quiz 2 Q2",
            "Midterm",
            "Total",
            "Final exam",
            "Remark",
        ]
    ]
    rows += [[f"0{s}", f"N {s}", "AB"[s % 2], s, 1, s % 2, s, 2 * s, "", "fine"] for s in range(1, 9)]
    reading = asked({"g.csv": rows})
    roles = ["id", "name", "section", "quiz", "question", "question", "midterm", "total", "exam", "ignored"]
    assert [each.role for each in reading.files[0].columns] == roles
    assert [each.heading for each in reading.files[0].columns if not each.sure] == ["Midterm"]
    quiz = column(reading, "Quiz 1 /10")
    assert (quiz.cells, quiz.week, quiz.maximum) == (("1", "2", "3", "4", "5"), 1, 10)
    assert reading.files[0].rows_of("03") == [4]


@pytest.mark.parametrize("heading", ["Code", "Quiz 2", "Total", "Final exam", "Group", "Bonus"])
@pytest.mark.parametrize("role", ["id", "section", "quiz", "midterm", "practice", "exam", "ignored"])
def test_any_column_can_be_given_any_role_and_take_it_back(heading, role):
    columns = dict.fromkeys(["Code", "Group", "Quiz 1", "Quiz 2", "Bonus", "Total", "Final exam"])
    columns = {name: lambda s, n=n: s + 20 * (n % 2) for n, name in enumerate(columns)}
    first = book(columns, pass_mark=5, fail_rate_checked=True)
    kept = saved(first, {"pass_mark": 5, "fail_rate_checked": True})
    before = book(columns, **kept)
    edited = with_role(kept, before, column(before, heading), role)
    after = book(columns, **edited)
    assert column(after, heading).role == role
    was = column(before, heading).role
    back = book(columns, **with_role(edited, after, column(after, heading), was))
    assert column(back, heading).role == was or {was, column(back, heading).role} == {"total", "ignored"}
    assert totals(read({"grades.csv": gradebook(columns)}, **changed(kept, back.plan))) == totals(before)


def test_week_and_maximum_are_edited_in_place():
    reading = book(quizzes(2))
    edited = book(quizzes(2), **with_role({}, reading, column(reading, "Quiz 2"), "quiz", week=5, maximum=12))
    assert (column(edited, "Quiz 2").week, column(edited, "Quiz 2").maximum) == (5, 12)


@pytest.mark.parametrize("erased", [None, 1, 5])
def test_sheets_that_each_count_their_rows_are_sections(erased):
    def sheet(size, shift):
        numbers = [n for n in range(1, size + 2) if n != (erased or size + 1)]
        rows = [[n, mark(n, shift), mark(n, shift + 1)] for n in numbers]
        return [[None, "Quiz 1", "Quiz 2"], ["Weight:", 5, 5], ["Total", 20, 20], ["No."], *rows]

    reading = asked({"g.xlsx": workbook(Early=sheet(12, 0), Late=sheet(8, 4))})
    assert reading.term.roster["section"].value_counts().sort("section").rows() == [
        ("Early", 12),
        ("Late", 8),
    ]
    assert (len(reading.term.held), set(reading.table["max_score"])) == (2, {20})
    assert codes(asked({"g.xlsx": workbook(A=sheet(12, 0), B=sheet(12, 4))})) == ["row_numbers"]


def test_a_games_report_gives_the_right_answers_of_one_quiz():
    scores = [["Rank", "Player", "Total Score (points)", "Correct Answers", "Incorrect Answers"]]
    scores += [[n, f"Pupil.{n}", 9000 - n, 9 - n, n] for n in range(1, 6)]
    files = {"Week 1.xlsx": workbook(Overview=[["Mood today?", 1], ["Good", 2]], Final_Scores=scores)}
    assert (codes(asked(files)), weeks(read(files))) == (["which_id"], {"Week 1": 1})
    assert totals(read(files)) == {f"Pupil.{n}": 9 - n for n in range(1, 6)}


def test_codes_beside_names_are_proposed_as_ids():
    rows = [
        ["Kennung", "Name", "Quiz 1"],
        *([f"ab{n}", ["Kim Lee", "Kim Ito"][n % 2], n] for n in range(1, 5)),
    ]
    assert (codes(asked({"g.csv": rows})), totals(read({"g.csv": rows}))) == (
        ["which_id"],
        {f"ab{n}": n for n in range(1, 5)},
    )


def test_a_name_in_place_of_the_last_id_is_a_student():
    found = totals(asked({"g.csv": [*gradebook(quizzes(1)), ["Ben Abara", 7], ["Keskiarvo", 5]]}))
    assert (len(found), found["Ben Abara"]) == (21, 7)


def test_a_finished_term_needs_no_ids_and_a_running_one_does():
    rows = [row[1:] for row in gradebook(quizzes(3) | {"Final exam": exam})]
    assert asked({"g.csv": rows}, pass_mark=50).outcomes.failed == 6
    with pytest.raises(ForewarnError, match="Add a column of ids"):
        asked({"g.csv": [row[:-1] for row in rows]})


def test_a_table_with_nothing_to_score_stops_nothing_unless_it_looks_like_a_quiz():
    log = [["Time", "Event"], ["2/01/27, 10:32", "Viewed"]]
    helper = [["Student", "Week", "Pts"], *([f"s{n % 2}", n, 1] for n in range(6))]
    reading = asked({"g.xlsx": workbook(Marks=gradebook(quizzes(2)), Notes=helper), "log.csv": log})
    assert (len(reading.term.held), sum("was not read" in note for note in reading.term.notes)) == (2, 2)
    nameless = {"g.csv": gradebook(quizzes(2)), "h.csv": [["Lab 1", "Lab 2"], [1, 2], [1, 3]]}
    assert (codes(asked(nameless)), read(nameless).questions) == (["unreadable"], ())


@pytest.mark.parametrize("headings", [["Total"], ["Quiz 1"], ["Final exam"], ["Bonus", "Attendance"]])
def test_no_quizzes_is_never_a_success(cli, tmp_path, headings):
    cell = (lambda s: "") if headings == ["Quiz 1"] else None
    (tmp_path / "g.csv").write_text(text(gradebook(dict.fromkeys(headings, cell))))
    if headings == ["Total"]:
        (tmp_path / "g.csv").write_text(text(gradebook(dict.fromkeys(["Course total", "Average"]))))
    cli("check", tmp_path, ok=False)
    assert "no quiz results" in cli("check", tmp_path, "--save", ok=False).stderr


def test_notices_are_data_and_say_when_they_name_a_student():
    reading = asked({"g.csv": gradebook(quizzes(1)), "placement.csv": "student,Algebra\ns1,3\nzz,4"})
    named = [notice for notice in reading.notices if notice.names_student]
    assert named == [Notice("unknown_ids", {"students": ("zz",), "file": "placement.csv"})]
    assert all(notice.code in WORDING for notice in reading.notices)


def test_what_an_answer_brings_up_is_shown_before_it_is_saved(tmp_path):
    (tmp_path / "g.csv").write_text(text(gradebook(quizzes(3) | {"Bonus": None})))
    assert codes(forewarn.check(tmp_path, save=True, answers={1: "yes"})) == ["when_held"]
    assert list(weeks(forewarn.check(tmp_path, save=True))) == ["Quiz 1", "Quiz 2", "Bonus", "Quiz 3"]


@pytest.mark.parametrize(
    "toml",
    [
        'quiz."Quiz 1".topic = "Sets"\nExclude = "Survey"',
        'quiz = { "Quiz 1" = { topic = "Sets" } }\nexclude = ["Survey"]',
        'exclude = ["Survey"]\n[quiz."quiz 1"]\ntopic = "Sets"\n[same_student]\n[quiz."Quiz 9"]\nweek = 9',
    ],
)
def test_the_plan_is_saved_into_settings_of_any_layout(tmp_path, toml):
    (tmp_path / "g.csv").write_text(
        text(gradebook(quizzes(2) | dict.fromkeys(["Survey", "Bonus", "Midterm"])))
    )
    (tmp_path / "term.toml").write_text(f"# Autumn\n{toml}", "utf-16")
    shown = forewarn.check(tmp_path).proposed
    forewarn.check(tmp_path, save=True)
    assert forewarn.read_term(tmp_path) == shown
    assert (tmp_path / "term.toml").read_text().startswith("# Autumn")
    assert (shown.quizzes[0].topic, [q.name for q in shown.held]) == ("Sets", ["Quiz 1", "Midterm", "Quiz 2"])
