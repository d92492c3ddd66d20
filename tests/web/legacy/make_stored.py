"""Makes this version's database in stored/, which test_stored.py opens with every later version.

Run `python -m tests.web.legacy.make_stored` for a release. Never remake the file of a released version.
"""

import os
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from forewarn.web.site import server

STUDENT_CODE = "2345-6789-2345-6789"


def fill():
    """Something in every table that holds users' data."""
    from django.conf import settings
    from django.contrib.sessions.models import Session

    from forewarn.web.accounts import codes
    from forewarn.web.cache.models import Result
    from forewarn.web.checks import sittings
    from forewarn.web.courses import invitations
    from tests.web.desk import Desk, results, sheet, steady
    from tests.web.world import World

    settings.ANALYSE_IN_PROCESS = True
    world = World()
    world.open("A")
    world.sit(0, right=1)
    world.sit(1, right=4)
    sittings.close(world.test, ["A"])
    sittings.arrange(world.test, world.students[2], excused=True)
    invitations.invite(course=world.course, note="A new tutor")
    world.term.students.filter(label="id-001").update(
        code_start=STUDENT_CODE[: codes.GROUP], code_hash=codes.digest(codes.tidy(STUDENT_CODE))
    )
    desk = Desk(world.instructor, world.term)
    desk.keep({"grades.csv": sheet(steady(3)), "outcomes.csv": results({1, 2, 5})}, past="Last year")
    desk.post("plan", capacity=2, message="Subject: Week {week}\n\nHello {name}")
    marks = "Student ID,Quiz 2\n" + "".join(f"id-00{n},{n + 2}\n" for n in range(1, 7))
    desk.keep({"marks.csv": marks.encode(), "term.toml": b'quiz."Quiz 2".topic = "Limits"'})
    Desk(world.tutor, world.term).mark("id-001", note="Met on Monday", owner=world.tutor.pk)
    desk.keep({"marks.csv": marks.replace("id-001,3", "id-001,8").encode()})
    desk.undo()
    Result.objects.all().delete()
    Session.objects.all().delete()


def main():
    target = Path(__file__).parent / "stored" / f"{version('forewarn')}.sqlite3"
    os.environ.pop("FOREWARN_DATABASE_URL", None)
    with TemporaryDirectory() as folder:
        server.configure(server.Options(Path(folder)))
        server.migrate()
        from django.test.utils import setup_test_environment

        setup_test_environment()
        fill()
        target.write_bytes(server.back_up("stored").read_bytes())
    with closing(sqlite3.connect(target)) as database:
        database.executescript("PRAGMA page_size=1024; VACUUM")
    print(target)


if __name__ == "__main__":
    main()
