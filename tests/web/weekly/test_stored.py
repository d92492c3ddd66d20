"""What a released version stored must open, whole, in this one. See make_stored.py."""

import shutil
from pathlib import Path

import pytest

from tests.web.servers import Visitor
from tests.web.weekly.make_stored import STUDENT_CODE
from tests.web.weekly.visits import ready, sign_in

STORED = sorted((Path(__file__).parent / "stored").glob("*.sqlite3"))


def test_there_is_a_stored_database():
    assert STORED


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.stem)
def test_it_opens_whole(server, stored):
    server.environment.pop("FOREWARN_DATABASE_URL", None)
    server.folder.mkdir(mode=0o700)
    shutil.copy(stored, server.folder / "forewarn.sqlite3")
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
    assert "A new tutor" in teacher.open("/courses/1/staff/")
    assert "Student 001" in Visitor(server.url).open(f"/join/{STUDENT_CODE}/")
