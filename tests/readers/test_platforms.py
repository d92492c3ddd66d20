"""What each platform's download states, parsed without deciding anything."""

import csv
from datetime import UTC, datetime

import numpy as np
import pytest

from forewarn.errors import InputError
from forewarn.readers.findings import NothingToScoreError
from tests.readers.making import HERE, attempt, moodle, report, sample
from tests.readers.parsing import INPUTS, cells, ids, parse

MOODLE = HERE / "moodle"


def truth(name):
    with (MOODLE / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def named(path):
    return f"{path.parent.name}/{path.name}"


@pytest.mark.parametrize("path", sorted(MOODLE.glob("*/* quiz-*")), ids=named)
def test_a_real_moodle_report_gives_the_first_attempts(path):
    export = parse(path)
    (work,) = export.assessments
    assert work.title == path.name.split("-")[1]
    assert work.in_progress == (work.title == "Week 4 quiz")
    rows = [row for row in np.argsort(-work.time) if work.attempts.finished[row]]
    first = {export.people.email[work.student[row]]: row for row in rows}
    expected = [
        row
        for row in truth("truth.csv")
        if row["quiz"] == work.title and row["status"] in ("answered", "blank", "unmarked")
    ]
    in_group = {row["student"] for row in truth("truth_people.csv") if path.parent.name[-1] in row["groups"]}
    everyone = {row["student"] for row in expected}
    assert set(first) == (everyone & in_group if "one-group" in path.parent.name else everyone)
    for student, row in first.items():
        own = {each["item"]: each for each in expected if each["student"] == student}
        scale = 10 / sum(float(each["max_score"]) for each in own.values())
        scores = [float(each["score"] or "nan") * scale for each in own.values()]
        if "responses" in path.name:
            scores = [sum(scores)]
        else:
            assert work.items == list(own)
        assert work.marks.score[row].tolist() == pytest.approx(scores, abs=0.011, nan_ok=True)
        assert work.pending[row] == np.isnan(scores).any()


@pytest.mark.parametrize("path", sorted(MOODLE.glob("*/* Grades*")), ids=named)
def test_a_real_moodle_gradebook_has_its_class_and_its_time(path):
    export = parse(path)
    enrolled = {row["student"] for row in truth("truth_people.csv") if row["note"] != "enrolment suspended"}
    assert set(export.people.email.to_list()) == enrolled
    assert [cells(export, week)["004105"] for week in range(3)] == [[6], [10], [6]]
    assert f"{datetime.fromtimestamp(export.downloaded * 86_400, UTC):%F %H}" == "2027-01-02 10"


@pytest.mark.parametrize("pattern", ["logs_*", "questions-*.txt"])
def test_other_moodle_downloads_have_nothing_to_score(pattern):
    with pytest.raises(NothingToScoreError):
        parse(next((MOODLE / "default").glob(pattern)))


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("Maths Prep-Quiz 1-grades", "Quiz 1"),
        ("MATH101 W26-Quiz 1-grades (2)", "Quiz 1"),
        ("MATH101 2026W1-Limits-grades", "Limits"),
        ("MATH-101-W26-Quiz 1-grades", "Quiz 1"),
        ("Calc-1-Quiz 2-responses", "Quiz 2"),
        ("MA101-2026-27-Week 1 - Limits-grades", "Week 1 - Limits"),
        ("MA101-Fall 2026-Pre-lab 2-grades", "Pre-lab 2"),
        ("MA101-Quiz-1-grades", "Quiz-1"),
        ("MA101-W3-Limits-grades", "W3-Limits"),
        ("Mathe I-Test 3-Bewertungen", "Test 3"),
        ("week-1-grades", "week-1"),
        ("Quiz 1-Limits-grades", "Quiz 1-Limits"),
        ("Mock-exam-grades", "Mock-exam"),
        ("2026-09-07", "2026-09-07"),
    ],
)
def test_the_course_is_taken_off_a_moodle_reports_name(name, title):
    assert parse(report(0), f"quizzes/{name}.csv").assessments[0].title == title


