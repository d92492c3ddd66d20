"""Who the rows of a table are about, and their sections."""

import pytest

import forewarn
from forewarn.readers import read_roster
from forewarn.readers.config import Config
from forewarn.readers.findings import Log
from forewarn.readers.students.identity import Register
from forewarn.readers.students.people import find_people
from forewarn.readers.tables.loading import load_tables
from forewarn.readers.tidy.roster import listed_students, read_class_list
from forewarn.term import Term
from tests.readers.making import read, workbook

ANSWERS = "student,week,item,score\ns1,1,a,1\ns2,1,a,0\n"


def table(content):
    return load_tables("roster.csv", content.encode())[0]


def people(content, **columns):
    return find_people(table(content), Log(Config.of({"columns": columns})))


@pytest.mark.parametrize("heading", ["Tutor", "Seminar group", "Lab group", "TA"])
def test_a_section_under_another_heading(heading):
    roster = read_roster("roster.csv", f"Student ID,{heading}\ns1,Okafor\ns2,Lind\n".encode())
    assert roster["section"].to_list() == ["Okafor", "Lind"]


def test_a_tutor_is_no_section_beside_one_and_never_the_student():
    found = people("Student ID,Tutor,Tutor email,Section\ns1,Lind,lind@example.edu,A\n")
    assert found.roles == {0: "id", 3: "section"}
    assert people("Student ID,TA\ns1,14\ns2,9\n").roles == {0: "id"}


def test_a_sheet_for_each_section():
    def sections(**sheets):
        data = workbook(
            **{name: [["Student ID", "Name"], *([s, s] for s in ids)] for name, ids in sheets.items()}
        )
        return dict(read_roster("roster.xlsx", data).select("student", "section").rows())

    assert sections(Monday=["s1", "s2"], Friday=["s3"]) == {"s1": "Monday", "s2": "Monday", "s3": "Friday"}
    assert sections(All=["s1", "s2"], Monday=["s1"], Friday=["s2"]) == {"s1": "Monday", "s2": "Friday"}
    assert sections(Sheet1=["s1"], Sheet2=["s2"]) == {"s1": None, "s2": None}


def test_a_row_with_no_id_is_reported():
    log = Log(Config())
    read_class_list(table("Student ID,Name\ns1,Ann Birch\n,Bo Cedar\nNA,Cy Dale\ns2,Di Elm\n,Total\n"), log)
    assert [str(notice) for notice in log.notices] == [
        "Left out 2 rows of roster.csv with no id: 3 and 4. A student needs one."
    ]


def test_the_settings_outrank_the_usual_headings():
    content = "Student ID,Kennung,Name,Called,Class,Room,Contact\n1,k1,Algebra,Ann,2026,B4,ann\n"
    assert people(content).roles == {0: "id", 2: "name", 4: "section"}
    stated = {"student_id": "other", "KENNUNG": "id", "Called": "name", "Room": "section", "Contact": "email"}
    found = people(content, **stated)
    assert found.roles == {1: "id", 3: "name", 5: "section", 6: "email"}
    assert (next(iter(found.ids)), found.name[0], found.section[0]) == ("Kennung", "Ann", "B4")
    assert list(people(content, Kennung="id").ids) == ["Kennung", "Student ID"]


def test_stating_the_usual_roles_changes_nothing():
    content = "First name,Last name,ID number,Email\nAnn,Birch,7,ann@example.edu\n"
    usual = people(content)
    found = people(content, **{table(content).headings[place]: role for place, role in usual.roles.items()})
    assert (found.roles, list(found.ids), found.last_name[0]) == (usual.roles, list(usual.ids), "Birch")


def test_those_who_left_are_on_no_list():
    listed = "Student ID,Status\ns1,Enrolled\ns2,Suspended\n"
    term = read({"responses.csv": ANSWERS, "roster.csv": listed}).term
    for roster in (term.roster, read_roster("list.csv", listed.encode())):
        assert roster.select("student", "left_week").rows() == [("s1", None), ("s2", 1)]


def test_a_student_whose_id_is_na_is_written_and_read_back(tmp_path):
    answers = read({"responses.csv": ANSWERS}).term.answers
    term = Term.build(answers.with_columns(answers["student"].cast(str).replace("s1", "NA")))
    forewarn.write_term(term, tmp_path)
    assert forewarn.read_term(tmp_path) == term
    assert "NA" in term.roster["student"]


@pytest.mark.parametrize("erased", [0, 1, 2])
def test_row_numbers_are_still_no_ids_once_a_student_is_erased(erased):
    def listed(names, without=None):
        rows = "".join(f"{row + 1},{name}\n" for row, name in enumerate(names.split()) if row != without)
        return listed_students(table(f"ID,Name\n{rows}"), "results", Log(Config()))[1]

    def students(other):
        return len(Register([listed("Ann Bo Cy Di Ed", erased), listed(other)], Log(Config())).ids)

    assert (students("Fay Gil Hal Ivy Jo"), students("Ann Bo Cy Di Ed")) == (9, 5)
