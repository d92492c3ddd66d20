"""Files as a teacher first brings them, and the mistakes of a first day."""

import io
import os

import pandas as pd
import pytest

import forewarn
from forewarn.cli import show


def sheet(headings, students=30):
    rows = [
        [f"Student {row:04}", *(str((row * (place + 3)) % 11) for place in range(len(headings)))]
        for row in range(students)
    ]
    return "\n".join(",".join(row) for row in [["Name", *headings], *rows])


@pytest.fixture
def marks(tmp_path):
    (tmp_path / "marks.csv").write_text(sheet(["Quiz 1", "Quiz 2", "Midterm", "Quiz 3"]))
    return tmp_path / "marks.csv"


@pytest.fixture
def folder(tmp_path):
    forewarn.write_term(forewarn.simulate_term(90, seed=2).until(4), tmp_path / "now")
    return tmp_path / "now"


def test_a_midterm_is_asked_about_once(cli, marks):
    marks.with_suffix(".toml").write_text("# Autumn\nweeks = 12 # with reading week\n")
    stopped = cli("forecast", marks, ok=False).stderr
    assert 'When was "Midterm" held? Proposed: week 2.' in stopped
    assert f"forewarn check {marks} --save" in stopped
    assert 'Midterm (proposed): "Midterm"' in cli("check", marks, ok=False).output
    cli("check", marks, "--save", "--answer", "1=3")
    assert [quiz.week for quiz in forewarn.read_term(marks).quizzes if quiz.kind == "midterm"] == [3]
    saved = marks.with_suffix(".toml").read_text()
    assert saved.startswith("# Autumn\nweeks = 12 # with reading week\n")
    cli("check", marks, "--save")
    assert marks.with_suffix(".toml").read_text() == saved


@pytest.mark.parametrize(
    ("answer", "message"),
    [("1=soon", "does not answer this"), ("4=yes", "no question 4"), ("yes", "as in 1=yes")],
)
def test_a_bad_answer_saves_nothing(cli, marks, answer, message):
    assert message in cli("check", marks, "--save", "--answer", answer, ok=False).stderr
    assert not marks.with_suffix(".toml").exists()


def test_a_midterm_is_no_topic_to_reteach(marks):
    from forewarn.report import build_report

    marks.with_suffix(".toml").write_text("[quiz.Midterm]\nweek = 2")
    topics = build_report(forewarn.forecast(marks)).reteach.topics
    assert sorted(topic.name for topic in topics) == ["Quiz 1", "Quiz 2", "Quiz 3"]


@pytest.mark.parametrize("rate", ["0.3", "0,3", "30%", "30 %"])
def test_a_share_is_read_as_people_type_it(cli, marks, rate):
    cli("check", marks, "--save")
    assert "that 30% of those" in cli("forecast", marks, "--expect-fail-rate", rate).stderr


def test_a_name_that_is_the_id_is_shown_once(cli, marks):
    cli("check", marks, "--save")
    assert cli("forecast", marks, "--top", 1).stdout.splitlines()[2].count("Student 00") == 1


def test_settings_that_an_editor_saved_as_text_are_not_ignored(cli, marks):
    marks.with_name("marks.toml.txt").write_text("weeks = 12")
    assert "Rename it marks.toml." in cli("forecast", marks, ok=False).stderr


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("MATH101 class list.csv", "rename it roster.csv"),
        ("Exam results.csv", "rename it outcomes.csv"),
        ("Quiz 5.csv", "move it into quizzes/"),
    ],
)
def test_a_table_that_was_not_read_is_named_with_its_remedy(cli, folder, name, advice):
    (folder / "roster.csv").rename(folder / name)
    assert advice in cli("forecast", folder).stderr


def test_the_downloads_are_not_read_without_the_roster_beside_them(cli, folder, marks):
    (folder / "quizzes").mkdir()
    marks.rename(folder / "quizzes/marks.csv")
    assert "Give the folder above it" in cli("forecast", folder / "quizzes", ok=False).stderr


def test_each_tutor_gets_their_own_students_and_no_stale_copy_stays(cli, folder, tmp_path):
    roster = pd.read_csv(folder / "roster.csv")
    for sections in (["A/1", "a 1", "../B"], ["C", "D", None]):
        roster.assign(section=sections * 30).to_csv(folder / "roster.csv", index=False)
        result = cli("report", folder, "-o", tmp_path / "all.html", "--tutor-copies", tmp_path / "tutors")
        pages = [page.read_text("utf-8") for page in (tmp_path / "tutors").glob("*.html")]
        held = [[student for student in roster["student"] if student in page] for page in pages]
        assert sorted(held) == [list(roster["student"][at::3]) for at, name in enumerate(sections) if name]
    assert "In no section" in result.stderr


def test_a_frame_with_a_row_per_student_reads_as_its_file_does(marks):
    frame = pd.read_csv(marks).set_index("Name")
    with pytest.raises(forewarn.ForewarnError, match=r"quiz=\{'Midterm': \{'week': 2\}\}"):
        forewarn.abilities(frame)
    frame = frame.drop(columns="Midterm")
    frame.to_csv(marks)
    assert forewarn.abilities(frame).equals(forewarn.abilities(marks))


def test_a_question_about_frames_is_answered_with_a_keyword():
    answers = pd.DataFrame({"student": [1, 2], "week": 1, "item": "Q1", "score": [1, 0]})
    with pytest.raises(forewarn.ForewarnError, match=r"pass_mark=\.\.\."):
        forewarn.term_from_frames(answers, outcomes=pd.DataFrame({"student": [1, 2], "score": [1, 0.2]}))


def test_an_id_may_be_given_as_a_number():
    term = forewarn.simulate_term(60)
    answers = pd.DataFrame(term.answers.select("student", "week", "item", "score").to_dict(as_series=False))
    answers["student"] = answers["student"].str[-4:].astype(int)
    outcomes = pd.DataFrame({"student": answers["student"].unique()}).assign(passed=[1, 1, 0] * 20)
    study = forewarn.study(forewarn.term_from_frames(answers, outcomes=outcomes))
    assert forewarn.figures.similar_trends(study, 5).alt == forewarn.figures.similar_trends(study, "5").alt


def test_a_terminal_breaks_lines_between_words_but_not_a_command(monkeypatch):
    terminal = io.StringIO()
    assert show.wrapped("a " * 200, terminal) == "a " * 200
    monkeypatch.setattr(terminal, "isatty", lambda: True)
    monkeypatch.setitem(os.environ, "COLUMNS", "20")
    command = "  forewarn check a-long-folder-name"
    assert show.wrapped(f"Check the enrolment of one.\n{command}", terminal) == (
        f"Check the enrolment\nof one.\n{command}"
    )


def test_the_printed_command_answers_the_question_that_was_asked(cli, marks, tmp_path):
    rows = [f"s{n},{n % 7},{n % 5},{30 + 2 * n}," for n in range(30)]
    (past := tmp_path / "past.csv").write_text("\n".join(["Student,Quiz 1,Quiz 2,Exam,Quiz 3", *rows]))
    cli("check", marks, "--save")
    command = cli("forecast", marks, "--past", past, ok=False).stderr.strip().splitlines()[-1]
    cli(*command.replace("...", "50").split()[1:])
    assert forewarn.check(past, finished=True).outcomes.failed == 10
