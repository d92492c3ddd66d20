"""What a released version stored must open, whole, in this one. See make_stored.py."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from django.core.management import call_command

from tests.connectors.school import TOKEN
from tests.web.legacy.make_stored import SECRET, STUDENT_CODE
from tests.web.servers import POSTGRES, Server, Visitor, new_database
from tests.web.visits import ready, sign_in

STORED = sorted((Path(__file__).parent / "stored").glob("*.sqlite3"))
SCHEMA = """
from django.db import connection
look, cursor = connection.introspection, connection.cursor()
for table in sorted(look.table_names()):
    for column in look.get_table_description(cursor, table):
        print(table, column.name, column.type_code, column.null_ok, column.default)
    print(*sorted(map(str, look.get_constraints(cursor, table).values())), sep="\\n")
"""


def test_there_is_a_stored_database():
    assert STORED


@pytest.fixture(params=STORED, ids=lambda path: path.stem)
def upgraded(request, server):
    """A server, not yet started, whose database is as a released version left it."""
    server.folder.mkdir(mode=0o700)
    (server.folder / "secret").write_text(SECRET)
    if POSTGRES:
        command = [sys.executable, "-m", "tests.web.legacy.to_postgres", request.param, server.folder]
        subprocess.run(command, env=server.environment, cwd=Path(__file__).parents[3], check=True)
    else:
        shutil.copy(request.param, server.folder / "forewarn.sqlite3")
    return server


def test_it_ends_with_the_schema_of_a_new_database(upgraded, tmp_path):
    with new_database() as name:
        new = Server(tmp_path / "new", f"postgresql:///{name}" if name else "").run_python(SCHEMA)
    assert "courses_student label" in new
    assert upgraded.run_python(SCHEMA).splitlines() == new.splitlines()


def test_the_migrations_make_the_models(db):
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)


def test_it_opens_whole(upgraded):
    server = upgraded
    teacher = sign_in(server.start(), "instructor@example.edu")
    expected = {
        "": ["Week 2: whom to talk to", "the 2 highest risks"],
        "uploads/": ["marks.csv", "Undone", "Last year"],
        "week/lists/2/": ["Student 001", "the 2 highest risks"],
        "week/students/1/": ["Met on Monday", "Hello Student 001", "Contacted"],
        "week/reteach/": ["Limits"],
        "week/trust/": ["20 students, of whom 3 failed"],
        "students/2/": ["Finished"],
        "students/3/": ["Excused"],
    }
    for path, texts in expected.items():
        page = ready(teacher, f"/terms/1/{path}")
        assert [text for text in texts if text not in page] == [], path
    assert "Correct or remove" in ready(sign_in(server, "tutor-a@example.edu"), "/terms/1/week/students/1/")
    assert "A new tutor" in teacher.open("/courses/1/staff/")
    assert "Student 001" in Visitor(server.url).open(f"/join/{STUDENT_CODE}/")


@pytest.mark.parametrize("upgraded", STORED[2:], ids=lambda path: path.stem, indirect=True)
def test_practice_platforms_and_messages_open_whole(upgraded):
    secrets = """
from forewarn.web.lms import encryption
from forewarn.web.lms.pulls.models import Connection
print(encryption.decrypt(Connection.objects.get().token))
"""
    assert upgraded.run_python(secrets).strip() == TOKEN
    server = upgraded.start()
    expected = {
        "instructor": {
            "/terms/1/lti/": ["Mathematics 101"],
            "/terms/1/tests/timetable/": ["14:30"],
            "/terms/1/week/students/1/": ["Sums", "Caught up"],
        },
        "outsider": {
            "/terms/2/students/": ["004101"],
            "/terms/4/week/students/39/": ["Referred"],
            "/terms/4/week/messages/": ["s-0002@example.edu"],
            "/terms/4/settings/lottery/": ["Switch the lottery off", "Week 2"],
        },
        "centre": {"/courses/2/referrals/": ["Student 0001"]},
    }
    for who, pages in expected.items():
        visitor = sign_in(server, f"{who}@example.edu")
        for path, texts in pages.items():
            page = ready(visitor, path)
            assert [text for text in texts if text not in page] == [], path


def test_tutors_of_0_1_0_keep_only_the_running_terms(server):
    """Nobody marked last year as finished, and next year has no students yet."""
    server.environment.pop("FOREWARN_DATABASE_URL", None)
    server.folder.mkdir(mode=0o700)
    with closing(sqlite3.connect(shutil.copy(STORED[0], server.folder / "forewarn.sqlite3"))) as database:
        database.executescript("""
            UPDATE weekly_plan SET finished = 0;
            INSERT INTO web_courseterm (name, simulated, created, revision, course_id)
            VALUES ('Next year', 0, '2099-09-01 12:00:00', 0, 1);
            UPDATE web_invitation SET role = 'tutor', sections = '["B"]';
        """)
    report = """
from forewarn.web.courses.models import *
print(*CourseTerm.objects.filter(course=1), CourseTerm.objects.first().start)
print(sorted(TutorSection.objects.values_list("term__name", "section")))
print([(CourseTerm.objects.get(pk=pk).name, section) for pk, section in Invitation.objects.get().sections])
"""
    assert server.run_python(report).splitlines() == [
        "Next year Spring Last year 2099-09-01",
        "[('Next year', 'A'), ('Next year', 'B'), ('Spring', 'A'), ('Spring', 'B')]",
        "[('Next year', 'B'), ('Spring', 'B')]",
    ]


def test_absences_of_0_1_0_are_recorded_as_they_were_shown(server):
    """Section A has sat. Of those who did not come, one was added later, one joined later and one left."""
    server.environment.pop("FOREWARN_DATABASE_URL", None)
    server.folder.mkdir(mode=0o700)
    with closing(sqlite3.connect(shutil.copy(STORED[0], server.folder / "forewarn.sqlite3"))) as database:
        database.executescript("""
            DELETE FROM web_arrangement;
            UPDATE web_sitting SET closes = '2020-01-02 00:00:00';
            UPDATE web_student SET section = 'A', added = '2020-01-01 00:00:00' WHERE id <= 6;
            UPDATE web_student SET added = '2020-01-03 00:00:00' WHERE id = 4;
            UPDATE web_student SET joined_week = 2 WHERE id = 5;
            UPDATE web_student SET left_week = 1 WHERE id = 6;
        """)
    report = """
from forewarn.web.checks.attendance import Attendance
from forewarn.web.checks.models import CheckTest
test = CheckTest.objects.get()
print(*(Attendance([test]).standing(test, s) for s in test.term.students.order_by("pk")), sep=", ")
print(*test.due.order_by("student").values_list("student", flat=True), test.same_questions)
"""
    assert server.run_python(report).splitlines() == [
        "Finished, Finished, Absent, Not due, Not due, Not due",
        "1 2 3 True",
    ]


@pytest.mark.parametrize("upgraded", STORED[2:3], ids=lambda path: path.stem, indirect=True)
def test_those_who_were_erased_under_a_link_or_a_pull_stay_erased(upgraded):
    report = """
from forewarn.web.courses.models import CourseTerm
from forewarn.web.lms.erased import Erasures
from forewarn.web.lms.lti.models import Link

Link.objects.all().delete()
for key, ids in ((1, ["moodle:16", "moodle:17", "canvas:16"]), (2, ["004102", "moodle:2", "004199"])):
    term = CourseTerm.objects.get(pk=key)
    print(*(each for each in ids if Erasures(term.course_id, term.students.all()).include([each], "")))
"""
    assert upgraded.run_python(report).splitlines() == ["moodle:16", "004102 moodle:2"]