def test_a_moodle_question_is_numbered_by_its_heading():
    rows = [row[:-2] + row[-1:] for row in report(0)]
    assert parse(rows).assessments[0].items == ["1", "3"]


def test_an_abandoned_attempt_is_not_in_progress():
    def in_progress(state):
        unfinished = attempt(2, 0)
        unfinished[4], unfinished[6:] = state, ["-"] * 6
        return parse(moodle([attempt(1, 0), unfinished])).assessments[0].in_progress

    assert [in_progress(state) for state in ("In progress", "En cours", "Never submitted")] == [
        True,
        True,
        False,
    ]


def test_a_moodle_report_saved_from_r_has_no_student_named_na():
    rows = [*report(0, range(1, 4)), ["Overall average", *["NA"] * 7, "3.00", "1.00", "1.00", "1.00"]]
    assert ids(parse(rows)) == ["00001", "00002", "00003"]


def test_who_has_left_is_stated():
    assert parse(INPUTS / "moodle-suspended.csv").people.left.tolist() == [False, False, False, True]
    export = parse(INPUTS / "prairielearn-awaiting-marker.csv")
    assert {ids(export)[row] for row in np.flatnonzero(export.people.left)} == {"s103"}
    rows = [["Username", "Availability", "Quiz 1 [Total Pts: 10 Score] |71"], ["a", "Yes", 1], ["b", "No", 2]]
    export = parse(rows)
    assert (export.people.left.tolist(), export.assessments[0].outside_id) == ([False, True], "71")


def test_a_canvas_essay_that_awaits_its_mark_is_no_zero():
    expected = {"s100": [1, "unmarked"], "s101": [1, "unmarked"], "s102": [0, "unmarked"], "s103": [1, 4]}
    assert cells(parse(INPUTS / "canvas-essay-pending.csv")) == expected


def test_a_canvas_gradebook_states_ids_maxima_and_totals():
    def stated(name):
        export = parse(INPUTS / f"{name}.csv")
        assert export.findings.kind == "Canvas gradebook"
        return len(export.people), [
            (w.title, w.outside_id, w.out_of) for w in export.assessments if not w.computed
        ]

    assert stated("canvas-group-analysis") == (4, [("Quiz 1", "501", 20), ("Quiz 2", "502", 20)])
    assert stated("running-grade-as-exam") == (12, [(f"Quiz {n + 1}", f"90{n}", 10) for n in range(3)])


def test_a_form_without_its_times_is_still_a_form():
    marks = cells(parse(INPUTS / "forms-trimmed.xlsx"))
    assert (len(marks), len(marks["k00@example.org"]), sum(map(sum, marks.values()))) == (12, 2, 19)


def test_prairielearns_points_wait_for_a_marker():
    marks = cells(parse(INPUTS / "prairielearn-awaiting-marker.csv"))
    assert [marks[student] for student in ("s100", "s101", "s102")] == [
        [0, 4],
        [1, "unmarked"],
        [0, "unmarked"],
    ]


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        ("comma-name", [[1, 1], [1, 0], [0.5, 0], [0, 0]]),
        ("german", [[1, 1], [1, 0], [0.5, 0], [0, 0]]),
        ("jitar", [[1], [1], [0.5], [0]]),
        ("never-opened", [[1, 1], [1, 0], [0, 0]]),
    ],
)
def test_webwork_gives_its_own_totals(name, marks):
    export = parse(INPUTS / f"webwork-{name}.csv")
    assert [work.title for work in export.assessments] == ["HW1"]
    assert cells(export) == {f"s10{n}": row for n, row in enumerate(marks)}
    assert export.people.section.distinct() == ["1"]


def test_a_download_is_dated_only_where_it_says():
    assert parse(sample("blackboard-gradecenter")).downloaded == pytest.approx(20277 + (18 + 40 / 60) / 24)
    assert parse(report(0)).downloaded is None


def test_a_canvas_question_that_has_lost_its_points_is_not_dropped_unseen():
    content = (INPUTS / "canvas-essay-pending.csv").read_text(encoding="utf-8").replace(",5.0,n", ",,n")
    with pytest.raises(InputError, match="702: Explain"):
        parse(content)
