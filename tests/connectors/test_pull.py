"""`forewarn pull` against both stand-ins."""

import re
import time
from datetime import date
from types import SimpleNamespace

import polars as pl
import pytest

import forewarn
from forewarn.connectors import pulling
from forewarn.readers.cells.times import day_number
from forewarn.readers.config import Config
from forewarn.readers.findings import Log
from forewarn.readers.platforms.pulled import COLUMNS, read_pulled
from forewarn.readers.tables.loading import load_tables
from tests.connectors.canvas_stand_in import canvas
from tests.connectors.loopback import Response, serving
from tests.connectors.moodle_stand_in import error, moodle
from tests.connectors.school import DAY, TOKEN, WEEK, Attempt, School

only_moodle = pytest.mark.parametrize("site", ["moodle"], indirect=True)
QUESTIONS = ("mod_quiz_get_attempt_review", "history")


@pytest.fixture(params=["moodle", "canvas"])
def site(request, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("FOREWARN_TOKEN", TOKEN)
    school, folder = School.of(), tmp_path / "term"
    with {"moodle": moodle, "canvas": canvas}[request.param](school) as server:

        def pull(*more, ok=True, course=7):
            output = cli("pull", request.param, server.url, course, "-o", folder, *more, ok=ok).output
            assert TOKEN not in output
            return " ".join(output.split())

        file = folder / "quizzes/pulled.csv"
        yield SimpleNamespace(
            name=request.param, school=school, folder=folder, server=server, pull=pull, file=file
        )


def marks(site, quiz, student):
    answers = (
        forewarn.read_term(site.folder)
        .answers.filter(quiz=quiz)
        .filter(pl.col("student") == f"00{4100 + student}")
    )
    return [
        score if status == "answered" else status
        for score, status in answers.select("score", "status").rows()
    ]


def test_a_pull_reads_as_the_course_with_no_question(site):
    school = site.school
    school.people[3].active, school.people[4].number, school.people[5].last = False, "", "=SUM(A1)"
    school.items[0].attempts[0].scores = [2, None, 0, 1.5]
    school.items[1].attempts += [Attempt(2, [2, 2, 2, 2], school.items[1].due - DAY, number=2)]
    school.items[1].attempts[1].scores = [0, 0, 2, 0]
    later = {7: int(time.time()) + WEEK}
    school.add(
        "Essay", "assign", 20, 2, grades={1: 12.5, 2: 0, 3: 20}, submitted={1, 2, 3, 6}, extended=later
    )
    school.add("Midterm", "manual", 50, 3, grades={n: 4 * n for n in range(1, 13)})
    running = school.add("Topic Z", "quiz", 2, 5, maxima=(1, 1))
    running.attempts.append(Attempt(1, [1, 0], int(time.time()) - 60))
    assert "11 students" in site.pull()

    term = forewarn.read_term(site.folder)
    assert sorted((q.week, q.name, q.kind, q.open) for q in term.quizzes) == [
        (1, "Topic A", "check", False),
        (2, "Essay", "check", False),
        (2, "Topic B", "check", False),
        (3, "Midterm", "midterm", False),
        (3, "Topic C", "check", False),
        (5, "Topic Z", "check", True),
    ]
    roster = {row["student"]: row for row in term.roster.to_dicts()}
    assert set(roster) == {f"00{4100 + n}" for n in range(1, 13) if n != 5} | {"s5@example.org"}
    assert [key for key, row in roster.items() if row["left_week"]] == ["004104"]
    assert (roster["004106"]["name"], roster["004106"]["section"]) == ("Student =SUM(A1)", "Group B")
    assert f"{site.name}:1" in forewarn.check(site.folder).aliases["004101"]
    assert marks(site, "Topic A", 1) == [2, "unmarked", 0, 1.5]
    assert marks(site, "Topic B", 2) == [0, 0, 2, 0]
    assert marks(site, "Topic A", 12) == ["absent"]
    assert set(term.answers.filter(quiz="Topic A", status="answered")["max_score"]) == {2}
    assert [marks(site, "Essay", n) for n in (1, 2, 6, 7)] == [[12.5], [0], ["unmarked"], ["not asked"]]
    assert marks(site, "Topic Z", 2) == ["not asked"]
    assert TOKEN not in site.file.read_text()
    assert all(TOKEN not in f"{request.path}{request.query}" for request in site.server.requests)

    (site.folder / "term.toml").write_text('attempt = "best"')
    assert marks(site, "Topic B", 2) == [2, 2, 2, 2]


def test_later_pulls_fetch_only_what_changed_and_keep_the_teachers_files(site):
    site.pull()
    own = {"term.toml": "weeks = 12 # mine\n", "roster.csv": "student,section\n004101,Evening\n"}
    for name, text in own.items():
        (site.folder / name).write_text(text)
    school, school.reviewed = site.school, 0
    essay = school.add("Essay", "assign", 20, 2, grades={1: 5})
    site.pull()
    assert school.reviewed == 0

    regraded = school.items[0].attempts[2]
    regraded.scores, regraded.changed = [0.5, 0.5, 0.5, 0.5], 5000
    del school.items[1].attempts[3], school.people[7]
    essay.grades[1], school.items[2].name = 19, "Renamed"
    site.pull()
    assert school.reviewed == 1
    assert (marks(site, "Topic A", 3), marks(site, "Topic B", 4)) == ([0.5] * 4, ["absent"])
    assert marks(site, "Essay", 1) == [19]
    assert marks(site, "Renamed", 8) == school.items[2].attempts[7].scores
    roster = forewarn.read_term(site.folder).roster
    assert roster.filter(pl.col("left_week") == 1)["student"].to_list() == ["004108"]
    assert roster.filter(student="004101")["section"].item() == "Evening"
    assert {name: (site.folder / name).read_text() for name in own} == own
    site.pull("--afresh")
    assert school.reviewed == 1 + 32 - 3


@only_moodle
@pytest.mark.parametrize("spelling", [r"\2/\3/\1", r"\3.\2.\1"])
def test_a_file_that_a_spreadsheet_has_saved_reads_the_same_and_can_be_pulled_into(site, spelling):
    site.pull()
    before, text = forewarn.read_term(site.folder).answers, site.file.read_text()
    site.file.write_text(re.sub(r"(\d{4})-(\d\d)-(\d\d)", spelling, text))
    assert forewarn.read_term(site.folder).answers.equals(before)
    del site.school.people[7]
    site.pull()
    assert marks(site, "Topic C", 8) == site.school.items[2].attempts[7].scores
    assert not re.search(r"^moodle:1,.*,1,,marked", site.file.read_text(), re.MULTILINE)


@pytest.mark.parametrize("spelling", ["%m/%d/%Y", "%d/%m/%Y"])
@pytest.mark.parametrize("day", [9, 20])
def test_the_day_of_a_pull_outlasts_a_spreadsheets_spelling(spelling, day):
    """It decides whether a download of the same quiz is newer."""
    due, pulled = date(2026, 10, 5), date(2026, 10, day)
    row = dict.fromkeys(COLUMNS, "") | {"platform_user": "moodle:1", "id_number": "A1", "work_id": "m1"}
    row |= {"work": "Quiz", "due": f"{due:{spelling}} 09:00", "pulled": f"{pulled:{spelling}} 12:00"}
    table = load_tables("pulled.csv", pl.DataFrame([row]).write_csv().encode(), None)[0]
    assert read_pulled(table, Log(Config())).downloaded == day_number(pulled) + 0.5


def test_headings_may_change_case_and_a_missing_one_is_named(site):
    site.pull()
    before, table = marks(site, "Topic A", 9), pl.read_csv(site.file, infer_schema=False)
    table.rename(str.upper).write_csv(site.file)
    assert marks(site, "Topic A", 9) == before
    site.pull()
    table.drop("points").write_csv(site.file)
    with pytest.raises(forewarn.ForewarnError, match='no "points" column'):
        forewarn.read_term(site.folder)


def test_totals_are_there_before_the_questions_and_outlast_a_failure(site):
    site.school.fault = lambda name: name in QUESTIONS and Response(status=503)
    assert "busy or down" in site.pull(ok=False)
    assert marks(site, "Topic A", 9) == [site.school.items[0].attempts[8].total]
    site.school.fault = None
    site.pull()
    assert marks(site, "Topic A", 9) == site.school.items[0].attempts[8].scores


@pytest.mark.parametrize(
    "response",
    [
        Response(fault="hang"),
        Response(fault="drop"),
        Response([{"id": 1}] * 9, fault="cut"),
        Response(b'[{"id": 1'),
        Response(b"<html>Sign in</html>"),
        Response(status=403),
        Response(None),
        Response([]),
        Response({"usergrades": [], "responses": [], "courses": [], "quizzes": [], "warnings": []}),
    ],
    ids=lambda response: response.fault or str(response.body)[:12],
)
@pytest.mark.parametrize("stage", ["class", "totals", "attempts"])
def test_no_bad_reply_replaces_good_data(site, stage, response, monkeypatch):
    site.pull()
    good = site.file.read_bytes()
    for attempt in site.school.items[1].attempts:
        attempt.changed = 9
    names = {
        "class": ("core_enrol_get_enrolled_users", "users"),
        "totals": ("gradereport_user_get_grade_items", "submissions"),
        "attempts": QUESTIONS,
    }
    site.school.fault = lambda name: name in names[stage] and response
    monkeypatch.setattr(pulling, "SECONDS", 0.1 if response.fault == "hang" else 60)
    site.pull(ok=False)
    assert site.file.read_bytes() == good


def test_marks_that_go_in_bulk_need_a_persons_word(site):
    site.pull()
    site.school.items[1].attempts.clear()
    assert 'no longer shows 11 marks of "Topic B"' in site.pull(ok=False)
    site.pull("--afresh")
    assert [quiz.name for quiz in forewarn.read_term(site.folder).held] == ["Topic A", "Topic C"]


def test_each_refusal_says_what_to_do(site, monkeypatch):
    assert "that you teach it" in site.pull(course=8, ok=False)
    assert not site.folder.exists()
    site.pull()
    assert "holds another course" in site.pull(course=8, ok=False)
    site.school.token = "newer"
    assert "may have expired" in site.pull(ok=False)
    monkeypatch.setenv("FOREWARN_TOKEN", "two\nlines")
    assert "not a token" in site.pull(ok=False)
    site.file.write_text(site.file.read_text().replace("1:2/2", "1:two"))
    assert "not as a pull wrote" in site.pull(ok=False)
    with pytest.raises(forewarn.ForewarnError, match="not as a pull wrote"):
        forewarn.read_term(site.folder)
    monkeypatch.delenv("FOREWARN_TOKEN")
    assert "FOREWARN_TOKEN" in site.pull(ok=False)


def test_the_token_follows_no_redirect_to_another_server(site):
    with serving(lambda _: Response([])) as other:
        site.school.fault = lambda _: Response(status=307, headers={"Location": other.url})
        assert "another address" in site.pull(ok=False)
    assert not other.requests


def test_students_who_share_an_id_number_stay_two(site):
    site.school.people[1].number = site.school.people[0].number
    site.pull()
    assert {"s1@example.org", "s2@example.org"} < set(forewarn.read_term(site.folder).roster["student"])


@only_moodle
def test_a_student_who_comes_back_keeps_the_totals_that_moodle_has_deleted(site):
    grades = dict.fromkeys(range(1, 13), 7)
    essay = site.school.add("Essay", "assign", 20, 2, grades=grades, submitted=set(grades))
    lab = site.school.add("Lab", "manual", 20, 3, grades=dict(grades))
    site.pull()
    leaver = site.school.people.pop(0)
    del essay.grades[1], lab.grades[1]
    site.pull()
    site.school.people.append(leaver)
    del lab.grades[2]
    for _ in range(2):
        site.pull()
        assert [marks(site, name, 1) for name in ("Essay", "Lab")] == [[7], [7]]
    assert marks(site, "Lab", 2) != [7]
    essay.grades[1] = 9
    site.pull()
    assert marks(site, "Essay", 1) == [9]


def test_a_past_term_needs_only_its_pass_mark(site):
    site.school.add("Final exam", "manual", 100, 3, grades={n: 9 * n for n in range(1, 12)})
    site.pull()
    assert len(forewarn.check(site.folder, finished=True).questions) == 1
    (site.folder / "term.toml").write_text("pass_mark = 40")
    outcomes = forewarn.read_term(site.folder).outcomes
    assert outcomes.filter(~pl.col("passed"))["student"].to_list() == [
        f"0041{n:02}" for n in (1, 2, 3, 4, 12)
    ]


@pytest.mark.parametrize("site", ["canvas"], indirect=True)
def test_canvas_tells_who_is_excused(site):
    site.school.items[0].excused = {1, 12}
    site.pull()
    assert marks(site, "Topic A", 1) == marks(site, "Topic A", 12) == ["excused"]


@only_moodle
def test_a_mark_that_moodle_excludes_is_excused_and_one_that_a_rule_drops_is_not(site):
    site.school.drops_lowest = True
    site.pull()
    assert "excused" not in site.file.read_text()
    site.school.drops_lowest, site.school.items[0].excused = False, {1}
    site.pull()
    assert set(marks(site, "Topic A", 1)) == {"excused"}
    assert site.file.read_text().count("excused") == 1


@only_moodle
@pytest.mark.parametrize("lists_overrides", [False, True])
def test_a_quiz_extension_is_no_absence_where_moodle_tells_of_it(site, lists_overrides):
    school, later = site.school, int(time.time()) + WEEK
    school.lists_overrides = lists_overrides
    school.items[0].extended, school.items[1].extended = {"Group B": later}, {12: later}
    school.items[2].extended = {"Group B": later, 12: later - WEEK - DAY}
    site.pull()
    found = [marks(site, f"Topic {letter}", 12) for letter in "ABC"]
    assert found == [["not asked" if lists_overrides else "absent"]] * 2 + [["absent"]]
    assert marks(site, "Topic A", 2) == school.items[0].attempts[1].scores


@pytest.mark.parametrize("name", ["Renamed", "Q&A"])
def test_marks_that_forewarn_sent_are_not_coursework(site, name):
    column = site.school.add(name, "manual", 5, 2, grades=dict.fromkeys(range(1, 12), 5))
    site.pull()
    assert name in site.file.read_text()
    column.is_sent = True
    assert f'Forewarn sent these marks: "{name}"' in site.pull()
    assert name not in site.file.read_text()


@only_moodle
def test_moodles_traps(site):
    school = site.school
    school.max_input_vars, school.items[0].name = 15, "Limits & series"
    school.items[0].attempts[0].scores = [2 / 3, 2, 0, 0]
    school.items[2].attempts.append(Attempt(12, [0] * 4, school.start, state="inprogress", ends=2**32))
    school.add("Q&A", "assign", 20, 2, grades={1: 12.5})
    site.pull()
    answers = forewarn.read_term(site.folder).answers.with_columns(pl.col("student").cast(pl.String))
    own = answers.filter(pl.col("quiz").cast(pl.String).str.contains("&"), student="s1@example.org")
    assert sorted(own["score"]) == pytest.approx([0, 0, 2 / 3, 2, 12.5], abs=1e-5)
    assert answers.filter(student="s12@example.org", quiz="Topic C")["status"].to_list() == ["not asked"]


@only_moodle
def test_a_column_keeps_its_week_once_moodle_gives_no_dates(site):
    site.school.add("Lab", "manual", 20, 2, grades=dict.fromkeys(range(1, 13), 12))
    for name in ("Limits", "Limits & series"):
        site.school.items[0].name = name
        site.pull()
        answers = forewarn.read_term(site.folder).answers
        assert set(answers.filter(quiz="Lab")["week"]) == {2}


@only_moodle
def test_a_quiz_that_moodle_cannot_review_keeps_its_marks_and_stops_no_other(site):
    site.pull()
    before = marks(site, "Topic A", 1)
    site.school.items[0].attempts[0].changed = 9
    site.school.add("Essay", "assign", 20, 2, grades={1: 5})
    site.school.fault = lambda name: name in QUESTIONS and Response(error("codingerror"))
    assert "keeps its earlier marks" in site.pull()
    assert (marks(site, "Topic A", 1), marks(site, "Essay", 1)) == (before, [5])


def test_a_large_course_takes_under_500_calls_to_moodle_and_far_fewer_later(tmp_path):
    school = School.of(students=1100, quizzes=14, questions=5)
    with moodle(school) as server:
        steps = []
        pulling.pull_into(tmp_path, "moodle", server.url, 7, TOKEN, steps.append)
        first = len(server.requests)
        pulling.pull_into(tmp_path, "moodle", server.url, 7, TOKEN, steps.append)
    assert first < 500
    assert len(server.requests) - first < 30
    assert "Quiz 14 of 14: 1,050 of 1,099 attempts" in steps
    scores = forewarn.read_term(tmp_path).answers["score"]
    assert scores.sum() == sum(attempt.total for item in school.items for attempt in item.attempts)


def test_three_attempts_by_everyone_at_a_long_quiz_take_a_fourteenth_of_500_calls(tmp_path):
    school = School.of(students=1100, quizzes=1, questions=20)
    quiz = school.items[0]
    for number, score in ((2, 2), (3, 0)):
        quiz.attempts += [Attempt(n, [score] * 20, quiz.due - DAY + number, number) for n in range(1, 1100)]
    with moodle(school) as server:
        pulling.pull_into(tmp_path, "moodle", server.url, 7, TOKEN, lambda _: None)
    batches = sum("requests[0][function]" in request.form for request in server.requests)
    assert school.reviewed > 3000
    assert len(server.requests) + 13 * batches < 500


@pytest.mark.parametrize(
    ("typed", "site"),
    [
        ("moodle.example.edu", "https://moodle.example.edu"),
        ("https://example.edu/lms/course/view.php?id=4", "https://example.edu/lms"),
        (" https://canvas.example.edu/courses/12/grades ", "https://canvas.example.edu"),
    ],
)
def test_an_address_may_be_that_of_a_page(typed, site):
    assert pulling.site(typed) == site


@only_moodle
def test_a_course_whose_enrolments_have_all_run_out_has_not_been_left(site):
    for student in site.school.students:
        student.active = False
    assert "12 students" in site.pull()
    assert marks(site, "Topic A", 9) == site.school.items[0].attempts[8].scores


def test_work_that_is_handed_in_early_stays_in_the_week_of_its_deadline(site):
    for attempt in site.school.items[2].attempts:
        attempt.time -= 2 * WEEK
    site.pull()
    assert [quiz.week for quiz in forewarn.read_term(site.folder).quizzes] == [1, 2, 3]
