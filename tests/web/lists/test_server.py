"""What only real processes and a real database file can show."""

import re
from concurrent.futures import ThreadPoolExecutor

from tests.web.servers import POSTGRES
from tests.web.visits import ready, sign_in

SET_UP = """
from django.conf import settings
from django.test.utils import setup_test_environment
from forewarn.web.site import server
from tests.web.lecturer import Lecturer
from tests.web.world import World

setup_test_environment()
settings.ANALYSE_IN_PROCESS = True
world = World()
lecturer = Lecturer(world.instructor, world.term)
"""
A_TERM_WITH_ONE_STUDENT_EVERYWHERE = """
world.open("A")
world.sit(0, right=1)
marks = "Student ID,Email,Quiz 2\\n" + "".join(f"id-00{n},mail-{n}@example.edu,{n}\\n" for n in range(1, 7))
lecturer.keep({"marks.csv": marks.encode()})
lecturer.mark("id-001", note="A private matter", owner="")
lecturer.keep({"marks.csv": marks.replace(",6", ",7").encode()})
lecturer.keep({"exam.csv": b"student,passed\\nid-001,no\\nid-002,yes"}, "outcomes")
lecturer.undo()
lecturer.drop({"marks.csv": marks.replace(",5", ",8").encode()})
server.back_up("holds-them")
"""
MARKS_THAT_NOBODY_HAS_LOOKED_AT = """
lecturer.drop({"marks.csv": b"Student ID,Quiz 1\\nid-001,1\\nid-002,5"})
from forewarn.web.uploads import jobs
from forewarn.web.uploads.edits import Edits
jobs.revise(world.term.pk, world.term.uploads.get().pk, Edits(), keep=True)
"""
TRACES = (b"id-001", b"Student 001", b"mail-1@example.edu", b"A private matter")


def test_a_deleted_student_is_in_no_byte_of_the_database_and_the_backups_are_named(server):
    server.environment.pop("FOREWARN_DATABASE_URL", None)
    server.run_python('server.back_up("too-early")\n' + SET_UP + A_TERM_WITH_ONE_STUDENT_EVERYWHERE)

    def found():
        content = b"".join(path.read_bytes() for path in server.folder.glob("forewarn.sqlite3*"))
        return [trace for trace in (*TRACES, b"id-002") if trace in content]

    teacher = sign_in(server.start(), "instructor@example.edu")
    assert "Student 001" in ready(teacher, "/terms/1/?show=everyone")
    teacher.open("/terms/1/settings/list/", capacity=3)
    ready(teacher, "/terms/1/")
    assert found() == [*TRACES, b"id-002"]
    assert b"Student 001" in (server.folder / "forewarn.sqlite3-wal").read_bytes()

    page = teacher.open("/terms/1/settings/student-data/?id=id-001", delete="", confirm="id-001")
    assert found() == [b"id-002"]
    assert re.findall(r"\d-([a-z-]+)\.sqlite3", page) == ["holds-them"]
    assert "Student 002" in ready(teacher, "/terms/1/?show=everyone")
    assert found() == [b"id-002"]

    page = teacher.open("/terms/1/settings/delete/", confirm="Spring")
    assert found() == []
    assert re.findall(r"\d-([a-z-]+)\.sqlite3", page) == ["holds-them"]


def test_many_visitors_and_a_restart_share_one_result(server):
    server.run_python(SET_UP + MARKS_THAT_NOBODY_HAS_LOOKED_AT)
    teacher = sign_in(server.start("--workers", 2 if POSTGRES else 1), "instructor@example.edu")
    with ThreadPoolExecutor(8) as visitors:
        pages = list(visitors.map(lambda _: ready(teacher, "/terms/1/week/reteach/"), range(8)))
    assert all("Week 1: what to reteach" in page for page in pages)
    server.kill()
    server.start()
    assert "Week 1: whom to talk to" in teacher.open("/terms/1/")
    count = "from forewarn.web.lists.models import IssuedList; print(IssuedList.objects.count())"
    assert server.run_python(count).strip() == "1"
