"""Whole folders of downloads from a running Moodle, against what its database held."""

import csv
import shutil

import pytest

import forewarn
from forewarn.matrix import Matrix, Presence
from tests.readers.making import HERE, codes, weeks

MOODLE = HERE / "moodle"
FOLDERS = sorted(folder.name for folder in MOODLE.iterdir() if folder.is_dir())


def truth(name):
    with (MOODLE / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def saved(folder, tmp_path):
    return forewarn.check(shutil.copytree(MOODLE / folder, tmp_path / folder), save=True)


@pytest.mark.parametrize("folder", FOLDERS)
def test_each_quiz_counts_once_in_its_week_and_only_students_are_enrolled(folder, tmp_path):
    reading = saved(folder, tmp_path)
    quizzes = {name.removeprefix("Quiz: "): week for name, week in weeks(reading).items() if "quiz" in name}
    last = 1 if folder.startswith(("one-group", "responses")) else 4
    assert quizzes == {f"Week {week} quiz": week for week in range(1, last + 1)}
    assert set(reading.term.roster["email"]) <= {row["student"] for row in truth("truth_people.csv")}


@pytest.mark.parametrize("folder", ["default", "idnumber-shown"])
def test_marks_and_absences_are_the_true_ones(folder, tmp_path):
    term = saved(folder, tmp_path).term
    matrix = Matrix.of(term)
    row_of = {email: row for row, email in enumerate(matrix.students["email"])}
    place = {quiz.name.removeprefix("Quiz: "): place for place, quiz in enumerate(matrix.quizzes)}
    assert (len(row_of), term.resolve_week()) == (15, 3)
    for row in truth("truth.csv"):
        student, quiz = row_of[row["student"]], place[row["quiz"]]
        share = matrix.scores[student, matrix.columns(quiz)][int(row["item"]) - 1]
        if row["status"] in ("answered", "blank"):
            assert share == pytest.approx(float(row["score"]) / float(row["max_score"]), abs=0.01)
        elif row["status"] in ("unmarked", "open", "in progress"):
            assert (matrix.presence[student, quiz] != Presence.ABSENT, share != share) == (True, True)
        elif row["status"] in ("absent", "never submitted"):
            assert matrix.presence[student, quiz] == Presence.ABSENT


def test_the_default_downloads_ask_only_when_the_assignment_was_held(tmp_path):
    assert codes(forewarn.check(MOODLE / "default")) == ["when_held"]
    roster = saved("default", tmp_path).term.roster
    assert roster.drop_nulls("left_week")["email"].to_list() == ["student13@example.org"]
    assert roster.filter(email="student01@example.org")["section"].item() == "Group A"


def test_a_gradebook_cannot_say_that_a_quiz_is_open_and_so_is_asked(tmp_path):
    assert codes(forewarn.check(MOODLE / "real-and-percentage")) == ["when_held", "still_open"]
    assert saved("real-and-percentage", tmp_path).term.resolve_week() == 3


def test_participants_renamed_as_the_roster_bring_no_staff(tmp_path):
    shutil.copy(MOODLE / "default/courseid_2_participants.csv", tmp_path / "roster.csv")
    shutil.copy(MOODLE / "default/MATH101 W27 Grades.xlsx", tmp_path)
    assert forewarn.check(tmp_path).proposed.roster.height == 14
