"""Exporting and deleting. test_server.py searches the bytes of a real database."""

import io
import json
import re

import polars as pl
import pytest
import xlsxwriter
from django.apps import apps
from django_tasks_db.models import DBTaskResult

from forewarn.output import table_bytes
from forewarn.readers.tables.loading import load_sheets
from forewarn.web.checks.models import Answer
from forewarn.web.courses.models import Student
from forewarn.web.uploads.models import UploadedFile
from forewarn.web.uploads.terms import whole_term
from tests.web.lecturer import Lecturer, results, sheet, steady, words
from tests.web.servers import POSTGRES


def everything_stored():
    rows = (row for model in apps.get_models() for row in model.objects.values_list())
    return repr([[bytes(cell) if isinstance(cell, memoryview) else cell for cell in row] for row in rows])


def test_the_export_has_all_of_one_student_and_nobody_else(world, checks):
    world.open("A")
    world.sit(0, right=2)
    checks.keep({"marks.csv": b"Student ID,Quiz 2\nid-001,3\nid-002,7\nid-003,9\nid-004,5\nid-005,6"})
    checks.mark("id-001", note="Rang on Monday", owner="")
    content = checks.on_student("ID-001", export="").content
    (held,) = json.loads(content)["terms"]
    assert held["details"]["name"] == "Student 001"
    assert held["uploaded_files"][0]["rows"] == [{"Student ID": "id-001", "Quiz 2": "3"}]
    assert [answer["chosen"][:5] for answer in held["check_tests"][0]["answers"]] == ["right"] * 2 + [
        "wrong"
    ] * 3
    assert held["weekly_lists"][0]["risk"] == held["latest_forecast"][0]["risk"]
    assert (held["follow_up"]["state"], held["notes"][0]["text"]) == ("contacted", "Rang on Monday")
    assert b"id-002" not in content


def test_a_student_whom_an_undo_removed_is_deleted_and_not_restored(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(1))})
    lecturer.undo()
    assert (
        json.loads(lecturer.on_student("s-0003", export="").content)["terms"][0]["details"]["section"] == "A"
    )
    lecturer.on_student("s-0003", delete="", confirm="s-0003")
    assert not re.search("s-0003|Student 0003", everything_stored())
    lecturer.undo("restore")
    assert lecturer.term.students.count() == 19


def test_a_deleted_student_is_in_no_row_and_the_others_lose_nothing(world, lecturer):
    lecturer.keep({"marks.csv": sheet(steady(1)), "term.toml": b'same_student = {"old-0003" = "s-0003"}'})
    lecturer.mark("s-0003", note="A private matter", owner="")
    workbook = table_bytes(pl.read_csv(io.BytesIO(sheet(steady(2)))), "xlsx")
    lecturer.keep({"marks.xlsx": workbook})
    lecturer.keep(
        {"oral.csv": b"Name,Quiz 3\n" + b"".join(b'"%04d, Student",%d\n' % (n, n % 9) for n in range(1, 21))}
    )
    lecturer.keep({"exam.csv": results({1, 3})}, "outcomes")
    lecturer.undo()
    lecturer.drop({"marks.csv": sheet(steady(4))})
    lecturer.browser.post(
        lecturer.url("follow-up", lecturer.student("s-0003")), {"state": "resolved", "from-list": ""}
    )
    key, before = str(lecturer.student("s-0003")), whole_term(lecturer.term)

    colleague = Lecturer(world.instructor, lecturer.term)
    assert "nothing was deleted" in words(colleague.on_student("s-0003", delete="", confirm="s-0030"))
    assert "s-0003" in everything_stored()
    assert "The student is deleted" in words(colleague.on_student("s-0003", delete="", confirm="s-0003"))
    assert "Student 0003" not in words(lecturer.get("front"))
    assert len(lecturer.cases("everyone")) == 19
    for trace in ("s-0003", "old-0003", "Student 0003", "0003, Student", "private matter"):
        assert trace not in everything_stored()
    assert (
        "s-0003"
        not in pl.read_excel(bytes(UploadedFile.objects.get(name="marks.xlsx").content))["Student ID"]
    )
    assert not [each for each in lecturer.term.lists.all() if key in each.risks or key in each.reasons]
    others = before.answers.filter(pl.col("student") != "s-0003").select("student", "quiz", "score")
    assert set(whole_term(lecturer.term).answers.select(others.columns).rows()) == set(others.rows())
    assert "nothing has changed" in words(lecturer.drop({"marks.xlsx": workbook}))


