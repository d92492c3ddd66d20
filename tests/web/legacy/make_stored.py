"""Makes this version's database in stored/, which test_stored.py opens with every later version.

Run `python -m tests.web.legacy.make_stored VERSION` for a release. It never replaces a file.
"""

import os
import sqlite3
import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from forewarn.web.site import server
from forewarn.web.site.options import Options

STUDENT_CODE = "2345-6789-2345-6789"
SECRET = "the secret of the stored databases"


def main(version):
    target = Path(__file__).parent / "stored" / f"{version}.sqlite3"
    os.environ.pop("FOREWARN_DATABASE_URL", None)
    with TemporaryDirectory() as folder:
        Path(folder, "secret").write_text(SECRET)
        server.configure(Options(Path(folder)))
        server.migrate()
        # Its models can be imported only once Django is set up.
        import_module("tests.web.legacy.contents").fill()
        with target.open("xb") as file:
            file.write(server.back_up("stored").read_bytes())
    with closing(sqlite3.connect(target)) as database:
        database.executescript("PRAGMA page_size=1024; VACUUM")
    print(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