def test_a_shared_name_or_email_takes_no_classmate_along(lecturer):
    lines = [f"s-{n},Student 0001,none@example.edu,{n}" for n in range(1, 7)]
    lecturer.keep({"marks.csv": "\n".join(["Student ID,Name,Email,Quiz 1", *lines]).encode()})
    lecturer.on_student("s-1", delete="", confirm="s-1")
    assert whole_term(lecturer.term).answers["score"].to_list() == [2, 3, 4, 5, 6]


def test_the_same_id_in_another_term_goes_only_if_ticked(world, checks, lecturer):
    world.open("A")
    world.sit(0, right=2)
    lecturer.term.students.create(label="id-001", name="Student 001")
    lecturer.term.students.create(label="id-002", name="Student 900")
    outsider = world.other_term.students.create(label="id-001")
    assert " checked" in checks.get("student-data", id="id-001").text
    assert " checked" not in checks.get("student-data", id="id-002").text
    checks.on_student("id-001", delete="", confirm="id-001", also=[lecturer.student("id-001"), outsider.pk])
    checks.on_student("id-002", delete="", confirm="id-002")
    assert [student.name for student in lecturer.term.students.all()] == ["Student 900"]
    assert world.other_term.students.exists()
    assert not Answer.objects.exists()


def test_a_deleted_term_leaves_nothing_and_teaches_nothing(lecturer):
    old = {"marks.csv": sheet(steady(3)).replace(b"s-0", b"gone-0"), "outcomes.csv": results({1, 2})}
    old["outcomes.csv"] = old["outcomes.csv"].replace(b"s-0", b"gone-0")
    lecturer.keep(old, past="Last year")
    lecturer.keep({"marks.csv": sheet(steady(2))})
    assert "Learned from Last year" in words(lecturer.get("trust"))
    now, lecturer.term = lecturer.term, lecturer.term.course.terms.get(name="Last year")
    assert "nothing was deleted" in words(lecturer.post("delete-term", confirm="Last"))
    assert "The term is deleted" in words(lecturer.post("delete-term", confirm="Last year"))
    assert "gone-0" not in everything_stored()
    lecturer.term = now
    assert "no past term" in words(lecturer.get("trust"))


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for title, rows in sheets.items():
            page = book.add_worksheet(title)
            for number, row in enumerate(rows):
                page.write_row(number, 0, row)
    return file.getvalue()


def cells_stored():
    files = UploadedFile.objects.exclude(holds="")
    return str(
        [c.values for file in files for each in load_sheets("", bytes(file.content)) for c in each.grid]
    )


def exported(lecturer, typed, **fields):
    return json.loads(lecturer.on_student(typed, export="", **fields).content)["terms"]


def section(names, first_mark):
    return [["No.", "Name", "Quiz 1"], *([n + 1, name, first_mark + n] for n, name in enumerate(names))]


A, B = (
    ["Ann Ash", "Bo Birch", "Cy Cole", "Di Dale", "Ed Elm"],
    ["Flo Fir", "Gus Gale", "Hal Hay", "Ivy Ing", "Jo Jay"],
)


@pytest.mark.parametrize("name", ["Bo Birch", "Ivy Ing"])
def test_two_sections_that_number_their_rows_from_one(lecturer, name):
    lecturer.keep({"marks.xlsx": workbook(A=section(A, 1), B=section(B, 6))})
    marks = dict(whole_term(lecturer.term).answers.select("student", "score").rows())
    (row,) = exported(lecturer, name)[0]["uploaded_files"][0]["rows"]
    assert (row["Name"], float(row["Quiz 1"])) == (name, marks.pop(name))
    assert "The student is deleted" in words(lecturer.on_student(name, delete="", confirm=name))
    assert name not in cells_stored() + everything_stored()
    assert dict(whole_term(lecturer.term).answers.select("student", "score").rows()) == marks


def test_a_notes_sheet_is_searched_and_gives_nobody_else_away(lecturer):
    marks = [
        ["Student ID", "Name", "Quiz 1", "Comment"],
        *([41001 + n, name, n, ""] for n, name in enumerate(A)),
    ]
    marks[3][3] = "Works with ash, ann"
    notes = [
        ["Day", "Note"],
        ["Monday", "Ann Ash and Bo Birch were ill"],
        ["Tuesday", "Di Dale asked for help"],
    ]
    lecturer.keep({"marks.xlsx": workbook(Marks=marks, Notes=notes)})
    lecturer.mark("41002", note="Sits beside Ann Ash")
    (file,) = exported(lecturer, "41001")[0]["uploaded_files"]
    assert (len(file["rows"]), file["mentions_in_other_rows"]) == (1, 2)
    page = words(lecturer.on_student("41001", delete="", confirm="41001"))
    assert "not wholly deleted" in page
    assert "a note on Bo Birch names them" in page
    assert not re.search("(?i)ash|41001|were ill", cells_stored())
    assert "Di Dale asked for help" in cells_stored()
    assert whole_term(lecturer.term).answers["score"].to_list() == [1, 2, 3, 4]


def test_a_name_typed_in_place_of_an_id_goes_too(lecturer):
    first = "Student ID,Name,Quiz 1\n" + "".join(f"{41001 + n},{name},{n}\n" for n, name in enumerate(A))
    second = "Student ID,Quiz 2\nAnn Ash,3\n" + "".join(f"{41001 + n},{n}\n" for n in range(1, 5))
    lecturer.keep({"one.csv": first.encode(), "two.csv": second.encode()})
    ticked = [
        other.pk for other, same in lecturer.get("student-data", id="41001").context["others"].items() if same
    ]
    assert "The student is deleted" in words(
        lecturer.on_student("41001", delete="", confirm="41001", also=ticked)
    )
    assert "Ann Ash" not in everything_stored()


def test_a_repeater_is_found_under_last_years_spelling(lecturer):
    def year(zeros):
        return sheet(steady(2)).replace(b"s-0", zeros + b"41"), results({1}).replace(b"s-0", b"41")

    lecturer.keep(dict(zip(["marks.csv", "outcomes.csv"], year(b""), strict=True)), past="Last year")
    lecturer.keep({"marks.csv": year(b"00")[0]})
    others = [
        other for other, same in lecturer.get("student-data", id="0041001").context["others"].items() if same
    ]
    assert [other.label for other in others] == ["41001"]
    lecturer.on_student("0041001", delete="", confirm="0041001", also=[other.pk for other in others])
    assert "41001" not in cells_stored()
    assert not Student.objects.filter(label__endswith="41001").exists()


def test_an_undone_file_that_gives_their_number_to_someone_else_is_not_theirs(lecturer):
    def numbered(names):
        return (
            "Student ID,Name,Quiz 1\n" + "".join(f"{n + 11},{name},{n}\n" for n, name in enumerate(names))
        ).encode()

    lecturer.keep({"marks.csv": numbered(A)})
    lecturer.keep({"marks.csv": numbered(B)})
    lecturer.undo()
    assert "Flo Fir" not in str(exported(lecturer, "11"))


def test_nothing_is_claimed_for_an_id_that_nobody_has(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(1))})
    assert "Nothing was found to delete" in words(lecturer.on_student("s-0999", delete="", confirm="s-0999"))


def test_the_database_is_not_locked_for_wiping_while_a_test_is_open(world, checks):
    world.open("A")
    said = words(checks.on_student("id-004", delete="", confirm="id-004"))
    queued = DBTaskResult.objects.filter(args_kwargs__args__0__endswith="_wipe_later").exists()
    # PostgreSQL's VACUUM keeps no writer out, and so need not wait.
    assert ("wiped later" in said, queued) == (not POSTGRES, not POSTGRES)


def test_a_namesake_in_an_undone_file_is_someone_else(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(1))})
    lecturer.keep({"old.csv": sheet(steady(1)).replace(b"s-0", b"t-0")})
    lecturer.undo()
    assert [file["file"] for file in exported(lecturer, "s-0003")[0]["uploaded_files"]] == ["marks.csv"]


def test_staff_are_told_if_the_files_read_differently_without_the_student(lecturer):
    marks = [["Student ID", "Quiz 1"], *([f"k-{n:02}", n] for n in range(10))]
    helper = [["Student ID", "Week", "Pts"], ["k-01", 1, 2], ["k-01", 2, 1], ["k-04", 2, 0], ["k-05", 1, 1]]
    lecturer.keep({"marks.xlsx": workbook(Marks=marks, Helper=helper)})
    assert "read differently" not in words(lecturer.on_student("k-07", delete="", confirm="k-07"))
    assert "read differently" in words(lecturer.on_student("k-01", delete="", confirm="k-01"))
